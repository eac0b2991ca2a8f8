package prove

// This file decides one problem: it picks between evaluation and z3, and cuts
// down what z3 finds hard.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/diagram"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/term"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

const (
	effortUnit = 1_000_000
	// The steps of a diagram: about as long as an easy query takes; for each unit of effort; and the most that memory allows.
	smallDiagram, largeDiagram, largestDiagram = 20_000, 200_000, 4_000_000
	// z3 gets this fraction of the effort for a shortcut, and for all else once it has given up on a variant.
	briefShare = 20
	// Operations up to this width are left to z3 whole.
	easyWidth = 6
)

// An outcome says whether a term can hold and, if so, how.
type outcome struct {
	answer z3.Answer
	model  term.Model
}

var impossible = outcome{answer: z3.Unsatisfiable}

// refute looks for a counterexample, and prefers one without undef.
func (w *worker) refute(p *refine.Problem) (outcome, error) {
	found, err := w.satisfyForAllUndefs(p, p.Wrong)
	if err != nil || found.answer == z3.Unsatisfiable || len(p.FirstPick) == 0 {
		return found, err
	}
	plain, err := w.satisfyForAllUndefs(p, p.Substitute(p.Wrong, p.FirstPick))
	if plain.answer != z3.Satisfiable {
		return found, err
	}
	for later, first := range p.FirstPick {
		plain.model[later] = plain.model.Value(first)
	}
	return plain, nil
}

// satisfyForAllUndefs looks for inputs with which goal holds whatever the pattern makes of its undefs.
func (w *worker) satisfyForAllUndefs(p *refine.Problem, goal *term.Term) (outcome, error) {
	const mostGuesses = 256
	guessed, complete, guesses := goal, true, 1
	for _, undef := range p.Undefs {
		candidates, all := guessesFor(p, undef)
		if guesses *= len(candidates); guesses > mostGuesses {
			candidates, all = candidates[:1], false
		}
		each := p.True
		for _, candidate := range candidates {
			each = p.And(each, p.Substitute(guessed, map[*term.Term]*term.Term{undef: candidate}))
		}
		guessed, complete = each, complete && all
	}
	found, err := w.satisfy(p.Builder, guessed)
	switch {
	case err != nil || found.answer == z3.Unsatisfiable:
		return found, err
	case !complete:
		return w.ask(goal, p.Undefs, w.struggling)
	case found.answer == z3.Satisfiable:
		simplify(found.model, guessed)
	}
	return found, nil
}

// guessesFor lists what a pattern is likely to want of an undef, and says whether that is every value.
func guessesFor(p *refine.Problem, undef *term.Term) (guesses []*term.Term, all bool) {
	const narrow = 3
	width := undef.Width
	if width <= narrow {
		for n := range 1 << width {
			guesses = append(guesses, p.Int(width, n))
		}
		return guesses, true
	}
	result := p.ZExt(p.Outcome, width)
	guesses = []*term.Term{p.Int(width, 0), p.Int(width, -1), result}
	for _, input := range p.Inputs {
		if input.Width == width {
			guesses = append(guesses, input, p.Apply(term.Xor, result, input), p.Apply(term.Add, result, input),
				p.Apply(term.Sub, result, input), p.Apply(term.Sub, input, result))
		}
	}
	return guesses, false
}

// satisfy looks for values that make goal hold.
func (w *worker) satisfy(b *term.Builder, goal *term.Term) (outcome, error) {
	if w.Solver == "" {
		return test(goal, thoroughTest), nil
	}
	found, err := w.askBriefly(goal)
	if err != nil || found.answer != z3.Unknown {
		return found, err
	}
	if found = test(goal, quickTest); found.answer == z3.Unknown && !w.outgrewDiagrams && len(operations(goal, isProductOrQuotient)) == 0 {
		found = draw(goal, w.Effort*largeDiagram)
		w.outgrewDiagrams = found.answer == z3.Unknown
	}
	if found.answer == z3.Unknown {
		found, err = w.solveByCases(b, goal)
	}
	if err == nil && found.answer == z3.Unknown && !w.struggling {
		found, err = w.ask(goal, nil, false)
		w.struggling = found.answer == z3.Unknown
	}
	if err == nil && found.answer == z3.Unknown {
		found = test(goal, thoroughTest)
	}
	return found, err
}

// draw tries to decide goal by its diagram.
func draw(goal *term.Term, steps int) outcome {
	switch model, decided := diagram.Solve(goal, min(steps, largestDiagram)); {
	case !decided:
		return outcome{}
	case model == nil:
		return impossible
	default:
		return outcome{z3.Satisfiable, model}
	}
}

// askBriefly tries a small diagram, and then z3 with a fraction of the effort.
func (w *worker) askBriefly(goal *term.Term) (outcome, error) {
	if found := draw(goal, smallDiagram); found.answer != z3.Unknown {
		return found, nil
	}
	return w.ask(goal, nil, true)
}

// ask puts a question to z3, unless trying every input is cheaper.
func (w *worker) ask(goal *term.Term, universal []*term.Term, briefly bool) (found outcome, err error) {
	if universal == nil {
		found = exhaust(term.Compile(goal), quickTest)
	}
	if w.Solver == "" || found.answer != z3.Unknown {
		return found, nil
	}
	if w.session == nil {
		if w.session, err = z3.Start(w.ctx, w.Solver); err != nil {
			return found, err
		}
	}
	effort := w.Effort * effortUnit
	if briefly {
		effort /= briefShare
	}
	found.answer, found.model, err = w.session.Check(goal, universal, effort)
	if err == nil && found.answer == z3.Satisfiable && !found.model.Holds(goal) {
		err = errors.New("z3 and the evaluator disagree about a counterexample")
	}
	return found, err
}

// operations lists the wide operations of one kind.
func operations(goal *term.Term, wanted func(*term.Term) bool) []*term.Term {
	return slices.DeleteFunc(term.Reachable(goal), func(t *term.Term) bool { return t.Width <= easyWidth || !wanted(t) })
}

func isProductOrQuotient(t *term.Term) bool { return term.Mul <= t.Op && t.Op <= term.SRem }

func isVariableShift(t *term.Term) bool {
	return term.Shl <= t.Op && t.Op <= term.AShr && t.Args[1].Op != term.Const
}

// solveByCases tries to do without the hard operations. Either their results do not
// matter, or one of their inputs can only be a power of two, a shift amount or
// the like, and each such value is tried in turn.
func (w *worker) solveByCases(b *term.Builder, goal *term.Term) (outcome, error) {
	hard := operations(goal, isProductOrQuotient)
	if len(hard) == 0 {
		hard = operations(goal, isVariableShift)
	}
	if len(hard) == 0 {
		return outcome{}, nil
	}
	opaque := map[*term.Term]*term.Term{}
	var inputs []*term.Term
	for _, operation := range hard {
		opaque[operation] = b.Var(fmt.Sprint("#opaque", operation.ID), operation.Width)
		if isVariableShift(operation) {
			operation = operation.Args[1]
		}
		for _, v := range term.Compile(operation).Vars {
			if v.Width > easyWidth && !slices.Contains(inputs, v) {
				inputs = append(inputs, v)
			}
		}
	}
	loose := b.Substitute(goal, opaque)
	if found, err := w.askBriefly(loose); err != nil || found.answer == z3.Unsatisfiable {
		return found, err
	}
	for _, input := range inputs {
		cases, elsewhere := specialValues(input.Width), loose
		for _, v := range cases {
			elsewhere = b.And(elsewhere, b.Differ(input, b.Const(v)))
		}
		if found, err := w.askBriefly(elsewhere); err != nil {
			return found, err
		} else if found.answer == z3.Unsatisfiable {
			return w.solveEach(b, goal, input, cases)
		}
	}
	return outcome{}, nil
}

func (w *worker) solveEach(b *term.Builder, goal, input *term.Term, cases []ir.Int) (outcome, error) {
	for _, v := range cases {
		found, err := w.askBriefly(b.Substitute(goal, map[*term.Term]*term.Term{input: b.Const(v)}))
		if found.answer == z3.Satisfiable {
			found.model[input] = v
		}
		if err != nil || found.answer != z3.Unsatisfiable {
			return found, err
		}
	}
	return impossible, nil
}

// specialValues lists the shift amounts, and the powers of two with their neighbours and negations.
func specialValues(width int) (values []ir.Int) {
	one := ir.NewInt(width, 1)
	for n := range width {
		power := one.Shl(n)
		for _, v := range []ir.Int{ir.NewInt(width, int64(n)), power, power.Neg(), power.Sub(one), power.Add(one)} {
			if !slices.ContainsFunc(values, v.Eq) {
				values = append(values, v)
			}
		}
	}
	return values
}
