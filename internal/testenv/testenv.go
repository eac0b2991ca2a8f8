// Package testenv finds the outside programs that tests use.
//
// A test that lacks one is skipped with a message, so that the suite passes on
// a machine with only Go. When the environment variable CI is set it fails
// instead.
package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// LLVMVersion is the release that the tests compare against.
const LLVMVersion = 22

// Missing skips the test, or fails it in CI, for want of what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI allows no skip", what)
	}
	t.Skipf("skipped: %s is not installed", what)
}

// Tool returns the path of a program on the PATH: "z3", "cmake", "qemu-aarch64".
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// LLVM returns the path of one of LLVM 22's programs: "opt", "lli", "clang".
func LLVM(t testing.TB, name string) string {
	t.Helper()
	return LLVMOf(t, LLVMVersion, name)
}

// LLVMOf is LLVM for another release.
func LLVMOf(t testing.TB, version int, name string) string {
	t.Helper()
	for _, candidate := range []string{
		filepath.Join(LLVMDir(version), name),
		fmt.Sprintf("%s-%d", name, version),
	} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(t, fmt.Sprintf("LLVM %d's %s", version, name))
	return ""
}

// LLVMDir returns where Debian keeps a release's programs.
func LLVMDir(version int) string { return fmt.Sprintf("/usr/lib/llvm-%d/bin", version) }

// Output runs a program on the given standard input and returns its standard
// output. The test fails, showing the standard error, unless it exits 0.
func Output(t testing.TB, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

// Root returns the path of a file, given relative to the repository's root.
func Root(elem ...string) string {
	dir, _ := os.Getwd() // A test starts in its package's directory.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
