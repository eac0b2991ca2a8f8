package prove

// This file decides one problem: it picks between evaluation and z3, and cuts
// down what z3 finds hard.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/prove/refine"
	"github.com/rewrite/rewrite/internal/prove/term"
	"github.com/rewrite/rewrite/internal/prove/z3"
	"github.com/rewrite/rewrite/ir"
)

const (
	effortUnit = 1_000_000
	// Once z3 has given up on a variant, it gets this fraction of the effort at the remaining types.
	strugglingShare = 20
	// Multipliers and dividers up to this width are left to z3 whole.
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
		return w.ask(goal, p.Undefs)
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
	hard := hardOperations(goal)
	if len(hard) == 0 {
		return w.solve(goal)
	}
	if found := test(goal, quickTest); found.answer != z3.Unknown {
		return found, nil
	}
	found, err := w.solveByCases(b, goal, hard)
	if err == nil && found.answer == z3.Unknown {
		found, err = w.solve(goal)
	}
	return found, err
}

// solve evaluates goal everywhere if that is cheaper than z3, and tests it if z3 gives up.
func (w *worker) solve(goal *term.Term) (outcome, error) {
	if found := exhaust(term.Compile(goal), quickTest); found.answer != z3.Unknown {
		return found, nil
	}
	found, err := w.ask(goal, nil)
	if err == nil && found.answer == z3.Unknown {
		w.struggling = true
		return test(goal, thoroughTest), nil
	}
	if found.answer == z3.Satisfiable && !found.model.Holds(goal) {
		return found, errors.New("z3 and the evaluator disagree about a counterexample")
	}
	return found, err
}

func (w *worker) ask(goal *term.Term, universal []*term.Term) (found outcome, err error) {
	if w.Solver == "" {
		return found, nil
	}
	if w.session == nil {
		if w.session, err = z3.Start(w.ctx, w.Solver); err != nil {
			return found, err
		}
	}
	effort := w.Effort * effortUnit
	if w.struggling {
		effort /= strugglingShare
	}
	found.answer, found.model, err = w.session.Check(goal, universal, effort)
	return found, err
}

// hardOperations lists the wide multiplications and divisions.
func hardOperations(goal *term.Term) []*term.Term {
	return slices.DeleteFunc(term.Reachable(goal), func(t *term.Term) bool {
		return t.Op < term.Mul || t.Op > term.SRem || t.Width <= easyWidth
	})
}

// solveByCases tries to do without the hard operations. Either their results do not
// matter, or one of their inputs can only be a power of two, a shift amount or
// the like, and each such value is tried in turn.
func (w *worker) solveByCases(b *term.Builder, goal *term.Term, hard []*term.Term) (outcome, error) {
	opaque := map[*term.Term]*term.Term{}
	var inputs []*term.Term
	for _, operation := range hard {
		opaque[operation] = b.Var(fmt.Sprint("#opaque", operation.ID), operation.Width)
		for _, v := range term.Compile(operation).Vars {
			if v.Width > easyWidth && !slices.Contains(inputs, v) {
				inputs = append(inputs, v)
			}
		}
	}
	loose := b.Substitute(goal, opaque)
	if found, err := w.ask(loose, nil); err != nil || found.answer == z3.Unsatisfiable {
		return found, err
	}
	for _, input := range slices.Backward(inputs) {
		cases, elsewhere := specialValues(input.Width), loose
		for _, v := range cases {
			elsewhere = b.And(elsewhere, b.Differ(input, b.Const(v)))
		}
		if found, err := w.ask(elsewhere, nil); err != nil {
			return found, err
		} else if found.answer == z3.Unsatisfiable {
			return w.solveEach(b, goal, input, cases)
		}
	}
	return outcome{}, nil
}

func (w *worker) solveEach(b *term.Builder, goal, input *term.Term, cases []ir.Int) (outcome, error) {
	for _, v := range cases {
		found, err := w.solve(b.Substitute(goal, map[*term.Term]*term.Term{input: b.Const(v)}))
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
