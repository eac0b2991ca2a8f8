package cli

// This file is "rewrite bisect": a binary search for the first rewrite that makes a command fail.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/rewrite/rewrite/cli/internal/report"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/cleanup"
	"github.com/rewrite/rewrite/internal/subprocess"
)

// placeholder stands for the rewritten file in the command.
const placeholder = "{}"

// A bisection tries one command on a module after more or fewer rewrites.
type bisection struct {
	*rewriter
	module  *input
	command []string
	timeout time.Duration
	path    string // Where each candidate is written.
}

func bisect(in *invocation) error {
	b := &bisection{rewriter: newRewriter(in)}
	in.flags.DurationVar(&b.timeout, "timeout", time.Minute, "count the command as failed after `TIME` (default: 1m)")
	in.args, b.command, _ = cutAtDashes(in.args)
	operands, err := in.parse()
	switch {
	case err != nil:
		return err
	case len(b.command) == 0:
		return usagef("no command after --")
	case b.timeout <= 0:
		return usagef("-timeout must be more than 0")
	}
	if b.module, err = readInput(operands, readFile); err != nil {
		return err
	}
	dir, err := cleanup.TempDir()
	if err != nil {
		return err
	}
	defer cleanup.Remove(dir)
	b.path = filepath.Join(dir, "rewritten.ll")
	return b.search()
}

func (b *bisection) search() error {
	b.options.Firings = true
	all, err := b.run(b.module.Module, io.Discard)
	if err != nil {
		return err
	}
	total := len(all.Firings)
	switch failure, err := b.try(0); {
	case err != nil:
		return err
	case failure != "":
		return fmt.Errorf("the command fails with no rewrite at all: %s", failure)
	}
	failure, err := b.try(total)
	if err != nil {
		return err
	} else if failure == "" {
		return fmt.Errorf("the command passes after all %d rewrites", total)
	}
	culprit := 1 + sort.Search(total-1, func(i int) bool {
		var seen string
		if err == nil {
			seen, err = b.try(i + 1)
		}
		if seen != "" {
			failure = seen
		}
		return seen != ""
	})
	if err != nil {
		return err
	}
	b.options.Trace = true
	upToCulprit, err := b.rewriteUpTo(culprit)
	if err != nil {
		return err
	}
	firing := upToCulprit.Details[culprit-1]
	fmt.Printf("The command passes with -limit %d and fails with -limit %d: %s\n\n", culprit-1, culprit, failure)
	fmt.Printf("%s: this rule made rewrite %d of %d:\n", firing.At, culprit, total)
	_, err = fmt.Print(report.Firing(b.module.Name, culprit, firing))
	return err
}

func (b *bisection) rewriteUpTo(limit int) (done *engine.Result, err error) {
	b.options.Limit = &limit
	err = atomicfile.Replace(b.path, func(w io.Writer) (err error) {
		done, err = b.run(b.module.Module, w)
		return err
	})
	return done, err
}

// try runs the command after limit rewrites, and says how it failed, or "".
func (b *bisection) try(limit int) (failure string, err error) {
	if _, err := b.rewriteUpTo(limit); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
	defer cancel()
	words := b.commandLine()
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	err = subprocess.RunGroup(cmd)
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		fmt.Fprintf(os.Stderr, "-limit %d: passes\n", limit)
		return "", nil
	case ctx.Err() != nil:
		failure = fmt.Sprintf("no answer in %s", b.timeout)
	case exited:
		failure = err.Error()
	default:
		return "", err
	}
	fmt.Fprintf(os.Stderr, "-limit %d: %s\n", limit, failure)
	return strings.TrimSpace(failure + "\n" + indent(lastLines(output.String(), 10))), nil
}

// commandLine puts the candidate's path at each placeholder or, with none, last.
func (b *bisection) commandLine() (words []string) {
	placed := false
	for _, word := range b.command {
		placed = placed || strings.Contains(word, placeholder)
		words = append(words, strings.ReplaceAll(word, placeholder, b.path))
	}
	if !placed {
		words = append(words, b.path)
	}
	return words
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
