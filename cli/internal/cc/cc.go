// Package cc runs a clang command with a rewrite of the IR in the middle of each
// compilation.
//
// It asks clang's driver for the jobs that the command stands for (plan.go), and
// runs them itself. A job that generates code is run up to the IR first. If the
// rewrite changes the IR, a second run turns the result into the job's output
// (halves.go). If it does not, the original job runs, so the output is clang's own.
package cc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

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
	// Rewrite transforms the IR of one source file. With nothing to change, it returns the same text.
	Rewrite func(source string, ir []byte) ([]byte, error)
	// Dependencies lists the files that Rewrite's result depends on.
	Dependencies func() ([]string, error)
	// Warn shows a warning. Each source of a command may give the same one.
	Warn func(message string)

	dir string // Holds the temporary files, the driver's included.
}

// Run carries out a compiler's command line. It returns the compiler's exit
// status, or an error if the fault is not the compiler's to report.
func (w *Wrapper) Run(command []string) (status int, err error) {
	if len(command) > 1 && command[1] == "-cc1" {
		w.Warn("no rule is applied to a -cc1 command; give the command line of clang's driver")
		return execute(command)
	}
	if w.dir, err = cleanup.TempDir(); err != nil {
		return 0, err
	}
	defer cleanup.Remove(w.dir)
	p, err := askDriver(command, w.dir, w.Colour)
	if err != nil {
		return 0, err
	}
	first := slices.IndexFunc(p.jobs, p.touches)
	if first < 0 {
		return execute(command)
	}
	args, err := expandedArguments(command, w.dir)
	if err != nil {
		return 0, err
	}
	if slices.Contains(command, "-###") || slices.Contains(args, "-###") || slices.Contains(args, "-fdriver-only") {
		return execute(command) // It runs no job.
	}
	if p.jobs[first].has("-v") {
		fmt.Fprint(os.Stderr, p.transcript) // CMake reads the link line from it.
	} else {
		fmt.Fprint(os.Stderr, p.diagnostics)
	}
	if p.failed {
		return 1, nil
	}
	database := databasePath(args)
	if err := w.refuseOverwriting(p, database); err != nil {
		return 0, err
	}
	if database != "" {
		if err := writeDatabase(command, database, w.dir); err != nil {
			return 0, fmt.Errorf("writing the file of -MJ: %w", err)
		}
	}
	return w.runPlan(p)
}

// refuseOverwriting spares the rules and target files, which clang does not know to be inputs.
func (w *Wrapper) refuseOverwriting(p *plan, database string) error {
	// Rules that do not load fail the first job, which then removes its stale output.
	inputs, _ := w.Dependencies()
	outputs := []string{database}
	for _, j := range p.jobs {
		outputs = append(outputs, j.value("-o"), j.value("-dependency-file"))
	}
	for _, input := range inputs {
		for _, output := range outputs {
			if atomicfile.Identify(output).Overwrites(atomicfile.Identify(input)) {
				return fmt.Errorf("the compiler would overwrite %s, which this run reads", output)
			}
		}
	}
	return nil
}

// runPlan goes on after a failure, as clang does, with the jobs that do not need
// the failed one's output.
func (w *Wrapper) runPlan(p *plan) (status int, err error) {
	var missing []string
	keepsOutputs := slices.ContainsFunc(p.jobs, func(j job) bool { return j.has("-save-temps=") })
	for _, j := range p.jobs {
		output := j.value("-o")
		if slices.ContainsFunc(j, func(word string) bool { return word != "" && slices.Contains(missing, word) }) {
			missing = append(missing, output)
			continue
		}
		var code int
		switch {
		case p.rewrites(j):
			code, err = w.listingRules(j, w.compile)
		case j.listsDependenciesOnly():
			code, err = w.listingRules(j, execute)
		default:
			code, err = execute(j)
		}
		if code == 0 && err == nil {
			continue
		}
		if !keepsOutputs {
			removeStale(output)
		}
		if err != nil {
			return 0, err
		}
		if status = code; output != "-" {
			missing = append(missing, output)
		}
		if !j.isClang() {
			fmt.Fprintf(os.Stderr, "rewrite cc: %s failed with exit code %d\n", filepath.Base(j[0]), code)
		}
	}
	return status, nil
}

// removeStale deletes what an earlier build left as the output of a job that has
// failed, as clang's driver does, so that no link picks it up.
func removeStale(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != "-" && !atomicfile.Identify(path).IsDescriptor() {
		os.Remove(path)
	}
}

// execute runs a job on our standard streams and returns its exit status.
func execute(j job) (status int, err error) { return exitStatus(j.command()) }

func (j job) command() *exec.Cmd {
	cmd := exec.Command(j[0], j[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// exitStatus runs a command. It is an error if the command does not start, or dies of a signal.
func exitStatus(cmd *exec.Cmd) (status int, err error) {
	err = subprocess.Run(cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.Exited() {
			return exit.ExitCode(), nil
		}
		return 0, fmt.Errorf("%s: %w", cmd.Args[0], err)
	}
	return 0, err
}

// writeOutput replaces a file in one step, or writes to standard output for "-".
func writeOutput(path string, data []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	return atomicfile.WriteFile(path, data)
}
