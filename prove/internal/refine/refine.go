// Package refine states, as a term, what it takes for a rule to be wrong: its
// guard holds, and its replacement does something that its pattern cannot.
//
// A bound value is poison, or a set of numbers from which each use picks afresh;
// undef is the set of all. The rule is right if, whatever the replacement picks,
// the pattern can pick so as to match it. The pattern is worst off when the set
// holds nothing but what the replacement picked, so those picks are the only
// variables, and the pattern's options are a finite list.
package refine

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// NotCovered is the error for a rule that is outside the prover's semantics. It is the reason.
type NotCovered string

func (n NotCovered) Error() string { return string(n) }

// noMatch ends an encoding at types for which the engine would not apply the rule.
type noMatch struct{}

func notCovered(format string, args ...any) { panic(NotCovered(fmt.Sprintf(format, args...))) }

// catch turns the two ways of abandoning an encoding into results.
func catch(err *error) {
	switch reason := recover().(type) {
	case nil, noMatch:
	case NotCovered:
		*err = reason
	default:
		panic(reason)
	}
}

// A Claim is that one variant of a rule is right. It is not safe for concurrent use.
type Claim struct {
	variant *rule.Variant
	body    *rule.Body
	types   *typing

	// The pattern's encoding depends on these, which only encoding the rest reveals.
	picks    map[string]int             // how often the replacement reads each bound value
	observed map[*rule.Instruction]bool // the instructions whose tolerated flags matter
	learnt   bool                       // whether the last encoding added to either
}

// NewClaim returns the claim, or NotCovered.
func NewClaim(variant *rule.Variant) (claim *Claim, err error) {
	body := variant.Body()
	defer catch(&err)
	c := &Claim{variant: variant, body: body, picks: map[string]int{}, observed: map[*rule.Instruction]bool{}}
	c.types = inferTypes(variant, body)
	return c, nil
}

// A Problem is a Claim at one Assignment.
type Problem struct {
	*term.Builder
	// Matches holds when the engine may apply the rule.
	Matches *term.Term
	// Wrong holds, for every value of Undefs, when the rule matches and should not.
	Wrong *term.Term
	// Undefs are what the pattern makes of each `undef` that is written in it.
	Undefs []*term.Term
	// Outcome is the replacement's result, and Inputs are the bound values and constants.
	Outcome *term.Term
	Inputs  []*term.Term
	// FirstPick maps the later picks from each bound value to the first.
	// Substituting it leaves the case in which no input is undef.
	FirstPick map[*term.Term]*term.Term

	encoder *encoder
}

// At returns the problem for integers, or nil if the rule cannot match at these types.
func (c *Claim) At(widths Assignment) (*Problem, error) { return c.encode(widths, false) }

// OnPointers returns the problem in which the result is a pointer, which has a
// provenance that comparisons do not see; or nil if the result cannot be one.
func (c *Claim) OnPointers(widths Assignment) (*Problem, error) {
	if !c.mayBePointer(c.variant.Root().Class) {
		return nil, nil
	}
	return c.encode(widths, true)
}

func (c *Claim) encode(widths Assignment, pointers bool) (problem *Problem, err error) {
	defer catch(&err)
	for {
		c.learnt = false
		if p := newEncoder(c, widths, pointers).problem(); !c.learnt {
			return p, nil
		}
	}
}

// An encoder builds one Problem.
type encoder struct {
	*term.Builder
	*Claim
	assignment Assignment
	pointers   bool
	// learntWidths has the width of each leading class, from the first value of it that was seen.
	learntWidths map[rule.Class]int

	names   map[*rule.Var]symbol
	matches *term.Term
	// assumed is what the analyses promise of their answers. It can always hold.
	assumed *term.Term
	// operandWidth is that of the operand whose $(...) is being encoded.
	operandWidth int

	inputs  []*value
	created []*value
	undefs  []*term.Term
	fresh   int
	story
}

func newEncoder(c *Claim, widths Assignment, pointers bool) *encoder {
	b := term.NewBuilder()
	return &encoder{
		Builder: b, Claim: c, assignment: widths, pointers: pointers, learntWidths: map[rule.Class]int{},
		names: map[*rule.Var]symbol{}, matches: b.True, assumed: b.True,
	}
}

// require adds a condition for matching.
func (e *encoder) require(condition *term.Term) {
	if e.matches = e.And(e.matches, condition); e.matches.IsFalse() {
		panic(noMatch{})
	}
}

func (e *encoder) freshVar(width int) *term.Term {
	e.fresh++
	return e.Var(fmt.Sprint("#", e.fresh), width)
}

func (e *encoder) problem() *Problem {
	root := e.pattern()
	for _, clause := range e.body.Clauses {
		e.clause(clause)
	}
	result := e.replacement()
	e.require(e.Truth(result.width == root.width))
	if result.isPair() != root.isPair() && result.form != constantForm && result.form != poisonForm {
		notCovered("whole vectors and aggregates")
	}
	wrong := e.violation(root, result)
	p := &Problem{
		Builder: e.Builder, Matches: e.And(e.matches, e.assumed), Undefs: e.undefs, Outcome: e.after.bits,
		FirstPick: map[*term.Term]*term.Term{}, encoder: e,
	}
	p.Wrong = e.And(p.Matches, wrong)
	for _, input := range e.inputs {
		if input.form == constantForm {
			p.Inputs = append(p.Inputs, input.bits)
			continue
		}
		p.Inputs = append(p.Inputs, e.pick(input, 0).bits)
		for i := 1; i < e.picks[input.name]; i++ {
			p.FirstPick[e.pick(input, i).bits] = e.pick(input, 0).bits
		}
	}
	return p
}

// violation returns whether result does something that no reading of root does.
func (e *encoder) violation(root, result *value) *term.Term {
	target := &reader{encoder: e, side: replacementSide, log: &e.replacementLog}
	e.after, e.unsteady = target.read(result), e.False
	for _, created := range e.created {
		if !created.used {
			e.after.ub = e.Or(e.after.ub, target.read(created).ub)
		}
	}
	if e.rootIsFreeze = root.inst.Op == ir.OpFreeze; e.rootIsFreeze {
		// A freeze may give any value for poison, but must give the same to every use.
		root, e.unsteady = root.operands[0], e.differ(e.after, target.read(result))
	}
	wrong := e.True
	source := &reader{encoder: e, side: patternSide, log: &e.patternLog}
	for readings := range source.every(root) {
		before := readings[0]
		if source.log != nil {
			e.before, source.log = before, nil
		}
		worse := e.And(e.Not(before.poison), e.Or(e.after.poison, e.differ(before, e.after)))
		if e.rootIsFreeze {
			worse = e.Or(worse, e.after.poison, e.unsteady)
		}
		wrong = e.And(wrong, e.Not(before.ub), e.Or(e.after.ub, worse))
	}
	return wrong
}

func (e *encoder) differ(a, b reading) *term.Term {
	return e.Or(e.Differ(a.bits, b.bits), e.Differ(a.extra, b.extra))
}
