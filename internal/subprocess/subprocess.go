// Package subprocess runs child processes that end when the program is interrupted.
package subprocess

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/rewrite/rewrite/internal/cleanup"
)

// gracePeriod is how long a process has to end after SIGTERM, before it is killed.
const gracePeriod = time.Second

// A Process is a running command.
type Process struct {
	cmd     *exec.Cmd
	isGroup bool
}

// Run is cmd.Run for a command that shares our terminal, such as a compiler.
func Run(cmd *exec.Cmd) error {
	p := &Process{cmd: cmd}
	if err := cleanup.StartProcess(p, cmd.Start); err != nil {
		return err
	}
	return p.Wait()
}

// RunGroup is StartGroup and then Wait.
func RunGroup(cmd *exec.Cmd) error {
	p, err := StartGroup(cmd)
	if err != nil {
		return err
	}
	return p.Wait()
}

// StartGroup starts a command in a process group of its own, so that whatever it
// starts ends with it. The command must come from exec.CommandContext, and cannot
// read the terminal. The caller must call Wait.
func StartGroup(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd, isGroup: true}
	leadNewGroup(cmd)
	cmd.Cancel = func() error { p.Stop(); return nil }
	cmd.WaitDelay = gracePeriod // A grandchild may hold the command's pipes open.
	return p, cleanup.StartProcess(p, cmd.Start)
}

// Wait is cmd.Wait. It also stops what the command left running in its group.
func (p *Process) Wait() error {
	defer cleanup.ForgetProcess(p)
	if p.isGroup {
		defer p.Stop()
	}
	return p.cmd.Wait()
}

// Stop asks the process or its group to end, and kills it after the grace period.
// It always sends SIGTERM: z3 survives SIGINT, and so do a shell's background jobs.
func (p *Process) Stop() {
	deadline := time.Now().Add(gracePeriod)
	for err := p.signal(syscall.SIGTERM); err == nil && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		err = p.signal(syscall.Signal(0)) // This fails once nothing is left.
	}
	p.signal(os.Kill)
}
