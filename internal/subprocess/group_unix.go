//go:build unix

package subprocess

// This file signals a child together with the processes that it started.

import (
	"os"
	"os/exec"
	"syscall"
)

func leadNewGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func (p *Process) signal(s os.Signal) error {
	if p.isGroup {
		return syscall.Kill(-p.cmd.Process.Pid, s.(syscall.Signal))
	}
	return p.cmd.Process.Signal(s)
}
