// Package cc runs a clang command with a rewrite of the IR in the middle of each
// compilation.
package cc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/cleanup"
	"github.com/rewrite/rewrite/internal/subprocess"
)

// A Wrapper says what to do to the IR, and when.
type Wrapper struct {
	// Early puts the rewrite before LLVM's optimiser instead of after it.
	Early bool
	// Colour is set when diagnostics go to a terminal.
	Colour bool
	// Rewrite transforms the IR of one source file.
	Rewrite func(source string, ir []byte) ([]byte, error)
	// Dependencies lists the files that Rewrite's result depends on.
	Dependencies func() ([]string, error)
}

// Run carries out a compiler's command line. It returns the compiler's exit
// status, or an error if the fault is not the compiler's to report.
func (w *Wrapper) Run(command []string) (status int, err error) {
	if slices.Contains(command, "-###") {
		return execute(command)
	}
	dir, err := cleanup.TempDir()
	if err != nil {
		return 0, err
	}
	defer cleanup.Remove(dir)
	p, err := askDriver(command, dir, w.Colour)
	if err != nil {
		return 0, err
	}
	first := slices.IndexFunc(p.jobs, p.touches)
	if first < 0 {
		return execute(command)
	}
	if p.jobs[first].has("-v") {
		fmt.Fprint(os.Stderr, p.transcript) // CMake reads the link line from it.
	} else {
		fmt.Fprint(os.Stderr, p.diagnostics)
	}
	if p.failed {
		return 1, nil
	}
	if slices.ContainsFunc(command, func(arg string) bool { return strings.HasPrefix(arg, "-MJ") }) {
		// The driver itself writes this compilation database, but not under -###.
		if err := subprocess.Run(driverWith(command, "-fdriver-only")); err != nil {
			return 0, fmt.Errorf("writing the file of -MJ: %w", err)
		}
	}
	return w.runPlan(p, dir)
}

// runPlan goes on after a failure, as clang does, with the jobs that do not need
// the failed one's output.
func (w *Wrapper) runPlan(p *plan, dir string) (status int, err error) {
	var missing []string
	for _, j := range p.jobs {
		if slices.ContainsFunc(j, func(word string) bool { return slices.Contains(missing, word) }) {
			missing = append(missing, j.value("-o"))
			continue
		}
		var code int
		switch {
		case p.rewrites(j):
			code, err = w.compile(j, dir)
		case j.listsDependenciesOnly():
			code, err = w.executeListingRules(j, dir)
		default:
			code, err = execute(j)
		}
		if err != nil {
			return 0, err
		}
		if code != 0 {
			status, missing = code, append(missing, j.value("-o"))
			if !j.isCompiler() {
				fmt.Fprintf(os.Stderr, "rewrite cc: %s failed with exit code %d\n", filepath.Base(j[0]), code)
			}
		}
	}
	return status, nil
}

func (w *Wrapper) compile(j job, dir string) (status int, err error) {
	path := filepath.Join(dir, "module.ll")
	if status, err := w.executeListingRules(j.frontHalf(path, w.Early), dir); status != 0 || err != nil {
		return status, err
	}
	ir, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	if ir, err = w.Rewrite(j.input(), ir); err != nil {
		return 0, err
	}
	return executeOn(bytes.NewReader(ir), j.backHalf(w.Early))
}

// executeListingRules runs a job, and adds the rules to its dependency file.
func (w *Wrapper) executeListingRules(j job, dir string) (status int, err error) {
	destination := j.value("-dependency-file")
	if destination == "" {
		return execute(j)
	}
	draft := filepath.Join(dir, "module.d")
	defer os.Remove(draft)
	if status, err := execute(j.without("-dependency-file").with("-dependency-file", draft)); status != 0 || err != nil {
		return status, err
	}
	listed, err := os.ReadFile(draft)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil // Nothing was preprocessed.
	} else if err != nil {
		return 0, err
	}
	files, err := w.Dependencies()
	if err != nil {
		return 0, err
	}
	makefile, err := addDependencies(string(listed), files, j.has("-MP"))
	if err != nil {
		return 0, err
	}
	if destination == "-" {
		_, err = os.Stdout.WriteString(makefile)
		return 0, err
	}
	return 0, atomicfile.WriteFile(destination, []byte(makefile))
}

// execute runs a program on our standard streams and returns its exit status.
func execute(j job) (status int, err error) { return executeOn(os.Stdin, j) }

func executeOn(stdin io.Reader, j job) (status int, err error) {
	cmd := exec.Command(j[0], j[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, os.Stdout, os.Stderr
	err = subprocess.Run(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.Exited() {
			return exit.ExitCode(), nil
		}
		return 0, fmt.Errorf("%s: %w", j[0], err)
	}
	return 0, err
}
