package bits

// This file learns from two operands that are computed from one value.

import (
	"math/bits"

	"github.com/rewrite/rewrite/ir"
)

// boundRelated adds to f what follows for v, which is x op y, if y is x or is made from it. a describes x.
func (w walk) boundRelated(f *Facts, v, x, y *ir.Value, a Facts) {
	if v.Op == ir.OpMul && x == y && NotUndef(x) {
		f.Zero |= 2 << (2 * a.trailingZeros())
		if v.Flags&ir.NSW != 0 {
			f.SMin = max(f.SMin, 0)
		}
	}
	if y.Op != ir.OpAdd && y.Op != ir.OpSub || y.Operand(0) != x && y.Operand(1) != x || !NotUndef(x) {
		return
	}
	other := y.Operand(0)
	if other == x {
		other = y.Operand(1)
	}
	step := w.deeper().facts(other)
	if step.One&1 != 0 { // one of the two is odd
		switch v.Op {
		case ir.OpAnd, ir.OpMul:
			f.Zero |= 1
		case ir.OpOr, ir.OpXor:
			f.One |= 1
		}
	}
	above := ^lowMask(bits.TrailingZeros64(a.One) + 1) // the lowest set bit is not among these
	switch negates := y.Op == ir.OpSub && other == y.Operand(0) && step.UMax == 0; {
	case negates && v.Op == ir.OpAnd:
		f.Zero |= above
		f.excludeZero(a.UMin > 0)
	case v.Op == ir.OpXor && y.Op == ir.OpAdd && step.One == step.mask():
		f.Zero |= above
	}
}

// Apart reports whether a and b have no bit in common because one lies within a value and the other outside it.
func Apart(a, b *ir.Value) bool {
	return anyFactor(a, func(x *ir.Value) bool {
		return anyFactor(b, func(y *ir.Value) bool { return liesOutside(x, y) || liesOutside(y, x) })
	})
}

// anyFactor reports whether v passes the test or, if it is an and, one of its operands.
func anyFactor(v *ir.Value, test func(*ir.Value) bool) bool {
	return test(v) || v.Op == ir.OpAnd && (test(v.Operand(0)) || test(v.Operand(1)))
}

// liesOutside reports whether v is ~x or ~(x | y).
func liesOutside(v, x *ir.Value) bool {
	if v.Op != ir.OpXor {
		return false
	}
	n, ok := v.Operand(1).Int()
	in := v.Operand(0)
	return ok && n.IsAllOnes() && (in == x || in.Op == ir.OpOr && (in.Operand(0) == x || in.Operand(1) == x)) && NotUndef(x)
}
