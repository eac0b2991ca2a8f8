package peephole

// This file decides whether two expressions are equal wherever x == y, by substituting y for x and
// simplifying. For example, x & z equals z wherever x == -1, so "x == -1 ? z : x & z" is just x & z.

import (
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func agreeIfEqual(_ *native.Context, a, b, x, y *ir.Value) bool {
	// Equal pointers may still point into different objects.
	if !x.Type.Scalar().IsInt() || x.Type != y.Type || a.Type != b.Type {
		return false
	}
	try := func(from, to *ir.Value) bool {
		return !from.Op.IsConstant() && (to.Op == ir.OpConstInt || !to.Op.IsConstant()) &&
			substitution{from, to}.agree(a, b, maxSubstitutionDepth)
	}
	return try(x, y) || try(y, x)
}

// A substitution reads to wherever from stands. Neither is poison.
type substitution struct{ from, to *ir.Value }

// agree reports whether b is a wherever a is not poison.
func (s substitution) agree(a, b *ir.Value, depth int) bool {
	a, b = s.simplified(a, false, depth), s.simplified(b, true, depth)
	if ir.Same(a, b) {
		return true
	}
	n := laneWiseOperands(a)
	if depth == 0 || n == 0 || n != laneWiseOperands(b) || a.Op != b.Op || a.Type != b.Type || a.Pred != b.Pred ||
		a.Intrinsic() != b.Intrinsic() || b.HasPoisonFacts(a.Flags) {
		return false
	}
	for i := range n {
		if !s.agree(a.Operand(i), b.Operand(i), depth-1) {
			return false
		}
	}
	return true
}

// laneWiseOperands returns how many operands v computes an integer from, lane by lane; otherwise 0.
func laneWiseOperands(v *ir.Value) int {
	switch {
	case !v.Type.Scalar().IsInt():
	case v.Op.IsBinary(), v.Op == ir.OpICmp, v.Op == ir.OpSelect, v.Op == ir.OpZExt, v.Op == ir.OpSExt, v.Op == ir.OpTrunc:
		return v.NumOperands()
	case v.Intrinsic() != nil && v.Intrinsic().LaneWise && v.NumArgs() <= 3 && !v.HasBundles():
		return v.NumArgs()
	}
	return 0
}

// simplified returns an existing value or a constant that v then equals, or v.
// If exact, v is not poison unless the result is. Otherwise it may be.
func (s substitution) simplified(v *ir.Value, exact bool, depth int) *ir.Value {
	if v == s.from {
		return s.to
	}
	n := laneWiseOperands(v)
	if depth == 0 || n == 0 || exact && v.HasPoisonFacts(v.Flags) {
		return v
	}
	var operands [3]*ir.Value
	changed, constant := false, true
	for i := range n {
		operands[i] = s.simplified(v.Operand(i), exact, depth-1)
		changed, constant = changed || operands[i] != v.Operand(i), constant && operands[i].Op == ir.OpConstInt
	}
	var result *ir.Value
	switch {
	case !changed:
	case constant:
		if result = ir.FoldWith(v, operands[:n]...); result != nil && result.Op != ir.OpConstInt {
			result = nil
		}
	case v.Op == ir.OpSelect:
		if condition, ok := operands[0].Int(); ok && condition.IsOne() {
			result = operands[1]
		} else if ok {
			result = operands[2]
		}
	case v.Op == ir.OpCall:
		result = s.call(v, operands, exact)
	case n == 2:
		if result = s.binary(v, operands[0], operands[1], exact); result == nil && v.Op.IsCommutative() {
			result = s.binary(v, operands[1], operands[0], exact)
		}
	}
	if result == nil {
		return v
	}
	return result
}

// mayDrop reports whether a simplification may forget the operand x, which would have spread its poison.
func (s substitution) mayDrop(x *ir.Value, exact bool) bool {
	return !exact || x == s.to || bits.PoisonImplies(x, s.from)
}

func (s substitution) binary(v, x, y *ir.Value, exact bool) *ir.Value {
	// Two uses of an undef may differ. Were s.to one, the comparison could fail instead.
	if x == y && (!exact || !v.Flags.Has(ir.Disjoint) && (x == s.to || bits.NotUndef(x))) {
		switch {
		case v.Op == ir.OpAnd, v.Op == ir.OpOr:
			return x
		case !s.mayDrop(x, exact):
		case v.Op == ir.OpSub, v.Op == ir.OpXor:
			return ir.Zero(v.Type)
		case v.Op == ir.OpICmp && v.Pred.Holds(ir.Int{}, ir.Int{}):
			return ir.ConstInt64(v.Type, -1)
		case v.Op == ir.OpICmp:
			return ir.Zero(v.Type)
		}
	}
	if !exact && x.IsZero() && ir.OpUDiv <= v.Op && v.Op <= ir.OpAShr {
		return x
	}
	n, ok := y.Int()
	if !ok {
		return nil
	}
	var identity, absorbs bool
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		identity = n.IsZero()
	case ir.OpMul:
		identity, absorbs = n.IsOne() && n.Width() > 1, n.IsZero()
	case ir.OpUDiv:
		identity = n.IsOne()
	case ir.OpAnd:
		identity, absorbs = n.IsAllOnes(), n.IsZero()
	case ir.OpOr:
		identity, absorbs = n.IsZero(), n.IsAllOnes() && !v.Flags.Has(ir.Disjoint)
	}
	if identity {
		return x
	} else if absorbs && s.mayDrop(x, exact) {
		return y
	}
	return nil
}

func (s substitution) call(v *ir.Value, args [3]*ir.Value, exact bool) *ir.Value {
	switch name := v.IntrinsicName(); name {
	case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax":
		if args[0] == args[1] {
			return args[0]
		}
	case "llvm.fshl", "llvm.fshr":
		kept, dropped := args[0], args[1]
		if name == "llvm.fshr" {
			kept, dropped = dropped, kept
		}
		if args[2].IsZero() && (kept == dropped || s.mayDrop(dropped, exact)) {
			return kept
		}
	}
	return nil
}
