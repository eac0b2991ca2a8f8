package cli

// This file reads the module to rewrite.

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/rewrite/rewrite/cli/internal/bitcode"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

const stdinName = "<stdin>"

// An input is a module and its text.
type input struct {
	*ir.Module
	text []byte
}

// A fileReader is readFile or its like.
type fileReader func(path string, limit int64) (name string, data []byte, err error)

// readInput reads the one file that the operands name, or standard input.
func readInput(operands []string, read fileReader) (*input, error) {
	if len(operands) > 0 && operands[0] != "-" {
		hint := spelling.DidYouMean(operands[0], subcommandNames())
		if _, err := os.Stat(operands[0]); err != nil && (len(operands) > 1 || hint != "" && filepath.Ext(operands[0]) == "") {
			return nil, usagef("%s is neither a command nor a file%s", operands[0], hint)
		}
	}
	if len(operands) > 1 {
		return nil, usagef("there can be only one input, not both %s and %s", operands[0], operands[1])
	}
	path := "-"
	if len(operands) == 1 {
		path = operands[0]
	} else if isTerminal(os.Stdin) {
		return nil, usagef("no input")
	}
	return readModuleWith(read, path)
}

// readModule reads text or bitcode from a file, or from standard input for "-".
func readModule(path string) (*input, error) { return readModuleWith(readFile, path) }

func readModuleWith(read fileReader, path string) (*input, error) {
	name, text, err := read(path, ir.MaxFileSize)
	if err != nil {
		return nil, err
	}
	if bitcode.Is(text) {
		if text, err = bitcode.Disassemble(text); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return parseInput(name, text)
}

func parseInput(name string, text []byte) (*input, error) {
	expectInput(int64(len(text)))
	m, err := ir.Parse(name, text)
	return &input{m, text}, err
}

// readFile reads a file, or standard input for "-", of at most limit bytes.
func readFile(path string, limit int64) (name string, data []byte, err error) {
	name, file := stdinName, os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", nil, err
		}
		defer file.Close()
		name = path
	}
	tooLarge := fmt.Errorf("%s is larger than the limit of %d bytes", name, limit)
	if info, err := file.Stat(); path != "-" && err == nil && info.Mode().IsRegular() {
		if info.Size() > limit {
			return "", nil, tooLarge
		}
		expectInput(info.Size())
		data, err = os.ReadFile(path) // It allocates just once.
		return name, data, err
	}
	if data, err = io.ReadAll(io.LimitReader(file, limit+1)); int64(len(data)) > limit {
		return "", nil, tooLarge
	}
	return name, data, err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// wantsColour reports whether a person is watching the file, and does not object.
func wantsColour(file *os.File) bool {
	return isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
