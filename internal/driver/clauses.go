package driver

// This file runs a rule's clauses. Each is compiled when it is first reached.

import (
	"sync"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

func (w *worker) guardsHold(m *matcher) bool {
	w.Failed, w.Steps, w.matcher = false, 0, m
	if w.Explaining {
		m.needBody()
		return w.explainClauses(m, 0)
	}
	holds := m.clauses.run(&w.Context)
	if w.Steps > native.MaxSteps {
		r := m.entry.rule
		panic(abort{r.At.Errorf("in function @%s, the guards of %s look at more than %d list elements for one instruction", w.Func.Name, r.Name, native.MaxSteps)})
	}
	return holds
}

// A clauseTail runs a matcher's clauses from one on, and then plans the replacement.
type clauseTail struct {
	once    sync.Once
	code    native.Eval[bool]
	matcher *matcher
	first   int
}

func (t *clauseTail) run(c *native.Context) bool {
	t.once.Do(t.compile)
	return t.code(c)
}

func (t *clauseTail) compile() {
	m := t.matcher
	switch clause, err := m.variant.Clause(t.first); {
	case err != nil:
		t.code = func(*native.Context) bool { panic(abort{err}) }
	case clause != nil:
		t.code = chain(clause, (&clauseTail{matcher: m, first: t.first + 1}).run)
	default:
		t.code = func(c *native.Context) bool { return c.Matched() }
	}
}

// chain returns the code that runs a clause and then rest.
func chain(clause *rule.Clause, rest native.Eval[bool]) native.Eval[bool] {
	switch {
	case clause.Some:
		return clause.Var.Kind.Any(clause.Expr.Compile(), clause.Var.Slot, func(c *native.Context) bool {
			holds := rest(c)
			c.Failed = false // only this element is ruled out
			return holds
		})
	case clause.Var != nil:
		bind := clause.Var.Kind.Store(clause.Var.Slot, clause.Expr.Compile())
		return func(c *native.Context) bool {
			bind(c)
			return !c.Failed && rest(c)
		}
	}
	holds := clause.Expr.Condition()
	return func(c *native.Context) bool { return holds(c) && !c.Failed && rest(c) }
}
