// Package solve decides whether a term can hold. It tries what is cheap first:
// simplification, small decision diagrams and samples. Only then does it ask z3.
package solve

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rewrite/rewrite/internal/diagram"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

const (
	effortUnit = 1_000_000
	// maxEffort keeps within the 32 bits in which z3 takes its limit.
	maxEffort = 4000
	// The steps of a diagram: about as long as an easy query takes; for each unit of effort; and the most that memory allows.
	smallDiagram, largeDiagram, largestDiagram = 20_000, 200_000, 4_000_000
	// z3 gets this fraction of the effort for a shortcut, and for all else once it has given up on a problem.
	briefShare = 20
	// z3 gets no more gates than this for each unit of effort, since building them does not count against its limit.
	gatesPerEffort = 60_000
)

// An Answer says whether a term can hold.
type Answer = z3.Answer

// The answers.
const (
	Unknown       = z3.Unknown
	Unsatisfiable = z3.Unsatisfiable
	Satisfiable   = z3.Satisfiable
)

// An Outcome is an answer and, if the term can hold, how.
type Outcome struct {
	Answer Answer
	Values *term.Valuation
}

// A finding is an Outcome for a term that calls no functions.
type finding struct {
	answer Answer
	model  term.Model
}

var impossible = finding{answer: Unsatisfiable}

// A Solver has a z3 of its own, started on first use. It is not safe for concurrent use.
type Solver struct {
	ctx     context.Context
	path    string
	effort  int
	session *z3.Session
	asked   int
	// err is the first failure of z3. From then on, nothing more is asked of it.
	err error
	mood
}

// A mood says which efforts are not worth making.
type mood struct {
	// brief is set for a question that is not worth much.
	brief bool
	// struggling is set once z3 has given up on the current problem.
	struggling bool
	// outgrewDiagrams is set once a large diagram has failed on it. Wider types would fare no better.
	outgrewDiagrams bool
	algebraHung     bool
	// cases and questions count what splitting has taken.
	cases, questions int
}

// New returns a Solver that runs the z3 at path, with so many million steps for a query. With no path, it only tests.
func New(ctx context.Context, path string, effort int) *Solver {
	return &Solver{ctx: ctx, path: path, effort: min(effort, maxEffort)}
}

// Close ends z3.
func (s *Solver) Close() {
	if s.session != nil {
		s.session.Close()
	}
}

// Err returns the failure that has made answers Unknown, if any.
func (s *Solver) Err() error { return cmp.Or(s.err, s.ctx.Err()) }

// Begin starts on a new problem, so that earlier ones do not affect its verdict.
func (s *Solver) Begin() {
	if s.mood = (mood{}); s.session != nil {
		s.session.Forget()
	}
}

// Briefly runs f with a fraction of the effort.
func (s *Solver) Briefly(f func()) {
	before := s.mood
	s.mood = mood{struggling: true, outgrewDiagrams: true, brief: true}
	defer func() { s.mood = before }()
	f()
}

// HasZ3 reports whether the Solver can do more than test.
func (s *Solver) HasZ3() bool { return s.path != "" }

// Asked returns how many questions have been put to z3.
func (s *Solver) Asked() int { return s.asked }

// BySamples runs f without z3.
func (s *Solver) BySamples(f func()) {
	path := s.path
	s.path = ""
	defer func() { s.path = path }()
	s.Briefly(f)
}

// Satisfy looks for values that make goal hold.
func (s *Solver) Satisfy(b *term.Builder, goal *term.Term) Outcome {
	if goal = b.Propagate(goal); goal.IsFalse() {
		return Outcome{Answer: Unsatisfiable}
	}
	if !slices.ContainsFunc(term.Reachable(goal), (*term.Term).IsFloat) {
		return s.withoutCalls(b, goal, func(plain *term.Term) finding { return s.satisfy(b, plain) })
	}
	// Most often, all that matters of floating-point arithmetic is that equal operands give equal results.
	loosely := func(opaque func(*term.Term) bool, decide func(*term.Term) finding) Outcome {
		var rewrite func(*term.Term) *term.Term
		rewrite = b.Rewriter(func(t *term.Term) *term.Term {
			if !opaque(t) {
				return nil
			} else if t = b.Rebuild(t, rewrite); t.IsFloat() {
				return b.Opaque(t)
			}
			return t
		})
		found := s.withoutCalls(b, rewrite(goal), decide)
		if found.Answer == Satisfiable && !found.Values.Holds(goal) {
			return Outcome{}
		}
		return found
	}
	found := loosely((*term.Term).IsFloat, func(plain *term.Term) finding { return s.askBriefly(plain, 4) })
	if found.Answer == Unknown {
		found = s.withoutCalls(b, goal, func(plain *term.Term) finding { return test(plain, wideTest) })
	}
	if found.Answer == Unknown { // z3's remainder is another, which rounds the quotient to the nearest.
		found = loosely(func(t *term.Term) bool { return t.Op == term.FRem }, s.askFully)
	}
	return found
}

func (s *Solver) withoutCalls(b *term.Builder, goal *term.Term, decide func(*term.Term) finding) Outcome {
	plain, complete := b.Eliminate(goal)
	if plain == nil {
		return Outcome{}
	}
	found := decide(plain)
	if found.answer != Satisfiable {
		return Outcome{Answer: found.answer}
	}
	simplify(found.model, plain)
	return Outcome{Satisfiable, complete(found.model)}
}

func (s *Solver) satisfy(b *term.Builder, goal *term.Term) finding {
	if s.path == "" && !s.brief {
		return test(goal, thoroughTest)
	}
	if len(operations(goal, isProductOrQuotient)) > 0 {
		goal = b.CancelPolynomials(goal)
	}
	if s.struggling && !s.brief { // The verdict is settled, but for a counterexample.
		if found := draw(goal, smallDiagram); found.answer != Unknown {
			return found
		}
		return test(goal, wideTest)
	}
	found := s.askBriefly(goal, 1)
	if found.answer == Unknown {
		found = test(goal, quickTest)
	}
	if found.answer == Unknown && !s.outgrewDiagrams && len(operations(goal, isProductOrQuotient)) == 0 && len(operations(goal, isVariableShift)) < 2 && inputBits(goal) <= maxDiagramBits {
		found = draw(goal, s.effort*largeDiagram)
		s.outgrewDiagrams = found.answer == Unknown
	}
	if s.brief {
		return found
	}
	if found.answer == Unknown {
		found = s.solveByCases(b, goal)
	}
	if found.answer == Unknown {
		found = s.askFully(goal)
	}
	if found.answer == Unknown {
		found = test(goal, thoroughTest)
	}
	return found
}

// maxDiagramBits is the most input for which a large diagram is worth trying.
const maxDiagramBits = 600

func inputBits(goal *term.Term) (bits int) {
	for _, t := range term.Reachable(goal) {
		if t.Op == term.Var {
			bits += t.Bits()
		}
	}
	return bits
}

// draw tries to decide goal by its diagram.
func draw(goal *term.Term, steps int) finding {
	switch model, decided := diagram.Solve(goal, min(steps, largestDiagram)); {
	case !decided:
		return finding{}
	case model == nil:
		return impossible
	default:
		return finding{Satisfiable, model}
	}
}

// askBriefly tries a small diagram, and then z3 with some fractions of the effort.
func (s *Solver) askBriefly(goal *term.Term, shares int) finding {
	if found := draw(goal, smallDiagram); found.answer != Unknown {
		return found
	}
	return s.ask(goal, nil, shares)
}

func (s *Solver) askFully(goal *term.Term) finding {
	if s.struggling {
		return s.ask(goal, nil, 1)
	}
	found := s.ask(goal, nil, briefShare)
	s.struggling = found.answer == Unknown
	return found
}

// ask puts a question to z3, unless trying every input is cheaper.
func (s *Solver) ask(goal *term.Term, universal []*term.Term, shares int) (found finding) {
	if universal == nil {
		found = exhaust(term.Compile(goal), quickTest)
	}
	if s.path == "" || found.answer != Unknown || s.Err() != nil || gates(goal) > gatesPerEffort*max(s.effort*shares/briefShare, 5) {
		return found
	}
	if !s.start() {
		return found
	}
	s.asked++
	found.answer, found.model, s.err = s.session.Check(goal, universal, s.effort*effortUnit/briefShare*shares)
	if s.err == nil && found.answer == Satisfiable && universal == nil && !found.model.Holds(goal) {
		s.err = errors.New("z3 and the evaluator disagree about a counterexample")
	}
	if s.err != nil {
		return finding{}
	}
	return found
}

// start reports whether z3 is there to be asked.
func (s *Solver) start() bool {
	if s.session == nil && s.path != "" && s.Err() == nil {
		s.session, s.err = z3.Start(s.ctx, s.path)
	}
	return s.session != nil && s.path != "" && s.Err() == nil
}

// gates estimates the size of a term's circuit.
func gates(goal *term.Term) (total int) {
	for _, t := range term.Reachable(goal) {
		switch width := t.Bits(); {
		case t.Op == term.Const || t.Op == term.Concat || t.Op == term.Extract || t.Op == term.SExt:
		case t.IsFloat():
			total += 8 * width * width
		case isProductOrQuotient(t):
			total += 2 * width * width
		case isVariableShift(t):
			total += 6 * width
		case t.Op == term.Var:
			total += width
		default:
			total += t.Args[len(t.Operands())-1].Bits()
		}
	}
	return total
}
