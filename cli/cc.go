package cli

// This file is "rewrite cc".

import (
	"bytes"
	"os"

	"github.com/rewrite/rewrite/cli/internal/cc"
)

func compile(in *invocation) error {
	r := newRewriter(in)
	r.declareDebugging()
	at := in.flags.String("at", "late", "`WHEN` to rewrite: early, before LLVM's optimiser, or late, after it (default: late)")
	command, err := in.parseLeadingFlags(in.args)
	switch {
	case err != nil:
		return err
	case *at != "early" && *at != "late":
		return usagef("-at must be early or late, not %q", *at)
	case len(command) == 0:
		return usagef("no compiler to run")
	}
	wrapper := cc.Wrapper{
		Early:        *at == "early",
		Colour:       wantsColour(os.Stderr),
		Rewrite:      r.rewriteCompiled,
		Dependencies: r.filesOnDisk,
		Warn:         r.warn,
	}
	status, err := wrapper.Run(command)
	if status != 0 {
		return exitStatus(status)
	}
	return err
}

func (r *rewriter) rewriteCompiled(source string, text []byte) ([]byte, error) {
	module, err := parseInput(source+".ll", text)
	if err != nil {
		return nil, err
	}
	var result bytes.Buffer
	done, err := r.run(module.Module, &result)
	if err != nil {
		return nil, err
	}
	return result.Bytes(), r.show(module.Name, done)
}
