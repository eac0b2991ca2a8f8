package compiler

import (
	"slices"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/parallel"
	"github.com/rewrite/rewrite/internal/rule"
)

// This file completes a set once every file has been read and adjusted.

// maxStages bounds a schedule, which repeated imports could otherwise double again and again.
const maxStages = 10_000

func (l *loader) defs() (defs []*guard.Def) {
	for _, m := range l.modules {
		defs = append(defs, m.defs...)
	}
	return defs
}

func (l *loader) finish(top *module) {
	for _, def := range l.defs() {
		if l.Defs = append(l.Defs, rule.Def{Name: def.Name, At: def.Body.At}); len(def.Params) == 0 {
			l.Settings = append(l.Settings, def.Name, shortName(def.Name))
		}
	}
	for i, failures := 0, 0; i < len(l.unchecked) && failures < maxErrors; i++ {
		if err := l.guards.CheckNames(l.unchecked[i]); err != nil {
			l.errors, failures = append(l.errors, err), failures+1
		}
	}
	l.compile()
	l.Schedule = l.stages(top.schedule)
	l.Rules = rulesIn(l.Schedule)
}

// compile gives every rule its code and every pass its condition.
func (l *loader) compile() {
	var pending []*ruleDecl
	for _, m := range l.modules {
		for _, u := range m.units {
			if !u.precompiled {
				_, err := u.globals()
				l.errors = append(l.errors, err)
			}
		}
		for _, r := range m.rules {
			r.compiled.Shipped = r.unit.file.shipped
			if part := l.precompiled(r.unit, r.compiled.At); part != nil {
				r.compiled.Code = l.config.Precompiled.Codes.At(part.Code)
			} else if !r.disabled {
				pending = append(pending, r)
			}
		}
		for _, pass := range m.passes {
			l.compileCondition(m, pass)
		}
	}
	failures := make([]error, len(pending))
	parallel.For(len(pending), func(i int) { failures[i] = pending[i].compile(l.Loaded) })
	l.errors = append(l.errors, failures...)
}

func (l *loader) compileCondition(m *module, pass *passDecl) {
	if pass.condition == nil {
		return
	}
	if part := l.precompiled(pass.unit, pass.At); part != nil {
		pass.When = part.Condition
		return
	}
	var err error
	pass.uses = map[string]bool{}
	pass.When, err = l.guards.CheckCondition(pass.condition, guard.Env{Scope: m, Used: pass.uses}, 0)
	l.errors = append(l.errors, err)
}

// stages copies a schedule without what has nothing to run.
func (l *loader) stages(written []*stage) (stages []*rule.Stage) {
	for _, s := range written {
		if l.stageCount++; l.stageCount > maxStages {
			l.fail(l.start, "a rules file may run at most %d passes", maxStages)
			break
		}
		if s.pass != nil {
			if l.gather(s.pass); len(s.pass.Rules) > 0 {
				stages = append(stages, &rule.Stage{Pass: &s.pass.Pass})
			}
		} else if inner := l.stages(s.repeat); inner != nil {
			stages = append(stages, &rule.Stage{Repeat: inner})
		}
	}
	return stages
}

// gather works out a pass's Rules, once.
func (l *loader) gather(pass *passDecl) {
	if pass.disabled || pass.gathered {
		return
	}
	pass.gathered = true
	rules, repeats := make([]*rule.Rule, 0, len(pass.members)), false
	for _, m := range pass.members {
		if m.rule != nil {
			if !m.rule.disabled {
				rules = append(rules, &m.rule.compiled)
			}
			continue
		}
		schedule := l.stages(m.gathered.schedule)
		for _, inner := range rule.Passes(schedule) {
			if inner.When != nil {
				l.fail(m.gathered.at, "pass %s has a condition, so its rules cannot be gathered into another", inner.Name)
			}
		}
		rules, repeats = append(rules, rulesIn(schedule)...), true
	}
	if pass.Rules = rules; repeats {
		pass.Rules = distinct(rules)
	}
	pass.Index = rule.Later(func() *rule.PassIndex { return rule.NewIndex(pass.Rules) })
}

func rulesIn(schedule []*rule.Stage) []*rule.Rule {
	var lists [][]*rule.Rule
	for _, pass := range rule.Passes(schedule) {
		lists = append(lists, pass.Rules)
	}
	return distinct(slices.Concat(lists...))
}

func distinct(rules []*rule.Rule) []*rule.Rule {
	seen := make(map[*rule.Rule]bool, len(rules))
	return slices.DeleteFunc(rules, func(r *rule.Rule) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
}
