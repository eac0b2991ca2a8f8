package symbolic

// This file reads the calls of an ir.Function, and its volatile and atomic instructions, which are much like calls.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// returns is promised of what comes back at once.
const returns = ir.AttrNoUnwind | ir.AttrWillReturn | ir.AttrNoFree

// isPrivate reports whether a pointer is to a slot that no other code knows.
func (m *Machine) isPrivate(p Lane) bool {
	o := m.local(p.Object)
	return o != nil && o.kind == slot && m.statusOf(o).escaped.IsFalse()
}

// synchronize executes a volatile or atomic instruction, as an event. Other threads may run at an atomic one.
func (r *frame) synchronize(v *ir.Value, operands []*Value) *Value {
	in := r.instruction(v)
	callee := &Callee{Name: "the " + v.Op.String(), Effects: ir.MemoryAttr{Inaccessible: ir.ReadWriteAccess}, Attrs: returns}
	callee.Kind = fmt.Sprint(v.Op, v.Flags, v.Ordering, v.SyncScope())
	switch v.Op {
	case ir.OpAtomicRMW:
		callee.Kind += v.RMWOperation()
	case ir.OpCmpXchg:
		callee.Kind += v.FailureOrdering().String()
	}
	plain := v.Op == ir.OpLoad || v.Op == ir.OpStore
	if plain && r.isPrivate(operands[len(operands)-1].Lanes[0]) {
		// Slots may be split and their types changed, so all that counts is that there is an access.
		if v.IsVolatile() {
			r.happenOnce(callee)
		}
		return r.Execute(in, operands)
	}
	if v.Ordering > ir.Unordered {
		callee.Effects, callee.Special = everything, true
	} else {
		callee.Effects.Args = ir.ReadAccess
		callee.Params = []ir.Attr{ir.AttrReadNone | ir.AttrNoCapture, ir.AttrReadNone | ir.AttrNoCapture}
	}
	result, _ := r.call(callee, operands, v.Type)
	if v.Op == ir.OpStore && v.Ordering <= ir.Unordered {
		r.Execute(in, operands)
	} else if v.Op != ir.OpFence && v.Ordering > ir.Unordered {
		pointer, t, kind := operands[0], v.Type, ir.ReadAccess
		if v.Op == ir.OpStore {
			pointer, t, kind = operands[1], operands[0].Type, ir.WriteAccess
		} else if !plain {
			t, kind = operands[1].Type, ir.ReadWriteAccess
		}
		r.suspect(r.True, "it depends on an atomic access")
		r.accessAs(in, r.Again(pointer), r.storeSize(t), kind)
	}
	return result
}

// happenOnce records a volatile access that is known by nothing else. Several in a row may stand for one.
func (m *Machine) happenOnce(callee *Callee) {
	m.suspect(m.True, "it depends on how a volatile access to a slot may be split")
	m.call(callee, nil, ir.Void)
}

const (
	callAttrs = ir.AttrNoReturn | ir.AttrNoUnwind | ir.AttrWillReturn | ir.AttrNoFree | ir.AttrSpeculatable |
		ir.AttrNoSync | ir.AttrNoCallback | ir.AttrNoRecurse
	paramAttrs = accessAttrs | ir.AttrNoAlias | ir.AttrDeadOnReturn | ir.AttrDeadOnUnwind | ir.AttrInitializes | ir.AttrWritable | ir.AttrNoFree
)

func (r *frame) callInstruction(v *ir.Value) *Value {
	declared := v.CalledFunction()
	if declared == nil {
		declared = &ir.Global{}
	}
	in, args, returned := r.instruction(v), make([]*Value, v.NumOperands()-1), -1
	for i := range args {
		if args[i] = r.operand(v.Operand(i)); i < v.NumArgs() {
			args[i] = r.constrain(args[i], fmt.Sprint("argument ", i+1), v.ArgAttrs(i), declared.ParamAttrs(i))
			if v.ArgHasAttr(i, ir.AttrReturned) && v.Operand(i).Type == v.Type {
				returned = i
			}
		}
	}
	result, caught := (*Value)(nil), r.False
	if in.Intrinsic == "" {
		in.Intrinsic = formerName(v)
	}
	switch {
	case Knows(in) && (!v.HasBundles() || in.Intrinsic == "assume"):
		result = r.intrinsic(v, in, args)
	case r.Definitions != nil && r.Definitions(v.Callee().Name) != nil:
		result = r.CallKnown(r.Definitions(v.Callee().Name), args)
	default:
		callee := r.callee(v, declared, args)
		result, caught = r.call(callee, args, v.Type)
		if result = r.flagged(in, result); returned >= 0 {
			result = r.Again(args[returned])
		}
	}
	if v.Op == ir.OpInvoke {
		r.follow(v.Block, v.Successors()[1], caught)
		r.State = r.Fork(r.Not(caught))
	}
	result = r.annotate(v, r.constrain(result, "the result", v.Attrs(), declared.ResultAttrs))
	if r.values[v.ID] = result; v.Op == ir.OpInvoke {
		r.follow(v.Block, v.Successors()[0], r.True)
	}
	return result
}

// formerName recognises the lifetime markers of LLVM before 22, which also take a size, and the first names of the reductions.
func formerName(v *ir.Value) string {
	if rest, found := strings.CutPrefix(v.Callee().Name, "llvm.experimental.vector.reduce."); found && v.NumArgs() == 1 && v.Operand(0).Type.IsVector() && v.Operand(0).Type.Elem == v.Type && v.Type.IsInt() != strings.HasPrefix(rest, "f") {
		operation, _, _ := strings.Cut(rest, ".")
		return "vector.reduce." + operation
	}
	for _, name := range []string{"lifetime.start", "lifetime.end"} {
		if g := v.CalledFunction(); g != nil && strings.HasPrefix(g.Value.Name, "llvm."+name) && v.NumArgs() > 0 && v.Operand(v.NumArgs()-1).Type.IsPointer() {
			return name
		}
	}
	return ""
}

func (r *frame) intrinsic(v *ir.Value, in *Instruction, args []*Value) *Value {
	for _, bundle := range v.Bundles() {
		r.assumeBundle(bundle.Tag, args[bundle.Start:bundle.End])
	}
	if strings.HasPrefix(in.Intrinsic, "mem") {
		if v.Flags.Has(ir.Tail) && r.isSource() && slices.ContainsFunc(args[:2], r.mayBeLocal) {
			r.suspect(r.True, "a tail call is given a stack slot")
		}
		if v.IsVolatile() {
			r.happenOnce(&Callee{Name: "the volatile " + in.Intrinsic, Kind: "volatile " + in.Intrinsic, Effects: ir.MemoryAttr{Inaccessible: ir.ReadWriteAccess}, Attrs: returns})
		}
	}
	return r.Execute(in, args[:v.NumArgs()])
}

func (m *Machine) mayBeLocal(v *Value) bool {
	return slices.ContainsFunc(v.Lanes, func(l Lane) bool {
		return l.Object != nil && !m.byLeaf(l.Object, func(leaf *term.Term) *term.Term { return m.Truth(m.local(leaf) != nil && !isRestricted(m.local(leaf))) }).IsFalse()
	})
}

// callee describes what a call calls. It replaces each byval argument by the bytes that are passed.
func (r *frame) callee(v *ir.Value, declared *ir.Global, args []*Value) *Callee {
	target := v.Callee()
	c := &Callee{
		Name: target.Ref(), Kind: signature(v.Elem) + v.CallingConvention(), Effects: v.CallMemory(),
		Attrs: kinds(callAttrs, v.CallAttrs(), declared.Attrs), Caught: v.Op == ir.OpInvoke,
		Special: isSpecial(v, declared),
	}
	if v.Intrinsic() != nil && v.WillReturn() {
		c.Attrs |= returns
	}
	if v.Intrinsic() != nil && v.Intrinsic().Speculatable {
		c.Attrs |= ir.AttrSpeculatable
	}
	switch name := v.IntrinsicName(); {
	case name == "llvm.trap" || name == "llvm.ubsantrap":
		c.Effects, c.Attrs, c.Special = ir.MemoryAttr{Inaccessible: ir.ReadWriteAccess}, ir.AttrNoReturn|ir.AttrNoUnwind, false
	case v.HasAttr(ir.AttrReturnsTwice):
		notCovered("a function that returns twice")
	}
	if target.Op == ir.OpInlineAsm || target.Op == ir.OpGlobal && strings.HasPrefix(target.Name, "llvm.") {
		c.Kind += target.Ref()
	} else {
		c.Address = r.settled(target, "the callee").Lanes[0].Bits
		r.Undefined(r.And(r.Truth(target.Op != ir.OpGlobal && !r.mayAccessNull(target.Type)), r.Is(c.Address, 0)), "the callee is null")
		r.suspect(r.Truth(target.Op != ir.OpGlobal), "it depends on which function a pointer calls")
	}
	for i := range v.NumArgs() {
		attrs := kinds(paramAttrs, v.ArgAttrs(i), declared.ParamAttrs(i))
		c.Params, c.Kind = append(c.Params, attrs), c.Kind+" "+signature(v.Operand(i).Type)
		if v.Operand(i).Op == ir.OpMetadata {
			c.Kind += v.Operand(i).Ref()
		}
		if t := cmp.Or(v.ArgAttrs(i).Pointee(), declared.ParamAttrs(i).Pointee()); t != nil && v.ArgHasAttr(i, ir.AttrByVal) {
			bytes := ir.ArrayType(r.Layout.AllocSize(t), ir.I8)
			args[i], c.Kind = r.load(&Instruction{Align: 1}, bytes, args[i]), c.Kind+" byval "+bytes.String()
		}
	}
	for _, bundle := range v.Bundles() {
		c.Kind += " " + bundle.Tag
		for i := bundle.Start; i < bundle.End; i++ {
			c.Kind += " " + signature(v.Operand(i).Type)
		}
	}
	escaped := slices.ContainsFunc(r.locals, func(o *object) bool { return o.kind != restricted && !r.statusOf(o).escaped.IsFalse() })
	if c.Tail = v.Flags&(ir.Tail|ir.MustTail) != 0 && (escaped || slices.ContainsFunc(args, r.mayBeLocal)); c.Tail && r.isSource() {
		r.suspect(r.True, "a tail call may be given a stack slot")
	}
	return c
}
