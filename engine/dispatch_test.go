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

// Each of these guards holds of the marked instruction, though a part of it seems to ask for a trait that the instruction lacks.
func TestGuardsOnSurroundingsImplyNoMore(t *testing.T) {
	const text = `define i1 @f(i8 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  br i1 %c, label %test, label %right
right:
  br i1 %c, label %test, label %end
test:
  %r = icmp slt i8 %x, 7
  br i1 %r, label %only, label %end
only:
  br label %end
end:
  ret i1 %c
}
`
	const comparison, branch = "%r = icmp P _, 7\n", "%c = icmp slt _, 7\n%b = br %c, label %yes, label %no\n"
	for _, pattern := range []string{
		comparison + "when !is_entry(block_of(%r)) && len(loops_around(%r)) == 0 && !defined(loop_of(%r))",
		comparison + "let around = loops_around(%r)\nlet first = is_entry(block_of(%r))",
		comparison + "when is_entry(block_of(%r)) == false && is_equality(P) == false",
		comparison + "when is_signed(to_unsigned(P)) || is_unsigned(to_unsigned(P))",
		comparison + "when len(predecessors(block_of(%r))) == 2 && first_instruction(block_of(%r)) == %r",
		comparison + "when len(predecessors(block_of(%r))) == 1 || !is_equality(P)",
		branch + "when len(predecessors(%yes)) == 1 && len(predecessors(%no)) == 3",
		branch + "when first_instruction(block_of(%b)) == %c && !defined(decided(%c, 8))",
		branch + "some before in predecessors(block_of(%b))\nwhen len(predecessors(before)) == 2",
		branch + "some next in successors(%b)\nwhen len(predecessors(next)) > 1 && !defined(taken_from(block_of(%b), next))",
	} {
		if got := firingsOf(t, pattern, text, Config{}); got != 1 {
			t.Errorf("%d firings with\n%s", got, pattern)
		}
	}
	anywhere := Func1("is_entry(block)", "Any block will do.", func(Context, *ir.Block) bool { return true })
	if got := firingsOf(t, comparison+"when is_entry(block_of(%r))", text, Config{Extensions: []Extension{anywhere}}); got != 1 {
		t.Errorf("%d firings with an extension that has a shipped function's name", got)
	}
}

// firingsOf runs a rule that puts a fence before each match.
func firingsOf(t *testing.T, pattern, text string, config Config) int {
	result, err := load(t, "pass p once {\nrule r {\n"+pattern+"\n=>\nfence seq_cst\n}\n}", config).Rewrite(io.Discard, "t.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return len(result.Firings)
}
