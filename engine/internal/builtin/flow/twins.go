package flow

// This file makes one instruction of two that do the same on two paths.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func twinEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("are_twins(a, b)", "Whether two instructions differ only in operands, poison and fast-math flags, alignment and metadata, and one could serve for both. "+
			"Not for phis, allocas, terminators, tokens, or calls that are convergent, nomerge or musttail.",
			func(_ *native.Context, a, b *ir.Value) bool { return areTwins(a, b) }),
		native.Func2("differing_operands(a, b)", "The positions at which two instructions have different operands.",
			func(_ *native.Context, a, b *ir.Value) []int { return differingOperands(a, b) }),
		native.Action2("hoist_twins VALUE, VALUE", "Replace twins with the same operands, which start the two arms of a br, by one before the br. It promises only what both did.", hoistTwins).
			Requires(native.Func2("", "", canHoistTwins)),
		native.Action2("sink_twins VALUE, VALUE", "Replace twins that end the only two ways into a block by one in that block, with a phi for each differing operand. "+
			"It promises only what both did. Nothing may use them but one phi of the two.", sinkTwins).
			Requires(native.Func2("", "", canSinkTwins)),
	}
}

const promises = ir.PoisonFlags | ir.FastMath

func areTwins(a, b *ir.Value) bool {
	if a.Op != b.Op || a == b || a.Block == nil || a.Op == ir.OpPhi || a.Op == ir.OpAlloca || a.Op.IsTerminator() || a.Op.IsPad() ||
		a.Type != b.Type || a.Type == ir.TokenType || a.Elem != b.Elem || a.Pred != b.Pred || a.Ordering != b.Ordering ||
		a.Flags&^promises != b.Flags&^promises || a.NumOperands() != b.NumOperands() || !slices.Equal(a.Indices(), b.Indices()) {
		return false
	}
	for i := range a.NumOperands() {
		if a.Operand(i).Type != b.Operand(i).Type {
			return false
		}
	}
	switch {
	case a.Op == ir.OpCall:
		return ir.Same(a.Callee(), b.Callee()) && canShareCall(a) && canShareCall(b) && sameCallSite(a, b)
	case a.Op == ir.OpAtomicRMW && a.RMWOperation() != b.RMWOperation(), a.Op == ir.OpCmpXchg && a.FailureOrdering() != b.FailureOrdering():
		return false
	}
	return a.Ordering == ir.NotAtomic || a.SyncScope() == b.SyncScope() && a.Align() == b.Align()
}

func canShareCall(v *ir.Value) bool {
	// An intrinsic that is not known may be tied to its place without saying so.
	if strings.HasPrefix(v.Callee().Name, "llvm.") && v.Intrinsic() == nil || v.Callee().Op == ir.OpInlineAsm {
		return false
	}
	return !v.HasAttr(ir.AttrConvergent|ir.AttrNoMerge|ir.AttrReturnsTwice) && !v.HasBundles() && !v.Flags.Has(ir.MustTail) && v.Next().CanSplitBefore()
}

func sameCallSite(a, b *ir.Value) bool {
	for i := range a.NumArgs() {
		if a.ArgAttrs(i).String() != b.ArgAttrs(i).String() {
			return false
		}
	}
	return a.CallingConvention() == b.CallingConvention() && a.Attrs().String() == b.Attrs().String() && a.CallAttrs().String() == b.CallAttrs().String()
}

func differingOperands(a, b *ir.Value) (positions []int) {
	for i := range min(a.NumOperands(), b.NumOperands()) {
		if !ir.Same(a.Operand(i), b.Operand(i)) {
			positions = append(positions, i)
		}
	}
	return positions
}

// weaken leaves v with only the promises that its twin makes too.
func weaken(v, twin *ir.Value) {
	v.SetFlags(v.Flags & twin.Flags)
	if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && twin.Align() < v.Align() {
		v.SetAlign(twin.Align())
	}
	for _, a := range slices.Clone(v.Attachments()) {
		switch {
		case a.Node == twin.Metadata(a.Kind):
		case a.Kind == "dbg":
			v.DropLine()
		default:
			v.SetMetadata(a.Kind, ir.Metadata{})
		}
	}
}

func canHoistTwins(_ *native.Context, a, b *ir.Value) bool {
	startsArm := func(v *ir.Value) bool { return previous(v) == nil && len(v.Block.Preds) == 1 }
	return areTwins(a, b) && differingOperands(a, b) == nil && startsArm(a) && startsArm(b) &&
		a.Block.Preds[0] == b.Block.Preds[0] && a.Block.Preds[0].Terminator().Op == ir.OpBr
}

func hoistTwins(c *native.Context, a, b *ir.Value) {
	if !canHoistTwins(c, a, b) {
		return
	}
	weaken(a, b)
	a.MoveBefore(a.Block.Preds[0].Terminator())
	b.ReplaceAllUsesWith(a)
	b.Erase()
}

// joinAfter returns the block that an unconditional br just after v leads to, or nil.
func joinAfter(v *ir.Value) *ir.Block {
	if next := skipDebug(v.Next()); next.Op == ir.OpBr && next.NumOperands() == 0 {
		return next.Successors()[0]
	}
	return nil
}

func canSinkTwins(c *native.Context, a, b *ir.Value) bool {
	if !areTwins(a, b) {
		return false
	}
	join := joinAfter(a)
	if join == nil || join != joinAfter(b) || len(join.Preds) != 2 || a.NumUses() != b.NumUses() || a.NumUses() > 1 {
		return false
	}
	if a.NumUses() == 1 {
		if phi := a.FirstUse().User; phi != b.FirstUse().User || phi.Op != ir.OpPhi || phi.Block != join || phi.IncomingFor(a.Block) != a {
			return false
		}
	}
	for _, i := range differingOperands(a, b) {
		if !canVary(a, i) || !canVary(b, i) {
			return c.Because("operand %d cannot be a phi", i)
		}
	}
	isArm := func(v *ir.Value) bool { return c.Dom().Reachable(v.Block) && !c.Dom().BlockDominates(join, v.Block) }
	return isArm(a) && isArm(b)
}

// canVary reports whether a phi may stand for operand i of v.
func canVary(v *ir.Value, i int) bool {
	operand := v.Operand(i)
	switch t := operand.Type.Scalar(); {
	case !t.IsInt() && !t.IsFloat() && !t.IsPointer() && !t.IsAggregate():
		return false
	case operand.Op == ir.OpAlloca && operand.Flags != 0, operand.Op == ir.OpArgument && operand.HasAttr(ir.AttrSwiftError):
		return false
	case v.Op == ir.OpCall:
		return v.Intrinsic() == nil && !v.ArgHasAttr(i, ir.AttrImmArg|ir.AttrSwiftError|ir.AttrInAlloca|ir.AttrPreallocated)
	case v.Op == ir.OpGEP:
		return i < 2 || !operand.Op.IsConstant() // It may select a field.
	}
	return v.Op != ir.OpShuffleVector || i < 2
}

func sinkTwins(c *native.Context, a, b *ir.Value) {
	if !canSinkTwins(c, a, b) {
		return
	}
	join, sunk := joinAfter(a), a.Clone()
	for _, i := range differingOperands(a, b) {
		phi := c.Func.NewInstruction(ir.OpPhi, a.Operand(i).Type)
		phi.AddIncoming(a.Operand(i), a.Block)
		phi.AddIncoming(b.Operand(i), b.Block)
		phi.InsertBefore(join.First())
		sunk.SetOperand(i, phi)
	}
	sunk.InsertBefore(join.FirstInsertionPoint())
	weaken(sunk, b)
	if a.NumUses() == 1 {
		phi := a.FirstUse().User
		sunk.TakeName(phi)
		phi.ReplaceAllUsesWith(sunk)
		phi.Erase()
	}
	a.Erase()
	b.Erase()
}
