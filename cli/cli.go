// Package cli is the rewrite command as a function, from which a program builds
// a command of its own.
package cli

import (
	"os"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/command"
)

// Main runs the command on the process's arguments, and exits. Every subcommand
// knows the extensions: rules can use them, and "doc" describes them.
func Main(extensions ...engine.Extension) {
	os.Exit(command.Main(os.Args[1:], extensions))
}
