package bits

// This file orders two values by how they are computed: x & y is at most x, whatever x is.

import "github.com/rewrite/rewrite/ir"

// maxOrderSteps bounds the instructions that one comparison looks through, on both sides together.
const maxOrderSteps = 3

// structural returns the outcomes of comparing x with y that their definitions leave possible.
func (w walk) structural(x, y *ir.Value) outcomes {
	switch {
	case x == y:
		return equal
	case x.Op.IsConstant() || y.Op.IsConstant() || !x.Type.Scalar().IsInt() || w.depth >= maxDepth:
		return anyOutcome
	}
	return w.deeper().through(x, y, maxOrderSteps)
}

// through relates x to each operand that bounds it, and that operand to y; and likewise from y.
func (w walk) through(x, y *ir.Value, steps int) outcomes {
	if x == y {
		return equal
	}
	possible := anyOutcome
	if steps == 0 {
		return possible
	}
	if x.Op == y.Op && (x.Op == ir.OpAdd || x.Op == ir.OpOr || x.Op == ir.OpXor) && x.Operand(0) == y.Operand(0) {
		possible = sharedTerm(x, y)
	}
	if x.Op == y.Op {
		possible &= w.throughBoth(x, y, steps)
	} else if x.Op == ir.OpZExt && y.Op == ir.OpSExt && x.Operand(0) == y.Operand(0) {
		return equal | belowGreater
	} else if x.Op == ir.OpSExt && y.Op == ir.OpZExt && x.Operand(0) == y.Operand(0) {
		return equal | aboveLess
	}
	if x.Op == ir.OpSelect {
		if first := w.through(x.Operand(1), y, steps-1); first != anyOutcome {
			possible &= first | w.through(x.Operand(2), y, steps-1)
		}
	} else if y.Op == ir.OpSelect {
		if first := w.through(x, y.Operand(1), steps-1); first != anyOutcome {
			possible &= first | w.through(x, y.Operand(2), steps-1)
		}
	}
	for i := range boundingOperands(x) {
		if rest := w.through(x.Operand(i), y, steps-1); rest != anyOutcome {
			possible &= chained(w.versusOperand(x, i), rest)
		}
	}
	for i := range boundingOperands(y) {
		if rest := w.through(x, y.Operand(i), steps-1); rest != anyOutcome {
			possible &= chained(rest, w.versusOperand(y, i).mirrored())
		}
	}
	return possible
}

// throughBoth compares two results of one operation that never reverses an order, by their first operands.
func (w walk) throughBoth(x, y *ir.Value, steps int) outcomes {
	var sides [2]outcomes
	switch x.Op {
	case ir.OpLShr, ir.OpUDiv:
		sides = [2]outcomes{below, above}
	case ir.OpAShr:
		sides = [2]outcomes{less, greater}
	default:
		return anyOutcome
	}
	if !ir.Same(x.Operand(1), y.Operand(1)) {
		return anyOutcome
	}
	possible, inner := anyOutcome, w.through(x.Operand(0), y.Operand(0), steps-1)
	for _, side := range sides {
		if inner&side == 0 {
			possible &^= side
		}
	}
	return possible
}

// boundingOperands returns how many of v's first operands versusOperand may know something of.
func boundingOperands(v *ir.Value) int {
	switch v.Op {
	case ir.OpAdd, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpURem, ir.OpMul:
		return 2
	case ir.OpSub, ir.OpUDiv, ir.OpLShr, ir.OpShl:
		return 1
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax", "llvm.uadd.sat":
			return 2
		case "llvm.usub.sat", "llvm.abs":
			return 1
		}
	}
	return 0
}

// versusOperand returns the outcomes of comparing v with its operand i.
func (w walk) versusOperand(v *ir.Value, i int) outcomes {
	switch v.Op {
	case ir.OpUDiv, ir.OpLShr:
		return below | equal
	case ir.OpURem:
		if i == 1 {
			return below
		}
		return below | equal
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.umin", "llvm.usub.sat":
			return below | equal
		case "llvm.abs":
			return belowGreater | equal
		case "llvm.smin":
			return less | equal
		case "llvm.smax":
			return greater | equal
		}
		return above | equal
	}
	possible := anyOutcome
	other := unknown(1)
	if w.widthOf(v) != 0 {
		other = w.facts(v.Operand(1 - i))
	}
	if v.Op == ir.OpAnd || v.Op == ir.OpOr {
		return logicVersusOperand(v, other, w.widthOf(v) != 0)
	}
	if v.Flags.Has(ir.NUW) && (v.Op != ir.OpMul || other.UMin > 0) {
		possible = above | equal
	}
	if v.Op == ir.OpShl || v.Op == ir.OpMul {
		return possible
	}
	if v.Flags.Has(ir.NSW) && w.widthOf(v) != 0 {
		if other.SMin >= 0 {
			possible &= greater | equal
		} else if other.SMax <= 0 {
			possible &= less | equal
		}
	}
	if other.UMin > 0 {
		possible &^= equal
	}
	if v.Op == ir.OpSub {
		return possible.mirrored()
	}
	return possible
}

// logicVersusOperand compares x & other, or x | other, with x. The signs agree unless other can change the sign bit.
func logicVersusOperand(v *ir.Value, other Facts, hasFacts bool) outcomes {
	switch {
	case v.Op == ir.OpAnd && hasFacts && other.SMax < 0:
		return belowLess | equal
	case v.Op == ir.OpAnd:
		return below | equal
	case hasFacts && other.SMin >= 0:
		return aboveGreater | equal
	}
	return above | equal
}

// sharedTerm compares x op C1 with x op C2.
func sharedTerm(x, y *ir.Value) outcomes {
	a, aConstant := x.Operand(1).Int()
	b, bConstant := y.Operand(1).Int()
	flags := x.Flags & y.Flags
	if !aConstant || !bConstant || x.Op == ir.OpOr && !flags.Has(ir.Disjoint) {
		return anyOutcome
	} else if a.Eq(b) {
		return equal
	}
	possible := below | above
	for _, pred := range [...]ir.Pred{ir.PredULT, ir.PredUGT, ir.PredSLT, ir.PredSGT} {
		exact := flags.Has(ir.Disjoint) || pred.IsSigned() && flags.Has(ir.NSW) || pred.IsUnsigned() && flags.Has(ir.NUW)
		if exact && pred.Holds(a, b) {
			possible &= accepted[pred]
		}
	}
	return possible
}

// mirrored returns the outcomes with the operands exchanged.
func (o outcomes) mirrored() outcomes {
	return o&equal | o&belowLess<<3 | o&belowGreater<<1 | o&aboveLess>>1 | o&aboveGreater>>3
}

// chained returns the outcomes of a against c, given those of a against b and of b against c.
func chained(first, second outcomes) outcomes {
	switch {
	case first == equal:
		return second
	case second == equal:
		return first
	}
	possible := anyOutcome
	for _, side := range [...]outcomes{below, above, less, greater} {
		if (first|second)&^(side|equal) == 0 {
			possible &= side | first&second&equal
		}
	}
	return possible
}

// LowMask reports whether v is sure to be 2^k - 1 for some k from 0 to its width.
func LowMask(v *ir.Value) bool { return isMask(v, false, 0) }

// HighMask reports whether v is sure to be the complement of a LowMask.
func HighMask(v *ir.Value) bool { return isMask(v, true, 0) }

// isMask is LowMask of v or, if inverted, of its complement.
func isMask(v *ir.Value, inverted bool, depth int) bool {
	if n, ok := v.Int(); ok {
		if inverted {
			n = n.Not()
		}
		return n.LeadingZeros()+n.OnesCount() == n.Width()
	}
	if depth == maxDepth {
		return false
	}
	operand := func(i int) bool { return isMask(v.Operand(i), inverted, depth+1) }
	byAllOnes := func() bool { n, ok := v.Operand(1).Int(); return ok && n.IsAllOnes() }
	switch v.Op {
	case ir.OpAggregate:
		return everyOperand(v, maxLanes, func(lane *ir.Value) bool { return lane.Op == ir.OpPoison || isMask(lane, inverted, maxDepth) })
	case ir.OpLShr:
		shifted := v.Operand(0)
		undone := shifted.Op == ir.OpShl && shifted.Operand(1) == v.Operand(1) && isMask(shifted.Operand(0), false, depth+1)
		return !inverted && (operand(0) || undone && NotUndef(v.Operand(1)))
	case ir.OpZExt:
		return !inverted && operand(0)
	case ir.OpShl:
		return inverted && operand(0)
	case ir.OpAShr, ir.OpSExt, ir.OpTrunc:
		return operand(0)
	case ir.OpAnd, ir.OpOr:
		return operand(0) && operand(1)
	case ir.OpSelect:
		return operand(1) && operand(2)
	case ir.OpXor:
		if isDecrementOf(v.Operand(0), v.Operand(1)) || isDecrementOf(v.Operand(1), v.Operand(0)) {
			return !inverted
		}
		return byAllOnes() && isMask(v.Operand(0), !inverted, depth+1)
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax":
			return operand(0) && operand(1)
		case "llvm.bitreverse":
			return isMask(v.Operand(0), !inverted, depth+1)
		}
	case ir.OpAdd:
		return !inverted && byAllOnes() && powerOfTwo(v.Operand(0), true, depth+1)
	case ir.OpSub:
		return inverted && v.Operand(0).IsZero() && powerOfTwo(v.Operand(1), true, depth+1)
	}
	return false
}

func isDecrementOf(v, x *ir.Value) bool {
	if v.Op != ir.OpAdd || v.Operand(0) != x {
		return false
	}
	n, ok := v.Operand(1).Int()
	return ok && n.IsAllOnes() && NotUndef(x)
}
