package cli

// This file is the main job: read a module, run rules, write the result.

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cli/internal/bitcode"
	"github.com/rewrite/rewrite/cli/internal/report"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/cleanup"
)

// A transformation is the main job's flags, its input, and what came of it.
type transformation struct {
	*rewriter
	output   string
	remarks  string
	diff     bool
	analysis report.Annotator

	source  mappedInput
	inPlace bool // The result replaces the input, so no run could make it again.
	module  *input
	done    *engine.Result
}

func transform(in *invocation) error {
	t := &transformation{rewriter: newRewriter(in)}
	t.declareFlags()
	showVersion := in.flags.Bool("version", false, "print the version")
	operands, err := in.parse()
	if err != nil {
		return err
	}
	if *showVersion {
		return printVersion()
	}
	if t.output == "" {
		return usagef("-o needs a file's name")
	}
	if !t.isSlight(operands) {
		go t.load() // Its result is asked for once the input has been read.
		preferHugePages()
	} else if t.config.Jobs == 0 && !t.proveEach {
		t.config.Jobs = 1
	}
	return t.source.guard(func() error { return t.perform(operands) })
}

// isSlight reports whether the run is too short to gain by huge pages or by a second worker: a small file, and no rules to compile.
func (t *transformation) isSlight(operands []string) bool {
	const small = 16 << 10
	if len(operands) != 1 || slices.ContainsFunc(t.config.Rules, func(r engine.Rules) bool { _, err := os.Stat(r.Name); return err == nil }) {
		return false
	}
	info, err := os.Stat(operands[0])
	return err == nil && info.Mode().IsRegular() && info.Size() <= small
}

func (t *transformation) perform(operands []string) (err error) {
	if err := t.readInputAndRules(operands); err != nil {
		return err
	}
	if err := t.refuseOverwriting(operands); err != nil {
		return err
	}
	if t.diff {
		err = t.writeDiff()
	} else {
		err = t.writeModule(func(w io.Writer) error { return cmp.Or(t.writeResult(w), t.source.check()) })
	}
	if err != nil {
		return err
	}
	return t.show(t.module.Name, t.done)
}

// readInputAndRules reports a fault in the input before one in the rules.
func (t *transformation) readInputAndRules(operands []string) (err error) {
	if t.output != "-" {
		go cleanup.Prepare()
	}
	read := readFile
	// Only a file that is replaced can be spared if the input changes late. The prover reads on goroutines of its own.
	if t.output != "-" && atomicfile.Identify(t.output).IsReplaced() && !t.diff && !t.proveEach {
		read = t.source.read
	}
	t.module, err = readInput(operands, read)
	_, rulesErr := t.load()
	return cmp.Or(err, rulesErr)
}

// refuseOverwriting spares the files that the run reads, but for an input that -o names.
func (t *transformation) refuseOverwriting(operands []string) error {
	rules, err := t.filesOnDisk()
	if err != nil {
		return err
	}
	module := "-"
	if len(operands) > 0 {
		module = operands[0]
	}
	t.inPlace = identify(t.output, os.Stdout).Overwrites(identify(module, os.Stdin))
	var outputs []output
	if !t.diff || t.output != "-" {
		outputs = append(outputs, output{what: "the result", path: t.output, inPlace: module})
	}
	if t.diff {
		outputs = append(outputs, output{what: "-diff", path: "-"})
	}
	if t.remarks != "" {
		outputs = append(outputs, output{what: "-remarks", path: t.remarks})
	}
	return refuseCollisions(outputs, append(rules, module))
}

func (t *transformation) declareFlags() {
	t.declareDebugging()
	flags := t.in.flags
	flags.StringVar(&t.output, "o", "-", "write the result to `FILE`, as bitcode if its name ends in .bc")
	flags.BoolVar(&t.options.Reprint, "reprint", false, "print every function from its parsed form, changed or not")
	flags.BoolVar(&t.diff, "diff", false, "print a unified diff, and the result only with -o")
	flags.StringVar(&t.remarks, "remarks", "", "list the rewrites in `FILE`, as LLVM's YAML remarks")
	choices := strings.Join(slices.Sorted(maps.Keys(report.Annotators)), ", ")
	flags.Func("print", "show an `ANALYSIS` as comments, and run no rules but those of -rules: "+choices, func(name string) error {
		if t.analysis = report.Annotators[name]; t.analysis == nil {
			return errors.New("expected one of " + choices)
		}
		return nil
	})
}

func (t *transformation) writeDiff() error {
	var result bytes.Buffer
	err := t.writeResult(&result)
	if err == nil && t.output != "-" {
		err = t.writeModule(func(w io.Writer) error {
			_, err := w.Write(result.Bytes())
			return err
		})
	}
	if err != nil {
		return err
	}
	return report.Diff(os.Stdout, t.module.Name, t.module.text, result.Bytes(), wantsColour(os.Stdout))
}

func (t *transformation) writeResult(w io.Writer) (err error) {
	if t.analysis == nil {
		return t.writeRewritten(w)
	}
	result := t.module
	if t.done = new(engine.Result); len(t.config.Rules) > 0 {
		var text bytes.Buffer
		if err := t.writeRewritten(&text); err != nil {
			return err
		}
		if result, err = parseInput(t.module.Name, text.Bytes()); err != nil {
			return err
		}
	}
	if err := report.Annotated(w, result.Module, result.text, t.analysis); err != nil {
		return err
	}
	for _, warning := range t.module.Warnings() {
		t.warn(warning)
	}
	return nil
}

// writeRewritten also writes the remarks, so that a failure there spares the output.
func (t *transformation) writeRewritten(w io.Writer) (err error) {
	t.options.Firings = t.remarks != ""
	if t.done, err = t.run(t.module.Module, w); err != nil || t.remarks == "" {
		return err
	}
	return writeTo(t.remarks, func(w io.Writer) error { return report.Remarks(w, t.done.Details) })
}

// show prints what -trace and -stats asked for.
func (r *rewriter) show(file string, done *engine.Result) error {
	if r.options.Trace {
		if err := report.Trace(os.Stderr, file, done.Details); err != nil {
			return err
		}
	}
	if r.options.Stats {
		return report.Stats(os.Stderr, done.Stats)
	}
	return nil
}

// writeModule writes text or bitcode, whichever the output's extension asks for.
func (t *transformation) writeModule(write func(io.Writer) error) error {
	switch {
	case strings.HasSuffix(t.output, ".bc"):
		return writeBitcode(t.output, write)
	case t.output == "-" || t.inPlace:
		return writeTo(t.output, write)
	}
	return atomicfile.Regenerate(t.output, write)
}

func writeBitcode(path string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	code, err := bitcode.Assemble(text.Bytes())
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, code)
}

// writeTo replaces a file in one step, or writes to standard output for "-".
func writeTo(path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	return atomicfile.Replace(path, write)
}
