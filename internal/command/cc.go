package command

// This file is "rewrite cc".

import (
	"bytes"
	"os"
	"slices"

	"github.com/rewrite/rewrite/internal/cc"
	"github.com/rewrite/rewrite/targets"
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

// filesOnDisk lists the rules and target files that are not shipped ones.
func (r *rewriter) filesOnDisk() (files []string, err error) {
	if len(r.files) > 0 {
		loaded, err := r.rulesFor(nil) // Only the default rules depend on the module.
		if err != nil {
			return nil, err
		}
		for _, set := range loaded.sets {
			files = append(files, set.Files...)
		}
	}
	if r.target != "" && !slices.Contains(targets.Names(), r.target) {
		files = append(files, r.target)
	}
	return files, nil
}
