package cli

// This file refuses a run in which an output would overwrite an input or another output.

import (
	"os"

	"github.com/rewrite/rewrite/internal/atomicfile"
)

// An output is one thing that a run writes, and where it goes.
type output struct {
	what string // For messages: "-remarks".
	path string // "-" is standard output.
	// inPlace is the input, if any, that this output is allowed to replace.
	inPlace string
}

// refuseCollisions is an error if an output would land on one of the inputs, among
// which "-" is standard input, or on another output.
func refuseCollisions(outputs []output, inputs []string) error {
	for i, out := range outputs {
		file, name := identify(out.path, os.Stdout), out.path
		if name == "-" {
			name = "standard output"
		}
		for _, input := range inputs {
			if !file.Overwrites(identify(input, os.Stdin)) || input == out.inPlace && !file.IsDescriptor() {
				continue
			}
			if out.path == "-" && input != "-" {
				name = input
			}
			return usagef("%s would overwrite %s, which this run reads", out.what, name)
		}
		for _, other := range outputs[:i] {
			if file.Collides(identify(other.path, os.Stdout)) || out.path == "-" && other.path == "-" {
				return usagef("%s and %s would both go to %s", out.what, other.what, name)
			}
		}
	}
	return nil
}

func identify(path string, standard *os.File) atomicfile.Identity {
	if path == "-" {
		return atomicfile.IdentifyOpen(standard)
	}
	return atomicfile.Identify(path)
}
