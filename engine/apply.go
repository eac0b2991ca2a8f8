package engine

// This file carries out a planned replacement.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func (w *worker) apply(m *matcher) {
	b, root := m.body, w.Root
	firstNew, flow := int32(w.Func.NumValues()), w.Func.CFGVersion
	w.rewired, w.throwing, w.Merged = w.rewired[:0], w.throwing[:0], 0
	w.Build = ir.Builder{Before: w.plan.at, Location: root.Metadata("dbg")}
	for _, in := range b.Weakened {
		w.Values[in.Result.Slot].DropPoisonFacts(in.Flags)
	}
	if b.Segments != nil {
		w.Dom() // It tells later which blocks were cut off.
		w.openBlocks(b)
	}
	for i := range b.steps {
		s, planned := &b.steps[i], &w.plan.steps[i]
		if b.Segments != nil && (i == 0 || s.Segment != b.steps[i-1].Segment) {
			w.Build.Before = w.construction.ends[s.Segment]
		}
		before := int32(w.Func.NumValues())
		result := w.runStep(b, s, planned)
		if s.Result != nil {
			w.Values[s.Result.Slot] = result
		}
		if result != nil && result.Op.IsInstruction() && result.ID >= before && s.Result != nil && result.Name == "" {
			result.Name = nameHint(s.Result.Name)
		}
	}
	if b.Result != nil && !root.Erased() {
		result := w.Values[b.Result.Slot]
		if result.Op.IsInstruction() && result.ID >= firstNew {
			result.TakeName(root)
		}
		if root.Type != ir.Void {
			root.ReplaceAllUsesWith(result)
		}
		if !root.Op.IsTerminator() {
			root.Erase()
		}
	}
	if b.Segments != nil {
		w.closeBlocks(b)
	}
	if b.Result != nil && root.Op == ir.OpInvoke && !root.Erased() {
		w.passOnDestinations(root)
	}
	if w.Func.CFGVersion != flow {
		w.settleFlow(w.Func.CFGVersion-flow > w.Merged)
	}
	w.removeDead()
}

func nameHint(name string) string {
	if name = strings.TrimPrefix(name, "%"); name != "" && '0' <= name[0] && name[0] <= '9' {
		return "v" + name
	}
	return name
}

func (w *worker) runStep(b *body, s *step, planned *plannedStep) *ir.Value {
	values := planned.shape.Values
	for i := range s.activeValues(planned) {
		if o := &s.values[i]; o.isNew {
			values[i] = w.Values[o.Var.Slot]
		}
	}
	if s.Instruction != nil && s.Instruction.Op == ir.OpPhi { // closeBlocks gives it its entries.
		return w.decorate(s, planned, w.Build.Insert(w.Func.NewInstruction(ir.OpPhi, planned.result)))
	}
	for i := 0; i < len(values) && len(w.plan.flow.skips) > 0; i++ {
		values[i] = w.current(b, values[i], s.Segment)
	}
	switch {
	case s.Ends(): // It waits for closeBlocks.
		return nil
	case s.Copy != nil:
		w.carryOver(&w.plan.flow.skips[slices.IndexFunc(w.plan.flow.skips, func(skipped skip) bool { return skipped.copy == s })])
		return nil
	case planned.skipped && s.Result == nil:
		return nil
	case planned.skipped || s.Alias != nil:
		return values[0]
	case s.Instruction != nil:
		return w.create(s, planned)
	}
	for i, slot := range s.valueSlots {
		w.Values[slot] = values[i]
	}
	defer w.keepInsertionPoint()
	w.Failed = false
	if s.Action.GivesValue() {
		return s.action.(native.Eval[*ir.Value])(&w.Context)
	}
	s.action.(native.Eval[bool])(&w.Context)
	return nil
}

// keepInsertionPoint moves on from a root that an action has erased.
func (w *worker) keepInsertionPoint() {
	for w.Build.Before.Erased() && w.Build.Before.Next() != nil {
		w.Build.Before = w.Build.Before.Next()
	}
}

func (w *worker) create(s *step, planned *plannedStep) *ir.Value {
	in, shape := s.Instruction, &planned.shape
	firstNew := int32(w.Func.NumValues())
	var v *ir.Value
	switch {
	case in.Op == ir.OpCall:
		if planned.callee == nil {
			planned.callee = w.Func.DeclareFor(planned.calleeName, planned.site)
		} else if in.Callee != nil && s.values[len(s.values)-1].isNew {
			planned.callee = w.Values[in.Callee.Var.Slot]
		}
		if v = w.Build.CallWith(planned.site, planned.callee, shape.Values...); v.Op == ir.OpCall && unwinds(s, v) {
			w.throwing = append(w.throwing, v)
		}
	case in.Op.IsCast() && shape.Values[0].Type == planned.result:
		return shape.Values[0]
	default:
		v = w.Build.Build(*shape, planned.flags)
	}
	if !v.Op.IsInstruction() || v.ID < firstNew {
		return v
	}
	return w.decorate(s, planned, v)
}

// decorate gives a new instruction what the builder does not.
func (w *worker) decorate(s *step, planned *plannedStep, v *ir.Value) *ir.Value {
	in := s.Instruction
	if (in.Op == ir.OpCall || in.Op == ir.OpPhi) && v.Type.Scalar().IsFloat() {
		v.SetFlags(v.Flags | planned.flags&ir.FastMath)
	}
	if in.Op == ir.OpCall {
		v.SetFlags(v.Flags | planned.flags&(ir.Tail|ir.NoTail))
	}
	// LLVM requires a location on any call that it might inline.
	if scope := w.Func.Global.Subprogram(); in.Op == ir.OpCall && in.Intrinsic == nil && w.Build.Location.IsNone() && !scope.IsNone() {
		v.SetMetadata("dbg", w.Func.NewLocation(0, 0, scope, ir.Metadata{}))
	}
	if planned.align > 0 {
		v.SetAlign(planned.align)
	}
	if in.Ordering != ir.NotAtomic {
		v.SetAtomicity(in.Ordering, in.Atomicity)
	}
	for _, attachment := range planned.attachments {
		v.SetMetadata(attachment.Kind, attachment.Node)
	}
	return v
}

// removeDead erases what the rewrite has left without a use, and what that leaves in turn.
func (w *worker) removeDead() {
	for len(w.maybeDead) > 0 {
		v := w.maybeDead[len(w.maybeDead)-1]
		w.maybeDead = w.maybeDead[:len(w.maybeDead)-1]
		switch {
		case v.Erased():
		case v.NumUses() == 0 && v.Removable():
			describeByOperand(w.Layout, v)
			v.Erase()
		case w.pass.revisits:
			w.revisitSoleUsers(v)
		}
	}
}
