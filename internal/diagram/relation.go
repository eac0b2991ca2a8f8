package diagram

// This file keeps a diagram over some variables, with all others quantified away.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A Relation is a set of values for a list of variables.
type Relation struct {
	*graph
	root      node
	variables []*term.Term
	levels    []inputBit
	positions []int // of each level's variable in the list, or -1
}

// Relate returns the values of the variables for which the others can make `possible` hold, and those
// among them for which they cannot make `forbidden` hold. Both are nil if it runs out of steps.
func Relate(b *term.Builder, possible, forbidden *term.Term, variables []*term.Term, steps int) (all, allowed *Relation) {
	defer func() {
		if reason := recover(); reason != nil && reason != (outOfSteps{}) {
			panic(reason)
		}
	}()
	t, levels := newTranslator(b.Call("both", term.Bool, possible, forbidden), steps)
	r := Relation{graph: t.graph, variables: variables, levels: levels}
	for _, bit := range levels {
		r.positions = append(r.positions, slices.Index(variables, bit.variable))
	}
	every := func(int) bool { return true }
	r.root = t.word(possible)[0]
	can := r.Over(every)
	r.root = t.word(forbidden)[0]
	cannot := r.Over(every)
	cannot.root = r.and(can.root, r.not(cannot.root))
	r.steps = math.MaxInt // What is left to do is on the listed variables alone.
	return can, cannot
}

// Over returns the relation on the variables at some positions. The others may be anything.
func (r Relation) Over(keeps func(position int) bool) *Relation {
	done := map[node]node{never: never, always: always}
	var project func(node) node
	project = func(n node) node {
		result, seen := done[n]
		if !seen {
			d := r.decisions[n]
			d.clear, d.set = project(d.clear), project(d.set)
			if position := r.positions[d.level]; position >= 0 && keeps(position) {
				result = r.decide(d)
			} else {
				result = r.or(d.clear, d.set)
			}
			done[n] = result
		}
		return result
	}
	r.root = project(r.root)
	return &r
}

// Holds reports whether the values are in the relation.
func (r *Relation) Holds(values []ir.Int) bool {
	n := r.root
	for n > always {
		d := r.decisions[n]
		if n = d.clear; values[r.positions[d.level]].Bit(r.levels[d.level].index) {
			n = d.set
		}
	}
	return n == always
}

// Sample returns some values that are in the relation, or nil if there are none. It tosses
// a coin at each decision, so that a small family is drawn about as often as a large one.
func (r *Relation) Sample(random *rand.Rand) []ir.Int {
	if r.root == never {
		return nil
	}
	values := make([]ir.Int, len(r.variables))
	for i, v := range r.variables {
		values[i] = ir.NewUint(v.Bits(), random.Uint64())
	}
	for n := r.root; n != always; {
		d := r.decisions[n]
		value, index := &values[r.positions[d.level]], r.levels[d.level].index
		if d.clear == never && !value.Bit(index) || d.set == never && value.Bit(index) {
			*value = value.Xor(ir.NewInt(value.Width(), 1).Shl(index))
		}
		if n = d.clear; value.Bit(index) {
			n = d.set
		}
	}
	return values
}
