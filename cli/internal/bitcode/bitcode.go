// Package bitcode converts between LLVM's bitcode and text by running llvm-dis
// and llvm-as.
package bitcode

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rewrite/rewrite/internal/subprocess"
)

// dirVariable names the directory of the LLVM release to use.
const dirVariable = "REWRITE_LLVM"

// The releases that are looked for under names such as llvm-dis-22.
const oldest, newest = 15, 30

// Is reports whether data is bitcode, bare or in Apple's wrapper.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// Disassemble turns bitcode into text.
func Disassemble(code []byte) ([]byte, error) { return convert("llvm-dis", "reading", code) }

// Assemble turns text into bitcode.
func Assemble(text []byte) ([]byte, error) { return convert("llvm-as", "writing", text) }

func convert(tool, purpose string, input []byte) ([]byte, error) {
	path := find(tool)
	if path == "" {
		return nil, fmt.Errorf("%s bitcode needs %s: put it on the PATH, or set %s to its directory", purpose, tool, dirVariable)
	}
	var output, complaint bytes.Buffer
	cmd := exec.Command(path, "-o", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &complaint
	if err := subprocess.Run(cmd); err != nil {
		return nil, fmt.Errorf("%s bitcode failed (%w)\n%s", purpose, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return output.Bytes(), nil
}

// find prefers the newest release, which reads all older bitcode.
func find(tool string) string {
	if dir := os.Getenv(dirVariable); dir != "" {
		path, _ := exec.LookPath(filepath.Join(dir, tool))
		return path
	}
	for release := newest; release >= oldest; release-- {
		if path, err := exec.LookPath(fmt.Sprintf("%s-%d", tool, release)); err == nil {
			return path
		}
	}
	path, _ := exec.LookPath(tool)
	return path
}
