package forms

// This file finds the exponent of a value that is built from powers of two.

import "github.com/rewrite/rewrite/ir"

// Exponent returns a form of the k for which v is 2^k, or nil. If v is zero, the form may be anything but poison.
func Exponent(v, root *ir.Value) *Form { return site{root}.exponent(v, true, 0) }

// exponent is nil unless v is a power of two or, with orZero, zero.
func (s site) exponent(v *ir.Value, orZero bool, depth int) *Form {
	if n, ok := v.Int(); ok && n.IsPowerOf2() {
		return number(v.Type, int64(n.TrailingZeros()))
	}
	if v.Op == ir.OpAggregate && everyLane(v, ir.Int.IsPowerOf2) {
		lanes := make([]*ir.Value, v.NumOperands())
		for i := range lanes {
			lanes[i] = s.exponent(v.Operand(i), orZero, depth).value
		}
		return existing(ir.Aggregate(v.Type, lanes))
	}
	if depth == maxDepth || !s.holds(v) {
		return nil
	}
	of := func(i int, orZero bool) *Form { return s.exponent(v.Operand(i), orZero, depth+1) }
	keepsBit := orZero || v.Flags&(ir.NUW|ir.Exact) != 0
	switch v.Op {
	case ir.OpShl, ir.OpLShr:
		a := of(0, orZero)
		if a != nil && v.Op == ir.OpShl && (keepsBit || a.isZero()) {
			return s.binary(ir.OpAdd, a, existing(v.Operand(1)))
		} else if a != nil && keepsBit {
			return s.binary(ir.OpSub, a, existing(v.Operand(1)))
		}
	case ir.OpZExt, ir.OpTrunc:
		if a := of(0, orZero); a != nil && (keepsBit || v.Op == ir.OpZExt) {
			return s.resize(ir.OpZExt, a, v.Type)
		}
	case ir.OpSelect:
		if a, b := of(1, orZero), of(2, orZero); a != nil && b != nil {
			return copyOf(v, nil, a, b)
		}
	case ir.OpCall:
		if name := intrinsicName(v); name == "llvm.umin" || name == "llvm.umax" {
			if a, b := of(0, false), of(1, false); a != nil && b != nil {
				return copyOf(v, a, b)
			}
		}
	}
	return nil
}
