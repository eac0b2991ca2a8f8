// Copying a block for one of its predecessors, as jump threading and loop rotation do.

package ir

import (
	"slices"
	"strings"
)

// A BlockCopy relates the values of a block to their copies at the end of another.
type BlockCopy struct {
	From, To *Block
	// Originals are the phis and the copied instructions of From that have results, in order.
	Originals []*Value
	// StandIns are freezes in To, one for each phi whose incoming value is itself from From, as
	// on a back edge. They keep that earlier value apart from its copy until SSA form is repaired.
	StandIns []*Value

	copies map[*Value]*Value
}

// Of returns what stands for v in the copy, which is v itself unless it is one of the Originals.
func (c *BlockCopy) Of(v *Value) *Value {
	if copied := c.copies[v]; copied != nil {
		return copied
	}
	return v
}

// CanClone reports whether the instructions of b before end, or all if that is nil, may be copied.
// It refuses exception pads, allocas, callbr, indirectbr, calls that are convergent, noduplicate or
// musttail, tokens that are used elsewhere, and declarations of alias scopes that are.
func (b *Block) CanClone(end *Value) bool {
	elsewhere := func(v *Value) bool { return v.Block != nil && (v.Block != b || end != nil && !v.Before(end)) }
	for v := b.first; v != end; v = v.next {
		if v.Op.IsPad() || v.Op == OpAlloca || v.Op.IsCall() && !v.canCloneCall() {
			return false
		}
		switch v.Op {
		case OpCallBr, OpIndirectBr, OpCatchRet, OpCleanupRet:
			return false
		}
		for u := v.uses; u != nil && v.Type == TokenType; u = u.next {
			if elsewhere(u.User) {
				return false
			}
		}
		// A path through the copy would reach such a user without starting its scope anew.
		for _, scope := range v.declaredScopes().content().operands {
			if slices.ContainsFunc(b.Func.scopeUsers(scope), elsewhere) {
				return false
			}
		}
	}
	return true
}

func (v *Value) canCloneCall() bool {
	if v.HasAttr(AttrConvergent|AttrNoDuplicate) || v.MustReturn() || v.isPinned() {
		return false
	}
	name := v.calleeName()
	if strings.HasPrefix(name, "llvm.") && v.Intrinsic() == nil {
		// LLVM supplies the attributes that an intrinsic's declaration leaves out.
		return v.HasAttr(AttrWillReturn) && !strings.HasPrefix(name, "llvm.coro.")
	}
	return true
}

// CloneInto copies the instructions of b before end to the end of to, ahead of any terminator.
// The copy is for control that comes from pred: each phi stands for what it takes from there.
// If end is nil, a copy of b's terminator replaces that of to, and the phis of its successors
// take from to what corresponds to their values from b. CanClone must hold.
//
// Once the edges are as they should be, and before either block is split, merged or erased, the
// caller must repair SSA form: see analyses/ssa.Repair. Until then, whatever it adds
// after the copies or on the edges that leave to must get b's values from Of.
func (b *Block) CloneInto(to, pred *Block, end *Value) *BlockCopy {
	f := b.Func
	c := &BlockCopy{From: b, To: to, copies: make(map[*Value]*Value)}
	scopes := f.renewScopes(b, end)
	for v := b.first; v != end; v = v.next {
		var copied *Value
		if v.Op != OpPhi {
			copied = c.clone(v, scopes)
		} else if copied = v.IncomingFor(pred); copied.Block == b {
			copied = f.NewInstruction(OpFreeze, v.Type, copied)
			to.insert(copied, to.Terminator())
			c.StandIns = append(c.StandIns, copied)
		}
		if v.Type != Void {
			c.copies[v], c.Originals = copied, append(c.Originals, v)
		}
		if v.Op.IsTerminator() {
			c.terminate(copied)
		}
	}
	return c
}

// clone copies v, and inserts the copy unless it is a terminator.
func (c *BlockCopy) clone(v *Value, scopes scopeRenewal) *Value {
	copied := v.Clone()
	for i := range copied.operands {
		u := &copied.operands[i]
		if u.value.Block == c.From && c.copies[u.value] == nil { // a debug record may look ahead
			u.value = Poison(u.value.Type)
		}
		u.value = c.Of(u.value)
	}
	scopes.apply(c.From.Func, copied)
	if !v.Op.IsTerminator() {
		c.To.insert(copied, c.To.Terminator())
	}
	return copied
}

// terminate ends the copy with v. The old edges go first, so that none of them keeps its values.
func (c *BlockCopy) terminate(v *Value) {
	if old := c.To.Terminator(); old != nil {
		for _, successor := range old.Successors() {
			successor.removeEntries(c.To)
		}
		old.Erase()
	}
	c.To.SetTerminator(v, func(phi *Value) *Value { return c.Of(phi.IncomingFor(c.From)) })
}
