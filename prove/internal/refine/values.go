package refine

// This file holds a rule's values. Each is computed by a run when that first needs it.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

type form uint8

const (
	inputForm form = iota
	constantForm
	undefForm
	poisonForm
	matchedForm   // an instruction of the pattern
	createdForm   // an instruction of the replacement
	foundForm     // what a guard function gives
	unwrittenForm // an instruction of a block, of which the pattern says nothing
	eitherForm    // the first operand if when holds, and else the second
)

// A value is an operand or an instruction at one Assignment.
type value struct {
	form  form
	name  string
	class rule.Class
	typ   *ir.Type
	bits  *term.Term // of each lane, if it is a constant number

	inst     *rule.Instruction
	action   *symbolic.Instruction // with no flags, if it is matched
	operands []*value
	when     *term.Term
	text     *text // what it points to, if that is constant
	// edges are the blocks that a terminator of the pattern leads to.
	edges []*term.Term
	// Of an unwritten instruction, it may be known whether it is speculatable, or which block it starts.
	harmless, starts *term.Term

	compute func(*symbolic.Machine) *symbolic.Value
	seen    map[*symbolic.Machine]*symbolic.Value
}

// on returns the value as a run has it.
func (v *value) on(m *symbolic.Machine) *symbolic.Value {
	if v.seen[m] == nil {
		computed := v.compute(m)
		if v.seen == nil {
			v.seen = map[*symbolic.Machine]*symbolic.Value{}
		}
		v.seen[m] = computed
	}
	return v.seen[m]
}

func always(v *symbolic.Value) func(*symbolic.Machine) *symbolic.Value {
	return func(*symbolic.Machine) *symbolic.Value { return v }
}

func (e *encoder) use(m *symbolic.Machine, v *value) *symbolic.Value { return m.Use(v.on(m)) }

// analysed returns a reading of a value as an analysis sees it, with every flag that it may have.
func (e *encoder) analysed(v *value) *symbolic.Value {
	e.observeAll(v)
	seen := v.on(e.Source)
	e.Source.Site = "an analysis"
	return e.Source.Again(seen)
}

func (e *encoder) observeAll(v *value) {
	if v.form == matchedForm {
		e.observe(v)
	}
	for _, operand := range v.operands {
		e.observeAll(operand)
	}
}

func (e *encoder) observe(v *value) {
	if !e.observed[v.inst] {
		e.observed[v.inst], e.learnt = true, true
	}
}

func (e *encoder) number(class rule.Class, t *ir.Type, bits *term.Term) *value {
	return &value{form: constantForm, class: class, typ: t, bits: bits, compute: always(e.Splat(t, bits))}
}

// execute runs an instruction, and notes it for a counterexample.
func (e *encoder) execute(m *symbolic.Machine, v *value) *symbolic.Value {
	for _, operand := range v.operands {
		operand.on(m)
	}
	m.Site = v.name
	operands := make([]*symbolic.Value, len(v.operands))
	for i, operand := range v.operands {
		operands[i] = e.use(m, operand)
	}
	in, outOfRange := *v.action, e.False
	if v.form == matchedForm {
		in.Flags = e.matchedFlags(m, v)
		if v.inst.Intrinsic != nil && v.typ != ir.Void && e.keeps(m, v, true) {
			outOfRange = e.tolerated(v, "range")
		}
	}
	result := &symbolic.Value{Type: v.typ}
	m.Note(func(s *symbolic.Story) string { return showInstruction(s, v, &in, operands, outOfRange) }, result)
	if isUnknownCall(v.inst) {
		result.Lanes = e.callUnknown(m, v, in, operands).Lanes
	} else {
		result.Lanes = m.Execute(&in, operands).Lanes
	}
	result.Lanes = m.Either(outOfRange, m.Poison(v.typ), result).Lanes
	return result
}

func (e *encoder) callUnknown(m *symbolic.Machine, v *value, in symbolic.Instruction, args []*symbolic.Value) *symbolic.Value {
	isLibrarys := e.libraryFunction(v.inst) != nil
	if f := e.meaningOf(v.inst); f != nil && (!isLibrarys || v.form == createdForm || e.decisions[libraryQuestion(v)] == 1) {
		e.require(e.Truth(slices.EqualFunc(f.Params, args, func(p *ir.Value, arg *symbolic.Value) bool { return p.Type == arg.Type })))
		if in.Intrinsic = mathName(f); isLibrarys && in.Intrinsic != "" {
			return e.callMath(m, v, in, args)
		}
		return m.CallKnown(f, args)
	}
	callee := v.inst.Callee
	if v.inst.CallsFamily() {
		notCovered("a family of intrinsics")
	}
	if callee == nil || callee.Form != rule.Global {
		notCovered("a call of a function that is not named")
	}
	e.ignore("@%s has no stated meaning", callee.Name)
	return m.CallNamed(callee.Name, args, v.typ)
}

// keeps reports whether a run sees what a matched instruction may have beyond what the pattern
// writes. What only the pattern sees is left out: it only adds poison, so the rule is hardest to justify without it.
func (e *encoder) keeps(m *symbolic.Machine, v *value, makesPoison bool) bool {
	if m == e.Source {
		return e.observed[v.inst]
	}
	return !makesPoison || !slices.Contains(e.body.Weakened, e.origin[v.inst])
}

// allowedFlags returns the flags that an instruction can have at its type.
func allowedFlags(v *value) ir.Flags {
	allowed := v.inst.Op.AllowedFlags()
	if v.inst.Op != ir.OpFCmp && !v.typ.Scalar().IsFloat() {
		allowed &^= ir.FastMath
	}
	return allowed
}

func (e *encoder) matchedFlags(m *symbolic.Machine, v *value) map[ir.Flags]*term.Term {
	flags := map[ir.Flags]*term.Term{}
	for _, flag := range symbolic.AllFlags {
		if v.inst.Flags.Has(flag) || allowedFlags(v).Has(flag) && e.keeps(m, v, ir.PoisonFlags.Has(flag)) {
			flags[flag] = e.hasFlag(v, flag)
		}
	}
	return flags
}

// hasFlag returns whether a value had a flag when the pattern matched.
func (e *encoder) hasFlag(v *value, flag ir.Flags) *term.Term {
	switch {
	case flag&(flag-1) != 0:
		return e.And(e.hasFlag(v, flag&-flag), e.hasFlag(v, flag&(flag-1)))
	case v.form == eitherForm:
		return e.If(v.when, e.hasFlag(v.operands[0], flag), e.hasFlag(v.operands[1], flag))
	case v.form == inputForm || v.form == foundForm:
	case v.form != matchedForm || !allowedFlags(v).Has(flag):
		return e.False
	case v.inst.Flags.Has(flag):
		return e.True
	case flag == ir.NUSW:
		return e.Or(e.hasFlag(v, ir.InBounds), e.tolerated(v, "nusw"))
	}
	return e.tolerated(v, flag.String())
}

// tolerated returns the unknown for something that the pattern neither requires of a value nor forbids.
func (e *encoder) tolerated(v *value, what string) *term.Term {
	if v.form == matchedForm {
		e.observe(v)
	}
	return e.Var(v.name+"#"+what, term.Bool)
}
