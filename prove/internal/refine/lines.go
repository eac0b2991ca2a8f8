package refine

// This file turns the lines of a pattern and of a replacement into values.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// noClass is the class of a type that a guard computes.
const noClass rule.Class = -1

// matchedWidth returns the width of a class of the pattern.
func (e *encoder) matchedWidth(class rule.Class) int {
	return e.learn(class, e.assignment[e.types.find(class)])
}

// learn returns width, which becomes that of the class if it has none yet.
func (e *encoder) learn(class rule.Class, width int) int {
	if e.learntWidths[e.leaderOf(class)] == 0 {
		e.learntWidths[e.leaderOf(class)] = width
	}
	return width
}

// newWidth returns the width of something in the replacement that has none of
// its own: that of the type that is written, or else that of its class.
func (e *encoder) newWidth(written *rule.Operand, class rule.Class) int {
	info := e.body.Classes[class]
	switch {
	case written != nil && written.Form == rule.FixedType:
		return laneWidth(written.Type)
	case written != nil:
		return e.learn(class, e.named(written).width)
	case info.Type != nil:
		return laneWidth(info.Type)
	case e.learntWidths[info.Same] != 0:
		return e.learntWidths[info.Same]
	case !info.Boolean:
		notCovered("the type of a line of the replacement depends on a later line; write it out")
	}
	return 1
}

func (e *encoder) define(name *rule.Var, v *value) {
	e.names[name] = symbol{kind: native.Value, value: v, defined: e.True}
}

func valueName(v *rule.Var) string { return "%" + strings.TrimPrefix(v.Name, "%") }

// pattern binds the pattern's names and returns its root.
func (e *encoder) pattern() (root *value) {
	for _, inst := range e.variant.Pattern {
		root = &value{form: matchedForm, name: valueName(inst.Result), class: inst.Class, width: e.matchedWidth(inst.Class), inst: inst, op: operationOf(inst)}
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
		e.names[operand.Var] = e.typeOf(class, e.matchedWidth(class))
	}
}

func (e *encoder) matchPredicate(operand *rule.Operand) *term.Term {
	if operand.Form == rule.FixedPredicate {
		return e.Predicate(operand.Predicate)
	}
	p := e.freshVar(term.PredicateWidth)
	if operand.Form == rule.Named {
		p = e.Var(operand.Var.Name, term.PredicateWidth)
		e.names[operand.Var] = e.known(native.Predicate, p)
	}
	e.assumed = e.And(e.assumed, e.Apply(term.ULT, e.Apply(term.Sub, p, e.Predicate(ir.PredEQ)), e.Predicate(ir.PredSLE)))
	return p
}

// match returns an operand of the pattern. An immediate one is a constant, however it is written.
func (e *encoder) match(operand *rule.Operand, immediate bool) *value {
	v := &value{name: fmt.Sprint("_", len(e.inputs)+1), class: operand.Class, width: e.matchedWidth(operand.Class)}
	switch operand.Form {
	case rule.Wildcard:
	case rule.Named:
		if bound, seen := e.names[operand.Var]; seen {
			return e.asValue(bound, operand.Class, v.width)
		}
		if operand.Var.Kind == native.Value {
			v.name = valueName(operand.Var)
			e.define(operand.Var, v)
		} else {
			v.name, immediate = operand.Var.Name, true
			e.names[operand.Var] = e.known(native.Constant, e.Var(v.name, v.width))
		}
	default:
		return e.literal(operand, v.width)
	}
	if immediate {
		v.form, v.bits = constantForm, e.Var(v.name, v.width)
	}
	e.inputs = append(e.inputs, v)
	return v
}

func (e *encoder) literal(operand *rule.Operand, width int) *value {
	v := &value{form: constantForm, class: operand.Class, width: width}
	switch {
	case operand.Form == rule.Integer:
		e.require(e.Truth(rule.Fits(operand.Int, v.width)))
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

// asValue returns a value, a constant or a bool as an operand, or an int as one of the given width.
func (e *encoder) asValue(s symbol, class rule.Class, width int) *value {
	switch s.kind {
	case native.Value:
		return s.value
	case native.Int:
		e.require(e.Or(e.Fits(s.term, width, true), e.Fits(e.SExt(s.term, max(s.term.Width, width+1)), width, false)))
		s.term = e.SExt(s.term, width)
	case native.Bool:
		s.term = e.FromBool(s.term)
	}
	return &value{form: constantForm, class: class, width: s.term.Width, bits: s.term}
}

// replacement returns the value that takes the root's place.
func (e *encoder) replacement() *value {
	for _, step := range e.body.Steps {
		v := e.step(step)
		e.learn(step.Class, v.width)
		e.define(step.Result, v)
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
		return e.operands(inst.Operands[0])[0]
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
	v := &value{form: createdForm, name: valueName(inst.Result), class: inst.Class, inst: inst, op: operationOf(inst), when: when}
	v.operands = e.operands(inst.Operands...)
	v.width = e.resultWidth(v)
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

// resultWidth checks a new instruction's operands against its signature. A type error is no match.
func (e *encoder) resultWidth(v *value) int {
	widths := map[byte]int{'b': 1}
	for i, operand := range v.operands {
		letter := sizeLetter(v.op.signature[i+1])
		e.require(e.Truth(widths[letter] == 0 || widths[letter] == operand.width))
		widths[letter] = operand.width
	}
	if width := widths[sizeLetter(v.op.signature[0])]; width != 0 {
		return width
	}
	return e.newWidth(v.inst.Type, v.class)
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
	for _, own := range []bool{true, false} {
		for i, operand := range operands {
			if hasOwnWidth(operand) == own {
				values[i] = e.operand(operand)
				e.learn(operand.Class, values[i].width)
			}
		}
	}
	return values
}

func (e *encoder) operand(operand *rule.Operand) *value {
	if !hasOwnWidth(operand) || operand.Annotation != nil {
		e.operandWidth = e.newWidth(operand.Annotation, operand.Class)
	}
	if operand.Kind() == nil {
		return e.literal(operand, e.operandWidth)
	}
	s := e.named(operand)
	if isNumber(operand) {
		s.kind = native.Int
	}
	v := e.asValue(s, operand.Class, e.operandWidth)
	if operand.Annotation != nil && (v.form == constantForm || v.form == inputForm) {
		e.require(e.Truth(v.width == e.operandWidth))
	}
	return v
}

func isNumber(operand *rule.Operand) bool {
	return operand.Kind() == native.Int || operand.Form == rule.Computed && operand.Expr.IsWideLiteral()
}

func hasOwnWidth(operand *rule.Operand) bool {
	return operand.Kind() != nil && !isNumber(operand) && (operand.Form == rule.Named || !usesOperandWidth(operand.Expr))
}

func usesOperandWidth(node *rule.Expr) bool {
	return node.Op == rule.OperandWidth || slices.ContainsFunc(node.Args, usesOperandWidth)
}
