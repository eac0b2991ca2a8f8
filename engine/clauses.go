package engine

// This file runs a rule's clauses.

import (
	"slices"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func (w *worker) guardsHold(m *matcher) bool {
	w.Failed, w.Steps, w.matcher = false, 0, m
	if w.Explaining {
		return w.explainClauses(m, 0)
	}
	m.clausesOnce.Do(m.compileClauses)
	holds := m.clauses(&w.Context)
	if w.Steps > native.MaxSteps {
		r := m.entry.rule
		panic(abort{r.At.Errorf("in function @%s, the guards of %s look at more than %d list elements for one instruction", ir.ReadableName(w.Func.Name), r.Name, native.MaxSteps)})
	}
	return holds
}

func (m *matcher) compileClauses() {
	m.clauses = func(c *native.Context) bool { return c.Matched() }
	for _, clause := range slices.Backward(m.variant.Body().Clauses) {
		m.clauses = chain(clause, m.clauses)
	}
}

// chain returns the code that runs a clause and then rest.
func chain(clause *rule.Clause, rest native.Eval[bool]) native.Eval[bool] {
	switch {
	case clause.Some:
		return clause.Var.Kind.Any(guard.Compile(clause.Expr), clause.Var.Slot, func(c *native.Context) bool {
			holds := rest(c)
			c.Failed = false // only this element is ruled out
			return holds
		})
	case clause.Var != nil:
		bind := clause.Var.Kind.Store(clause.Var.Slot, guard.Compile(clause.Expr))
		return func(c *native.Context) bool {
			bind(c)
			return !c.Failed && rest(c)
		}
	}
	holds := guard.Condition(clause.Expr)
	return func(c *native.Context) bool { return holds(c) && !c.Failed && rest(c) }
}
