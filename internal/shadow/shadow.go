// Package shadow finds rules that can never fire because earlier rules of their
// pass take everything that they match. It reports only what it is sure of.
package shadow

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
)

// Warnings returns one for each rule that is shadowed in every pass that runs it.
// The set must have passed its Check.
func Warnings(set *rule.Set) []error {
	s := survey{shadowedBy: map[*rule.Rule][]*rule.Rule{}, reachable: map[*rule.Rule]bool{}, seen: map[*rule.Pass]bool{}}
	s.stages(set.Schedule)
	var warnings []error
	for _, r := range set.Rules {
		if s.reachable[r] {
			continue
		}
		var names []string
		for _, earlier := range s.shadowedBy[r] {
			if !slices.Contains(names, earlier.Name) {
				names = append(names, earlier.Name)
			}
		}
		warnings = append(warnings, r.At.Errorf("warning: %s never fires: it is shadowed by the earlier %s", r.Name, strings.Join(names, " and ")))
	}
	return warnings
}

type survey struct {
	shadowedBy map[*rule.Rule][]*rule.Rule
	reachable  map[*rule.Rule]bool
	seen       map[*rule.Pass]bool
}

func (s *survey) stages(stages []*rule.Stage) {
	for _, stage := range stages {
		if s.stages(stage.Repeat); stage.Pass != nil && !s.seen[stage.Pass] {
			s.seen[stage.Pass] = true
			s.pass(stage.Pass)
		}
	}
}

func (s *survey) pass(pass *rule.Pass) {
	var earlier []*rule.Variant
	for _, r := range pass.Rules {
		variants, _ := r.Variants()
		for _, v := range variants {
			i := slices.IndexFunc(earlier, func(first *rule.Variant) bool { return shadows(first, v) })
			if i < 0 {
				s.reachable[r] = true
				break
			}
			s.shadowedBy[r] = append(s.shadowedBy[r], earlier[i].Rule)
		}
		earlier = append(earlier, variants...)
	}
}

// shadows reports whether first fires wherever second would.
func shadows(first, second *rule.Variant) bool {
	if !first.Root().Any && first.Root().Op != second.Root().Op {
		return false
	}
	return newComparison(first, second).root(func(c *comparison) bool {
		return c.clausesFollow() && (c.sameReplacement() || c.replacementCannotFail()) && c.typesFollow()
	})
}
