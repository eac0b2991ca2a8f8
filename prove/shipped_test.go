package prove

import (
	"flag"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/shipped"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

var (
	allWidths = flag.Bool("all-widths", false, "prove the shipped rules past 4 bits too, which takes minutes")
	update    = flag.Bool("update", false, "with -all-widths, write the count of verdicts into docs/proving.md")
)

var countInPage = regexp.MustCompile("(```text\n)\\d+ rules: .*")

func TestShippedRules(t *testing.T) {
	options := withSolver(t)
	options.Workers, options.Effort = runtime.GOMAXPROCS(0), 3
	if !*allWidths {
		options.Widths, options.Effort = []int{1, 2, 3, 4}, 1
	}
	counts := map[Verdict]int{}
	for _, r := range results(t, shipped.Rules(t), options) {
		counts[r.Verdict]++
		if r.Verdict == Counterexample || r.LosesProvenance || r.NeverApplies && *allWidths {
			t.Error(r.Text(r.Rule.Name))
		} else if r.Verdict == Unknown {
			t.Log(r.Text(r.Rule.Name))
		}
	}
	t.Log(Totals(counts))
	if *update && *allWidths {
		page := testenv.Root("docs/proving.md")
		text, err := os.ReadFile(page)
		if err == nil {
			err = os.WriteFile(page, countInPage.ReplaceAll(text, []byte("${1}"+Totals(counts))), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// The engine applies a rule at any width, so those that no proof lists are tried too.
func TestShippedRulesAtOtherWidths(t *testing.T) {
	for _, r := range shipped.Rules(t) {
		variants, _ := r.Variants()
		for _, v := range variants {
			claim, err := refine.NewClaim(v)
			if err != nil {
				continue
			}
			for _, assignment := range claim.Assignments([]int{1, 13, 48, 65, 128}) {
				p, _ := claim.At(assignment)
				if p == nil || len(p.Undefs) > 0 {
					continue
				}
				found := draw(p.Wrong, smallDiagram)
				if found.answer == z3.Unknown {
					found = test(p.Wrong, budget{samples: 256})
				}
				if found.answer == z3.Satisfiable {
					t.Errorf("%s %s:\n%s", r.Name, v.Label, strings.Join(p.Explain(found.model), "\n"))
					break
				}
			}
		}
	}
}
