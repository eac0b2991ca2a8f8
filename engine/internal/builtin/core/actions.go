package core

// This file holds the general actions: erasing and replacing instructions, and changing an operand or a flag.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func actionEntries() []*native.Entry {
	return []*native.Entry{
		native.Action1("erase INSTRUCTION", "Remove an instruction that nothing uses.", erase).
			Requires(native.Field("", "", erasable)),
		native.Action1("erase LIST", "Remove each of these instructions, which nothing else may use.", eraseAll).
			Requires(native.Field("", "", allErasable)),
		native.Action2("replace OLD with NEW", "Make every use of a value that NEW dominates use NEW instead.", replace).
			Requires(native.Func2("", "", func(_ *native.Context, old, v *ir.Value) bool { return old.Type == v.Type && old != v })),
		native.Action3("set_operand INSTRUCTION, INDEX, VALUE", "Change one operand, counted from 0, to a value of the same type.", setOperand).
			Requires(native.Func3("", "", canSetOperand)).TypesLast(native.Func2("", "", operandType)),
		native.Action2("add_flag INSTRUCTION, FLAG", "Give an instruction a poison or fast-math flag: add_flag %r, $(nuw).", addFlag).
			Requires(native.Func2("", "", canAddFlag)),
		native.Action3("set_align CALL, INDEX, BYTES", "Promise an alignment for a call's pointer argument. It does nothing for any other operand, or unless the bytes are a power of two.", setAlign),
	}
}

func setAlign(_ *native.Context, call *ir.Value, i, bytes int) {
	const most = 1 << 32
	if isPointerArgument(call, i) && 0 < bytes && int64(bytes) <= most && bytes&(bytes-1) == 0 {
		call.SetArgAlign(i, int64(bytes))
	}
}

// erasable leaves uses aside, since an earlier line of the replacement may remove them.
func erasable(v *ir.Value) bool {
	return v.Op.IsInstruction() && !v.Op.IsTerminator() && !v.Op.IsPad()
}

func allErasable(list []*ir.Value) bool {
	return !slices.ContainsFunc(list, func(v *ir.Value) bool { return !erasable(v) })
}

// erase leaves an instruction that is still used: giving its users poison would hide a wrong rule.
func erase(_ *native.Context, v *ir.Value) {
	if erasable(v) && !v.Erased() && v.NumUses() == 0 {
		v.Erase()
	}
}

func eraseAll(c *native.Context, list []*ir.Value) {
	for _, v := range list {
		erase(c, v)
	}
	for _, v := range slices.Backward(list) {
		erase(c, v)
	}
}

func replace(c *native.Context, old, v *ir.Value) {
	if old.Type != v.Type || old == v || old.Op.IsConstant() {
		return
	}
	if !v.Op.IsInstruction() || old.Op.IsInstruction() && c.Dom().Dominates(v, old) {
		old.ReplaceAllUsesWith(v)
		return
	}
	for use := range old.Uses() {
		if c.Dom().DominatesUse(v, use) {
			use.User.SetOperand(use.Index(), v)
		}
	}
}

func operandType(c *native.Context, user *ir.Value, i int) *ir.Type {
	if old := operand(c, user, i); old != nil {
		return old.Type
	}
	return nil
}

func canSetOperand(c *native.Context, user *ir.Value, i int, v *ir.Value) bool {
	if !user.Op.IsInstruction() || i < 0 || i >= user.NumOperands() || user.Operand(i).Type != v.Type {
		return false
	}
	if user.Op == ir.OpPhi {
		user = user.IncomingBlock(i).Terminator()
	}
	return dominates(c, v, user)
}

func setOperand(c *native.Context, user *ir.Value, i int, v *ir.Value) {
	if !user.Erased() && canSetOperand(c, user, i, v) && !ir.Same(user.Operand(i), v) {
		user.SetOperand(i, v)
	}
}

func canAddFlag(_ *native.Context, v *ir.Value, flag ir.Flags) bool {
	allowed := v.Op.AllowedFlags() & (ir.PoisonFlags | ir.FastMath)
	if v.Op != ir.OpFCmp && !v.Type.Scalar().IsFloat() {
		allowed &^= ir.FastMath
	}
	return v.Op.IsInstruction() && allowed.Has(flag)
}

func addFlag(c *native.Context, v *ir.Value, flag ir.Flags) {
	if !v.Erased() && canAddFlag(c, v, flag) && !v.Flags.Has(flag) {
		v.SetFlags(v.Flags | flag)
	}
}
