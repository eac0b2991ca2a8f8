package alias

// This file says what a call may do to memory, from its attributes and its arguments.

import (
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// maxArguments bounds the arguments of a call that are compared one by one.
// A call with more is taken to have been given every pointer.
const maxArguments = 32

// addressesOnly reports whether call is an intrinsic that keeps no pointer, however it is declared.
func addressesOnly(call *ir.Value) bool {
	return strings.HasPrefix(call.IntrinsicName(), "llvm.lifetime.") || call.IsSimpleAccess()
}

// isHint reports whether v is an intrinsic that claims to write memory only so as to stay in place.
func isHint(v *ir.Value) bool {
	name := v.IntrinsicName()
	return name == "llvm.assume" || name == "llvm.experimental.noalias.scope.decl"
}

// touchesAll reports whether a call may change even what it has no pointer to.
func touchesAll(call *ir.Value) bool {
	return call.HasAttr(ir.AttrReturnsTwice) || call.IntrinsicName() == "llvm.stackrestore"
}

// callEffect returns what a call may do to loc, itself or through another thread.
func (o Oracle) callEffect(call *ir.Value, loc *Location) ir.Access {
	if touchesAll(call) || MaySynchronize(call) && o.synchronizationAffects(loc) {
		return Reads | Writes
	}
	return o.directEffect(call, loc)
}

// synchronizationAffects reports whether an access to loc must keep its place beside a call that synchronizes.
func (o Oracle) synchronizationAffects(loc *Location) bool {
	if o.order == subjectReadsLater {
		return !o.IsPrivate(loc) // no other thread can have written it yet
	}
	return !o.isThreadPrivate(loc)
}

// directEffect returns what the callee itself may do to loc.
func (o Oracle) directEffect(call *ir.Value, loc *Location) ir.Access {
	if tags := TagsOf(call); isHint(call) || o.separate(&tags, &loc.Tags) {
		return ir.NoAccess
	}
	if call.NumArgs() > maxArguments {
		return Reads | Writes
	}
	memory := call.CallMemory()
	effect := memory.Other
	if effect != ir.NoAccess && Object(loc.Base) != call && o.IsPrivate(loc) {
		effect = ir.NoAccess
	}
	for i := 0; effect != Reads|Writes && i < call.NumArgs(); i++ {
		if access := argumentAccess(call, i, memory); access&^effect != 0 {
			if reached := o.argumentLocation(call, i); o.mayOverlap(&reached, loc) {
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

// callsMeet reports whether call may access memory that subject touches.
func (o Oracle) callsMeet(access ir.Access, call, subject *ir.Value) bool {
	does, touches := call.CallMemory(), subject.CallMemory()
	// A function that only reads gives the same result when it is called again, so one
	// call of it is no obstacle to another, nor to itself on the next trip of a loop.
	if !call.MayWriteMemory() && access == Writes && ir.Same(call.Callee(), subject.Callee()) {
		return false
	}
	if call.NumArgs() > maxArguments || subject.NumArgs() > maxArguments {
		return AccessOf(call)&access != 0
	}
	if MaySynchronize(call) {
		does.Inaccessible, does.Other = Reads|Writes, Reads|Writes
	}
	if does.Inaccessible&access != 0 && touches.Inaccessible != 0 || does.Other&access != 0 && touches.Other != 0 {
		return true
	}
	for i := range call.NumArgs() {
		if argumentAccess(call, i, does)&access != 0 {
			if loc := o.argumentLocation(call, i); o.directEffect(subject, &loc) != 0 {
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
