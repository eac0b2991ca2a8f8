// Package shipped lists the shipped rules, for the tests that must leave none out.
package shipped

import (
	"io/fs"
	"testing"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/rules"
)

// Sets loads and checks every shipped file.
func Sets(t testing.TB) (sets []*rule.Set) {
	t.Helper()
	names, err := fs.Glob(rules.FS, "*.rules")
	if err != nil || len(names) == 0 {
		t.Fatalf("no shipped files: %v", err)
	}
	for _, name := range names {
		set, err := rule.Load(name, rule.Config{Table: builtin.Table()})
		if err == nil {
			err = set.Check()
		}
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, set)
	}
	return sets
}

// Rules lists each rule that a shipped file runs, once.
func Rules(t testing.TB) (all []*rule.Rule) {
	t.Helper()
	seen := map[[2]string]bool{}
	for _, set := range Sets(t) {
		for _, r := range set.Rules {
			if key := [2]string{r.Name, r.Source()}; !seen[key] {
				all, seen[key] = append(all, r), true
			}
		}
	}
	return all
}
