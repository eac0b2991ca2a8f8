package refine

// This file turns the lines of a pattern and of a replacement into values.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/internal/prove/term"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// noClass is the class of a type that a guard computes.
const noClass rule.Class = -1

func (e *encoder) widthOf(class rule.Class) int { return e.widths[e.types.find(class)] }

// knownWidth is widthOf for a class whose width nothing later can supply.
func (e *encoder) knownWidth(class rule.Class) int {
	if e.widthOf(class) == 0 {
		notCovered("the type of a line of the replacement depends on a later line; write it out")
	}
	return e.widthOf(class)
}

// settle gives a class its width. Two widths are a type error, which is no match.
func (e *encoder) settle(class rule.Class, width int) {
	e.require(e.Truth(e.widthOf(class) == 0 || e.widthOf(class) == width))
	e.widths[e.types.find(class)] = width
}

func (e *encoder) define(name *guard.Var, v *value) {
	e.names[name] = symbol{kind: hatch.Value, value: v, defined: e.True}
}

func valueName(v *guard.Var) string { return "%" + strings.TrimPrefix(v.Name, "%") }

// pattern binds the pattern's names and returns its root.
func (e *encoder) pattern() (root *value) {
	for _, inst := range e.variant.Pattern {
		root = &value{form: matchedForm, name: valueName(inst.Result), class: inst.Class, width: e.widthOf(inst.Class), inst: inst, op: operationOf(inst)}
		e.bindType(inst.Type, inst.Class)
		for i, operand := range inst.Operands {
			e.bindType(operand.Annotation, operand.Class)
			root.operands = append(root.operands, e.match(operand, root.op.signature[i+1] == 'c'))
		}
		if p := inst.Predicate; p != nil {
			root.predicate = e.matchPredicate(p)
		}
		checkPairs(root)
		e.define(inst.Result, root)
	}
	return root
}

// checkPairs allows {T, i1} only from an overflow intrinsic straight to extractvalue.
func checkPairs(v *value) {
	for i, operand := range v.operands {
		if operand.isPair() != (v.op.signature[i+1] == 'S') {
			notCovered("whole vectors and aggregates (%s)", mnemonic(v.inst))
		}
	}
}

func (e *encoder) bindType(operand *rule.Operand, class rule.Class) {
	if operand != nil && operand.Form == rule.Named {
		e.names[operand.Var] = e.typeOf(class, e.widthOf(class))
	}
}

func (e *encoder) matchPredicate(operand *rule.Operand) *term.Term {
	if operand.Form == rule.FixedPredicate {
		return e.Predicate(operand.Predicate)
	}
	p := e.freshVar(term.PredicateWidth)
	if operand.Form == rule.Named {
		p = e.Var(operand.Var.Name, term.PredicateWidth)
		e.names[operand.Var] = e.known(hatch.Predicate, p)
	}
	e.assumed = e.And(e.assumed, e.Apply(term.ULT, e.Apply(term.Sub, p, e.Predicate(ir.PredEQ)), e.Predicate(ir.PredSLE)))
	return p
}

// match returns an operand of the pattern. An immediate one is a constant, however it is written.
func (e *encoder) match(operand *rule.Operand, immediate bool) *value {
	v := &value{name: fmt.Sprint("_", len(e.inputs)+1), class: operand.Class, width: e.widthOf(operand.Class)}
	switch operand.Form {
	case rule.Wildcard:
	case rule.Named:
		if bound, seen := e.names[operand.Var]; seen {
			return e.asValue(bound, operand.Class)
		}
		if operand.Var.Kind == hatch.Value {
			v.name = valueName(operand.Var)
			e.define(operand.Var, v)
		} else {
			v.name, immediate = operand.Var.Name, true
			e.names[operand.Var] = e.known(hatch.Constant, e.Var(v.name, v.width))
		}
	default:
		return e.literal(operand)
	}
	if immediate {
		v.form, v.bits = constantForm, e.Var(v.name, v.width)
	}
	e.inputs = append(e.inputs, v)
	return v
}

func (e *encoder) literal(operand *rule.Operand) *value {
	v := &value{form: constantForm, class: operand.Class, width: e.knownWidth(operand.Class)}
	switch {
	case operand.Form == rule.Integer:
		e.require(e.Truth(fits(operand.Int, v.width)))
		v.bits = e.Const(operand.Int.SExt(v.width))
	case operand.Form == rule.Float:
		notCovered("floating point")
	case operand.Form == rule.Global || operand.Keyword == ir.OpNull:
		notCovered("pointers")
	case operand.Keyword == ir.OpUndef:
		v.form = undefForm
	case operand.Keyword == ir.OpPoison:
		v.form = poisonForm
	default:
		v.bits = e.Int(v.width, 0)
	}
	return v
}

// asValue returns a value, a constant, an int or a bool as an operand of a class.
func (e *encoder) asValue(s symbol, class rule.Class) *value {
	switch s.kind {
	case hatch.Value:
		e.settle(class, s.value.width)
		return s.value
	case hatch.Int:
		width := e.knownWidth(class)
		e.require(e.Or(e.Fits(s.term, width, true), e.Fits(e.SExt(s.term, max(s.term.Width, width+1)), width, false)))
		s.term = e.SExt(s.term, width)
	case hatch.Bool:
		s.term = e.FromBool(s.term)
	}
	e.settle(class, s.term.Width)
	return &value{form: constantForm, class: class, width: s.term.Width, bits: s.term}
}

// replacement returns the value that takes the root's place.
func (e *encoder) replacement() *value {
	for _, step := range e.body.Steps {
		e.define(step.Result, e.step(step))
	}
	return e.names[e.body.Result].value
}

func (e *encoder) step(step *rule.Step) *value {
	if step.Alias != nil {
		return e.operands(step.Alias)[0]
	}
	inst := step.Instruction
	if step.When == nil {
		return e.create(inst, nil)
	}
	when := e.evaluated(step.When).term
	if when.IsFalse() {
		first := e.operands(inst.Operands[0])[0]
		e.settle(step.Class, first.width)
		return first
	}
	if when.IsTrue() {
		return e.create(inst, nil)
	}
	return e.conditionally(when, inst)
}

// conditionally creates a line that may be left out, in which case what is wrong with the rest of it does not count.
func (e *encoder) conditionally(when *term.Term, inst *rule.Instruction) (v *value) {
	first, before := e.operands(inst.Operands[0])[0], e.matches
	func() {
		var uncovered error
		defer func() {
			if uncovered != nil {
				panic(uncovered)
			}
		}()
		defer catch(&uncovered)
		v = e.create(inst, when)
	}()
	if v == nil {
		v, e.matches = first, e.False
	}
	if v.width != first.width {
		notCovered("the type of a line depends on the value of a constant")
	}
	ifCreated := e.matches
	e.matches = before
	e.require(e.Or(e.Not(when), ifCreated))
	return v
}

func (e *encoder) create(inst *rule.Instruction, when *term.Term) *value {
	e.annotate(inst.Type, inst.Class)
	v := &value{form: createdForm, name: valueName(inst.Result), class: inst.Class, inst: inst, op: operationOf(inst), when: when}
	v.operands = e.operands(inst.Operands...)
	v.width = e.knownWidth(inst.Class)
	if p := inst.Predicate; p != nil {
		if v.predicate = e.Predicate(p.Predicate); p.Form != rule.FixedPredicate {
			v.predicate = e.named(p).term
		}
	}
	v.flags = e.newFlags(inst)
	if inst.Op.IsCast() && v.width == v.operands[0].width {
		return v.operands[0]
	}
	e.require(e.Truth(exists(inst, v.op, v.width, v.operands[0].width)))
	checkPairs(v)
	e.created = append(e.created, v)
	return v
}

func (e *encoder) newFlags(inst *rule.Instruction) map[ir.Flags]*term.Term {
	flags := map[ir.Flags]*term.Term{}
	for _, flag := range integerFlags {
		if !inst.Op.AllowedFlags().Has(flag) {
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

func (e *encoder) annotate(written *rule.Operand, class rule.Class) {
	if written != nil && (written.Form == rule.Named || written.Form == rule.Computed) {
		e.settle(class, e.named(written).width)
	}
}

// named returns what a name or a $(...) stands for.
func (e *encoder) named(operand *rule.Operand) symbol {
	if operand.Form == rule.Computed {
		return e.evaluated(operand.Expr)
	}
	return e.lookup(operand.Var)
}

// operands takes first those that bring their own width, from which the others get theirs.
func (e *encoder) operands(operands ...*rule.Operand) []*value {
	values := make([]*value, len(operands))
	for i, operand := range operands {
		e.annotate(operand.Annotation, operand.Class)
		if hasOwnWidth(operand) {
			values[i] = e.asValue(e.named(operand), operand.Class)
		}
	}
	for i, operand := range operands {
		switch {
		case values[i] != nil:
		case operand.Form == rule.Named || operand.Form == rule.Computed:
			e.operandWidth = e.knownWidth(operand.Class)
			values[i] = e.asValue(e.named(operand), operand.Class)
		default:
			values[i] = e.literal(operand)
		}
	}
	return values
}

func hasOwnWidth(operand *rule.Operand) bool {
	return operand.Form == rule.Named && operand.Var.Kind != hatch.Int ||
		operand.Form == rule.Computed && operand.Expr.Kind != hatch.Int && !usesOperandWidth(operand.Expr)
}

func usesOperandWidth(node *guard.Node) bool {
	return node.Op == guard.OperandWidth || slices.ContainsFunc(node.Args, usesOperandWidth)
}
