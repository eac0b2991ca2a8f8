package engine

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

func verifies(text []byte) error {
	m, err := ir.Parse("t.ll", text)
	if err != nil {
		return err
	}
	return m.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error { return ir.Verify(f) })
}

// FuzzPipeline starts from the golden tests' inputs. Valid IR must stay valid, and no IR may cause an internal error.
func FuzzPipeline(f *testing.F) {
	archives, _ := filepath.Glob(testenv.Root("testscripts/*/*.txtar"))
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".ll") && !strings.HasPrefix(file.Name, "want") && len(file.Data) < 8<<10 {
				f.Add(file.Data)
			}
		}
	}
	program, err := New(Config{Rules: []Rules{{Name: "aarch64.rules"}}, Jobs: 1})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := ir.Parse("t.ll", text)
		if err != nil {
			return
		}
		var out bytes.Buffer
		_, err = program.Run(t.Context(), &out, m, Options{})
		if verifies(text) != nil {
			if message, _, _ := strings.Cut(fmt.Sprint(err), "\n"); strings.Contains(message, ": internal error") {
				t.Fatal(err)
			}
			return
		}
		if err == nil {
			err = verifies(out.Bytes())
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
