package bits

// This file recognises powers of two, which bits and ranges cannot describe.

import "github.com/rewrite/rewrite/ir"

// PowerOfTwo reports whether v has exactly one bit set or, with orZero, at most one,
// just before the instruction at.
func (a *Analysis) PowerOfTwo(v, at *ir.Value, orZero bool) bool {
	if powerOfTwo(v, orZero, 0) {
		return true
	}
	f := a.At(v, at)
	possible := f.mask() &^ f.Zero
	return f.Width != 0 && (orZero || f.UMin > 0) && (possible&(possible-1) == 0 || powerOfTwo(v, true, 0))
}

func powerOfTwo(v *ir.Value, orZero bool, depth int) bool {
	if n, ok := v.Int(); ok {
		return n.IsPowerOf2() || orZero && n.IsZero()
	}
	if depth == maxDepth {
		return false
	}
	operand := func(i int) bool { return powerOfTwo(v.Operand(i), orZero, depth+1) }
	keepsBit := orZero || v.Flags&(ir.NUW|ir.NSW|ir.Exact) != 0
	switch v.Op {
	case ir.OpAggregate:
		return everyOperand(v, maxLanes, func(lane *ir.Value) bool {
			return lane.Op == ir.OpPoison || powerOfTwo(lane, orZero, maxDepth)
		})
	case ir.OpShl:
		n, _ := v.Operand(0).Int()
		return n.IsOne() || keepsBit && operand(0)
	case ir.OpLShr:
		n, ok := v.Operand(0).Int()
		return ok && n.IsSignedMin() || keepsBit && operand(0)
	case ir.OpTrunc:
		return keepsBit && operand(0)
	case ir.OpZExt:
		return operand(0)
	case ir.OpUDiv:
		return v.Flags&ir.Exact != 0 && operand(0)
	case ir.OpAdd: // (-1 >> n) + 1
		n, _ := v.Operand(1).Int()
		if mask := v.Operand(0); n.IsOne() && mask.Op == ir.OpLShr && (orZero || v.Flags&ir.NUW != 0) {
			ones, ok := mask.Operand(0).Int()
			return ok && ones.IsAllOnes()
		}
	case ir.OpMul:
		return keepsBit && operand(0) && operand(1)
	case ir.OpAnd:
		return orZero && (operand(0) || operand(1) ||
			isNegationOf(v.Operand(0), v.Operand(1)) || isNegationOf(v.Operand(1), v.Operand(0)))
	case ir.OpSelect:
		return operand(1) && operand(2)
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax":
			return operand(0) && operand(1)
		case "llvm.bswap", "llvm.bitreverse", "llvm.abs":
			return operand(0)
		case "llvm.vscale":
			_, most, ok := v.Func().Attrs().VScaleRange()
			return ok && most <= lowMask(min(v.Type.Bits, MaxWidth))
		case "llvm.fshl", "llvm.fshr":
			return v.Operand(0) == v.Operand(1) && NotUndef(v.Operand(0)) && operand(0)
		}
	}
	return false
}

func isNegationOf(v, x *ir.Value) bool {
	return v.Op == ir.OpSub && v.Operand(0).IsZero() && v.Operand(1) == x && NotUndef(x)
}

// everyOperand reports whether v has at most limit operands, and all pass the test.
func everyOperand(v *ir.Value, limit int, test func(*ir.Value) bool) bool {
	if v.NumOperands() > limit {
		return false
	}
	for i := range v.NumOperands() {
		if !test(v.Operand(i)) {
			return false
		}
	}
	return true
}
