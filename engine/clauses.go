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

// A clause is compiled when it is first reached.
type clause struct {
	*rule.Clause
	compiled sync.Once
	some     bool
	// holds tests the clause or binds its name. That of a `some` also runs the later clauses.
	holds native.Eval[bool]
	match *pattern
}

func (w *worker) guardsHold(m *matcher) bool {
	w.Failed, w.Steps = false, 0
	w.StartAttempt()
	m.clausesOnce.Do(m.compileClauses)
	if w.Explaining {
		return w.explainClauses(m, 0)
	}
	holds := w.resume(0)
	if w.Steps > native.MaxSteps {
		w.giveUp(m.entry.rule())
	}
	return holds
}

func (w *worker) giveUp(r *rule.Rule) {
	panic(abort{r.At.Errorf("in function @%s, the guards of %s look at more than %d list elements for one instruction", ir.ReadableName(w.Func.Name), r.Name, native.MaxSteps)})
}

func (m *matcher) compileClauses() {
	written := m.variant.Clauses()
	m.clauses = slices.Grow(m.first.clauses[:0], len(written))[:len(written)]
	c := patternCompiler{bound: append(make([]*rule.Var, 0, 32), m.variant.Bound...)}
	for i, source := range written {
		m.clauses[i].Clause, m.clauses[i].some = source, source.Some
		if c.bound = append(c.bound, source.Var); source.Match != nil {
			m.clauses[i].match = &pattern{tests: []instructionTest{c.instruction(source.Match)}, then: from(i + 1), progress: (i + 1) * perClause}
		}
	}
}

// from returns the code that runs the clauses from i on.
func from(i int) native.Eval[bool] {
	return func(c *native.Context) bool { return workerOf(c).resume(i) }
}

// resume runs the clauses from i on, and then plans the replacement.
func (w *worker) resume(i int) bool {
	m := w.matcher
	for ; i < len(m.clauses); i++ {
		c := &m.clauses[i]
		if c.match != nil {
			return w.matchClause(c.match)
		}
		c.compiled.Do(func() { m.compileClause(i) })
		if holds := c.holds(&w.Context); c.some || !holds || w.Failed {
			return c.some && holds
		}
	}
	// A pattern that stands alone has no replacement.
	return w.run.patternOnly || w.planReplacement(m)
}

// compileClause gives clause i its code, which the pass may have for a like clause already.
func (m *matcher) compileClause(i int) {
	p, c := m.entry.pass, &m.clauses[i]
	c.holds = shared(&p.lock, p.clauses, c.Digest, func() (holds native.Eval[bool]) {
		c.Bare.Borrow(func(e *rule.Expr) { holds = clauseCode(c.Clause, e, from(i+1)) })
		return holds
	})
}

// matchClause gives each element of a `some` above it a fresh allowance of backtracking.
func (w *worker) matchClause(p *pattern) bool {
	outer := w.orders
	w.orders = maxOrders
	matched := w.matchFrom(p, 0)
	w.Steps, w.orders = w.Steps+maxOrders-w.orders, outer
	return matched
}

// clauseCode returns a clause's code. Only a `some` goes on with rest, for each of its elements.
func clauseCode(clause *rule.Clause, e *rule.Expr, rest native.Eval[bool]) native.Eval[bool] {
	switch {
	case clause.Some:
		return clause.Var.Kind.Any(guard.Compile(e), clause.Var.Slot, func(c *native.Context) bool {
			holds := rest(c)
			c.Failed = false // only this element is ruled out
			return holds
		})
	case clause.Var != nil:
		return guard.Binding(clause.Var, e)
	}
	return guard.Condition(e)
}
