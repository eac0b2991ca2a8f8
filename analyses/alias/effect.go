package alias

// This file says what one instruction may do to the memory that another one touches.

import "github.com/rewrite/rewrite/ir"

// The bits of an effect.
const (
	Reads  = ir.ReadAccess
	Writes = ir.WriteAccess
)

// A Subject is the memory that one instruction touches, prepared for many questions.
type Subject struct {
	// Location is set for a plain load or store.
	Location
	// other is set for any other instruction.
	other *ir.Value
	// writes is set if the instruction may write memory.
	writes bool
	// constant is set for a load of what nothing may write.
	constant bool
}

// SubjectOf prepares questions about the memory that v touches.
func (o Oracle) SubjectOf(v *ir.Value) Subject {
	if !IsPlain(v) {
		return Subject{other: v, writes: v.MayWriteMemory()}
	}
	return Subject{Location: o.LocationOf(v), writes: v.Op == ir.OpStore, constant: v.Op == ir.OpLoad && IsConstant(v.Operand(0))}
}

// May reports whether v may read or write, as access says, memory that the subject touches.
// The answer holds whichever of the two runs first. An instruction that synchronizes with
// another thread both reads and writes whatever that thread can reach.
func (o Oracle) May(access ir.Access, v *ir.Value, s *Subject) bool {
	switch {
	case s.constant && access == Writes:
		return false
	case s.other == nil:
		return o.effect(v, &s.Location)&access != 0
	case !s.other.Op.IsCall() || touchesAll(s.other) || s.writes && MaySynchronize(s.other):
		return AccessOf(v)&access != 0
	case IsPlain(v), isOnlyVolatile(v) && s.other.CallMemory().Inaccessible == ir.NoAccess:
		loc := o.LocationOf(v)
		return AccessOf(v)&access != 0 && o.directEffect(s.other, &loc) != 0
	case v.Op.IsCall() && !touchesAll(v):
		return !isHint(v) && o.callsMeet(access, v, s.other)
	}
	return AccessOf(v)&access != 0
}

// MayClobber reports whether write, running before the subject, may change the memory that the
// subject finds. If the subject only reads, this is more precise than May: it uses type tags.
func (o Oracle) MayClobber(write *ir.Value, s *Subject) bool {
	if !s.writes {
		o.order = subjectReadsLater
	}
	return o.May(Writes, write, s)
}

// MayObserve reports whether read, running after the subject, may see what the subject left in
// memory. If read does not write, this is more precise than May: it uses type tags.
func (o Oracle) MayObserve(read *ir.Value, s *Subject) bool {
	if !read.MayWriteMemory() {
		o.order = otherReadsLater
	}
	return o.May(Reads, read, s)
}

// effect returns what v may do to loc. Whether v returns is not asked.
func (o Oracle) effect(v *ir.Value, loc *Location) ir.Access {
	effect := Reads | Writes
	switch v.Op {
	case ir.OpLoad:
		effect = Reads
	case ir.OpStore:
		effect = Writes
	case ir.OpCmpXchg, ir.OpAtomicRMW:
	case ir.OpFence:
		effect = ir.NoAccess
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return o.callEffect(v, loc)
	case ir.OpVAArg, ir.OpCatchPad, ir.OpCatchRet, ir.OpCleanupPad, ir.OpCleanupRet:
		return effect
	default:
		return ir.NoAccess
	}
	if MaySynchronize(v) && !o.isThreadPrivate(loc) {
		return Reads | Writes
	}
	if effect != ir.NoAccess {
		if touched := o.LocationOf(v); o.mayOverlap(&touched, loc) {
			return effect
		}
	}
	return ir.NoAccess
}

// MaySynchronize reports whether v may order this thread's plain accesses against those of another
// thread. That is true of a fence, an atomic access stronger than monotonic, and any call that is not
// known to be nosync: memory(...) limits what the callee accesses, not what it lets other threads access.
func MaySynchronize(v *ir.Value) bool {
	if !v.Op.IsCall() {
		return v.Ordering > ir.Monotonic || v.Op == ir.OpCmpXchg && v.FailureOrdering() > ir.Monotonic
	}
	return v.Intrinsic() == nil && !v.HasAttr(ir.AttrNoSync|ir.AttrSpeculatable)
}

// isOnlyVolatile reports whether v is a volatile load or store that is not atomic. Besides its
// own location, it can touch only memory that the module has no pointer to.
func isOnlyVolatile(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.IsVolatile() && v.Ordering == ir.NotAtomic
}

// AccessOf returns what v may do, or let another thread do, to the memory that a program can see.
func AccessOf(v *ir.Value) ir.Access {
	switch {
	case !v.Op.IsCall():
	case isHint(v):
		return ir.NoAccess
	case MaySynchronize(v) || touchesAll(v):
		return ir.ReadWriteAccess
	}
	return v.MemoryAccess()
}
