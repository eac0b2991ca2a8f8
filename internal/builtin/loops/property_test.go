package loops_test

import (
	"bytes"
	"flag"
	"testing"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/driver"
	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

var seeds = flag.Uint64("seeds", 250, "how many random programs to try")

// TestRandomLoopsKeepTheirResults also requires every rule to fire, so that none escapes the comparison.
func TestRandomLoopsKeepTheirResults(t *testing.T) {
	for _, files := range [][]string{{"licm.rules"}, {"cse.rules", "licm.rules", "cse.rules"}} {
		fired := map[string]int{}
		var sets []*rule.Set
		for _, file := range files {
			set, err := rule.Load(file, rule.Config{Table: builtin.Table()})
			if err != nil {
				t.Fatal(err)
			}
			sets = append(sets, set)
		}
		program := driver.NewProgram(sets...)
		for seed := range *seeds {
			for _, firing := range rewriteAndCompare(t, program, seed) {
				fired[firing.Rule.Name]++
			}
		}
		t.Log(fired)
		for _, set := range sets {
			for _, r := range set.Rules {
				if fired[r.Name] == 0 {
					t.Errorf("%v: %s never fired", files, r.Name)
				}
			}
		}
	}
}

func rewriteAndCompare(t *testing.T, program *driver.Program, seed uint64) []driver.Firing {
	before := generate(seed)
	m, err := ir.Parse("random.ll", before)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	var after bytes.Buffer
	report, err := program.Run(m, &after, driver.Options{Jobs: 1, Limit: driver.NoLimit, VerifyEach: true, Firings: true})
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
