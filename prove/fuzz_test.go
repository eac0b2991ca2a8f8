package prove

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

func contentsOf(f *testing.F, pattern string) (texts []string) {
	paths, _ := filepath.Glob(testenv.Root(pattern))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

// Nothing valid makes the prover panic, and no function is refuted against itself.
func FuzzVerify(f *testing.F) {
	for _, text := range contentsOf(f, "bench/pairs/*.ll") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		module, err := ir.Parse("pair.ll", []byte(text))
		if err != nil {
			return
		}
		verifier := NewVerifier(Options{Effort: 1}, 2)
		defer verifier.Close()
		for _, name := range module.FunctionNames() {
			function, err := module.Function(name)
			if err != nil || ir.Verify(function) != nil {
				continue
			}
			if result, err := verifier.Verify(function, function); err != nil || result.Verdict == Counterexample {
				t.Error(result.Text(name), err)
			}
		}
	})
}

func FuzzProve(f *testing.F) {
	for _, text := range contentsOf(f, "prove/testdata/wrong*.rules") {
		for _, one := range strings.Split(text, "\n\n") {
			if !strings.Contains(one, "is_library_call") { // Samples take seconds on those.
				f.Add(one)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := engine.New(engine.Config{FS: fstest.MapFS{}, Rules: []engine.Rules{{Name: "fuzz.rules", Text: text + "\n"}}})
		if err != nil {
			return
		}
		sets, err := e.RuleSets(nil)
		if err != nil || len(sets[0].Rules) != 1 {
			return
		}
		if err := Rules(sets[0].Rules, Options{Widths: []int{1, 8}}, func(*Result) {}); err != nil {
			t.Error(err)
		}
	})
}
