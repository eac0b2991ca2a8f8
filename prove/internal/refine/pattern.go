package refine

// This file runs a pattern, as the source.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// noClass is the class of a type that a guard computes.
const noClass rule.Class = -1

// matchedType returns the type of a class of the pattern.
func (e *encoder) matchedType(class rule.Class) *ir.Type {
	return e.learn(class, e.types[e.of(class).leader])
}

// learn returns t, which becomes the type of the class if it has none yet.
func (e *encoder) learn(class rule.Class, t *ir.Type) *ir.Type {
	if leader := e.leaderOf(class); e.learntTypes[leader] == nil {
		e.learntTypes[leader] = t
	}
	return t
}

func (e *encoder) define(name *rule.Var, v *value) { e.names[name] = e.valueSymbol(v) }

func valueName(v *rule.Var) string {
	if v == nil {
		return "the line"
	}
	return "%" + strings.TrimPrefix(v.Name, "%")
}

// pattern binds the pattern's names.
func (e *encoder) pattern() {
	flows := []*flow{{Machine: e.Target}, {Machine: e.Source}}
	if e.exits {
		e.bindBlocks()
	}
	for i, line := range e.lines {
		v, isRoot := e.matchLine(line), i == len(e.lines)-1
		if e.define(line.Result, v); isRoot {
			e.root = v
		}
		block := max(e.blockIndex(line.In), 0)
		if e.exits && (block > 0 || line.Op.IsTerminator()) { // It is run once the replacement is known.
			continue
		}
		for _, f := range flows {
			if line.In != nil {
				f.enter(block, line.In.Name)
			}
		}
		// Other code may run before each line of the root's block, and after each of the first.
		if block > 0 && block == len(e.blocks)-1 && line.Op != ir.OpPhi && (isRoot || e.touchesMemory(line)) && e.usesMemory() {
			e.clobber(func(*symbolic.Machine) *symbolic.Value { return &symbolic.Value{} })
		}
		switch {
		case v.form != matchedForm:
		case line.Op == ir.OpFreeze && !isRoot:
			// Other users may have seen the result, so the pattern has no say in it.
			v.compute = always(v.on(e.Target))
			e.Source.Note(func(*symbolic.Story) string { return v.name + " = freeze, as other users may have seen it" }, v.on(e.Source))
		case block > 0 || line.Op.IsTerminator():
			e.runInBlock(v, flows)
		case e.touchesMemory(line) && !isRoot:
			e.access(v)
		default:
			v.on(e.Source)
		}
	}
}

func (e *encoder) matchLine(line *rule.Instruction) *value {
	v := &value{form: matchedForm, name: valueName(line.Result), class: line.Class, typ: e.matchedType(line.Class), inst: line, action: describe(line)}
	e.bindType(line.Type, line.Class)
	if e.isOpaque(line) {
		e.ignore("what a phi takes is not known")
		return e.input(v.name, v.class, true)
	}
	for i, operand := range line.Operands {
		e.bindType(operand.Annotation, operand.Class)
		immediate := line.Intrinsic != nil && line.Intrinsic.Signature().Param(i).Immediate
		v.operands = append(v.operands, e.match(operand, immediate, (line.Op != ir.OpShuffleVector || i < 2) && !e.isSettled(v, i)))
	}
	if written := e.origin[line]; e.exits && line.Op.IsTerminator() {
		e.matchEdges(v)
	} else if line.Rest != nil && line.Rest.Var != nil {
		e.names[line.Rest.Var] = e.valueList(v.operands[len(written.Operands):])
	}
	in := v.action
	in.Type, in.Indices = v.typ, e.indices[line]
	if line.Elem != nil {
		e.bindType(line.Elem, line.Elem.Class)
		in.Elem = e.matchedType(line.Elem.Class)
	}
	for i, index := range line.Indices {
		if index.Form == rule.Named {
			e.bind(index.Var, e.integer(in.Indices[i]))
		}
	}
	if line.Op == ir.OpICmp || line.Op == ir.OpFCmp {
		in.Predicate = e.matchPredicate(line)
	}
	if line.Op == ir.OpLoad || line.Op == ir.OpStore || line.Op == ir.OpAlloca {
		e.matchAlignment(v)
	}
	if len(line.Metadata) > 0 || line.Site != nil {
		e.ignore("attributes and metadata")
	}
	v.compute = func(m *symbolic.Machine) *symbolic.Value { return e.execute(m, v) }
	return v
}

// bind gives a name its meaning or, if it has one, requires that the two agree.
func (e *encoder) bind(name *rule.Var, s symbol) {
	if earlier, bound := e.names[name]; bound {
		e.require(e.equal(earlier, s))
	} else {
		e.names[name] = s
	}
}

func (e *encoder) bindType(operand *rule.Operand, class rule.Class) {
	if operand != nil && operand.Form == rule.Named {
		e.names[operand.Var] = e.typeSymbol(class, e.matchedType(class))
	} else if operand != nil && operand.Form == rule.SequenceType {
		e.bindType(operand.Elem, operand.Elem.Class)
	}
}

func (e *encoder) matchPredicate(line *rule.Instruction) *term.Term {
	operand := line.Predicate
	if operand != nil && operand.Form == rule.FixedPredicate {
		return e.Predicate(operand.Predicate)
	}
	p := e.Join(e.Fresh(term.PredicateWidth-1), e.FromBool(e.Truth(line.Op == ir.OpFCmp)))
	if operand != nil && operand.Form == rule.Named {
		if earlier, bound := e.names[operand.Var]; bound {
			p = earlier.term
		}
		e.names[operand.Var] = e.known(native.Predicate, p)
	}
	e.require(e.suits(p, line.Op))
	return p
}

// suits returns whether a predicate is one of icmp's, or of fcmp's.
func (e *encoder) suits(p *term.Term, op ir.Op) *term.Term {
	if op == ir.OpFCmp {
		return e.Negative(p)
	}
	low := e.Extract(p, 0, p.Width-1)
	return e.And(e.Not(e.Negative(p)), e.Apply(term.ULT, e.Apply(term.Sub, low, e.Int(low.Width, int(ir.PredEQ))), e.Int(low.Width, int(ir.PredSLE))))
}

// alignmentBits is enough for the mask of any alignment.
const alignmentBits = 32

func (e *encoder) matchAlignment(v *value) {
	in, written := v.action, v.inst.Align
	if in.Align = 1; written != nil && written.Form == rule.Integer {
		in.Align, _ = written.Int.Int64()
	}
	if v.inst.Op == ir.OpAlloca {
		e.ignore("the alignment of an alloca is not known")
	}
	mask := e.Var(v.name+"#align", alignmentBits)
	in.AlignMask = mask
	e.require(e.And(e.Is(e.Apply(term.And, mask, e.Apply(term.Add, mask, e.Int(mask.Width, 1))), 0), e.AtMost(e.Int(mask.Width, int(in.Align-1)), mask)))
	if written != nil && written.Form == rule.Named {
		e.bind(written.Var, e.alignmentOf(v))
	}
}

func (e *encoder) alignmentOf(v *value) symbol {
	return e.exactly(e.Apply(term.Add, e.ZExt(v.action.AlignMask, alignmentBits+2), e.Int(alignmentBits+2, 1)))
}

// The things that a guard may find an input to be.
const (
	notUndef = iota
	isUndef
	isPoison
)

func undefQuestion(name string) string { return "is " + name + " undef" }
func sameQuestion(a, b string) string  { return "is " + b + " " + a }

// input returns an operand of which the pattern says nothing, though the guard may.
func (e *encoder) input(name string, class rule.Class, mayBeUndef bool) *value {
	t := e.matchedType(class)
	for _, earlier := range e.inputs {
		if e.decisions[sameQuestion(earlier.name, name)] == 1 {
			e.Show(name, earlier.on(e.Source))
			return earlier
		}
	}
	switch e.decisions[undefQuestion(name)] {
	case isUndef:
		e.answers = append(e.answers, answer{name + " is undef", e.True})
		return e.keyword(ir.OpUndef, name, class, t)
	case isPoison:
		e.Show(name, e.Poison(t))
		return e.keyword(ir.OpPoison, name, class, t)
	}
	if choice := e.decisions[constantQuestion(name)]; choice != notConstant {
		e.inputs = append(e.inputs, e.constantAddress(name, class, choice))
		return e.inputs[len(e.inputs)-1]
	}
	v := &value{form: inputForm, name: name, class: class, typ: t, compute: always(e.Input(name, t, mayBeUndef))}
	e.inputs = append(e.inputs, v)
	return v
}

// match returns an operand of the pattern. An immediate one is a constant, however it is written.
func (e *encoder) match(operand *rule.Operand, immediate, mayBeUndef bool) *value {
	t, name := e.matchedType(operand.Class), fmt.Sprint("_", e.wildcards+1)
	switch operand.Form {
	case rule.Wildcard:
		e.wildcards++
	case rule.Named:
		if bound, seen := e.names[operand.Var]; seen {
			return e.asValue(bound, operand.Class, t)
		}
		if name = operand.Var.Name; operand.Var.Kind == native.Value {
			name = valueName(operand.Var)
		} else {
			immediate = true
		}
	default:
		return e.literal(operand, t)
	}
	var v *value
	if immediate {
		v = e.number(operand.Class, t, e.Var(name, e.World.Width(t)))
		v.name, e.inputs = name, append(e.inputs, v)
		e.Show(name, v.on(e.Source))
	} else {
		v = e.input(name, operand.Class, mayBeUndef)
	}
	if operand.Form == rule.Named && operand.Var.Kind == native.Value {
		e.define(operand.Var, v)
	} else if operand.Kind() == native.Float {
		e.names[operand.Var] = e.floatSymbol(operand.Class, t, v.bits)
	} else if operand.Form == rule.Named {
		e.names[operand.Var] = e.constant(v.bits)
	}
	return v
}

func (e *encoder) keyword(word ir.Op, name string, class rule.Class, t *ir.Type) *value {
	v := &value{form: constantForm, name: name, class: class, typ: t, compute: always(e.Source.Zero(t))}
	switch {
	case word == ir.OpUndef:
		v.form, v.compute = undefForm, func(m *symbolic.Machine) *symbolic.Value { return m.Undef(t) }
	case word == ir.OpPoison:
		v.form, v.compute = poisonForm, always(e.Poison(t))
	case t.Scalar().IsInt():
		v.bits = e.Int(e.World.Width(t), 0)
	}
	return v
}

func (e *encoder) literal(operand *rule.Operand, t *ir.Type) *value {
	e.require(e.Truth(t.Family()&familiesOf(operand) != 0))
	var v *value
	switch operand.Form {
	case rule.Integer:
		e.require(e.Truth(rule.Fits(operand.Int, t.Scalar().Bits)))
		v = e.number(operand.Class, t, e.Const(operand.Int.SExt(t.Scalar().Bits)))
	case rule.Float, rule.Text:
		constant := parseConstant(t, operand.Name)
		e.require(e.Truth(constant != nil))
		v = &value{form: constantForm, class: operand.Class, typ: t, compute: func(m *symbolic.Machine) *symbolic.Value { return m.Constant(constant) }}
	case rule.Global:
		e.ignore("nothing is known of @%s", operand.Name)
		if i := slices.IndexFunc(e.inputs, func(v *value) bool { return v.name == "@"+operand.Name }); i >= 0 {
			return e.inputs[i]
		}
		address := e.Input("@"+operand.Name, t, false)
		e.require(e.Not(e.AnyPoison(address)))
		v = &value{form: constantForm, name: "@" + operand.Name, class: operand.Class, typ: t, compute: always(address)}
		e.inputs = append(e.inputs, v)
		return v
	default:
		v = e.keyword(operand.Keyword, "", operand.Class, t)
	}
	v.name = operand.At.Text()
	return v
}

// asValue returns a value as an operand, or a constant, a bool or an int as one of type t, which may be nil for the first two.
func (e *encoder) asValue(s symbol, class rule.Class, t *ir.Type) *value {
	switch s.kind {
	case native.Value:
		return s.value
	case native.Float:
		if t == nil || t.Scalar() != s.typ.Scalar() {
			t = s.typ
		}
		v := e.number(class, t, s.term)
		v.name = fmt.Sprint("#", s.term.ID)
		return v
	case native.Bool:
		s.term = e.FromBool(s.term)
	case native.Int:
		e.require(e.Truth(t != nil && t.Scalar().IsInt()))
		width := t.Scalar().Bits
		e.require(e.Or(e.Fits(s.term, width, true), e.Fits(e.SExt(s.term, max(s.term.Width, width+1)), width, false)))
		s.term = e.SExt(s.term, width)
	case native.Constant:
	default:
		notCovered("an operand that is a %s", s.kind)
	}
	if t == nil {
		t = ir.IntType(s.term.Width)
	}
	e.require(e.Truth(t.Scalar() == ir.IntType(s.term.Width)))
	return e.number(class, t, s.term)
}
