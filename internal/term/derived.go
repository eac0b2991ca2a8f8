package term

// This file spells out, in the basic operations, those that instructions and guards share.

import (
	"math/bits"

	"github.com/rewrite/rewrite/ir"
)

// And returns the conjunction of Booleans.
func (b *Builder) And(conditions ...*Term) *Term { return b.reduce(And, b.True, conditions) }

// Or returns the disjunction of Booleans.
func (b *Builder) Or(conditions ...*Term) *Term { return b.reduce(Or, b.False, conditions) }

func (b *Builder) reduce(op Op, result *Term, items []*Term) *Term {
	for _, item := range items {
		result = b.Apply(op, result, item)
	}
	return result
}

// Eq returns x == y.
func (b *Builder) Eq(x, y *Term) *Term { return b.Apply(Eq, x, y) }

// Differ returns x != y.
func (b *Builder) Differ(x, y *Term) *Term { return b.Not(b.Eq(x, y)) }

// Is returns x == n, with n wrapped to the width of x.
func (b *Builder) Is(x *Term, n int) *Term { return b.Eq(x, b.Int(x.Width, n)) }

// Negative returns whether the sign bit is set.
func (b *Builder) Negative(x *Term) *Term { return b.Bit(x, x.Width-1) }

// Bit returns whether bit i is set.
func (b *Builder) Bit(x *Term, i int) *Term { return b.Is(b.Extract(x, i, 1), 1) }

// FromBool returns a Boolean as one bit.
func (b *Builder) FromBool(condition *Term) *Term { return b.If(condition, b.Int(1, 1), b.Int(1, 0)) }

// Implies returns whether the conclusion holds wherever the premise does.
func (b *Builder) Implies(premise, conclusion *Term) *Term { return b.Or(b.Not(premise), conclusion) }

// AtMost returns x <= y, unsigned.
func (b *Builder) AtMost(x, y *Term) *Term { return b.Not(b.Apply(ULT, y, x)) }

// Join concatenates terms, the lowest first.
func (b *Builder) Join(parts ...*Term) *Term {
	whole := parts[0]
	for _, part := range parts[1:] {
		whole = b.Apply(Concat, part, whole)
	}
	return whole
}

// Neg returns -x.
func (b *Builder) Neg(x *Term) *Term { return b.Apply(Sub, b.Int(x.Width, 0), x) }

// Abs returns the magnitude of signed x.
func (b *Builder) Abs(x *Term) *Term { return b.If(b.Negative(x), b.Neg(x), x) }

// ZExt returns x at another width, filling with zeros. A smaller width truncates.
func (b *Builder) ZExt(x *Term, width int) *Term {
	if width <= x.Width {
		return b.Extract(x, 0, width)
	}
	return b.Apply(Concat, b.Int(width-x.Width, 0), x)
}

// Extend is SExt if signed, and ZExt otherwise.
func (b *Builder) Extend(x *Term, width int, signed bool) *Term {
	if signed {
		return b.SExt(x, width)
	}
	return b.ZExt(x, width)
}

// Fits returns whether x survives being cut to a width and extended again.
func (b *Builder) Fits(x *Term, width int, signed bool) *Term {
	if width >= x.Width {
		return b.True
	}
	return b.Eq(x, b.Extend(b.Extract(x, 0, width), x.Width, signed))
}

// Overflows returns whether an Add, a Sub or a Mul wraps.
func (b *Builder) Overflows(op Op, x, y *Term, signed bool) *Term {
	exact := x.Width + 1
	if op == Mul {
		exact = 2 * x.Width
	}
	return b.Not(b.Fits(b.Apply(op, b.Extend(x, exact, signed), b.Extend(y, exact, signed)), x.Width, signed))
}

// IsPowerOf2 returns whether exactly one bit is set.
func (b *Builder) IsPowerOf2(x *Term) *Term {
	return b.And(b.Not(b.Is(x, 0)), b.Is(b.Apply(And, x, b.Apply(Sub, x, b.Int(x.Width, 1))), 0))
}

// countWidth is just enough to count the bits of x.
func countWidth(x *Term) int { return bits.Len(uint(x.Width)) }

// OnesCount returns the number of set bits, unsigned, at a width that holds it.
func (b *Builder) OnesCount(x *Term) *Term {
	if x.Width == 1 {
		return x
	}
	half := x.Width / 2
	low, high := b.OnesCount(b.Extract(x, 0, half)), b.OnesCount(b.Extract(x, half, x.Width-half))
	return b.Apply(Add, b.ZExt(low, countWidth(x)), b.ZExt(high, countWidth(x)))
}

// LeadingZeros is like OnesCount. For zero it is the width.
func (b *Builder) LeadingZeros(x *Term) *Term {
	return b.firstSet(x, func(n int) int { return x.Width - 1 - n })
}

// TrailingZeros is like LeadingZeros.
func (b *Builder) TrailingZeros(x *Term) *Term { return b.firstSet(x, func(n int) int { return n }) }

func (b *Builder) firstSet(x *Term, position func(n int) int) *Term {
	count := b.Int(countWidth(x), x.Width)
	for n := x.Width - 1; n >= 0; n-- {
		count = b.If(b.Bit(x, position(n)), b.Int(count.Width, n), count)
	}
	return count
}

// Reverse returns x with its groups of bits in the opposite order.
func (b *Builder) Reverse(x *Term, group int) *Term {
	reversed := b.Extract(x, 0, group)
	for low := group; low+group <= x.Width; low += group {
		reversed = b.Apply(Concat, reversed, b.Extract(x, low, group))
	}
	return reversed
}

// PredicateWidth is the width of a term that holds an ir.Pred. Its top bit is set for those of fcmp.
const PredicateWidth = 5

// Predicate returns p as a term.
func (b *Builder) Predicate(p ir.Pred) *Term { return b.Int(PredicateWidth, int(p)) }

// IsOneOf returns whether the predicate is among those listed.
func (b *Builder) IsOneOf(predicate *Term, listed ...ir.Pred) *Term {
	found := b.False
	for _, p := range listed {
		found = b.Or(found, b.Eq(predicate, b.Predicate(p)))
	}
	return found
}

// Compare returns the result of icmp.
func (b *Builder) Compare(predicate, x, y *Term) *Term {
	signed := b.IsOneOf(predicate, ir.PredSGT, ir.PredSGE, ir.PredSLT, ir.PredSLE)
	return b.If(b.Eq(x, y),
		b.IsOneOf(predicate, ir.PredEQ, ir.PredUGE, ir.PredULE, ir.PredSGE, ir.PredSLE),
		b.If(b.If(signed, b.Apply(SLT, x, y), b.Apply(ULT, x, y)),
			b.IsOneOf(predicate, ir.PredNE, ir.PredULT, ir.PredULE, ir.PredSLT, ir.PredSLE),
			b.IsOneOf(predicate, ir.PredNE, ir.PredUGT, ir.PredUGE, ir.PredSGT, ir.PredSGE)))
}
