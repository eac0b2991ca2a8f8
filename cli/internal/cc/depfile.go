package cc

// This file adds the rules files to a dependency file in make's syntax.

import (
	"path/filepath"
	"strings"
)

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
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
	var prerequisites, rules string
	for _, file := range files {
		// Build systems read the file from another directory than ours.
		path, err := filepath.Abs(file)
		if err != nil {
			return "", err
		}
		prerequisites += " \\\n  " + escape.Replace(path)
		if phony {
			rules += escape.Replace(path) + ":\n"
		}
	}
	return makefile[:end] + prerequisites + makefile[end:] + rules, nil
}
