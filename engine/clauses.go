package engine

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file runs a rule's clauses.

func (w *worker) guardsHold(m *matcher) bool {
	w.Failed, w.Steps = false, 0
	m.clausesOnce.Do(m.compileClauses)
	if w.Explaining {
		return w.explainClauses(m, 0)
	}
	holds := m.clauses(&w.Context)
	if w.Steps > native.MaxSteps {
		r := m.entry.rule
		panic(abort{r.At.Errorf("in function @%s, the guards of %s look at more than %d list elements for one instruction", ir.ReadableName(w.Func.Name), r.Name, native.MaxSteps)})
	}
	return holds
}

func (m *matcher) compileClauses() {
	clauses := m.variant.Body().Clauses
	if slices.ContainsFunc(clauses, func(clause *rule.Clause) bool { return clause.Match != nil }) {
		m.matches = make([]pattern, len(clauses))
		c := patternCompiler{bound: slices.Clone(m.variant.Bound)}
		for i, clause := range clauses {
			if c.bound = append(c.bound, clause.Var); clause.Match != nil {
				m.matches[i] = pattern{tests: []instructionTest{c.instruction(clause.Match)}, progress: (i + 1) * perClause}
			}
		}
	}
	m.clauses = m.clausesFrom(0)
}

// clausesFrom compiles clause i. Each later one is compiled when it is first reached.
func (m *matcher) clausesFrom(i int) native.Eval[bool] {
	clauses := m.variant.Body().Clauses
	resume := func(c *native.Context) bool { return c.Resume(i) }
	if i == len(clauses) {
		return resume
	}
	var next native.Eval[bool]
	var once sync.Once
	rest := func(c *native.Context) bool {
		once.Do(func() { next = m.clausesFrom(i + 1) })
		return next(c)
	}
	if clauses[i].Match != nil {
		m.matches[i].then = rest
		return resume
	}
	return chain(clauses[i], rest)
}

// resume is the worker's Context.Resume.
func (w *worker) resume(clause int) bool {
	if m := w.matcher; clause < len(m.matches) {
		return w.matchClause(&m.matches[clause])
	}
	// A pattern that stands alone has no replacement.
	return w.run.patternOnly || w.planReplacement(w.matcher)
}

// matchClause gives each element of a `some` above it a fresh allowance of backtracking.
func (w *worker) matchClause(p *pattern) bool {
	outer := w.orders
	w.orders = maxOrders
	matched := w.matchFrom(p, 0)
	w.Steps, w.orders = w.Steps+maxOrders-w.orders, outer
	return matched
}

// chain returns the code that runs a clause and then rest.
func chain(clause *rule.Clause, rest native.Eval[bool]) native.Eval[bool] {
	switch {
	case clause.Some:
		return clause.Var.Kind.Any(guard.Compile(clause.Expr()), clause.Var.Slot, func(c *native.Context) bool {
			holds := rest(c)
			c.Failed = false // only this element is ruled out
			return holds
		})
	case clause.Var != nil:
		bind := clause.Var.Kind.Store(clause.Var.Slot, guard.Compile(clause.Expr()))
		return func(c *native.Context) bool {
			bind(c)
			return !c.Failed && rest(c)
		}
	}
	holds := guard.Condition(clause.Expr())
	return func(c *native.Context) bool { return holds(c) && !c.Failed && rest(c) }
}
