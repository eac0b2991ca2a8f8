package flow_test

import (
	"bytes"
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/ruletest"
)

var seeds = flag.Uint64("seeds", 600, "how many random programs to try")

// notGenerated are the rules for invokes, which the interpreter does not run, and for code that is always undefined.
var notGenerated = []string{
	"branches.invoke_cannot_throw", "branches.empty_cleanup", "branches.unreachable_handler",
	"branches.false_assumption", "branches.store_to_poison", "branches.undefined_condition",
}

// TestRandomBranchesKeepTheirResults also requires every rule to fire, so that none escapes the comparison.
func TestRandomBranchesKeepTheirResults(t *testing.T) {
	branches := engine.Rules{Name: "branches.rules"}
	prepare, simplify := ruletest.Engine(t, engine.Rules{Name: "sroa.rules"}), ruletest.Engine(t, branches)
	fired := map[string]int{}
	for seed := range *seeds {
		before, _ := rewrite(t, prepare, generate(seed))
		after, firings := rewrite(t, simplify, before)
		isDefined := false
		for args := range uint64(15) {
			x, y := args%5, []uint64{0, 2, 9}[args/5]
			err := interp.Compare(before, after, "f", x, y)
			if err != nil && !errors.Is(err, interp.ErrUndefined) {
				t.Fatalf("seed %d, arguments %d and %d: %v\n%s\nbecame\n%s", seed, x, y, err, before, after)
			}
			isDefined = isDefined || err == nil
		}
		for i := 0; isDefined && i < len(firings); i++ {
			fired[firings[i].Rule]++
		}
	}
	t.Log(fired)
	for _, r := range ruletest.Load(t, branches) {
		if fired[r.Name] == 0 && !slices.Contains(notGenerated, r.Name) {
			t.Errorf("%s never fired", r.Name)
		}
	}
}

func rewrite(t *testing.T, program *engine.Engine, before []byte) ([]byte, []engine.Firing) {
	var after bytes.Buffer
	report, err := program.Rewrite(&after, "random.ll", before)
	if err != nil {
		t.Fatalf("%v\n%s", err, before)
	}
	return after.Bytes(), report.Firings
}
