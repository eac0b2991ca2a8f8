package refine

// This file runs a replacement, as the target. It finds types in the order in which the engine does.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// replacement returns the value that takes the root's place.
func (e *encoder) replacement() *value {
	if e.body.Result == nil && e.erased == nil && !e.exits {
		notCovered("it leaves its root in place")
	}
	e.flow, e.course = &flow{Machine: e.Target}, &course{Machine: e.Target}
	enter := func(segment int) {
		for next := e.flow.current + 1; next <= segment; next++ {
			e.flow.enter(next, e.body.Segments[next].Name)
		}
	}
	for _, step := range e.body.Steps {
		enter(step.Segment)
		switch {
		case step.Action != nil: // The target has not run the store that it erases.
		case step.Copy != nil:
			e.copyBlock(step.Copy)
		case step.Redirect != nil:
			e.redirect(step.Redirect)
		default:
			if v := e.step(step); step.Result != nil {
				e.learn(step.Class, v.typ)
				e.define(step.Result, v)
			}
		}
	}
	enter(len(e.body.Segments) - 1)
	switch {
	case e.exits:
		return nil
	case e.body.Result != nil:
		return e.names[e.body.Result].value
	case e.isErased(e.root):
		return &value{form: createdForm, typ: ir.Void, compute: always(&symbolic.Value{Type: ir.Void})}
	}
	return e.root
}

func (e *encoder) step(step *rule.Step) *value {
	if step.Alias != nil {
		return e.operands(nil, step.Alias)[0]
	}
	when := e.True
	if step.When != nil {
		when = e.evaluated(step.When).term
	}
	if when.IsTrue() {
		return e.create(step.Instruction)
	}
	first := &value{typ: ir.Void, compute: always(&symbolic.Value{Type: ir.Void})}
	if step.Result != nil && step.FirstValue() != nil {
		first = e.operands(step.Instruction, step.FirstValue())[0]
	}
	if when.IsFalse() {
		return first
	}
	return e.conditionally(when, step, first)
}

// conditionally creates a line that may be left out, in which case what is wrong with the rest of it does not count.
func (e *encoder) conditionally(when *term.Term, step *rule.Step, first *value) *value {
	first.on(e.Target)
	before, skipped := e.matches, e.Target.Fork(e.Not(when))
	e.Target.State = e.Target.Fork(when)
	created := first
	func() {
		defer func() {
			if reason := recover(); reason == (noMatch{}) {
				e.matches = e.False
			} else if reason != nil {
				panic(reason)
			}
		}()
		created = e.create(step.Instruction)
	}()
	ifCreated, taken := e.matches, e.Target.State
	e.Target.State = skipped
	e.Target.Note(func(*symbolic.Story) string { return valueName(step.Instruction.Result) + " is left out" }, nil)
	e.Target.Meet([]*symbolic.State{taken, skipped})
	e.matches = before
	if e.require(e.Or(e.Not(when), ifCreated)); step.Result == nil || created.typ == ir.Void {
		return created
	} else if created.typ != first.typ {
		notCovered("the type of a line depends on the value of a constant")
	}
	return e.either(when, created, first)
}

func (e *encoder) either(when *term.Term, yes, no *value) *value {
	return &value{
		form: eitherForm, name: fmt.Sprint("#", when.ID, yes.name, no.name), class: yes.class, typ: yes.typ, when: when, operands: []*value{yes, no},
		compute: func(m *symbolic.Machine) *symbolic.Value {
			return &symbolic.Value{Type: yes.typ, Lanes: m.Either(when, e.use(m, yes), e.use(m, no)).Lanes}
		},
	}
}

func (e *encoder) create(inst *rule.Instruction) *value {
	// That of a branch or a select is only ever a hint.
	if !inst.Op.IsTerminator() && inst.Op != ir.OpSelect && slices.ContainsFunc(inst.Metadata, func(a rule.Attachment) bool { return a.Kind != "prof" }) {
		notCovered("metadata")
	}
	if inst.Site != nil || inst.Flags&(ir.Tail|ir.MustTail) != 0 {
		notCovered("attributes on a new call")
	}
	v := &value{form: createdForm, name: valueName(inst.Result), class: inst.Class, inst: inst, action: describe(inst)}
	in := v.action
	if inst.Elem != nil {
		in.Elem = e.writtenType(inst.Elem)
	}
	if f := e.meaningOf(inst); f != nil {
		in.Type = f.Global.ValueType.Elem
	} else if inst.Type != nil {
		in.Type = e.learn(inst.Class, e.writtenType(inst.Type))
	}
	v.operands = e.operands(inst, inst.Operands...)
	if inst.Rest != nil {
		for _, item := range e.named(inst.Rest).items {
			v.operands = append(v.operands, item.value)
		}
	}
	for _, index := range inst.Indices {
		in.Indices = append(in.Indices, e.knownInt(index))
	}
	shape := ir.Shape{Type: cmp.Or(in.Type, e.classType(inst.Class)), Elem: in.Elem, Indices: in.Indices}
	for i, operand := range v.operands {
		shape.Operands, shape.Values = append(shape.Operands, operand.typ), append(shape.Values, nil)
		if operand.bits != nil && operand.bits.Op == term.Const && operand.typ.Scalar().IsInt() {
			shape.Values[i] = ir.ConstInt(operand.typ, operand.bits.Value)
		}
		if immediate := inst.Intrinsic != nil && inst.Intrinsic.Signature().Param(i).Immediate; immediate && operand.bits == nil {
			notCovered("argument %d of %s must be a constant", i+1, mnemonic(inst))
		}
	}
	if isUnknownCall(inst) && shape.Type == nil {
		shape.Type = ir.Void
	} else if hasOpenResult(inst) && shape.Type == nil {
		notCovered("the type of a line of the replacement depends on a later line; write it out")
	} else if inst.Op.IsCast() && shape.Type == shape.Operands[0] {
		return v.operands[0]
	}
	v.typ = resultType(inst, shape)
	e.require(e.Truth(v.typ != nil))
	in.Type, in.Flags = v.typ, e.newFlags(v)
	if p := inst.Predicate; p != nil {
		if in.Predicate = e.Predicate(p.Predicate); p.Form != rule.FixedPredicate {
			in.Predicate = e.named(p).term
		}
		e.require(e.suits(in.Predicate, inst.Op))
	}
	if inst.Op == ir.OpPhi || inst.Op.IsTerminator() {
		e.createInBlock(v)
		return v
	}
	e.align(v)
	v.compute = func(m *symbolic.Machine) *symbolic.Value { return e.execute(m, v) }
	v.on(e.Target)
	return v
}

// align gives a new access the alignment that is written, or the root's if it has the root's address.
func (e *encoder) align(v *value) {
	isAccess := func(v *value) bool { return v.inst != nil && (v.inst.Op == ir.OpLoad || v.inst.Op == ir.OpStore) }
	switch in, written := v.action, v.inst.Align; {
	case written != nil && (written.Form == rule.Integer || v.inst.Op == ir.OpAlloca):
		in.Align = int64(e.knownInt(written))
	case written != nil:
		n := e.SExt(e.named(written).term, intBits)
		e.require(e.And(e.IsPowerOf2(n), e.AtMost(n, e.Const(ir.NewInt(intBits, 1<<alignmentBits)))))
		in.AlignMask = e.Apply(term.Sub, n, e.Int(intBits, 1))
	case v.inst.Op == ir.OpAlloca:
		in.Align = e.Layout.PreferredAlign(in.Elem)
	case isAccess(v) && isAccess(e.root) && v.operands[len(v.operands)-1] == e.root.operands[len(e.root.operands)-1]:
		in.Align, in.AlignMask = e.root.action.Align, e.root.action.AlignMask
	}
}

func (e *encoder) knownInt(operand *rule.Operand) int {
	n := operand.Int
	if operand.Form != rule.Integer {
		t := e.named(operand).term
		if n = t.Value; t.Op != term.Const {
			notCovered("%s depends on more than the rule's types", operand.At.Text())
		}
	}
	number, _ := n.Int64()
	return int(number)
}

func (e *encoder) newFlags(v *value) map[ir.Flags]*term.Term {
	flags, inst := map[ir.Flags]*term.Term{}, v.inst
	for _, flag := range symbolic.AllFlags {
		if !allowedFlags(v).Has(flag) {
			continue
		}
		has := e.Truth(len(inst.FlagsFrom) > 0)
		for _, source := range inst.FlagsFrom {
			has = e.And(has, e.hasFlag(e.names[source].value, flag))
		}
		has = e.Or(has, e.Truth(inst.Flags.Has(flag)))
		for _, conditional := range inst.FlagsIf {
			if conditional.Flag.Has(flag) {
				has = e.Or(has, e.evaluated(conditional.Condition).term)
			}
		}
		if !has.IsFalse() {
			flags[flag] = has
		}
	}
	return flags
}

// named returns what a name or a $(...) stands for.
func (e *encoder) named(operand *rule.Operand) symbol {
	if operand.Form == rule.Computed {
		return e.evaluated(operand.Expr)
	}
	return e.lookup(operand.Var)
}

func (e *encoder) writtenType(written *rule.Operand) *ir.Type {
	if written.Form == rule.FixedType {
		return e.modelled(written.Type)
	} else if written.Kind() == nil {
		lanes, lane := lanesOf(written), e.writtenType(written.Elem)
		e.require(e.Truth(lane.IsInt() || lane.IsFloat() || lane.IsPointer()))
		return ir.VectorType(lanes, lane, false)
	}
	return e.named(written).typ
}

// classType returns the type of a class as far as it is known, or nil.
func (e *encoder) classType(class rule.Class) *ir.Type {
	if info := e.info(class); info.Type != nil {
		return e.modelled(info.Type)
	}
	return e.learntTypes[e.leaderOf(class)]
}

// operands takes first those that bring their own type, then those with their own width, and then bare numbers.
func (e *encoder) operands(inst *rule.Instruction, operands ...*rule.Operand) []*value {
	values := make([]*value, len(operands))
	for round := range 3 {
		for i, operand := range operands {
			if roundOf(operand) == round {
				values[i] = e.operand(inst, i, operand, values)
				e.learn(operand.Class, values[i].typ)
			}
		}
	}
	return values
}

func roundOf(operand *rule.Operand) int {
	switch {
	case operand.Kind() == native.Value && (operand.Form == rule.Named || !usesOperandWidth(operand.Expr)):
		return 0
	case operand.Kind() != nil && !isNumber(operand) && (operand.Form == rule.Named || !usesOperandWidth(operand.Expr)):
		return 1
	}
	return 2
}

func (e *encoder) operand(inst *rule.Instruction, i int, operand *rule.Operand, others []*value) *value {
	t := cmp.Or(e.parameterType(inst, i), e.classType(operand.Class))
	switch {
	case operand.Annotation != nil:
		t = e.writtenType(operand.Annotation)
	case t != nil || roundOf(operand) < 2:
	case e.info(operand.Class).Boolean:
		t = ir.I1
	case inst != nil && inst.HasDefaultType(i) && inst.Op != ir.OpGEP && !isUnknownCall(inst):
		t = ir.I64
	case inst != nil && inst.Op == ir.OpGEP && i == 1 && others[0] != nil && others[0].typ.Scalar().IsPointer():
		t = e.Layout.IndexType(others[0].typ)
	default:
		notCovered("the type of %s is not known here; write it out", operand.At.Text())
	}
	if operand.Kind() == nil {
		return e.literal(operand, t)
	} else if i := slices.Index(e.Holes, operand); i >= 0 {
		return e.number(operand.Class, t, e.hole(i, t))
	}
	if e.operandWidth = 0; t != nil && t.Scalar().IsInt() {
		e.operandWidth = t.Scalar().Bits
	}
	s := e.named(operand)
	if isNumber(operand) && s.kind != native.Decimal {
		s.kind = native.Int
	}
	v := e.asValue(s, operand.Class, t)
	e.require(e.Truth(operand.Annotation == nil || v.typ == t))
	return v
}

func isNumber(operand *rule.Operand) bool {
	return operand.Kind() == native.Int || operand.Form == rule.Computed && operand.Expr.IsWideLiteral()
}

func usesOperandWidth(node *rule.Expr) bool {
	return node.Op == rule.OperandWidth || slices.ContainsFunc(node.Args, usesOperandWidth)
}
