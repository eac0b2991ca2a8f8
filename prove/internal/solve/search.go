package solve

// This file searches without a solver: everywhere if the inputs are few, and
// otherwise at edge values and seeded random ones.

import (
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A budget bounds a search.
type budget struct {
	operations int // evaluated in trying every input
	samples    int
}

var (
	quickTest    = budget{operations: 1 << 17, samples: 1 << 7} // about as long as an easy query
	wideTest     = budget{operations: 1 << 17, samples: 1 << 10}
	thoroughTest = budget{operations: 1 << 23, samples: 1 << 13}
)

// test looks for values that make goal hold. It says that there are none only if it has tried all.
func test(goal *term.Term, limit budget) finding {
	p := term.Compile(goal)
	if found := exhaust(p, limit); found.answer != Unknown {
		return found
	}
	s := term.NewSampler(p, 1)
	for range min(limit.samples, max(limit.operations/max(p.Size(), 1), limit.samples/32, 32)) {
		if s.Next(); p.Run().IsOne() {
			return finding{Satisfiable, p.Model()}
		}
	}
	return finding{}
}

func exhaust(p *term.Program, limit budget) finding {
	bits := 0
	for _, v := range p.Vars {
		bits += v.Bits()
	}
	if limit.operations>>bits < max(p.Size(), 1) {
		return finding{}
	}
	for all := range uint64(1) << bits {
		for i, v := range p.Vars {
			p.Set(i, ir.NewUint(v.Bits(), all))
			all >>= v.Bits()
		}
		if p.Run().IsOne() {
			return finding{Satisfiable, p.Model()}
		}
	}
	return impossible
}

// simplify makes a model easier to read: it has only the poison, the flags and the large numbers that it needs.
func simplify(model term.Model, goal *term.Term) {
	const mostOperations = 1 << 21
	p := term.Compile(goal)
	if len(p.Vars)*p.Size() > mostOperations {
		return
	}
	for i, v := range p.Vars {
		p.Set(i, model.Value(v))
	}
	for i, v := range p.Vars {
		original := p.Get(i)
		for _, simpler := range []ir.Int{ir.NewInt(v.Bits(), 0), ir.NewInt(v.Bits(), 1), original} {
			if p.Set(i, simpler); simpler.Eq(original) || p.Run().IsOne() {
				break
			}
		}
		model[v] = p.Get(i)
	}
}
