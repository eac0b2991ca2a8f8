// Package refine turns a rule into a pair of runs for package symbolic: the pattern is
// the source and the replacement is the target. Constants, predicates and tolerated
// flags are unknowns, and the guard is an assumption.
package refine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/solve"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// NotCovered is the error for a rule that is outside the prover's semantics. It is the reason.
type NotCovered = symbolic.NotCovered

func notCovered(format string, args ...any) { panic(NotCovered(fmt.Sprintf(format, args...))) }

// noMatch ends an encoding at types for which the engine would not apply the rule.
type noMatch struct{}

// undecided ends an encoding that must be made once for each of some options.
type undecided struct {
	question string
	options  int
}

// certainTrips bounds the loops in the meaning of an intrinsic, whose trips must not depend on its arguments.
const certainTrips = 256

// maxCases bounds the encodings at one Assignment.
const maxCases = 2048

// A Claim is that one variant of a rule is right. It is not safe for concurrent use.
type Claim struct {
	variant *rule.Variant
	body    *rule.Body
	*typing
	// Holes are the constants of the replacement that are left unknown, for the caller to solve for.
	Holes []*rule.Operand

	// observed has the instructions whose tolerated flags matter, which only encoding the whole rule reveals.
	observed map[*rule.Instruction]bool
	learnt   bool // whether the last encoding added to it
}

// NewClaim returns the claim, or NotCovered.
func NewClaim(variant *rule.Variant) (claim *Claim, err error) {
	defer symbolic.Catch(&err)
	c := &Claim{variant: variant, body: variant.Body(), observed: map[*rule.Instruction]bool{}}
	c.typing = inferTypes(variant, c.body)
	return c, nil
}

// A Problem is one case of a Claim at one Assignment.
type Problem struct {
	*symbolic.Comparison
	// Matches has the conditions under which the engine may apply the rule.
	Matches []*term.Term
	// Ignored, if not empty, is what the encoding leaves open, so that a counterexample means nothing.
	Ignored NotCovered

	encoder *encoder
}

// At returns the problems at some types. There are none if the rule cannot match there.
func (c *Claim) At(types *Assignment, inputs symbolic.Definedness) (problems []*Problem, err error) {
	defer func() {
		if large, ok := errors.AsType[symbolic.TooLarge](err); ok {
			err = NotCovered(large)
		}
	}()
	defer symbolic.Catch(&err)
	pending, seen := []map[string]int{{}}, map[string]bool{}
	for cases := 0; len(pending) > 0; cases++ {
		if cases == maxCases {
			notCovered("its guard makes too many cases")
		}
		decisions := pending[0]
		problem, open := c.encode(types, inputs, decisions)
		for option := range open.options {
			next := maps.Clone(decisions)
			if !isSplit(open.question, 0) { // The answer may change what comes before it, and so which conditions the splits were on.
				maps.DeleteFunc(next, isSplit)
			}
			if next[open.question] = option; !seen[fmt.Sprint(next)] {
				pending, seen[fmt.Sprint(next)] = append(pending, next), true
			}
		}
		if pending = pending[1:]; problem != nil {
			problems = append(problems, problem)
		}
	}
	return problems, nil
}

func (c *Claim) encode(types *Assignment, inputs symbolic.Definedness, decisions map[string]int) (problem *Problem, open undecided) {
	defer func() {
		switch reason := recover().(type) {
		case nil, noMatch:
		case undecided:
			open = reason
		default:
			panic(reason)
		}
	}()
	for {
		c.learnt = false
		if p := newEncoder(c, types, inputs, decisions).problem(); !c.learnt {
			return p, open
		}
	}
}

// CanMatch asks whether the guard can hold.
func (p *Problem) CanMatch(s *solve.Solver) solve.Answer {
	return s.Answer(p.Question(p.Matches...)).Answer
}

// An encoder builds one Problem.
type encoder struct {
	*symbolic.World
	*Claim
	*Assignment
	decisions map[string]int
	// learntTypes has the type of each leading class, from the first value of it that was seen.
	learntTypes map[rule.Class]*ir.Type

	names   map[*rule.Var]symbol
	matches *term.Term
	// promises are what the analyses say of their answers. Each holds for every reading of undef.
	promises []*term.Term
	ignored  NotCovered
	// operandWidth is that of the operand whose $(...) is being encoded.
	operandWidth int

	// splits has what this case takes some conditions to be.
	splits map[*term.Term]bool
	// unbound says why nothing is known of some names.
	unbound map[*rule.Var]NotCovered

	// These are the replacement's.
	flow       *flow
	course     *course
	newEdges   []newEdge
	redirected *term.Term

	blockNames []namedBlock
	rests      map[int][]*value

	root      *value
	inputs    []*value
	wildcards int
	found     map[string]*value // what guard functions have given, by the call
	answers   []answer
	holes     map[int]*term.Term
}

func newEncoder(c *Claim, types *Assignment, inputs symbolic.Definedness, decisions map[string]int) *encoder {
	options := symbolic.Options{Inputs: inputs, Certain: certainTrips, NullIsValid: types.Caution == NullIsValid}
	if c.library != nil {
		options.Trips, options.Definitions = c.libraryTrips(), c.libraryFunctionNamed
	}
	w := symbolic.NewWorld(types.layout(), options)
	if types.Caution == Flushing {
		w.FlushAnyhow()
	}
	return &encoder{
		World: w, Claim: c, Assignment: types, decisions: decisions,
		learntTypes: map[rule.Class]*ir.Type{}, names: map[*rule.Var]symbol{}, found: map[string]*value{}, holes: map[int]*term.Term{}, matches: w.True,
		splits: map[*term.Term]bool{}, unbound: map[*rule.Var]NotCovered{}, rests: map[int][]*value{},
	}
}

// require adds a condition for matching.
func (e *encoder) require(condition *term.Term) {
	if e.matches = e.And(e.matches, condition); e.matches.IsFalse() {
		panic(noMatch{})
	}
}

func (e *encoder) promise(condition *term.Term) {
	if !condition.IsTrue() && !slices.Contains(e.promises, condition) {
		e.promises = append(e.promises, condition)
	}
}

// decide returns which of some options holds in this case.
func (e *encoder) decide(question string, options int) int {
	option, decided := e.decisions[question]
	if !decided {
		panic(undecided{question, options})
	}
	return option
}

func isSplit(question string, _ int) bool { return strings.HasPrefix(question, "split ") }

// split makes one case in which a condition holds, and one in which it does not.
func (e *encoder) split(condition *term.Term) bool {
	if condition.Op == term.Const {
		return condition.IsTrue()
	}
	holds, known := e.splits[condition]
	if !known {
		holds = e.decide(fmt.Sprint("split ", len(e.splits)), 2) == 1
		e.splits[condition] = holds
		e.require(e.Eq(condition, e.Truth(holds)))
	}
	return holds
}

// attempt runs f, and returns why it is not covered, or "".
func attempt(f func()) (reason NotCovered) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case NotCovered:
			reason = caught
		default:
			panic(caught)
		}
	}()
	f()
	return ""
}

// ignore notes that something may be anything here, though it cannot in fact.
func (e *encoder) ignore(format string, args ...any) {
	if e.ignored == "" {
		e.ignored = NotCovered(fmt.Sprintf(format, args...))
	}
}

func (e *encoder) problem() *Problem {
	e.pattern()
	for _, clause := range e.body.Clauses {
		e.clause(clause)
	}
	result := e.replacement()
	var comparison *symbolic.Comparison
	if e.exits {
		comparison = e.compareExits()
	} else {
		comparison = e.compareResults(result)
	}
	if e.Source.MayBeCut() || e.Target.MayBeCut() {
		if e.library == nil {
			notCovered("the meaning of an intrinsic has a loop whose trips are not fixed")
		}
		e.Assignment.OnStrings = true
	}
	return &Problem{Comparison: comparison, Matches: append([]*term.Term{e.matches}, e.promises...), Ignored: e.ignored, encoder: e}
}

func (e *encoder) compareResults(result *value) *symbolic.Comparison {
	e.require(e.Truth(result.typ == e.root.typ))
	before, after := e.use(e.Source, e.root), e.use(e.Target, result)
	if result.form != createdForm {
		e.Target.Note(func(*symbolic.Story) string { return e.root.name + " =" }, after)
	}
	e.outliveRoot()
	e.Source.Exit(before)
	e.Target.Exit(after)
	return e.Contrast()
}
