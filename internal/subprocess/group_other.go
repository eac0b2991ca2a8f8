//go:build !unix

package subprocess

// This file is for systems with no process groups, where only the child is signalled.

import (
	"os"
	"os/exec"
)

func leadNewGroup(*exec.Cmd) {}

func (p *Process) signal(s os.Signal) error { return p.cmd.Process.Signal(s) }
