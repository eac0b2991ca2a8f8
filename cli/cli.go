// Package cli is the rewrite command as a function, from which a program builds
// a command of its own.
package cli

import (
	"os"

	"github.com/rewrite/rewrite/internal/command"
)

// Main runs the command on the process's arguments, and exits.
func Main() {
	os.Exit(command.Main(os.Args[1:], nil))
}
