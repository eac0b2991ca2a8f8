package engine

// This file works out a replacement without changing anything: it evaluates each
// $(...), gives numbers their types and checks every line. If it succeeds, the
// rewrite cannot fail.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type plan struct {
	steps []plannedStep
	// classes has the type of each class, as far as it is known. It is empty unless the body infers types.
	classes []*ir.Type
	// newTypes has the type of each name that the replacement defines, by slot.
	newTypes native.Slots[*ir.Type]
	// at is where new instructions go.
	at   *ir.Value
	flow flowPlan
}

type plannedStep struct {
	skipped bool
	// shape.Values has nil for each value that an earlier step will make.
	shape       ir.Shape
	result      *ir.Type
	flags       ir.Flags
	align       int64
	attachments []ir.Attachment
	// callee is nil if it has yet to be declared, as calleeName.
	callee     *ir.Value
	calleeName string
	site       ir.CallSite
}

// refuse says, for `explain`, why the replacement cannot be made.
func (w *worker) refuse(s *step, format string, args ...any) bool {
	if w.Explaining {
		w.missReplacement(s, format, args...)
	}
	return false
}

func (w *worker) planReplacement(m *matcher) bool {
	m.bodyOnce.Do(m.compileBody)
	b, p, root := m.body, &w.plan, w.Root
	if p.at = root; root.Op == ir.OpPhi || root.Op.IsPad() {
		p.at = root.Block.FirstInsertionPoint()
	}
	if call := mustTailCallBefore(root); call != nil && b.Result == nil && b.Segments == nil {
		p.at = call // Nothing may stand between it and its return.
	}
	if p.at == nil || b.Result != nil && (root.Op.IsTerminator() && root.Op != ir.OpInvoke || root.Op.IsPad() || root.MustReturn()) {
		return w.refuse(&b.steps[0], "nothing can take the place of %s", native.Place{Value: root})
	}
	if !w.startFlow(b) {
		return false
	}
	if p.classes = p.classes[:0]; b.infersTypes {
		w.startClasses(b)
	}
	for len(p.steps) < len(b.steps) {
		p.steps = append(p.steps, plannedStep{})
	}
	for i := range b.steps {
		if !w.evaluate(b, &b.steps[i], &p.steps[i]) {
			return false
		}
	}
	for i := range b.steps {
		if !w.check(b, &b.steps[i], &p.steps[i]) {
			return false
		}
	}
	return b.Segments == nil || w.finishFlow(b)
}

// mustTailCallBefore returns the musttail call, or its like, whose result a ret returns, or nil.
func mustTailCallBefore(v *ir.Value) *ir.Value {
	if v.Op != ir.OpRet {
		return nil
	}
	for v = v.Prev(); v != nil && (v.Op == ir.OpDebug || v.Op == ir.OpBitCast); v = v.Prev() {
	}
	if v == nil || !v.MustReturn() {
		return nil
	}
	return v
}

func (w *worker) startClasses(b *body) {
	p := &w.plan
	for _, info := range b.Classes {
		p.classes = append(p.classes, info.Type)
	}
	for _, source := range b.sources {
		if source.isType {
			p.learn(source.class, w.Types[source.slot])
		} else {
			p.learn(source.class, w.Values[source.slot].Type)
		}
	}
}

func (p *plan) learn(class rule.Class, t *ir.Type) {
	if len(p.classes) > 0 && p.classes[class] == nil {
		p.classes[class] = t
	}
}

// evaluate computes what has a type of its own, from which bare numbers later take theirs.
func (w *worker) evaluate(b *body, s *step, planned *plannedStep) bool {
	c, shape := &w.Context, &planned.shape
	shape.Values, shape.Operands = shape.Values[:0], shape.Operands[:0]
	planned.skipped, planned.result = s.when != nil && !s.when(c), nil
	for i := range s.activeValues(planned) {
		o := &s.values[i]
		var value *ir.Value
		var t *ir.Type
		if o.annotation != nil {
			if t = o.annotation(c); w.Failed {
				break
			}
		}
		if o.value != nil {
			if value = o.value(c); w.Failed {
				break
			}
			if t != nil && t != value.Type {
				return w.refuse(s, "%s has type %s, not %s", o.At.Text(), value.Type, t)
			}
			t = value.Type
		}
		if o.list != nil {
			for _, value := range o.list(c) {
				shape.Values, shape.Operands = append(shape.Values, value), append(shape.Operands, value.Type)
			}
			continue
		}
		w.plan.learn(o.class, t)
		shape.Values, shape.Operands = append(shape.Values, value), append(shape.Operands, t)
	}
	if !planned.skipped {
		for _, store := range s.otherArguments {
			store(c)
		}
		if s.resultType != nil && !w.Failed {
			planned.result = s.resultType(c)
			w.plan.learn(s.class, planned.result)
		}
	}
	return !w.Failed || w.refuse(s, "an expression is undefined")
}

// activeValues is how many of the step's values are needed.
func (s *step) activeValues(planned *plannedStep) int {
	switch {
	case planned.skipped && s.Result == nil:
		return 0
	case planned.skipped:
		return 1
	case s.Instruction != nil && s.Instruction.Callee != nil:
		return len(s.values) - 1
	}
	return len(s.values)
}

func (w *worker) check(b *body, s *step, planned *plannedStep) bool {
	if s.isIncomplete && !w.completeOperands(b, s, planned) || s.mustDominate && !w.operandsAreAvailable(b, s, planned) {
		return false
	}
	shape := &planned.shape
	switch {
	case planned.skipped && s.Result == nil:
		return true
	case planned.skipped || s.Alias != nil:
		planned.result = shape.Operands[0]
	case s.Copy != nil:
		return w.checkCopy(s)
	case s.Redirect != nil:
		planned.attachments = planned.attachments[:0]
		return w.checkRedirect(b, s)
	case s.Ends():
		return w.checkEdges(b, s, planned) && w.checkInstruction(b, s, planned) && w.checkTerminator(s, planned)
	case s.Instruction != nil:
		if !w.checkInstruction(b, s, planned) {
			return false
		}
	default:
		if !w.checkAction(s, planned) {
			return false
		}
	}
	if s.isRoot && planned.result != w.Root.Type {
		return w.refuse(s, "this has type %s, but the root has %s", planned.result, w.Root.Type)
	}
	if s.Result != nil {
		w.plan.newTypes[s.Result.Slot] = planned.result
		w.plan.learn(s.class, planned.result)
	}
	return true
}

// completeOperands makes the step's constants, those with a width of their own first.
func (w *worker) completeOperands(b *body, s *step, planned *plannedStep) bool {
	shape, count := &planned.shape, s.activeValues(planned)
	for _, bare := range [...]bool{false, true} {
		for i := range count {
			o := &s.values[i]
			if o.list != nil || o.value != nil || bare == (o.isNew && !o.isAhead || o.constant != nil) {
				continue
			}
			if o.isAhead { // finishFlow checks this guess.
				if shape.Operands[i] = w.operandType(b, s, shape, i); shape.Operands[i] == nil {
					return w.refuse(s, "the type of %s is unknown", o.At.Text())
				}
			} else if o.isNew {
				shape.Operands[i] = w.plan.newTypes[o.Var.Slot]
			} else if shape.Values[i] = w.constant(s, o, w.operandType(b, s, shape, i)); shape.Values[i] != nil {
				shape.Operands[i] = shape.Values[i].Type
			} else {
				return false
			}
			w.plan.learn(o.class, shape.Operands[i])
		}
	}
	return true
}

func (w *worker) operandsAreAvailable(b *body, s *step, planned *plannedStep) bool {
	shape, count := &planned.shape, s.activeValues(planned)
	for i, v := range shape.Values {
		if v == nil || !v.Op.IsInstruction() || !s.values[min(i, count-1)].mustDominate {
			continue
		}
		segment := s.Segment
		if s.Instruction != nil && s.Instruction.Op == ir.OpPhi {
			segment = s.Instruction.Labels[i].Segment
		}
		if !w.isAvailable(b, v, segment) {
			return w.refuse(s, "%s is not available at the root", native.Ref{Value: v})
		}
	}
	return true
}

// isAvailable reports whether new code in a segment can use a value that exists already.
func (w *worker) isAvailable(b *body, v *ir.Value, segment int) bool {
	if !v.Op.IsInstruction() {
		return true
	}
	if v == w.Root && b.Result != nil || v.Erased() {
		return false
	}
	if skipped := w.plan.flow.skipOf(v.Block); skipped != nil && skipped.copy != nil && !v.Op.IsTerminator() {
		return b.dominates(skipped.segment, segment)
	}
	return w.Dom().Dominates(v, w.plan.at)
}

// transferableFlags are those that flags(...) copies.
const transferableFlags = ir.PoisonFlags | ir.FastMath

func (w *worker) checkInstruction(b *body, s *step, planned *plannedStep) bool {
	c, in, shape := &w.Context, s.Instruction, &planned.shape
	planned.flags, shape.Pred, shape.Elem, shape.Indices = in.Flags, 0, nil, shape.Indices[:0]
	for i, holds := range s.flagsIf {
		if holds(c) {
			planned.flags |= in.FlagsIf[i].Flag
		}
	}
	if in.FlagsFrom != nil {
		shared := transferableFlags
		for _, v := range in.FlagsFrom {
			shared &= w.Values[v.Slot].Flags
		}
		planned.flags |= shared
	}
	planned.attachments = planned.attachments[:0]
	for _, attachments := range s.metadata {
		planned.attachments = append(planned.attachments, attachments(c)...)
	}
	for _, index := range s.indices {
		shape.Indices = append(shape.Indices, index(c))
	}
	if s.predicate != nil {
		shape.Pred = s.predicate(c)
	}
	if s.elem != nil {
		shape.Elem = s.elem(c)
	}
	if planned.align = w.alignment(s, shape); w.Failed {
		return w.refuse(s, "an expression is undefined")
	}
	if s.align != nil && (planned.align <= 0 || planned.align&(planned.align-1) != 0 || planned.align > 1<<32) {
		return w.refuse(s, "%d is not an alignment", planned.align)
	}
	if planned.result == nil {
		planned.result = w.plan.classes[s.class]
	}
	if in.Op == ir.OpCall {
		return w.checkCall(s, planned)
	}
	if shape.Op, shape.Type = in.Op, planned.result; in.Op == ir.OpAlloca && in.Type == nil {
		shape.Type = ir.PointerType(w.Layout.AllocaAddrSpace)
	}
	if in.Op.IsTerminator() {
		shape.Type = nil
	}
	if shape.Type == nil && in.TakesTypeFromClass() {
		return w.refuse(s, "its type is unknown")
	}
	if in.Op.IsCast() && shape.Type == shape.Operands[0] {
		return true
	}
	var err error
	if planned.result, err = shape.Result(); err == nil && in.Ordering != ir.NotAtomic && in.Op != ir.OpFence {
		moved := planned.result
		if in.Op != ir.OpLoad {
			moved = shape.Operands[1-addressIndex(in.Op)]
		}
		err = w.Layout.CheckAtomicType(in.Op, in.Atomicity.RMWOperation, moved)
	}
	if in.Op == ir.OpShuffleVector && shape.Values[2] == nil {
		return w.refuse(s, "the mask must be a constant")
	}
	return err == nil || w.refuse(s, "%v", err)
}

func (w *worker) alignment(s *step, shape *ir.Shape) int64 {
	root, op := w.Root, s.Instruction.Op
	switch i := addressIndex(op); {
	case s.align != nil:
		return int64(s.align(&w.Context))
	case i < 0:
		return 0
	case addressIndex(root.Op) >= 0 && shape.Values[i] == root.Operand(addressIndex(root.Op)):
		return root.Align()
	case op == ir.OpLoad || op == ir.OpStore:
		return 1
	}
	return 0
}

// addressIndex says which operand of a memory access is its address, and is -1 for other opcodes.
func addressIndex(op ir.Op) int {
	switch op {
	case ir.OpLoad, ir.OpAtomicRMW, ir.OpCmpXchg:
		return 0
	case ir.OpStore:
		return 1
	}
	return -1
}

func (w *worker) checkAction(s *step, planned *plannedStep) bool {
	if planned.result == nil && s.Action.GivesValue() {
		planned.result = planned.shape.Operands[0]
	}
	if s.precondition == nil {
		return true
	}
	for i, slot := range s.valueSlots {
		w.Values[slot] = planned.shape.Values[i]
	}
	return s.precondition.(native.Eval[bool])(&w.Context) && !w.Failed || w.refuse(s, "%s cannot be done here", s.Action.Name)
}
