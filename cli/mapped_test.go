//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func largeModule(t *testing.T) (path, text string) {
	var b strings.Builder
	for i := range 30000 {
		fmt.Fprintf(&b, "define i32 @f%d(i32 %%x) {\n  ret i32 %%x\n}\n", i)
	}
	path = filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(b.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	return path, b.String()
}

func TestTruncationWhileMapped(t *testing.T) {
	for _, when := range []string{"before the scan", "f0", "f20000"} {
		path, _ := largeModule(t)
		truncateAt := func(now string) error {
			if now != when {
				return nil
			}
			return os.Truncate(path, 5000)
		}
		var source mappedInput
		err := source.guard(func() error {
			name, text, err := source.read(path, ir.MaxFileSize)
			if err != nil || truncateAt("before the scan") != nil {
				t.Fatal(err)
			}
			m, err := ir.Parse(name, text)
			if err != nil {
				return err
			}
			return m.Transform(io.Discard, ir.TransformOptions{Jobs: 4}, func(_ int, f *ir.Function) error { return truncateAt(f.Name) })
		})
		if want := path + ":1:1: the file changed"; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", when, err, want)
		}
	}
}

func TestMappedInputMayBeTheOutput(t *testing.T) {
	path, want := largeModule(t)
	other := filepath.Join(filepath.Dir(path), "out.ll")
	for _, output := range []string{path, other, other} {
		status := Run([]string{"-rules", os.DevNull, "-reprint", path, "-o", output})
		if got, _ := os.ReadFile(output); status != 0 || string(got) != want {
			t.Errorf("%s: got status %d and %d bytes, want %d", output, status, len(got), len(want))
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 2 {
		t.Errorf("left behind: %v", entries)
	}
}
