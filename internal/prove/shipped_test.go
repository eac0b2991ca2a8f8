package prove

import (
	"flag"
	"os"
	"regexp"
	"runtime"
	"testing"

	"github.com/rewrite/rewrite/internal/prove/shipped"
	"github.com/rewrite/rewrite/internal/testenv"
)

var update = flag.Bool("update", false, "write the count of verdicts into docs/proving.md")

func TestShippedRules(t *testing.T) {
	options := withSolver(t)
	options.Workers, options.Effort = runtime.GOMAXPROCS(0), 3
	if testing.Short() {
		options.Widths, options.Effort = []int{1, 2, 3, 4}, 1
	}
	counts := map[Verdict]int{}
	for _, r := range results(t, shipped.Rules(t), options) {
		counts[r.Verdict]++
		if r.Verdict == Counterexample || r.LosesProvenance || r.NeverApplies && !testing.Short() {
			t.Error(r.Text(r.Rule.Name))
		} else if r.Verdict == Unknown {
			t.Log(r.Text(r.Rule.Name))
		}
	}
	t.Log(Totals(counts))
	if *update && !testing.Short() {
		page := testenv.Root("docs/proving.md")
		text, err := os.ReadFile(page)
		if err == nil {
			err = os.WriteFile(page, regexp.MustCompile(`(?m)^\d+ rules: .*$`).ReplaceAll(text, []byte(Totals(counts))), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
