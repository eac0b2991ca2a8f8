// This file says what an instruction may do besides computing its result, and
// which of its promises must go when it is moved or reused.

package ir

import "strings"

// Any returns what may be done to memory of whatever class.
func (m MemoryAttr) Any() Access { return m.Args | m.Inaccessible | m.Other }

func (m MemoryAttr) intersect(n MemoryAttr) MemoryAttr {
	return MemoryAttr{m.Args & n.Args, m.Inaccessible & n.Inaccessible, m.Other & n.Other}
}

func (m MemoryAttr) with(a Access) MemoryAttr {
	return MemoryAttr{m.Args | a, m.Inaccessible | a, m.Other | a}
}

// maxScannedArgs bounds the search for a byval argument. A call with more arguments is taken to have one.
const maxScannedArgs = 256

// CallMemory returns what a call, invoke or callbr may do to memory, from all that is known of it.
func (v *Value) CallMemory() MemoryAttr {
	m := v.CallAttrs().Memory()
	if g := v.CalledFunction(); g != nil {
		m = m.intersect(g.Attrs.Memory())
		if g.intrinsic != nil {
			m = m.intersect(g.intrinsic.Memory)
		}
	}
	if v.IsVolatile() || v.isAsmWithSideEffects() {
		m.Inaccessible = ReadWriteAccess
	}
	for i := 0; m.Args&ReadAccess == 0 && i < v.NumArgs(); i++ {
		if i == maxScannedArgs || v.Operand(i).Type.IsPointer() && v.ArgHasAttr(i, AttrByVal) {
			m.Args |= ReadAccess // the copy is made by the call, not the callee
		}
	}
	if v.HasBundles() && v.IntrinsicName() != "llvm.assume" {
		for _, bundle := range v.Bundles() {
			m = m.with(bundleAccess(bundle.Tag))
		}
	}
	return m
}

func bundleAccess(tag string) Access {
	switch tag {
	case "ptrauth", "kcfi", "convergencectrl":
		return NoAccess
	case "deopt", "funclet":
		return ReadAccess
	}
	return ReadWriteAccess
}

func (v *Value) isAsmWithSideEffects() bool {
	callee := v.Callee()
	return callee.Op == OpInlineAsm && strings.Contains(callee.extra.text, "sideeffect")
}

// IsVolatile reports whether v is a volatile access, or a volatile memcpy, memmove or memset.
func (v *Value) IsVolatile() bool {
	if v.Op.IsCall() {
		return strings.HasPrefix(v.IntrinsicName(), "llvm.mem") && !v.Operand(3).IsZero()
	}
	return v.Flags&Volatile != 0
}

// IsSimpleAccess reports whether v is a load, store, memcpy, memmove or memset that is neither volatile nor atomic.
func (v *Value) IsSimpleAccess() bool {
	isAccess := v.Op == OpLoad || v.Op == OpStore || strings.HasPrefix(v.IntrinsicName(), "llvm.mem")
	return isAccess && v.Ordering == NotAtomic && !v.IsVolatile()
}

// MemoryAccess returns what v may do to memory. A volatile or ordered access counts as both
// reading and writing, since other accesses cannot move freely across it. So does a call
// of a function that the module defines without nosync, which may hold such an access.
func (v *Value) MemoryAccess() Access {
	switch v.Op {
	case OpLoad, OpStore:
		if v.Flags&Volatile != 0 || v.Ordering > Unordered {
			return ReadWriteAccess
		} else if v.Op == OpLoad {
			return ReadAccess
		}
		return WriteAccess
	case OpFence, OpCmpXchg, OpAtomicRMW, OpVAArg, OpCatchPad, OpCatchRet:
		return ReadWriteAccess
	case OpCall, OpInvoke, OpCallBr:
		if v.callsSynchronizingDefinition() {
			return ReadWriteAccess
		}
		return v.CallMemory().Any()
	}
	return NoAccess
}

// callsSynchronizingDefinition leaves declarations out because C's pure and const
// promise that a call may be dropped or repeated, yet clang does not give them nosync.
func (v *Value) callsSynchronizingDefinition() bool {
	g := v.Callee().Global()
	return g != nil && g.Defined && !v.HasAttr(AttrNoSync|AttrSpeculatable)
}

// MayReadMemory reports whether MemoryAccess includes reading.
func (v *Value) MayReadMemory() bool { return v.MemoryAccess()&ReadAccess != 0 }

// MayWriteMemory reports whether MemoryAccess includes writing.
func (v *Value) MayWriteMemory() bool { return v.MemoryAccess()&WriteAccess != 0 }

// MayThrow reports whether v may unwind, to a handler or out of the function.
func (v *Value) MayThrow() bool {
	switch v.Op {
	case OpCall, OpInvoke, OpCallBr:
		return v.Intrinsic() == nil && !v.HasAttr(AttrNoUnwind)
	case OpResume, OpCleanupRet, OpCatchSwitch, OpCleanupPad, OpCatchPad:
		return true
	}
	return false
}

// WillReturn reports whether v is sure to finish or unwind: it neither runs for ever nor stops the program.
func (v *Value) WillReturn() bool {
	if v.Op != OpLoad && v.IsVolatile() { // a volatile write may halt the machine
		return false
	}
	if in := v.Intrinsic(); in != nil {
		return !in.mayStop
	}
	return !v.Op.IsCall() || v.HasAttr(AttrWillReturn)
}

// HasSideEffects reports whether v may write memory, unwind or fail to finish.
func (v *Value) HasSideEffects() bool { return v.MayWriteMemory() || v.MayThrow() || !v.WillReturn() }

// Removable reports whether v is an instruction that can be erased once nothing uses it.
func (v *Value) Removable() bool {
	if !v.Op.IsInstruction() || v.Op.IsTerminator() || v.Op.IsPad() || v.Op == OpDebug {
		return false
	}
	if in := v.Intrinsic(); in != nil && !v.HasBundles() {
		switch in.Name {
		case "llvm.assume":
			holds, _ := v.Operand(0).Int()
			return holds.IsOne()
		case "llvm.lifetime.start", "llvm.lifetime.end":
			return v.Operand(v.NumArgs() - 1).isUndefOrPoison()
		}
		if in.removable {
			return true
		}
	}
	return !v.HasSideEffects()
}

func (v *Value) isUndefOrPoison() bool { return v.Op == OpUndef || v.Op == OpPoison }

// Speculatable reports whether v may run where it did not before, whatever its operands hold
// there, once DropUndefinedBehaviorFacts has been called. It is false for all that touches memory.
func (v *Value) Speculatable() bool {
	switch v.Op {
	case OpUDiv, OpURem:
		return v.Operand(1).everyLane(func(d Int) bool { return !d.IsZero() })
	case OpSDiv, OpSRem:
		neverLeast := v.Operand(0).everyLane(func(n Int) bool { return !n.IsSignedMin() })
		return v.Operand(1).everyLane(func(d Int) bool { return !d.IsZero() && (neverLeast || !d.IsAllOnes()) })
	case OpGEP, OpFNeg, OpICmp, OpFCmp, OpSelect, OpFreeze,
		OpExtractElement, OpInsertElement, OpShuffleVector, OpExtractValue, OpInsertValue:
		return true
	case OpCall:
		if v.HasBundles() || v.Flags&MustTail != 0 || v.HasAttr(AttrConvergent|AttrStrictFP) {
			return false
		}
		if in := v.Intrinsic(); in != nil {
			return in.Speculatable
		}
		g := v.CalledFunction()
		return g != nil && g.Attrs.Has(AttrSpeculatable) && !g.promisesDefinedValues() && v.MemoryAccess() == NoAccess
	}
	return v.Op.IsBinary() || v.Op.IsCast()
}

// promisesDefinedValues reports whether a function's declaration, which no call can drop,
// makes some argument or result undefined behaviour.
func (g *Global) promisesDefinedValues() bool {
	for _, param := range g.params {
		if param.attrs.Has(UndefinedBehaviorAttrs) {
			return true
		}
	}
	return g.ResultAttrs.Has(UndefinedBehaviorAttrs)
}

// everyLane reports whether v is an integer constant, or a vector of them, of which holds is always true.
func (v *Value) everyLane(holds func(Int) bool) bool {
	if v.Op != OpAggregate {
		n, ok := v.Int()
		return ok && holds(n)
	}
	for i := range v.operands {
		if n, ok := v.Operand(i).Int(); !ok || !holds(n) {
			return false
		}
	}
	return true
}

// isPoisonMetadata reports whether metadata of this kind makes a result poison when it is untrue.
func isPoisonMetadata(kind string) bool {
	return kind == "range" || kind == "nonnull" || kind == "align" || kind == "nofpclass"
}

// HasPoisonFacts reports whether DropPoisonFacts(keep) would change v.
func (v *Value) HasPoisonFacts(keep Flags) bool {
	for _, a := range v.attachments {
		if isPoisonMetadata(a.Kind) {
			return true
		}
	}
	droppable := v.droppablePoisonAttrs()
	for i := 0; v.Op.IsCall() && i < v.NumArgs(); i++ {
		if v.ArgAttrs(i).Has(droppable) {
			return true
		}
	}
	return v.Flags&PoisonFlags&^keep.normalized() != 0 || v.Op.IsCall() && v.Attrs().Has(droppable)
}

// droppablePoisonAttrs spares align where it is part of how an argument is passed.
func (v *Value) droppablePoisonAttrs() Attr {
	for i := 0; v.Op.IsCall() && i < v.NumArgs(); i++ {
		if v.ArgAttrs(i).Pointee() != nil {
			return PoisonAttrs &^ AttrAlign
		}
	}
	return PoisonAttrs
}

// DropPoisonFacts removes the flags, other than keep, the metadata and the call attributes
// that can make the result of instruction v poison.
func (v *Value) DropPoisonFacts(keep Flags) {
	v.SetFlags(v.Flags &^ (PoisonFlags &^ keep.normalized()))
	v.DropAttrs(v.droppablePoisonAttrs())
	for _, a := range v.attachments {
		if isPoisonMetadata(a.Kind) {
			v.SetMetadata(a.Kind, Metadata{})
		}
	}
}

// DropUndefinedBehaviorFacts prepares instruction v to run where it did not before. It removes the
// call attributes whose breach is undefined behaviour, and all metadata not known to be harmless.
func (v *Value) DropUndefinedBehaviorFacts() {
	v.DropAttrs(UndefinedBehaviorAttrs)
	for _, a := range v.attachments {
		switch a.Kind {
		case "dbg", "annotation", "fpmath", "prof":
		default:
			if !isPoisonMetadata(a.Kind) {
				v.SetMetadata(a.Kind, Metadata{})
			}
		}
	}
}
