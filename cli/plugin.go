package cli

// This file is "rewrite plugin", and what runs when a compiler calls the plugin.

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"

	"github.com/rewrite/rewrite/cli/internal/cc"
	"github.com/rewrite/rewrite/cli/internal/plugin"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/ir"
)

func makePlugin(in *invocation) error {
	if slices.Equal(in.args, []string{plugin.ReplyFlag}) {
		return replyToPlugin(in)
	}
	r := newRewriter(in)
	r.declareDebugging()
	at := in.flags.String("at", "late", "`WHEN` to rewrite: early, before LLVM's optimiser; mid, after inlining and before vectorisation; "+
		"late, after the optimiser; or lto, in the linker (default: late)")
	path := in.flags.String("o", "", "write the plugin to `FILE`")
	depfile := in.flags.String("MF", "", "list what the plugin is made from in `FILE`, in make's syntax")
	llvmConfig := in.flags.String("llvm-config", "llvm-config", "build for the LLVM of this `PROGRAM` (default: llvm-config)")
	compiler := in.flags.String("cxx", "", "build with the C++ compiler `PROGRAM` (default: that LLVM's clang++, or else c++)")
	operands, err := in.parse()
	switch {
	case err != nil:
		return err
	case len(operands) > 0:
		return usagef("unexpected %s; a rules file follows -rules", operands[0])
	case !slices.Contains(plugin.Points, *at):
		return usagef("-at must be early, mid, late or lto, not %q", *at)
	case *path == "" || *path == "-":
		return usagef("-o needs the name of the plugin's file")
	}
	files, err := r.filesOnDisk()
	if err != nil {
		return err
	}
	outputs := []output{{what: "the plugin", path: *path}}
	if *depfile != "" {
		outputs = append(outputs, output{what: "-MF", path: *depfile})
	}
	if err := refuseCollisions(outputs, files); err != nil {
		return err
	}
	setup := &plugin.Setup{Rules: r.config.Rules, Target: r.target, Set: r.config.Set, Jobs: r.config.Jobs, Limit: r.options.Limit,
		VerifyEach: r.config.VerifyEach, ProveEach: r.proveEach, Trace: r.options.Trace, Stats: r.options.Stats}
	if files, err = setup.Carry(files, in.extensions); err != nil {
		return err
	}
	toolchain, err := plugin.FindToolchain(*llvmConfig, *compiler)
	if err != nil {
		return err
	}
	code, err := toolchain.Link(setup, *at, r.warn)
	if err == nil && *depfile != "" {
		err = writeDependencies(*depfile, *path, files)
	}
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(*path, code)
}

// writeDependencies also lists this executable, which holds the shipped rules and the extensions.
func writeDependencies(path, target string, files []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	makefile, err := cc.Dependencies(target, append(files, self))
	if err != nil {
		return err
	}
	return writeTo(path, func(w io.Writer) error {
		_, err := io.WriteString(w, makefile)
		return err
	})
}

func replyToPlugin(in *invocation) error {
	_, data, err := readFile("-", ir.MaxFileSize)
	if err != nil {
		return err
	}
	request, err := plugin.ParseRequest(data)
	if err != nil {
		return err
	}
	e, err := request.Engine(in.extensions)
	if err != nil {
		return err
	}
	module, err := parseInput(request.Name+".ll", request.Module)
	if err != nil {
		return err
	}
	options := engine.Options{Limit: request.Limit, Firings: true, Trace: request.Trace, Stats: request.Stats}
	result := bytes.NewBuffer(make([]byte, 0, len(request.Module)))
	done, err := runProving(request.ProveEach, func(check checker) (*engine.Result, error) {
		options.Check = check
		return e.Run(context.Background(), result, module.Module, options)
	})
	if err != nil {
		return err
	}
	if err := (&rewriter{options: options}).show(module.Name, done); err != nil {
		return err
	}
	return request.Reply(os.Stdout, module.Module, done, result.Bytes())
}
