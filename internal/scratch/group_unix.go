//go:build unix

package scratch

// This file ends a child together with the processes that it started.

import (
	"os"
	"os/exec"
	"syscall"
)

// Isolate makes a command's context, or an interrupt, also end all that it started.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return signalChild(cmd, os.Kill) }
	cmd.WaitDelay = patience
}

func signalChild(cmd *exec.Cmd, s os.Signal) error {
	if cmd.SysProcAttr != nil && cmd.SysProcAttr.Setpgid {
		return syscall.Kill(-cmd.Process.Pid, s.(syscall.Signal))
	}
	return cmd.Process.Signal(s)
}
