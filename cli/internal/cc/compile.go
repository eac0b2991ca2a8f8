package cc

// This file runs one job that generates code, with the rewrite in its middle.

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func (w *Wrapper) compile(j job) (status int, err error) {
	source, err := openSource(j.input())
	if err != nil {
		return 0, err
	}
	// What the front half prints is held back, since the original job would print it again.
	var output, diagnostics bytes.Buffer
	release := func() {
		output.WriteTo(os.Stdout)
		diagnostics.WriteTo(os.Stderr)
	}
	path := filepath.Join(w.dir, "module.ll")
	front := j.frontHalf(path, w.Early).command()
	front.Stdin, front.Stdout, front.Stderr = source.stdin(), &output, &diagnostics
	if status, err := exitStatus(front); status != 0 || err != nil {
		release()
		return status, err
	}
	before, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	if j.marksOptNone() && regexp.MustCompile(`(?m)^attributes #.* optnone `).Match(before) {
		w.Warn("at -O0 clang marks functions optnone, and no rule is applied to those; add -O1, or -Xclang -disable-O0-optnone")
	}
	after, err := w.Rewrite(j.input(), before)
	if err != nil {
		release()
		return 0, err
	}
	// Reading IR back changes the order of each value's uses, and so the machine code.
	if bytes.Equal(before, after) && !source.isPipe {
		original := j.command()
		original.Stdin = source.stdin()
		return exitStatus(original)
	}
	release()
	if !w.Early && j.has("-ffat-lto-objects") {
		w.Warn("with -ffat-lto-objects, a late rewrite does not reach the bitcode that an LTO link uses; add -at early")
	}
	return w.finish(j, after)
}

// finish makes j's output from rewritten IR.
func (w *Wrapper) finish(j job, ir []byte) (status int, err error) {
	losesOptions := j.losesOptionsOnIR(w.Early)
	if losesOptions && !j.canLink(w.Early) {
		lost := j.options()[slices.IndexFunc(j.options(), named(languageOptions...))]
		w.Warn(fmt.Sprintf("%s: code generation ignores %s after this rewrite", j.input(), strings.Join(lost, " ")))
	}
	switch {
	case j.canLink(w.Early) && (losesOptions || w.Early && j.recordsModuleName()):
		bitcode, empty := filepath.Join(w.dir, "module.bc"), filepath.Join(w.dir, "empty")
		if err := os.WriteFile(empty, nil, 0o600); err != nil {
			return 0, err
		}
		if status, err := executeOn(ir, j.assembler(bitcode), os.Stderr); status != 0 || err != nil {
			return status, err
		}
		return executeOn(nil, j.linkingBackHalf(bitcode, empty, w.Early), os.Stderr)
	case !w.Early && j.writesSummary():
		return w.summarise(j, ir)
	}
	return executeOn(ir, j.backHalf(w.Early), os.Stderr)
}

// summarise makes bitcode with a summary for LTO, and optimises nothing.
func (w *Wrapper) summarise(j job, ir []byte) (status int, err error) {
	draft := filepath.Join(w.dir, "summarised.bc")
	back := j.summarisingBackHalf(draft)
	// The bisection limit skips every pass that can be skipped. Clang 15 then skips the
	// writer too, and gets the pipeline of -O0 instead. That splits coroutines, which
	// clang 15 has done already.
	for _, attempt := range []job{back.with("-mllvm", "-opt-bisect-limit=0"), back.with("-O0")} {
		var diagnostics bytes.Buffer
		status, err = executeOn(ir, attempt, &diagnostics)
		for line := range bytes.Lines(diagnostics.Bytes()) {
			if !bytes.HasPrefix(line, []byte("BISECT: ")) {
				os.Stderr.Write(line)
			}
		}
		if status != 0 || err != nil {
			return status, err
		}
		if bitcode, err := os.ReadFile(draft); err != nil {
			return 0, err
		} else if len(bitcode) > 0 {
			return 0, writeOutput(j.value("-o"), bitcode)
		}
	}
	return 0, fmt.Errorf("%s wrote no bitcode for %s", j[0], j.input())
}

func executeOn(stdin []byte, j job, stderr io.Writer) (status int, err error) {
	cmd := j.command()
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), stderr
	return exitStatus(cmd)
}

// A source is a job's input, which the front half and the original job both read.
type source struct {
	isStdin bool
	text    []byte // All of standard input, if that is the source.
	isPipe  bool   // It is some other file that can be read only once.
}

func openSource(path string) (s source, err error) {
	if s.isStdin = path == "-" || path == "/dev/stdin"; s.isStdin {
		s.text, err = io.ReadAll(os.Stdin)
	} else if info, err := os.Stat(path); err == nil {
		s.isPipe = info.Mode()&os.ModeNamedPipe != 0
	}
	return s, err
}

func (s source) stdin() io.Reader {
	if s.isStdin {
		return bytes.NewReader(s.text)
	}
	return os.Stdin
}
