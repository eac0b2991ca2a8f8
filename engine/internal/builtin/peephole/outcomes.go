package peephole

// This file finds what an instruction would give for other operands, where that takes no new instruction.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// outcome returns a constant, one of the operands or an operand of one, that can stand for v on these operands; or nil.
func (r *reading) outcome(v *ir.Value, operands []*ir.Value) *ir.Value {
	if !slices.ContainsFunc(operands, func(x *ir.Value) bool { return !isLiteral(x) && x.Op != ir.OpPoison }) {
		if result := ir.FoldWith(v, operands...); result != nil && (isLiteral(result) || result.Op == ir.OpPoison) {
			return result
		}
	}
	x := operands[0]
	switch {
	case v.Op == ir.OpSelect:
		return chosen(x, operands[1], operands[2])
	case v.Op == ir.OpFreeze && bits.NotUndef(x) && bits.NotPoison(x):
		return x
	case v.Op == ir.OpExtractValue && x.Op == ir.OpInsertValue && slices.Equal(v.Indices(), x.Indices()):
		return x.Operand(1)
	case laneWiseOperands(v) != len(operands):
	case v.Op == ir.OpICmp:
		if holds, known := r.Compare(v.Pred, x, operands[1]); known && holds {
			return ir.ConstInt64(v.Type, -1)
		} else if known {
			return ir.Zero(v.Type)
		}
	case v.Op == ir.OpCall:
		return r.callOutcome(v, operands)
	case v.Op.IsBinary():
		result := onlyValue(v.Type, r.Binary(v, x, operands[1]))
		if result == nil {
			result = r.binaryOutcome(v, x, operands[1])
		}
		if result == nil && v.Op.IsCommutative() {
			result = r.binaryOutcome(v, operands[1], x)
		}
		return result
	case v.Op == ir.OpTrunc && (x.Op == ir.OpZExt || x.Op == ir.OpSExt) && x.Operand(0).Type == v.Type:
		return x.Operand(0)
	case x.Op == ir.OpTrunc && x.Operand(0).Type == v.Type && (v.Op == ir.OpZExt && x.Flags.Has(ir.NUW) || v.Op == ir.OpSExt && x.Flags.Has(ir.NSW)):
		return x.Operand(0)
	}
	return nil
}

func isAllOnes(v *ir.Value) bool {
	n, ok := v.Int()
	return ok && n.IsAllOnes()
}

func chosen(condition, yes, no *ir.Value) *ir.Value {
	switch {
	case isAllOnes(condition), ir.Same(yes, no):
		return yes
	case condition.IsZero():
		return no
	case condition.Type == yes.Type && isAllOnes(yes) && no.IsZero():
		return condition
	}
	return nil
}

// always reports whether `icmp pred kept, other` is true, for an operand that is to stand for the result.
func (r *reading) always(pred ir.Pred, kept, other *ir.Value) bool {
	holds, known := r.kept.Compare(pred, kept, other)
	return holds && known
}

// otherOperand returns the operand beside x, if v is a commutative op on x.
func otherOperand(v *ir.Value, op ir.Op, x *ir.Value) *ir.Value {
	for i := 0; v.Op == op && i < 2; i++ {
		if ir.Same(v.Operand(i), x) {
			return v.Operand(1 - i)
		}
	}
	return nil
}

func (r *reading) binaryOutcome(v, x, y *ir.Value) *ir.Value {
	n, constant := y.Int()
	switch v.Op {
	case ir.OpAdd:
		switch {
		case y.IsZero():
			return x
		case x.Op == ir.OpSub && ir.Same(x.Operand(1), y):
			return x.Operand(0)
		case constant:
			return otherOperand(x, ir.OpAdd, ir.ConstInt(v.Type, n.Neg()))
		}
	case ir.OpSub, ir.OpXor:
		switch {
		case y.IsZero():
			return x
		case x == y:
			return ir.Zero(v.Type)
		case v.Op == ir.OpXor:
			return otherOperand(x, ir.OpXor, y)
		case y.Op == ir.OpSub && ir.Same(y.Operand(0), x):
			return y.Operand(1)
		}
		return otherOperand(x, ir.OpAdd, y)
	case ir.OpAnd, ir.OpOr:
		return r.maskOutcome(v, x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		switch {
		case y.IsZero(), x.IsZero():
			return x
		case constant && !n.ULT(ir.NewUint(n.Width(), uint64(n.Width()))):
			return ir.Poison(v.Type)
		case x == y && v.Op != ir.OpShl:
			return ir.Zero(v.Type)
		}
	case ir.OpMul:
		if constant && n.IsOne() {
			return x
		}
	case ir.OpUDiv, ir.OpSDiv:
		switch {
		case y.IsZero():
			return ir.Poison(v.Type)
		case constant && n.IsOne(), x.IsZero():
			return x
		case x == y:
			return ir.ConstInt64(v.Type, 1)
		}
		if below, known := r.Compare(ir.PredULT, x, y); below && known && v.Op == ir.OpUDiv {
			return ir.Zero(v.Type)
		}
	case ir.OpURem, ir.OpSRem:
		switch {
		case y.IsZero():
			return ir.Poison(v.Type)
		case x == y, x.IsZero():
			return ir.Zero(v.Type)
		case v.Op == ir.OpURem && r.always(ir.PredULT, x, y):
			return x
		}
	}
	return nil
}

// maskOutcome returns x if the and or the or v changes no bit of it.
func (r *reading) maskOutcome(v, x, y *ir.Value) *ir.Value {
	kept, mask := r.kept.Facts(x), r.Facts(y)
	unchanged, dual := kept.Zero|mask.One, ir.OpOr
	if v.Op == ir.OpOr {
		unchanged, dual = kept.One|mask.Zero, ir.OpAnd
	}
	if x == y || otherOperand(x, v.Op, y) != nil || otherOperand(y, dual, x) != nil {
		return x
	}
	if kept.Width != 0 && ^unchanged<<(64-kept.Width) == 0 {
		return x
	}
	return nil
}

// winner gives the comparison by which the first argument of a minimum or a maximum is its result.
var winner = map[string]ir.Pred{"llvm.umin": ir.PredULE, "llvm.umax": ir.PredUGE, "llvm.smin": ir.PredSLE, "llvm.smax": ir.PredSGE}

func (r *reading) callOutcome(v *ir.Value, args []*ir.Value) *ir.Value {
	x := args[0]
	surely := func(pred ir.Pred) bool {
		holds, known := r.Compare(pred, x, args[1])
		return holds && known
	}
	switch name := v.IntrinsicName(); name {
	case "llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax":
		for i, kept := range args {
			if r.always(winner[name], kept, args[1-i]) || kept.Op == ir.OpConstInt && surely([]ir.Pred{winner[name], winner[name].Swapped()}[i]) {
				return kept
			}
		}
	case "llvm.abs":
		if r.always(ir.PredSGE, x, ir.Zero(x.Type)) {
			return x
		}
	case "llvm.uadd.sat", "llvm.sadd.sat":
		if i := slices.IndexFunc(args, (*ir.Value).IsZero); i >= 0 {
			return args[1-i]
		}
	case "llvm.usub.sat", "llvm.ssub.sat":
		if args[1].IsZero() {
			return x
		} else if x == args[1] || name == "llvm.usub.sat" && surely(ir.PredULE) {
			return ir.Zero(v.Type)
		}
	case "llvm.scmp", "llvm.ucmp":
		order := []ir.Pred{ir.PredULT, ir.PredEQ, ir.PredUGT}
		if name == "llvm.scmp" {
			order = []ir.Pred{ir.PredSLT, ir.PredEQ, ir.PredSGT}
		}
		if i := slices.IndexFunc(order, surely); i >= 0 {
			return ir.ConstInt64(v.Type, int64(i-1))
		}
	case "llvm.fshl":
		if args[2].IsZero() {
			return x
		}
	case "llvm.fshr":
		if args[2].IsZero() {
			return args[1]
		}
	}
	return nil
}
