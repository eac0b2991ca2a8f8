package diagram

// This file turns a term into a diagram, and a diagram into values.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// Solve returns values that make goal hold, or nil if there are none.
// If it runs out of steps, it has not decided.
func Solve(goal *term.Term, steps int) (model term.Model, decided bool) {
	defer func() {
		if reason := recover(); reason != nil && reason != (outOfSteps{}) {
			panic(reason)
		}
	}()
	t, levels := newTranslator(goal, steps)
	defer spares.Put(t.graph)
	n := t.word(goal)[0]
	if n == never {
		return nil, true
	}
	model = term.Model{}
	for n != always {
		d := t.decisions[n]
		if n = d.clear; n == never {
			b := levels[d.level]
			n, model[b.variable] = d.set, model.Value(b.variable).Or(ir.NewInt(b.variable.Bits(), 1).Shl(b.index))
		}
	}
	return model, true
}

// An inputBit is one bit of a variable.
type inputBit struct {
	variable *term.Term
	index    int
	steers   bool // whether it picks what is done with the others
}

// order lists the bits as they are tested: first those that steer, then the rest from
// the highest down, so that each bit of a sum shares the carries of those below it.
func order(goal *term.Term) (levels []inputBit) {
	terms := term.Reachable(goal)
	steering := make([]int, goal.ID+1) // how many of a term's low bits reach a shift amount
	for _, t := range slices.Backward(terms) {
		for i, arg := range t.Args {
			if arg == nil {
				break
			}
			if steering[arg.ID] = max(steering[arg.ID], steering[t.ID]); i == 1 && term.Shl <= t.Op && t.Op <= term.AShr {
				steering[arg.ID] = max(steering[arg.ID], amountBits(t.Width))
			}
		}
	}
	for _, t := range terms {
		for i := 0; t.Op == term.Var && i < t.Bits(); i++ {
			levels = append(levels, inputBit{t, i, t.Width < term.PredicateWidth || i < steering[t.ID]})
		}
	}
	slices.SortStableFunc(levels, func(a, b inputBit) int {
		if a.steers == b.steers {
			return cmp.Compare(b.index, a.index)
		} else if a.steers {
			return -1
		}
		return 1
	})
	return levels
}

type translator struct {
	*graph
	words []word // by the term's ID
}

func newTranslator(goal *term.Term, steps int) (t *translator, levels []inputBit) {
	t, levels = &translator{graph: newGraph(steps), words: make([]word, goal.ID+1)}, order(goal)
	for level, b := range levels {
		if t.words[b.variable.ID] == nil {
			t.words[b.variable.ID] = make(word, b.variable.Bits())
		}
		t.words[b.variable.ID][b.index] = t.decide(decision{int32(level), never, always})
	}
	return t, levels
}

func (t *translator) word(of *term.Term) word {
	if t.words[of.ID] == nil {
		t.words[of.ID] = t.translate(of)
	}
	return t.words[of.ID]
}

func (t *translator) translate(of *term.Term) word {
	if of.Op == term.Const {
		return wordOf(of.Bits(), func(i int) node {
			if of.Value.Bit(i) {
				return always
			}
			return never
		})
	}
	if of.IsFloat() || of.Op == term.Call {
		panic(outOfSteps{})
	}
	x := t.word(of.Args[0])
	switch of.Op {
	case term.Not:
		return t.complement(x)
	case term.If:
		return t.either(x[0], t.word(of.Args[1]), t.word(of.Args[2]))
	case term.Extract:
		return x[of.LowestBit():][:of.Width]
	case term.SExt:
		return slices.Concat(x, filled(of.Width-len(x), x.sign()))
	}
	return t.apply(of.Op, x, t.word(of.Args[1]))
}
