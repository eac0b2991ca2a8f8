package bits

// This file finds the known bits of an integer that is too wide for Facts.

import "github.com/rewrite/rewrite/ir"

// maxWideWidth bounds the integers whose operands Wide looks at.
const maxWideWidth = 1024

// Wide returns the bits that logic, shifts and casts are sure to leave clear, and set, in the integer v.
func Wide(v *ir.Value) (zero, one ir.Int) { return wide(v, 0) }

func wide(v *ir.Value, depth int) (zero, one ir.Int) {
	if n, ok := v.Int(); ok {
		return n.Not(), n
	}
	width := v.Type.Scalar().Bits
	none := ir.NewInt(width, 0)
	if depth == maxDepth || width > maxWideWidth {
		return none, none
	}
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		aZero, aOne := wide(v.Operand(0), depth+1)
		bZero, bOne := wide(v.Operand(1), depth+1)
		if v.Op == ir.OpAnd {
			return aZero.Or(bZero), aOne.And(bOne)
		} else if v.Op == ir.OpOr {
			return aZero.And(bZero), aOne.Or(bOne)
		}
		return aZero.And(bZero).Or(aOne.And(bOne)), aZero.And(bOne).Or(aOne.And(bZero))
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		amount, ok := v.Operand(1).IntBelow(int64(width))
		if !ok {
			break
		}
		n := int(amount)
		zero, one = wide(v.Operand(0), depth+1)
		if v.Op == ir.OpShl {
			return zero.Not().Shl(n).Not(), one.Shl(n)
		} else if v.Op == ir.OpLShr {
			return zero.Not().LShr(n).Not(), one.LShr(n)
		}
		return zero.AShr(n), one.AShr(n)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		aZero, _ := wide(v.Operand(0), depth+1)
		bZero, _ := wide(v.Operand(1), depth+1)
		a, b := aZero.Not().TrailingZeros(), bZero.Not().TrailingZeros()
		if v.Op == ir.OpMul {
			return ir.LowMask(width, min(a+b, width)), none
		}
		return ir.LowMask(width, min(a, b)), none
	case ir.OpZExt:
		zero, one = wide(v.Operand(0), depth+1)
		return zero.Not().ZExt(width).Not(), one.ZExt(width)
	case ir.OpSExt:
		zero, one = wide(v.Operand(0), depth+1)
		return zero.SExt(width), one.SExt(width)
	case ir.OpTrunc:
		zero, one = wide(v.Operand(0), depth+1)
		return zero.Trunc(width), one.Trunc(width)
	}
	return none, none
}

// WideSignBits returns how many of the highest bits of the integer v, at least, equal its sign bit.
func WideSignBits(v *ir.Value) int {
	width := v.Type.Scalar().Bits
	switch v.Op {
	case ir.OpSExt:
		return width - v.Operand(0).Type.Scalar().Bits + 1
	case ir.OpAShr:
		if n, ok := v.Operand(1).IntBelow(int64(width)); ok {
			return int(n) + 1
		}
	}
	zero, one := Wide(v)
	return max(zero.Not().LeadingZeros(), one.Not().LeadingZeros(), 1)
}
