package prove

// This file searches without a solver: everywhere if the inputs are few, and
// otherwise at edge values and seeded random ones.

import (
	"math/rand/v2"

	"github.com/rewrite/rewrite/internal/prove/term"
	"github.com/rewrite/rewrite/internal/prove/z3"
	"github.com/rewrite/rewrite/ir"
)

// A budget bounds a search.
type budget struct {
	operations int // evaluated in trying every input
	samples    int
}

var (
	quickTest    = budget{operations: 1 << 17, samples: 1 << 7} // about as long as an easy query
	thoroughTest = budget{operations: 1 << 23, samples: 1 << 13}
)

// test looks for values that make goal hold. It says that there are none only if it has tried all.
func test(goal *term.Term, limit budget) outcome {
	p := term.Compile(goal)
	if found := exhaust(p, limit); found.answer != z3.Unknown {
		return found
	}
	s := newSampler(p, 1)
	for range limit.samples {
		if s.next(); p.Run().IsOne() {
			return outcome{z3.Satisfiable, p.Model()}
		}
	}
	return outcome{}
}

func exhaust(p *term.Program, limit budget) outcome {
	bits := 0
	for _, v := range p.Vars {
		bits += v.Bits()
	}
	if limit.operations>>bits < max(p.Size(), 1) {
		return outcome{}
	}
	for all := range uint64(1) << bits {
		for i, v := range p.Vars {
			p.Set(i, ir.NewUint(v.Bits(), all))
			all >>= v.Bits()
		}
		if p.Run().IsOne() {
			return outcome{z3.Satisfiable, p.Model()}
		}
	}
	return impossible
}

// A sampler gives a program's variables the values that guards and bugs tend to need.
type sampler struct {
	*rand.Rand
	program *term.Program
}

func newSampler(p *term.Program, seed uint64) sampler {
	return sampler{rand.New(rand.NewPCG(seed, 0)), p}
}

func (s sampler) next() {
	for i, v := range s.program.Vars {
		if v.Width == term.Bool {
			s.program.Set(i, ir.NewUint(1, s.Uint64()))
		} else {
			s.program.Set(i, s.nudge(s.value(i, v.Width)))
		}
	}
}

// value picks one for variable i, which may be related to those before it.
func (s sampler) value(i, width int) ir.Int {
	p := s.program
	switch s.IntN(8) {
	case 0:
		return ir.NewInt(width, int64(s.IntN(width+1)))
	case 1:
		return ir.NewInt(width, 1).Shl(s.IntN(width))
	case 2:
		return []ir.Int{ir.NewInt(width, 0), ir.SignedMin(width)}[s.IntN(2)]
	case 3:
		return ir.LowMask(width, s.IntN(width+1)).Shl(s.IntN(width))
	case 4:
		if len(p.Constants) > 0 {
			return p.Constants[s.IntN(len(p.Constants))].Value.SExt(width)
		}
	case 5:
		if i > 0 {
			return p.Get(s.IntN(i)).ZExt(width)
		}
	}
	random := ir.NewUint(width, s.Uint64())
	for filled := 64; filled < width; filled += 64 {
		random = random.Shl(64).Or(ir.NewUint(width, s.Uint64()))
	}
	return random.LShr(s.IntN(2) * s.IntN(width))
}

func (s sampler) nudge(v ir.Int) ir.Int {
	switch one := ir.NewInt(v.Width(), 1); s.IntN(8) {
	case 0:
		return v.Add(one)
	case 1:
		return v.Sub(one)
	case 2:
		return v.Neg()
	case 3:
		return v.Not()
	}
	return v
}

// simplify makes a model easier to read: it has only the poison, the flags and the large numbers that it needs.
func simplify(model term.Model, goal *term.Term) {
	for _, v := range term.Compile(goal).Vars {
		original := model.Value(v)
		for _, simpler := range []ir.Int{ir.NewInt(v.Bits(), 0), ir.NewInt(v.Bits(), 1), original} {
			if model[v] = simpler; model.Holds(goal) {
				break
			}
		}
	}
}
