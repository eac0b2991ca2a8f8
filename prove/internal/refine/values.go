package refine

// This file reads values. Each use of a value is a reading of its own, since
// each use of undef, and of what is computed from it, may see another number.

import (
	"fmt"
	"iter"
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// maxSteps bounds the readings that one reader makes, which can grow exponentially with a rule's length.
const maxSteps = 1 << 16

type form uint8

const (
	inputForm form = iota
	constantForm
	undefForm
	poisonForm
	matchedForm // an instruction of the pattern
	createdForm // an instruction of the replacement
	eitherForm  // the first operand if when holds, and else the second
)

// A value is an operand or an instruction at one Assignment.
type value struct {
	form  form
	name  string
	class rule.Class
	width int
	bits  *term.Term // a constant's

	inst      *rule.Instruction
	op        *operation
	operands  []*value
	predicate *term.Term
	flags     map[ir.Flags]*term.Term // a created instruction's
	when      *term.Term              // unless it holds, a created instruction is its first operand

	frozen *reading // a freeze's one result
	used   bool     // whether the replacement has read it
	reads  int      // how often it has, for an input
}

func (v *value) isPair() bool { return v.op != nil && v.op.signature[0] == 'S' }

// A reading is what one use of a value sees.
type reading struct {
	bits *term.Term
	// extra is the second field of {T, i1}, or tells apart two provenances of a pointer.
	extra  *term.Term
	poison *term.Term
	// ub holds if computing the value has undefined behaviour.
	ub *term.Term
}

func (e *encoder) plain(bits *term.Term) reading { return reading{bits, e.False, e.False, e.False} }

func (e *encoder) either(condition *term.Term, yes, no reading) reading {
	return reading{
		e.If(condition, yes.bits, no.bits), e.If(condition, yes.extra, no.extra),
		e.If(condition, yes.poison, no.poison), e.If(condition, yes.ub, no.ub),
	}
}

// pick returns one member of the set that an input is.
func (e *encoder) pick(input *value, i int) reading {
	r := e.plain(e.Var(fmt.Sprint(input.name, "#", i), input.width))
	r.poison = e.Var(input.name+"#poison", term.Bool)
	if e.isPointer(input.class) {
		r.extra = e.Var(input.name+"#provenance", term.Bool)
	}
	return r
}

func (e *encoder) isPointer(class rule.Class) bool {
	return e.pointers && class != noClass && e.leaderOf(class) == e.leaderOf(e.variant.Root().Class)
}

type side uint8

const (
	patternSide     side = iota // picks as suits the rule
	analysisSide                // sees the pattern, and every pick
	replacementSide             // picks as suits the counterexample
)

// A reader reads values for one side.
type reader struct {
	*encoder
	side side
	log  *[]*execution

	// choices and options are an odometer over the picks, in the order that they are made.
	choices, options []int
	position         int
	undefsRead       int
	steps            int
}

// every yields each way to read the values once.
func (r *reader) every(values ...*value) iter.Seq[[]reading] {
	return func(yield func([]reading) bool) {
		for more := true; more; more = r.advance() {
			r.position, r.undefsRead = 0, 0
			readings := make([]reading, len(values))
			for i, v := range values {
				readings[i] = r.read(v)
			}
			if !yield(readings) {
				return
			}
		}
	}
}

func (r *reader) advance() bool {
	for i := range r.choices {
		if r.choices[i] = (r.choices[i] + 1) % r.options[i]; r.choices[i] != 0 {
			return true
		}
	}
	return false
}

func (r *reader) read(v *value) reading {
	if r.steps++; r.steps > maxSteps {
		notCovered("it uses its values too many times to try every reading of undef")
	}
	v.used = v.used || r.side == replacementSide
	switch v.form {
	case inputForm:
		return r.pick(v, r.choose(v))
	case constantForm:
		return r.plain(v.bits)
	case undefForm:
		seen := r.plain(r.undef(v.width))
		if r.isPointer(v.class) {
			seen.extra = r.Is(r.undef(1), 1)
		}
		return seen
	case poisonForm:
		return reading{r.Int(v.width, 0), r.False, r.True, r.False}
	case eitherForm:
		return r.either(v.when, r.read(v.operands[0]), r.read(v.operands[1]))
	}
	if v.inst.Op != ir.OpFreeze {
		return r.execute(v)
	}
	// Other users may have seen a matched freeze, so the pattern has no say in its result.
	if v.frozen == nil {
		frozen := (&reader{encoder: r.encoder, side: replacementSide, log: r.log}).execute(v)
		v.frozen = &frozen
	}
	return *v.frozen
}

func (r *reader) choose(input *value) int {
	if r.side == replacementSide {
		if input.reads++; input.reads > max(r.picks[input.name], 1) {
			r.picks[input.name], r.learnt = input.reads, true
		}
		return input.reads - 1
	}
	if r.position == len(r.choices) {
		r.choices, r.options = append(r.choices, 0), append(r.options, max(r.picks[input.name], 1))
	}
	r.position++
	return r.choices[r.position-1]
}

func (r *reader) undef(width int) *term.Term {
	if r.side != patternSide {
		return r.freshVar(width)
	}
	if r.undefsRead == len(r.undefs) {
		r.undefs = append(r.undefs, r.freshVar(width))
	}
	r.undefsRead++
	return r.undefs[r.undefsRead-1]
}

func (r *reader) execute(v *value) reading {
	x := &execution{encoder: r.encoder, of: v, flags: r.flagsOf(v), reading: r.plain(nil)}
	for _, operand := range v.operands {
		got := r.read(operand)
		x.operands = append(x.operands, got)
		x.poison, x.ub = r.Or(x.poison, got.poison), r.Or(x.ub, got.ub)
	}
	x.a, x.b = x.operands[0].bits, x.operands[min(1, len(x.operands)-1)].bits
	skipped := x.operands[0]
	skipped.ub = x.ub
	v.op.apply(x)
	if v.inst.Intrinsic != nil && v.form == matchedForm && r.seesTolerated(v) {
		x.outOfRange = r.tolerated(v, "range")
		x.poisonIf(x.outOfRange)
	}
	if v.when != nil {
		x.reading = r.either(v.when, x.reading, skipped)
	}
	if r.log != nil {
		*r.log = append(*r.log, x)
	}
	return x.reading
}

// integerFlags are the flags that covered instructions can have.
var integerFlags = []ir.Flags{ir.NUW, ir.NSW, ir.Exact, ir.Disjoint, ir.NonNeg, ir.SameSign}

// seesTolerated reports whether a matched instruction may have flags, or a call a range, that
// the pattern does not write. Those that nothing but the pattern sees are left out: they only
// add poison to it, so the rule is hardest to justify without them.
func (r *reader) seesTolerated(v *value) bool {
	switch r.side {
	case patternSide:
		return r.observed[v.inst]
	case replacementSide:
		return !slices.Contains(r.body.Weakened, v.inst)
	}
	return true
}

func (r *reader) flagsOf(v *value) map[ir.Flags]*term.Term {
	if v.form == createdForm {
		return v.flags
	}
	flags := map[ir.Flags]*term.Term{}
	for _, flag := range integerFlags {
		if v.inst.Flags.Has(flag) || r.seesTolerated(v) && v.inst.Op.AllowedFlags().Has(flag) {
			flags[flag] = r.hasFlag(v, flag)
		}
	}
	return flags
}

// hasFlag returns whether a value had a flag when the pattern matched.
func (e *encoder) hasFlag(v *value, flag ir.Flags) *term.Term {
	switch {
	case v.form == eitherForm:
		return e.If(v.when, e.hasFlag(v.operands[0], flag), e.hasFlag(v.operands[1], flag))
	case v.form == inputForm:
	case v.form != matchedForm || !v.inst.Op.AllowedFlags().Has(flag):
		return e.False
	case v.inst.Flags.Has(flag):
		return e.True
	}
	return e.tolerated(v, flag.String())
}

// tolerated returns the unknown for something that the pattern neither requires of a value nor forbids.
func (e *encoder) tolerated(v *value, what string) *term.Term {
	if v.form == matchedForm && !e.observed[v.inst] {
		e.observed[v.inst], e.learnt = true, true
	}
	return e.Var(v.name+"#"+what, term.Bool)
}
