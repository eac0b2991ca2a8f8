package testscripts

// This file holds the shipped rules to the project's standards.

import (
	"runtime"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/prove"
)

func TestShippedRulesAreFormatted(t *testing.T) {
	if unformatted := rewrite(t, nil, "fmt", "-l", testenv.Root("rules")); len(unformatted) > 0 {
		t.Errorf("run rewrite fmt -w on:\n%s", unformatted)
	}
}

// requireEveryRuleFired looks at what the golden tests fired. The rules that the
// prover covers are excused: its own test fires them on instances that it makes.
func requireEveryRuleFired(t *testing.T) {
	fired := map[string]bool{}
	for _, r := range suite.Rules() {
		fired[r.Name] = fired[r.Name] || r.Shipped && r.Fired
	}
	unfired := slices.DeleteFunc(ruletest.Shipped(t), func(r *engine.Rule) bool { return fired[r.Name] })
	options := prove.Options{Widths: []int{1, 2, 16}, Workers: runtime.GOMAXPROCS(0)}
	err := prove.Rules(unfired, options, func(result *prove.Result) {
		if result.Verdict == prove.NotCovered {
			t.Errorf("%s: no golden test fires %s", result.Rule.At, result.Rule.Name)
		}
	})
	if err != nil {
		t.Error(err)
	}
}
