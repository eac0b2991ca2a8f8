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
	// classes has the type of each class, as far as it is known.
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
	callee      *ir.Value
	// A callee that may have to be declared.
	calleeName string
	calleeType *ir.Type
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
	if p.at == nil || b.Result != nil && (root.Op.IsTerminator() && root.Op != ir.OpInvoke || root.Op.IsPad() || root.Flags.Has(ir.MustTail)) {
		return w.refuse(&b.steps[0], "nothing can take the place of %s", native.Place{Value: root})
	}
	if !w.startFlow(b) {
		return false
	}
	p.classes = p.classes[:0]
	for _, info := range b.Classes {
		p.classes = append(p.classes, info.Type)
	}
	for _, source := range b.sources {
		if source.isType {
			p.learn(source.class, w.types[source.slot])
		} else {
			p.learn(source.class, w.Values[source.slot].Type)
		}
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

// mustTailCallBefore returns the musttail call whose result a ret returns, or nil.
func mustTailCallBefore(v *ir.Value) *ir.Value {
	if v.Op != ir.OpRet {
		return nil
	}
	for v = v.Prev(); v != nil && (v.Op == ir.OpDebug || v.Op == ir.OpBitCast); v = v.Prev() {
	}
	if v == nil || !v.Flags.Has(ir.MustTail) {
		return nil
	}
	return v
}

func (p *plan) learn(class rule.Class, t *ir.Type) {
	if p.classes[class] == nil {
		p.classes[class] = t
	}
}

// evaluate computes what has a type of its own, from which bare numbers later take theirs.
func (w *worker) evaluate(b *body, s *step, planned *plannedStep) bool {
	c, shape := &w.Context, &planned.shape
	*shape = ir.Shape{Values: shape.Values[:0], Operands: shape.Operands[:0], Indices: shape.Indices[:0]}
	planned.skipped, planned.result = s.when != nil && !s.when(c), nil
	for i := range s.activeValues(planned) {
		o := &s.values[i]
		var value *ir.Value
		var t *ir.Type
		if o.annotation != nil {
			t = o.annotation(c)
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
			w.plan.learn(b.Classes[s.Class].Same, planned.result)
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
	if !w.completeOperands(b, s, planned) {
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
		w.plan.learn(b.Classes[s.Class].Same, planned.result)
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

// operandType returns the type for a constant as operand i, or nil if only the constant can tell.
func (w *worker) operandType(b *body, s *step, shape *ir.Shape, i int) *ir.Type {
	o := &s.values[i]
	switch t := w.plan.classes[o.class]; {
	case shape.Operands[i] != nil:
		return shape.Operands[i]
	case s.lastType != nil:
		w.Values[s.valueSlots[0]] = shape.Values[0]
		return s.lastType(&w.Context)
	case t != nil:
		return t
	case b.Classes[o.class].Boolean:
		return ir.I1
	case s.Instruction == nil || !s.Instruction.HasDefaultType(i) || o.constant != nil:
		return nil
	case s.Instruction.Op == ir.OpRet:
		return w.Func.Global.ValueType.Elem
	case s.Instruction.Op != ir.OpGEP:
		return ir.I64
	}
	indexed := s.elem(&w.Context)
	for j := 2; j < i && indexed != nil; j++ {
		field := int64(0)
		if indexed.Kind == ir.StructKind && shape.Values[j] != nil {
			if n, ok := shape.Values[j].Int(); ok {
				field, _ = n.Int64()
			}
		}
		indexed = indexed.Member(field)
	}
	if i > 1 && indexed != nil && indexed.Kind == ir.StructKind || !shape.Operands[0].Scalar().IsPointer() {
		return ir.I32
	}
	return w.Layout.IndexType(shape.Operands[0])
}

// constant makes a constant of type t, which may be nil. It returns nil if there is none.
func (w *worker) constant(s *step, o *operand, t *ir.Type) *ir.Value {
	c := &w.Context
	if c.Width = 0; t != nil && t.Scalar().IsInt() {
		c.Width = t.Scalar().Bits
	}
	n, exact := o.Int, o.constant != nil && (o.Expr == nil || !o.Expr.IsWideLiteral())
	switch {
	case o.constant != nil:
		n = o.constant(c)
	case o.number != nil:
		n = ir.NewInt(64, int64(o.number(c)))
	case o.truth != nil:
		if n, exact = ir.NewInt(1, 0), true; o.truth(c) {
			n = ir.NewInt(1, 1)
		}
	case o.Form != rule.Integer:
		return w.literal(s, o, t)
	}
	switch {
	case w.Failed:
		w.refuse(s, "%s is undefined", o.At.Text())
	case t == nil && exact:
		return ir.ConstInt(ir.IntType(n.Width()), n)
	case exact && n.Width() != c.Width:
		w.refuse(s, "%s has %d bits, but the operand is %s", o.At.Text(), n.Width(), t)
	case !exact && (c.Width == 0 || !rule.Fits(n, c.Width)):
		w.refuse(s, "%s does not fit the operand's type", o.At.Text())
	default:
		return ir.ConstInt(t, n.SExt(c.Width))
	}
	return nil
}

func (w *worker) literal(s *step, o *operand, t *ir.Type) *ir.Value {
	var v *ir.Value
	switch {
	case o.Form == rule.Global:
		v = w.Func.Module.Global(o.Name)
	case t == nil || t == ir.Void || t.Kind > ir.StructKind:
	case o.Form == rule.Float && t.Scalar().IsFloat():
		v, _ = ir.ConstFloat(t, o.Float)
	case o.Keyword == ir.OpUndef:
		v = ir.Undef(t)
	case o.Keyword == ir.OpPoison:
		v = ir.Poison(t)
	case o.Keyword == ir.OpZero, o.Keyword == ir.OpNull && t.Scalar().IsPointer():
		v = ir.Zero(t)
	}
	if v == nil {
		w.refuse(s, "there is no %s of the type that is needed", o.At.Text())
	}
	return v
}

// transferableFlags are those that flags(...) copies.
const transferableFlags = ir.PoisonFlags | ir.FastMath

func (w *worker) checkInstruction(b *body, s *step, planned *plannedStep) bool {
	c, in, shape := &w.Context, s.Instruction, &planned.shape
	planned.flags = in.Flags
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
		planned.result = w.plan.classes[b.Classes[s.Class].Same]
	}
	if in.Op == ir.OpCall {
		return w.checkCall(s, planned)
	}
	if shape.Op, shape.Type = in.Op, planned.result; in.Op == ir.OpAlloca {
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
	planned.result, err = shape.Result()
	return err == nil || w.refuse(s, "%v", err)
}

func (w *worker) alignment(s *step, shape *ir.Shape) int64 {
	root := w.Root
	switch op := s.Instruction.Op; {
	case s.align != nil:
		return int64(s.align(&w.Context))
	case op != ir.OpLoad && op != ir.OpStore:
		return 0
	case (root.Op == ir.OpLoad || root.Op == ir.OpStore) && shape.Values[len(shape.Values)-1] == root.Operand(root.NumOperands()-1):
		return root.Align()
	}
	return 1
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
