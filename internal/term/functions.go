package term

// This file gives values to unknown functions. Solvers and evaluators see none:
// each call becomes a variable, unless an earlier call had the same arguments (Ackermann, 1954).

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/ir"
)

// A Valuation gives values to variables and to functions. What it leaves out is zero.
type Valuation struct {
	b      *Builder
	Model  Model
	tables map[string][]entry
	value  func(*Term) *Term
}

// An entry is what a function gives for some arguments.
type entry struct {
	args   []*Term
	result *Term
}

// lookUp returns what a table gives for the arguments.
func (b *Builder) lookUp(table []entry, args []*Term, otherwise *Term) *Term {
	for _, e := range slices.Backward(table) {
		same := b.True
		for i := 0; i < len(args) && !same.IsFalse(); i++ {
			same = b.And(same, b.Same(args[i], e.args[i]))
		}
		otherwise = b.If(same, e.result, otherwise)
	}
	return otherwise
}

// maxPairs bounds the calls that Eliminate compares with one another.
const maxPairs = 60_000

// Eliminate returns a term without calls that can hold just when the goal can,
// and a function that turns a model of that into values for the goal. It returns nil if there are too many calls.
func (b *Builder) Eliminate(goal *Term) (plain *Term, complete func(Model) *Valuation) {
	tables := map[string][]entry{}
	var rewrite func(*Term) *Term
	pairs := 0
	rewrite = b.Rewriter(func(t *Term) *Term {
		if t.Op != Call {
			return nil
		}
		if pairs += len(tables[t.Name]); pairs > maxPairs {
			return t
		}
		e := entry{b.Rebuild(t, rewrite).Operands(), b.Var("#call"+strconv.Itoa(t.ID), t.Width)}
		result := b.lookUp(tables[t.Name], e.args, e.result)
		tables[t.Name] = append(tables[t.Name], e)
		return result
	})
	if plain = rewrite(goal); pairs > maxPairs {
		return nil, nil
	}
	return plain, func(model Model) *Valuation {
		v := &Valuation{b: b, Model: model, tables: map[string][]entry{}}
		for name, table := range tables {
			for _, e := range table {
				known := entry{result: v.Constant(e.result)}
				for _, arg := range e.args {
					known.args = append(known.args, v.Constant(arg))
				}
				v.tables[name] = append(v.tables[name], known)
			}
		}
		return v
	}
}

// Except returns a function that puts in the value of all but the variables that the map replaces.
func (v *Valuation) Except(with map[*Term]*Term) (rewrite func(*Term) *Term) {
	return v.b.Rewriter(func(t *Term) *Term {
		if t.Op != Var && t.Op != Call || with[t] != nil {
			return with[t]
		}
		value, given := v.Model[t]
		if !given {
			value = ir.NewInt(t.Bits(), 0)
		}
		if t.Op == Var {
			return v.b.Literal(t.Width, value)
		}
		return v.b.lookUp(v.tables[t.Name], v.b.Rebuild(t, rewrite).Operands(), v.b.Literal(t.Width, value))
	})
}

// Constant returns the value of t, as a term.
func (v *Valuation) Constant(t *Term) *Term {
	if v.value == nil {
		v.value = v.Except(nil)
	}
	return v.value(t)
}

// Value evaluates t.
func (v *Valuation) Value(t *Term) ir.Int { return v.Constant(t).Value }

// Holds evaluates a Boolean.
func (v *Valuation) Holds(t *Term) bool { return v.Constant(t).IsTrue() }

// Set gives a variable another value.
func (v *Valuation) Set(variable *Term, value ir.Int) { v.Model[variable], v.value = value, nil }

// Propagate simplifies each conjunct of the goal with the knowledge that the others hold.
// If two functions fail in the same ways, that alone shows that the second adds no failure.
func (b *Builder) Propagate(goal *Term) *Term {
	known := map[*Term]*Term{}
	var facts []*Term
	var gather func(t *Term, holds bool)
	gather = func(t *Term, holds bool) {
		switch {
		case known[t] == b.Truth(holds):
			return
		case known[t] != nil:
			goal = b.False
		case t.Op == Not:
			gather(t.Args[0], !holds)
		case t.Op == And && holds, t.Op == Or && !holds:
			gather(t.Args[0], holds)
			gather(t.Args[1], holds)
		default:
			facts = append(facts, t)
		}
		known[t] = b.Truth(holds)
	}
	if gather(goal, true); goal.Op == Const {
		return goal
	}
	rewrite, result := b.Rewriter(func(t *Term) *Term { return known[t] }), b.True
	for _, fact := range facts {
		result = b.And(result, b.Eq(b.Rebuild(fact, rewrite), known[fact]))
	}
	return result
}
