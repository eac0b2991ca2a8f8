package symbolic

// This file hands the inputs of a counterexample to the concrete interpreter.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/term"
)

// maxReplayed is the size of the largest object that is handed over, and the greatest offset from one.
const maxReplayed = 1 << 10

// Concrete returns the inputs, unless they are more than the interpreter can take.
func (s *Story) Concrete() (in interp.Inputs, ok bool) {
	c := s.c
	var numbers []*term.Term
	for _, input := range c.inputs {
		var arg []interp.Scalar
		for _, l := range input.value.Lanes {
			scalar := interp.Scalar{Bits: s.Valuation.Value(l.Bits), Poison: s.Holds(l.Poison)}
			if l.Object != nil && !scalar.Poison {
				number, width := s.Constant(l.Object), l.Bits.Width
				offset := c.Minus(l.Bits, c.base(number, width))
				if width < 32 || !s.Holds(c.And(c.AtMost(c.size(number, width), c.Int(width, maxReplayed)), c.AtMost(offset, c.Int(width, maxReplayed)))) {
					return in, false
				}
				if !slices.Contains(numbers, number) {
					o, whole := s.concreteObject(number, width)
					if numbers, in.Objects = append(numbers, number), append(in.Objects, o); !whole {
						return in, false
					}
				}
				scalar.Bits, scalar.Object = s.Valuation.Value(offset), 1+slices.Index(numbers, number)
			}
			arg = append(arg, scalar)
		}
		in.Args = append(in.Args, arg)
	}
	return in, c.Options.Inputs == NeverUndef
}

// concreteObject fails if only some bits of a byte are poison.
func (s *Story) concreteObject(number *term.Term, width int) (o interp.Object, ok bool) {
	c := s.c
	base := s.Constant(c.base(number, width))
	size, _ := s.Valuation.Value(c.size(number, width)).Uint64()
	o.Address, _ = base.Value.Uint64()
	o.Dead, o.ReadOnly = s.Holds(c.is(dead, number)), s.Holds(c.is(readOnly, number))
	for i := range int(size) {
		b := c.Source.firstByte(number, c.Plus(base, c.Int(width, i)))
		partial := s.Valuation.Value(b.Partial)
		if o.Bytes = append(o.Bytes, interp.Scalar{Bits: s.Valuation.Value(b.Bits), Poison: partial.IsAllOnes()}); !partial.IsZero() && !partial.IsAllOnes() {
			return o, false
		}
	}
	return o, true
}
