package cc

// This file adds the rules files to a dependency file in make's syntax.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// listingRules runs a job, and adds the rules to its dependency file. The job writes
// a draft, so that the build never sees a list that lacks the rules.
func (w *Wrapper) listingRules(j job, run func(job) (int, error)) (status int, err error) {
	destination := j.value("-dependency-file")
	if destination == "" {
		return run(j)
	}
	files, err := w.Dependencies()
	if err != nil {
		return 0, err
	}
	draft := filepath.Join(w.dir, "module.d")
	defer os.Remove(draft)
	if status, err = run(j.without("-dependency-file").with("-dependency-file", draft)); err != nil {
		return 0, err
	}
	listed, err := os.ReadFile(draft)
	if errors.Is(err, fs.ErrNotExist) {
		// Either nothing was preprocessed, or a header is missing and clang has removed the list.
		if status != 0 {
			removeStale(destination)
		}
		return status, nil
	} else if err != nil {
		return 0, err
	}
	makefile, err := addDependencies(string(listed), files, j.has("-MP"))
	if err == nil {
		err = writeOutput(destination, []byte(makefile))
	}
	if err != nil {
		return 0, err
	}
	return status, nil
}

// addDependencies appends files to the first rule. With phony, each also gets an
// empty rule, as -MP asks, so that deleting it does not stop make.
func addDependencies(makefile string, files []string, phony bool) (string, error) {
	end := 0
	for line := range strings.Lines(makefile) {
		text := strings.TrimRight(line, "\r\n")
		if !strings.HasSuffix(text, `\`) {
			end += len(text)
			break
		}
		end += len(line)
	}
	var prerequisites, rules string
	for _, file := range files {
		// Build systems read the file from another directory than ours.
		path, err := filepath.Abs(file)
		if err != nil {
			return "", err
		}
		prerequisites += " \\\n  " + escape(path)
		if phony {
			rules += escape(path) + ":\n"
		}
	}
	return makefile[:end] + prerequisites + makefile[end:] + rules, nil
}

// Dependencies returns a dependency file of its own for a target.
func Dependencies(target string, files []string) (string, error) {
	return addDependencies(escape(target)+":\n", files, true)
}

func escape(path string) string {
	return strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(path)
}
