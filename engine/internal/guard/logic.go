package guard

// This file compiles !, && and ||. A whole chain of them is one closure.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// A conjunct is one part of a conjunction, which goes on while the condition gives what is wanted.
type conjunct struct {
	condition native.Eval[bool]
	wanted    bool
}

func logic(n *rule.Expr) native.Eval[bool] {
	// a || b is !(!a && !b).
	result := true
	for ; n.Op == rule.Not; n = n.Args[0] {
		result = !result
	}
	last := n
	for last.Op == rule.Let {
		last = last.Args[1]
	}
	wanted := last.Op != rule.Or
	conjuncts := appendConjuncts(make([]conjunct, 0, 2), n, wanted)
	result = result == wanted
	if only := conjuncts[0].condition; len(conjuncts) == 1 && conjuncts[0].wanted == result {
		return only
	} else if len(conjuncts) == 1 {
		return func(c *native.Context) bool { return !only(c) }
	}
	return func(c *native.Context) bool {
		for _, t := range conjuncts {
			if t.condition(c) != t.wanted {
				return !result
			}
		}
		return result
	}
}

func appendConjuncts(conjuncts []conjunct, n *rule.Expr, wanted bool) []conjunct {
	if n.Op == rule.Not {
		return appendConjuncts(conjuncts, n.Args[0], !wanted)
	}
	if n.Op == rule.Or {
		if item, words := wordsAmong(n); item != nil {
			return append(conjuncts, conjunct{native.Among(argument(item), words), wanted})
		}
	}
	if n.Op == rule.Let { // If the value is undefined the chain ends, and what it gives does not matter.
		return appendConjuncts(append(conjuncts, conjunct{Binding(n.Var, n.Args[0]), true}), n.Args[1], wanted)
	}
	if n.Op == rule.And && wanted || n.Op == rule.Or && !wanted {
		return appendConjuncts(appendConjuncts(conjuncts, n.Args[0], wanted), n.Args[1], wanted)
	}
	return append(conjuncts, conjunct{Condition(n), wanted})
}

// wordsAmong recognises what `item in ["a", "b"]` expands to. The item is nil for anything else.
func wordsAmong(n *rule.Expr) (item *rule.Expr, words []string) {
	test := n
	if n.Op == rule.Or {
		test = n.Args[1]
	}
	if test.Op != rule.Equal || test.Args[0].Op != rule.Variable || test.Args[1].Op != rule.Literal || test.Args[1].Kind != native.String {
		return nil, nil
	}
	if n.Op == rule.Or {
		if item, words = wordsAmong(n.Args[0]); item == nil || item.Var != test.Args[0].Var {
			return nil, nil
		}
	}
	return test.Args[0], append(words, test.Args[1].Text)
}
