package floats

// This file walks from a value to its users, to find the classes that they make poison.

import "github.com/rewrite/rewrite/ir"

// maxDemandUses bounds the uses that Demanded follows from each value.
const maxDemandUses = 2

// Demanded returns the classes of the instruction v that matter. Where it has another class, each use gives
// poison, so v may as well be anything.
func Demanded(v *ir.Value) Classes {
	if _, ok := FormatOf(v.Type); !ok || !v.Op.IsInstruction() {
		return anyClass
	}
	return demanded(v, 0)
}

func demanded(v *ir.Value, depth int) (wanted Classes) {
	possible := anyClass &^ excludedBy(v.Flags)
	if depth == maxDepth || v.NumUses() > maxDemandUses || v.NumUses() == 0 {
		return possible
	}
	for use := range v.Uses() {
		wanted |= demandedBy(use.User, use.Index(), depth+1)
	}
	return wanted & possible
}

// demandedBy returns the classes of operand i that matter to an instruction.
func demandedBy(user *ir.Value, i, depth int) Classes {
	allowed := anyClass &^ excludedBy(user.Flags)
	if user.Op == ir.OpCall {
		if i >= user.NumArgs() {
			return anyClass
		} else if in := user.Intrinsic(); in == nil || in.Memory.Any() != ir.NoAccess || user.ArgHasAttr(i, ir.AttrNoUndef) {
			return anyClass &^ excludedByAttribute(user.ArgAttrs(i))
		} else if user.HasAttr(ir.AttrNoUndef) { // poison would not get as far as its users
			return allowed
		}
	}
	if before, ok := signOperation(user); ok {
		return before(demanded(user, depth).seenBy(user))
	}
	switch user.Op {
	case ir.OpRet:
		return anyClass &^ excludedByAttribute(user.Func().Global.ResultAttrs)
	case ir.OpSelect, ir.OpPhi, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return demanded(user, depth).seenBy(user)
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFPExt, ir.OpFPTrunc:
		return allowed &^ nans.when(demanded(user, depth)&nans == 0)
	case ir.OpFCmp:
		return allowed
	case ir.OpCall:
		if user.IntrinsicName() == "llvm.copysign" && i == 0 {
			wanted := demanded(user, depth)
			return wanted | wanted.negated()
		} else if user.IntrinsicName() == "llvm.arithmetic.fence" {
			return demanded(user, depth).seenBy(user)
		}
		return allowed
	}
	return anyClass
}
