package term

// This file keeps sums in one form, so that the distance between two addresses is often a constant.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxSumParts bounds how far one sum is taken apart.
const maxSumParts = 64

// A sum is a constant plus multiples of other terms.
type sum struct {
	constant ir.Int
	parts    []multiple
	steps    int
}

type multiple struct {
	of     *Term
	factor ir.Int
}

func (s *sum) add(t *Term, factor ir.Int) {
	s.steps++
	x, y, open := t.Args[0], t.Args[1], s.steps < maxSumParts
	switch {
	case t.Op == Const:
		s.constant = s.constant.Add(t.Value.Mul(factor))
	case open && t.Op == Add:
		s.add(x, factor)
		s.add(y, factor)
	case open && t.Op == Sub:
		s.add(x, factor)
		s.add(y, factor.Neg())
	case open && t.Op == Mul && y.Op == Const:
		s.add(x, factor.Mul(y.Value))
	case open && t.Op == Shl && y.Op == Const:
		s.add(x, factor.Shl(shiftCount(y.Value)))
	default:
		i := slices.IndexFunc(s.parts, func(m multiple) bool { return m.of == t })
		if i < 0 {
			s.parts = append(s.parts, multiple{t, factor})
		} else if s.parts[i].factor = s.parts[i].factor.Add(factor); s.parts[i].factor.IsZero() {
			s.parts = slices.Delete(s.parts, i, i+1)
		}
	}
}

func sumOf(x, y *Term, sign int64) *sum {
	s := &sum{constant: ir.NewInt(x.Width, 0)}
	s.add(x, ir.NewInt(x.Width, 1))
	s.add(y, ir.NewInt(x.Width, sign))
	slices.SortFunc(s.parts, func(a, b multiple) int { return cmp.Compare(a.of.ID, b.of.ID) })
	return s
}

// sides returns the sum, but for its constant, as a difference.
func (b *Builder) sides(s *sum) (added, taken *Term) {
	added = b.Int(s.constant.Width(), 0)
	taken = added
	for _, m := range s.parts {
		if m.factor.IsNegative() {
			taken = b.Apply(Add, taken, b.Apply(Mul, m.of, b.Const(m.factor.Neg())))
		} else {
			added = b.Apply(Add, added, b.Apply(Mul, m.of, b.Const(m.factor)))
		}
	}
	return added, taken
}

func (b *Builder) total(s *sum) *Term {
	added, taken := b.sides(s)
	return b.Apply(Add, b.Apply(Sub, added, taken), b.Const(s.constant))
}

// Plus returns x + y, with like parts gathered.
func (b *Builder) Plus(x, y *Term) *Term { return b.total(sumOf(x, y, 1)) }

// Minus returns x - y, with like parts gathered.
func (b *Builder) Minus(x, y *Term) *Term { return b.total(sumOf(x, y, -1)) }

// Same returns x == y, with the parts that they share cancelled.
func (b *Builder) Same(x, y *Term) *Term {
	if x == y || x.Op != Add && y.Op != Add {
		return b.Eq(x, y)
	}
	s := sumOf(x, y, -1)
	if len(s.parts) > 0 && s.parts[0].factor.IsNegative() {
		s = sumOf(y, x, -1)
	}
	added, taken := b.sides(s)
	return b.Eq(b.Apply(Add, added, b.Const(s.constant)), taken)
}
