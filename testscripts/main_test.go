// Package testscripts tests the command from outside: the golden tests in its
// folders, the documentation's examples, and generated programs.
package testscripts

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rewrite/rewrite/cli"
	"github.com/rewrite/rewrite/internal/golden"
	"github.com/rewrite/rewrite/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output that differs")

var suite *golden.Suite

// TestMain puts LLVM 22 on the PATH, and this executable under the command's name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == golden.Program {
		cli.Main()
	}
	flag.Parse()
	var err error
	if suite, err = golden.NewSuite(*update, 3*time.Minute); err != nil {
		log.Fatal(err)
	}
	defer suite.Close()
	path := []string{suite.Bin(), testenv.LLVMDir(testenv.LLVMVersion), os.Getenv("PATH")}
	os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator)))
	m.Run()
}

// rewrite runs the command, which must succeed, and returns its output.
func rewrite(t *testing.T, stdin []byte, args ...string) []byte {
	t.Helper()
	return testenv.Output(t, stdin, golden.Program, args...)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}
