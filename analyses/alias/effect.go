package alias

// This file says what one instruction may do to a location, or to what another one reads.

import (
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// The bits of an effect.
const (
	Reads  = ir.ReadAccess
	Writes = ir.WriteAccess
)

// Effect returns what v may do to loc. An instruction that orders memory between threads
// both reads and writes whatever another thread can reach. Whether v returns is not asked.
func (o Oracle) Effect(v *ir.Value, loc *Location) ir.Access {
	effect := Reads | Writes
	switch v.Op {
	case ir.OpLoad:
		effect = Reads
	case ir.OpStore:
		effect = Writes
	case ir.OpCmpXchg, ir.OpAtomicRMW:
	case ir.OpFence:
		return o.synchronizes(loc)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		return o.callEffect(v, loc)
	case ir.OpVAArg, ir.OpCatchPad, ir.OpCatchRet, ir.OpCleanupPad, ir.OpCleanupRet:
		return effect
	default:
		return ir.NoAccess
	}
	if touched := o.LocationOf(v); !o.MayOverlap(&touched, loc) {
		effect = ir.NoAccess
	}
	if orders(v) {
		effect |= o.synchronizes(loc)
	}
	return effect
}

// orders reports whether the access v constrains accesses to other addresses.
func orders(v *ir.Value) bool {
	return v.Ordering > ir.Monotonic || v.Op == ir.OpCmpXchg && v.FailureOrdering() > ir.Monotonic
}

func (o Oracle) synchronizes(loc *Location) ir.Access {
	if everyObject(loc.Base, func(object *ir.Value) bool { return object.Op == ir.OpAlloca && o.isPrivate(object) }) {
		return ir.NoAccess
	}
	return Reads | Writes
}

// addressesOnly reports whether call is an intrinsic that keeps no pointer, however it is declared.
func addressesOnly(call *ir.Value) bool {
	return strings.HasPrefix(call.IntrinsicName(), "llvm.lifetime.") || call.IsSimpleAccess()
}

// IsHint reports whether v is an intrinsic that claims to write memory only so as to stay in place.
func IsHint(v *ir.Value) bool {
	name := v.IntrinsicName()
	return name == "llvm.assume" || name == "llvm.experimental.noalias.scope.decl"
}

// touchesAll reports whether a call may change even what it has no pointer to.
func touchesAll(call *ir.Value) bool {
	return call.HasAttr(ir.AttrReturnsTwice) || call.IntrinsicName() == "llvm.stackrestore"
}

func (o Oracle) callEffect(call *ir.Value, loc *Location) ir.Access {
	if touchesAll(call) {
		return Reads | Writes
	}
	if tags := TagsOf(call); IsHint(call) || o.separate(&tags, &loc.Tags) {
		return ir.NoAccess
	}
	memory := call.CallMemory()
	effect := memory.Other
	if effect != ir.NoAccess && (Object(loc.Base) == call || !o.IsPrivate(loc)) {
		if effect == Reads|Writes {
			return effect
		}
	} else {
		effect = ir.NoAccess
	}
	for i := range call.NumArgs() {
		if access := argumentAccess(call, i, memory); access&^effect != 0 {
			if reached := o.argumentLocation(call, i); o.MayOverlap(&reached, loc) {
				effect |= access
			}
		}
	}
	return effect
}

// argumentAccess returns what a call may do through argument i.
func argumentAccess(call *ir.Value, i int, memory ir.MemoryAttr) ir.Access {
	switch {
	case !call.Operand(i).Type.Scalar().IsPointer():
		return ir.NoAccess
	case call.HasBundles():
		return memory.Args // a bundle may do what the parameter does not
	case call.ArgHasAttr(i, ir.AttrByVal):
		return Reads
	case call.ArgHasAttr(i, ir.AttrInAlloca|ir.AttrPreallocated):
		return Reads | Writes
	case call.ArgHasAttr(i, ir.AttrReadNone):
		return ir.NoAccess
	case call.ArgHasAttr(i, ir.AttrReadOnly):
		return memory.Args & Reads
	case call.ArgHasAttr(i, ir.AttrWriteOnly):
		return memory.Args & Writes
	}
	return memory.Args
}

func (o Oracle) argumentLocation(call *ir.Value, i int) Location {
	loc := Location{Address: Decompose(o.layout, call.Operand(i)), Size: anywhere}
	if call.IsSimpleAccess() {
		loc.Size = onward
		if n, constant := intConstant(call.Operand(2), true); constant && n >= 0 {
			loc.Size = n
		}
	}
	return loc
}

// A Subject is the memory that one instruction touches, prepared for many questions.
type Subject struct {
	// Location is set for a plain load or store.
	Location
	// other is set for anything else.
	other *ir.Value
	// constant is set for a load of what nothing may write.
	constant bool
}

// SubjectOf prepares questions about the memory that v touches.
func (o Oracle) SubjectOf(v *ir.Value) Subject {
	if IsPlain(v) {
		return Subject{Location: o.LocationOf(v), constant: v.Op == ir.OpLoad && IsConstant(v.Operand(0))}
	}
	return Subject{other: v}
}

// May reports whether v may read or write, as access says, memory that the subject touches.
func (o Oracle) May(access ir.Access, v *ir.Value, s *Subject) bool {
	switch {
	case s.constant && access == Writes:
		return false
	case s.other == nil:
		return o.Effect(v, &s.Location)&access != 0
	case !s.other.Op.IsCall() || touchesAll(s.other):
		return AccessOf(v)&access != 0
	case IsPlain(v), isOnlyVolatile(v) && s.other.CallMemory().Inaccessible == ir.NoAccess:
		loc := o.LocationOf(v)
		return AccessOf(v)&access != 0 && o.callEffect(s.other, &loc) != 0
	case v.Op.IsCall() && !touchesAll(v):
		return !IsHint(v) && o.callsMeet(access, v, s.other)
	}
	return AccessOf(v)&access != 0
}

// isOnlyVolatile reports whether v is a volatile load or store that is not atomic. Besides its
// own location, it can touch only memory that the module has no pointer to.
func isOnlyVolatile(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.IsVolatile() && v.Ordering == ir.NotAtomic
}

// callsMeet reports whether call may access memory that subject touches.
func (o Oracle) callsMeet(access ir.Access, call, subject *ir.Value) bool {
	does, touches := call.CallMemory(), subject.CallMemory()
	if does.Inaccessible&access != 0 && touches.Inaccessible != 0 || does.Other&access != 0 && touches.Other != 0 {
		return true
	}
	for i := range call.NumArgs() {
		if argumentAccess(call, i, does)&access != 0 {
			if loc := o.argumentLocation(call, i); o.callEffect(subject, &loc) != 0 {
				return true
			}
		}
	}
	for i := range subject.NumArgs() {
		if argumentAccess(subject, i, touches) != 0 {
			if loc := o.argumentLocation(subject, i); o.callEffect(call, &loc)&access != 0 {
				return true
			}
		}
	}
	return false
}

// AccessOf returns what v may do to the memory that a program can see.
func AccessOf(v *ir.Value) ir.Access {
	switch {
	case !v.Op.IsCall():
	case IsHint(v):
		return ir.NoAccess
	case touchesAll(v):
		return ir.ReadWriteAccess
	}
	return v.MemoryAccess()
}
