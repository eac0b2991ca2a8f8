package cc

// This file writes the compilation database of -MJ. That is the driver's own work
// and not a job, and the driver skips it under -###.

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/subprocess"
)

// databasePath returns the file that the last -MJ names, or "".
func databasePath(args []string) (path string) {
	for i, arg := range args {
		if arg == "-MJ" && i+1 < len(args) {
			path = args[i+1]
		} else if joined, ok := strings.CutPrefix(arg, "-MJ"); ok {
			path = joined
		}
	}
	return path
}

// writeDatabase has the driver write the entries without running a job, and takes
// the flag that asks for this out of each.
func writeDatabase(command []string, path, dir string) error {
	draft := filepath.Join(dir, "database.json")
	end := len(command)
	if i := slices.Index(command, "--"); i >= 0 {
		end = i
	}
	cmd := driverWith(slices.Concat(command[:end], []string{"-MJ", draft}, command[end:]), "-fdriver-only")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	if err := subprocess.Run(cmd); err != nil {
		return fmt.Errorf("%w\n%s", err, &complaint)
	}
	drafted, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	var entries []byte
	for entry := range bytes.Lines(drafted) {
		entries = append(entries, bytes.Replace(entry, []byte(`, "-fdriver-only"`), nil, 1)...)
	}
	return writeOutput(path, entries)
}
