package cli

// This file is "rewrite lsp".

import (
	"os"
	"slices"

	"github.com/rewrite/rewrite/cli/internal/lsp"
)

func serveEditor(in *invocation) error {
	if slices.Equal(in.args, []string{lsp.ProveFlag}) {
		return lsp.Prove(os.Stdin, os.Stdout, in.extensions)
	}
	in.flags.Bool("stdio", true, "use standard input and output, which is the only way; some editors pass this")
	operands, err := in.parse()
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		return usagef("lsp takes no arguments")
	}
	return lsp.Serve(os.Stdin, os.Stdout, in.extensions)
}
