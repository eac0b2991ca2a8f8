package z3

// This file runs the z3 process, and notices when it dies or hangs.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/rewrite/rewrite/internal/subprocess"
)

const endOfReply = "end of reply"

// ErrHung is wrapped by the error for a z3 that was stopped because it did not answer.
var ErrHung = errors.New("z3 seems to hang")

// The watchdog's limits, in ticks. They are far above what a working z3 needs, and
// passing one is an error, so no verdict depends on the clock.
const (
	ticksToStart     = 15
	ticksPerQuestion = 60
	ticksPerMillion  = 6
	// Algebra is only a shortcut, which is given up if it takes this long.
	ticksForAlgebra = 10
)

// tick is a variable so that tests need not wait.
var tick = time.Second

func patienceFor(effort int) (ticks int) {
	return ticksPerQuestion + effort/1_000_000*ticksPerMillion
}

// A Session is one z3 process. It answers one question at a time.
type Session struct {
	ctx    context.Context
	stop   context.CancelCauseFunc
	input  io.WriteCloser
	output *os.File
	lines  *bufio.Reader
	tidy   string // the commands that clear away the last question

	ended     chan struct{} // closed once exit and complaint are complete
	exit      error
	complaint strings.Builder // z3's standard error
}

// Start runs the z3 at path, until Close, the end of ctx, or an interrupt.
func Start(ctx context.Context, path string) (*Session, error) {
	// Unlike StdoutPipe's, this pipe can be read to its end after z3 has exited.
	output, outputEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s := &Session{output: output, lines: bufio.NewReader(output), ended: make(chan struct{})}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	cmd := exec.CommandContext(s.ctx, path, "-in", "-smt2")
	cmd.Stdout, cmd.Stderr = outputEnd, &s.complaint
	var process *subprocess.Process
	if s.input, err = cmd.StdinPipe(); err == nil {
		process, err = subprocess.StartGroup(cmd)
	}
	outputEnd.Close()
	if err != nil {
		s.stop(nil)
		output.Close()
		return nil, err
	}
	go func() {
		s.exit = process.Wait()
		close(s.ended)
	}()
	// A z3 that cannot answer at all is found here, well before a question's limit.
	if _, err := s.ask("", ticksToStart); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the process.
func (s *Session) Close() {
	s.stop(nil)
	<-s.ended
	s.output.Close()
}

// ask sends commands and returns all that they print. It stops z3 if the reply
// takes longer than the given number of ticks.
func (s *Session) ask(commands string, patience int) (string, error) {
	answered := make(chan struct{})
	defer close(answered)
	go s.watch(answered, tick, patience)
	// Writing goes on beside reading, lest both pipes fill. If it fails, so does reading.
	go fmt.Fprintf(s.input, "%s(echo %q)\n", commands, endOfReply)
	var reply strings.Builder
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			return "", s.whyItEnded(reply.String() + line)
		}
		if strings.Contains(line, endOfReply) {
			return strings.TrimSpace(reply.String()), nil
		}
		reply.WriteString(line)
	}
}

// watch is the watchdog. It counts ticks instead of reading the clock, so that the
// time which the program spends suspended by Ctrl-Z does not count.
func (s *Session) watch(answered <-chan struct{}, tick time.Duration, patience int) {
	for range patience {
		select {
		case <-answered:
			return
		case <-time.After(tick):
		}
	}
	s.stop(fmt.Errorf("%w: it gave no answer in %s, and was stopped", ErrHung, time.Duration(patience)*tick))
}

// whyItEnded waits for z3 to exit, and quotes its last words.
func (s *Session) whyItEnded(unfinishedReply string) error {
	<-s.ended
	err := context.Cause(s.ctx)
	if err == nil && s.exit != nil {
		err = fmt.Errorf("z3 stopped before it answered (%w)", s.exit)
	} else if err == nil {
		err = errors.New("z3 stopped before it answered")
	}
	if said := strings.TrimSpace(unfinishedReply + s.complaint.String()); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}
