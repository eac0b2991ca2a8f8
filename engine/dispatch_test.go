package engine

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func goldenModules(t *testing.T) (modules []*ir.Module) {
	paths, _ := filepath.Glob("../testscripts/*/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if !strings.HasSuffix(file.Name, ".ll") || len(file.Data) > 100_000 {
				continue
			}
			if m, err := ir.Parse(path, file.Data); err == nil {
				modules = append(modules, m)
			}
		}
	}
	return modules
}

// Shapes and traits only save time: whatever variant matches an instruction must be among its candidates.
func TestDispatchRulesOutNoMatch(t *testing.T) {
	e, err := New(Config{Rules: []Rules{{Name: "aarch64.rules"}}})
	if err != nil {
		t.Fatal(err)
	}
	matched := map[*matcher]bool{}
	for _, m := range goldenModules(t) {
		r := &run{program: e.program}
		r.chooseTargets(m, nil)
		w := newWorker(r)
		// Some of the modules are invalid on purpose.
		_ = m.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error {
			if ir.Verify(f) != nil {
				return nil
			}
			w.start(f)
			w.Target = w.machine(0)
			for _, w.pass = range r.passes {
				w.markUnreachable(w.Dom().Order(), f)
				for v := range f.Instructions() {
					if w.Root = v; w.pass.Roots.Has(v.Op) && w.isReachable(v.Block) {
						holdDispatch(t, w, matched)
					}
				}
				w.EndPass()
			}
			return nil
		})
	}
	if len(matched) < 500 {
		t.Errorf("only %d variants matched anywhere", len(matched))
	}
}

func holdDispatch(t *testing.T, w *worker, matched map[*matcher]bool) {
	v, index := w.Root, w.pass.indexFor(w.Root.Op)
	var candidates []*matcher
	w.tryCandidates(w.candidatesFor(v), v, func(m *matcher) bool {
		candidates = append(candidates, m)
		return false
	})
	for i := range index.Tests.Len() {
		m := w.pass.matcher(index, i)
		if !w.matches(m, v) {
			continue
		}
		if matched[m] = true; !slices.Contains(candidates, m) {
			t.Errorf("%s: %s (%s) matches, but is not tried on %s", w.Func.Module.Name, m.entry.rule().Name, m.variant.Label, v)
		}
	}
}

// A shipped file runs from its stored schedule, and reports by the rules that loading it gives.
func TestStoredSchedulesAgreeWithLoading(t *testing.T) {
	e, err := New(Config{Rules: []Rules{{Name: "x86_64.rules"}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range e.program.passes {
		if p.Pass.Rules != nil || len(p.rules()) != p.NumRules || p.Roots != rule.NewIndex(p.rules()).Roots {
			t.Fatalf("pass %s is not stored, or has other rules", p.Name)
		}
		for i, r := range p.rules() {
			if r.Code != p.program.Code(p.Pass, i) {
				t.Errorf("%s runs other code than it reports", r.Name)
			}
		}
	}
}

// A guard function implies its trait only if its answer must be true, or have an element.
func TestGuardsThatMayFailImplyNothing(t *testing.T) {
	const text = "define ptr @f(ptr %p) {\n%g = getelementptr i8, ptr %p, i64 4\nret ptr %g\n}\n"
	for _, clauses := range []string{
		"let ways = splits_of(%g)\nwhen len(ways) == 0",
		"when len(splits_of(%g)) == 0",
		"let idle = is_unused(%g)\nwhen !idle",
		"when !is_vector(%g) && !is_constant(%p)",
		"when is_vector(%g) || is_constant(%p) || is_pointer(%g)",
		"when !(is_unused(%g) && is_vector(%p))",
		"when !(!is_unused(%g) && is_vector(%g))",
		"when !defined(folded(%g)) && is_removable(%g)",
	} {
		var out strings.Builder
		e := load(t, "rule r {\n%g = getelementptr i8, %p, 4\n"+clauses+"\n=>\n%g = %p\n}", Config{})
		if _, err := e.Rewrite(&out, "t.ll", []byte(text)); err != nil || !strings.Contains(out.String(), "ret ptr %p") {
			t.Errorf("the rule did not fire with %q: %v", clauses, err)
		}
	}
}
