//go:build !unix

package scratch

// This file stands in where there are no process groups.

import (
	"os"
	"os/exec"
)

// Isolate keeps what a command started from holding up its end.
func Isolate(cmd *exec.Cmd) { cmd.WaitDelay = patience }

func signalChild(cmd *exec.Cmd, s os.Signal) error { return cmd.Process.Signal(s) }
