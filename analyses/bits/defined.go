package bits

// This file finds the values that cannot be undef or poison.

import "github.com/rewrite/rewrite/ir"

// NotUndef reports whether every use of v sees the same value. It may be poison.
func NotUndef(v *ir.Value) bool { return excludes(v, ir.OpUndef, 0) }

// NotPoison reports whether no part of v is poison. It may be undef.
func NotPoison(v *ir.Value) bool { return excludes(v, ir.OpPoison, 0) }

// excludes reports whether v is free of fault, which is OpUndef or OpPoison.
func excludes(v *ir.Value, fault ir.Op, depth int) bool {
	switch v.Op {
	case ir.OpConstInt, ir.OpConstFloat, ir.OpNull, ir.OpZero, ir.OpGlobal, ir.OpFreeze, ir.OpAlloca:
		return true
	case ir.OpUndef, ir.OpPoison:
		return v.Op != fault
	case ir.OpArgument:
		return v.HasAttr(ir.UndefinedBehaviorAttrs)
	case ir.OpLoad:
		return !v.Metadata("noundef").IsNone()
	case ir.OpAggregate:
		return depth <= maxDepth &&
			everyOperand(v, maxLanes, func(element *ir.Value) bool { return excludes(element, fault, depth+1) })
	case ir.OpPhi:
		return depth < maxDepth && (fault == ir.OpUndef || !v.HasPoisonFacts(0)) &&
			everyOperand(v, maxIncoming, func(in *ir.Value) bool { return in == v || excludes(in, fault, max(depth+1, maxDepth-1)) })
	}
	if v.Op.IsCall() && v.HasAttr(ir.AttrNoUndef) {
		return true
	}
	if depth >= maxDepth || !isComputation(v) || fault == ir.OpPoison && createsPoison(v) {
		return false
	}
	return everyOperand(v, maxIncoming, func(operand *ir.Value) bool { return excludes(operand, fault, depth+1) })
}

// isComputation reports whether v's result depends on its operands alone.
func isComputation(v *ir.Value) bool {
	switch v.Op {
	case ir.OpSelect, ir.OpExtractValue, ir.OpInsertValue, ir.OpExtractElement, ir.OpInsertElement, ir.OpBitCast:
		return true
	}
	return passesPoison(v)
}

// passesPoison reports whether a poison lane in any operand of v makes that lane of v poison.
func passesPoison(v *ir.Value) bool {
	switch v.Op {
	case ir.OpICmp, ir.OpFCmp, ir.OpFNeg, ir.OpGEP:
		return true
	case ir.OpCall:
		in := v.Intrinsic()
		return in != nil && in.LaneWise && !v.HasBundles()
	}
	return v.Op.IsBinary() || v.Op.IsCast() && v.Op != ir.OpBitCast
}

// createsPoison reports whether a computation can give poison when no operand is.
func createsPoison(v *ir.Value) bool {
	if v.HasPoisonFacts(0) {
		return true
	}
	switch v.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return !isBelow(v.Operand(1), int64(v.Type.Scalar().Bits))
	case ir.OpExtractElement, ir.OpInsertElement:
		return !isBelow(v.Operand(v.NumOperands()-1), v.Operand(0).Type.Len)
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpAddrSpaceCast:
		return true
	case ir.OpCall:
		if v.HasAttr(ir.PoisonAttrs) {
			return true
		}
		switch v.IntrinsicName() {
		case "llvm.ctlz", "llvm.cttz", "llvm.abs":
			return !v.Operand(1).IsZero()
		case "llvm.ctpop", "llvm.bswap", "llvm.bitreverse", "llvm.fshl", "llvm.fshr", "llvm.fabs",
			"llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax", "llvm.scmp", "llvm.ucmp",
			"llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat":
			return false
		}
		return true
	}
	return false
}

func isBelow(v *ir.Value, limit int64) bool {
	_, below := v.IntBelow(limit)
	return below
}

// These bound the search of PoisonImplies, in levels of operands.
const (
	maxPoisonSourceDepth = 2 // below a, for the values that could make it poison
	maxPoisonPathDepth   = 3 // below b, for one of those values
)

// PoisonImplies reports whether b is poison in each lane in which a is.
func PoisonImplies(a, b *ir.Value) bool { return poisonImplies(a, b, 0) }

func poisonImplies(a, b *ir.Value, depth int) bool {
	if reaches(a, b, 0) || NotPoison(a) {
		return true
	}
	return depth < maxPoisonSourceDepth && passesPoison(a) && !createsPoison(a) &&
		everyOperand(a, maxIncoming, func(operand *ir.Value) bool { return poisonImplies(operand, b, depth+1) })
}

// reaches reports whether poison passes from a through operands to b.
func reaches(a, b *ir.Value, depth int) bool {
	switch {
	case a == b:
		return true
	case depth == maxPoisonPathDepth:
		return false
	case b.Op == ir.OpSelect:
		return reaches(a, b.Operand(0), depth+1)
	}
	return passesPoison(b) && b.NumOperands() <= maxIncoming &&
		!everyOperand(b, maxIncoming, func(operand *ir.Value) bool { return !reaches(a, operand, depth+1) })
}
