package rule

// This file completes a set once every file has been read and adjusted.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/guard"
)

// maxStages bounds a schedule, which repeated imports could otherwise double again and again.
const maxStages = 10_000

func (l *loader) checkLater(def *guard.Def) { l.unchecked = append(l.unchecked, def) }

func (l *loader) finish(top *module) {
	l.set.Schedule = l.stages(top.schedule)
	l.set.Rules = rulesIn(passesIn(l.set.Schedule))
	for _, def := range l.unchecked {
		l.errors = append(l.errors, l.set.checker.CheckNames(def))
	}
	for _, m := range l.set.modules {
		for _, pass := range m.passes {
			l.checkCondition(m, pass)
		}
	}
	affected := l.affectedNames()
	l.errors = append(l.errors, l.set.check(func(r *Rule) bool { return !r.Shipped() || mentions(r.Source(), affected) }))
}

// affectedNames returns the names of the definitions that a user has changed, or that use one.
func (l *loader) affectedNames() []string {
	affected := l.changed
	for grew := len(affected) > 0; grew; {
		grew = false
		for _, def := range l.set.Defs() {
			if name := shortName(def.Name); !slices.Contains(affected, name) && mentions(def.Body.At.Text(), affected) {
				affected, grew = append(affected, name), true
			}
		}
	}
	return affected
}

func mentions(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
}

func (l *loader) checkCondition(m *module, pass *Pass) {
	if pass.condition == nil {
		return
	}
	var err error
	pass.When, err = l.set.checker.CheckCondition(pass.condition, guard.Env{Scope: m}, 0)
	l.errors = append(l.errors, err)
}

// stages copies a schedule without what has nothing to run.
func (l *loader) stages(written []*Stage) []*Stage {
	var stages []*Stage
	for _, stage := range written {
		if l.stageCount++; l.stageCount > maxStages {
			l.fail(l.start, "a rules file may run at most %d passes", maxStages)
			break
		}
		if stage.Pass != nil {
			if l.gather(stage.Pass); len(stage.Pass.Rules) > 0 {
				stages = append(stages, stage)
			}
		} else if inner := l.stages(stage.Repeat); inner != nil {
			stages = append(stages, &Stage{Repeat: inner})
		}
	}
	return stages
}

// gather works out a pass's Rules, once.
func (l *loader) gather(pass *Pass) {
	if pass.disabled || pass.gathered {
		return
	}
	pass.gathered = true
	var rules []*Rule
	for _, m := range pass.members {
		if m.rule != nil {
			rules = append(rules, m.rule)
			continue
		}
		passes := passesIn(l.stages(m.gathered.schedule))
		for _, inner := range passes {
			if inner.condition != nil {
				l.fail(m.at, "pass %s has a condition, so its rules cannot be gathered into another", inner.Name)
			}
		}
		rules = append(rules, rulesIn(passes)...)
	}
	pass.Rules = enabledOnce(rules)
}

func passesIn(stages []*Stage) []*Pass {
	var passes []*Pass
	for _, stage := range stages {
		if stage.Pass != nil {
			passes = append(passes, stage.Pass)
		}
		passes = append(passes, passesIn(stage.Repeat)...)
	}
	return passes
}

func rulesIn(passes []*Pass) []*Rule {
	var rules []*Rule
	for i, pass := range passes {
		if !slices.Contains(passes[:i], pass) {
			rules = append(rules, pass.Rules...)
		}
	}
	return enabledOnce(rules)
}

func enabledOnce(rules []*Rule) []*Rule {
	seen := make(map[*Rule]bool, len(rules))
	return slices.DeleteFunc(rules, func(r *Rule) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated || r.disabled
	})
}
