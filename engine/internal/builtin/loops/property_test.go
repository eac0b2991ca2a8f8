package loops_test

import (
	"bytes"
	"flag"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/ruletest"
)

var seeds = flag.Uint64("seeds", 250, "how many random programs to try")

// TestRandomLoopsKeepTheirResults also requires every rule to fire, so that none escapes the comparison.
func TestRandomLoopsKeepTheirResults(t *testing.T) {
	for _, files := range [][]string{{"licm.rules"}, {"cse.rules", "licm.rules", "cse.rules"}, {"rotate.rules", "licm.rules"}} {
		fired := map[string]int{}
		var rules []engine.Rules
		for _, file := range files {
			rules = append(rules, engine.Rules{Name: file})
		}
		program := ruletest.Engine(t, rules...)
		for seed := range *seeds {
			for _, firing := range rewriteAndCompare(t, program, seed) {
				fired[firing.Rule]++
			}
		}
		t.Log(fired)
		for _, r := range ruletest.Load(t, rules...) {
			if fired[r.Name] == 0 {
				t.Errorf("%v: %s never fired", files, r.Name)
			}
		}
	}
}

func rewriteAndCompare(t *testing.T, program *engine.Engine, seed uint64) []engine.Firing {
	before := generate(seed)
	var after bytes.Buffer
	report, err := program.Rewrite(&after, "random.ll", before)
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, before)
	}
	for args := range uint64(4) {
		if err := interp.Compare(before, after.Bytes(), "f", args/2+seed%4&2, args%2); err != nil {
			t.Fatalf("seed %d, arguments %d: %v\n%s\nbecame\n%s", seed, args, err, before, after.Bytes())
		}
	}
	return report.Firings
}
