package term

// This file picks values to test a term with.

import (
	"math/rand/v2"

	"github.com/rewrite/rewrite/ir"
)

// A Sampler gives a program's variables the values that guards and bugs tend to need.
type Sampler struct {
	random  *rand.Rand
	program *Program
}

// NewSampler returns a Sampler whose choices depend on the seed alone.
func NewSampler(p *Program, seed uint64) Sampler {
	return Sampler{rand.New(rand.NewPCG(seed, 0)), p}
}

// Next gives every variable a new value.
func (s Sampler) Next() {
	for i, v := range s.program.Vars {
		if v.Width == Bool {
			s.program.Set(i, ir.NewUint(1, s.random.Uint64()))
		} else {
			s.program.Set(i, s.nudge(s.value(i, v.Width)))
		}
	}
}

// value picks one for variable i, which may be related to those before it.
func (s Sampler) value(i, width int) ir.Int {
	p := s.program
	switch s.random.IntN(8) {
	case 0:
		return ir.NewInt(width, int64(s.random.IntN(width+1)))
	case 1:
		return ir.NewInt(width, 1).Shl(s.random.IntN(width))
	case 2:
		return []ir.Int{ir.NewInt(width, 0), ir.SignedMin(width)}[s.random.IntN(2)]
	case 3:
		return ir.LowMask(width, s.random.IntN(width+1)).Shl(s.random.IntN(width))
	case 4:
		if len(p.Constants) > 0 {
			return p.Constants[s.random.IntN(len(p.Constants))].Value.SExt(width)
		}
	case 5:
		if i > 0 {
			return p.Get(s.random.IntN(i)).ZExt(width)
		}
	}
	random := ir.NewUint(width, s.random.Uint64())
	for filled := 64; filled < width; filled += 64 {
		random = random.Shl(64).Or(ir.NewUint(width, s.random.Uint64()))
	}
	return random.LShr(s.random.IntN(2) * s.random.IntN(width))
}

func (s Sampler) nudge(v ir.Int) ir.Int {
	switch one := ir.NewInt(v.Width(), 1); s.random.IntN(8) {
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
