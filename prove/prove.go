// Package prove decides whether rules are right: whether each replacement
// refines its pattern whenever the guard holds. Package refine states that as a
// term; this one searches for a counterexample, with z3 or by testing.
package prove

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

// MaxWidth bounds Options.Widths.
const MaxWidth = refine.MaxWidth

// DefaultEffort lets z3 work on one query for a few seconds.
const DefaultEffort = 10

// maxEffort keeps within the 32 bits in which z3 takes its limit.
const maxEffort = 4000

// usualWidths are tried for every open type, beside those that a rule names.
var usualWidths = []int{1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64}

// Options say how to prove.
type Options struct {
	// Solver is the path of z3. With none, rules are only tested.
	Solver string
	// Widths, if any, replace the usual and the named ones.
	Widths []int
	// Effort bounds each query, in millions of z3's resource units.
	Effort int
	// Workers is how many variants are worked on at once.
	Workers int
}

// Rules decides each rule and reports the results in order, as they become known.
// It stops at the first error, which is a fault in a rule or in the solver.
func Rules(rules []*engine.Rule, options Options, report func(*Result)) error {
	options.Effort = min(options.Effort, maxEffort)
	var variants []*rule.Variant
	for _, r := range rules {
		variants = append(variants, r.Compiled().Variants()...)
	}
	ctx, stop := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()

	findings, queue := make([]chan finding, len(variants)), make(chan int, len(variants))
	for i := range variants {
		findings[i] = make(chan finding, 1)
		queue <- i
	}
	close(queue)
	for range min(max(options.Workers, 1), len(variants)) {
		workers.Go(func() {
			w := worker{ctx: ctx, Options: options}
			defer w.close()
			for i := range queue {
				findings[i] <- w.examine(variants[i])
			}
		})
	}
	pending := findings
	for _, r := range rules {
		ofRule := make([]finding, len(r.Compiled().Forms.Get()))
		for i := range ofRule {
			if ofRule[i], pending = <-pending[0], pending[1:]; ofRule[i].err != nil {
				return r.At.Errorf("cannot prove %s: %v", r.Compiled().Short, ofRule[i].err)
			}
		}
		report(summarize(r, ofRule, options.Solver != ""))
	}
	return nil
}

// A finding is what became of one variant.
type finding struct {
	label string
	err   error

	uncovered      refine.NotCovered
	counterexample []string
	// widths are those at which it was checked; open lists those among them that were not proved.
	widths, open []int
	assignments  int
	guard        z3.Answer // whether it can hold
	// losesProvenance is set if the variant is right for integers and wrong for pointers.
	losesProvenance bool
}

// A worker has a solver of its own, started on first use.
type worker struct {
	Options
	ctx     context.Context
	session *z3.Session
	// struggling is set once the solver has given up on the current variant.
	struggling bool
	// outgrewDiagrams is set once a large diagram has failed on it. Wider types would fare no better.
	outgrewDiagrams bool
}

func (w *worker) close() {
	if w.session != nil {
		w.session.Close()
	}
}

func (w *worker) examine(variant *rule.Variant) finding {
	if w.struggling, w.outgrewDiagrams = false, false; w.session != nil {
		w.session.Forget()
	}
	f := finding{label: variant.Label, guard: z3.Unsatisfiable}
	claim, err := refine.NewClaim(variant)
	if err == nil {
		err = w.examineClaim(claim, &f)
	}
	if !errors.As(err, &f.uncovered) {
		f.err = err
	}
	return f
}

func (w *worker) examineClaim(claim *refine.Claim, f *finding) error {
	widths := w.Widths
	if len(widths) == 0 {
		widths = slices.Concat(usualWidths, claim.NamedWidths())
	}
	assignments := claim.Assignments(sortedOnce(widths))
	for _, assignment := range assignments {
		problem, err := claim.At(assignment)
		if err = errors.Join(err, w.ctx.Err()); err == nil && problem != nil {
			err = w.examineProblem(problem, claim.Width(assignment), f)
		}
		if err != nil || f.counterexample != nil {
			return err
		}
	}
	return w.examinePointers(claim, assignments, f)
}

// examinePointers tries a rule whose result may be a pointer, at the widest types that it matches.
func (w *worker) examinePointers(claim *refine.Claim, assignments []refine.Assignment, f *finding) error {
	for _, assignment := range slices.Backward(assignments) {
		problem, err := claim.OnPointers(assignment)
		switch {
		case err != nil:
			return err
		case problem == nil:
			continue
		case f.guard == z3.Unsatisfiable && test(problem.Matches, thoroughTest).answer == z3.Satisfiable:
			return refine.NotCovered("pointers")
		}
		found, err := w.refute(problem)
		f.losesProvenance = found.answer == z3.Satisfiable
		return err
	}
	return nil
}

func (w *worker) examineProblem(problem *refine.Problem, width int, f *finding) error {
	found, err := w.refute(problem)
	if err != nil {
		return err
	}
	f.widths, f.assignments = append(f.widths, width), f.assignments+1
	switch found.answer {
	case z3.Satisfiable:
		f.counterexample = problem.Explain(found.model)
		return nil
	case z3.Unknown:
		f.open = append(f.open, width)
	}
	if f.guard == z3.Satisfiable {
		return nil
	}
	if found = test(problem.Matches, quickTest); found.answer == z3.Unknown {
		found, err = w.satisfy(problem.Builder, problem.Matches)
	}
	if found.answer != z3.Unsatisfiable {
		f.guard = found.answer
	}
	return err
}

func sortedOnce(widths []int) []int { return slices.Compact(slices.Sorted(slices.Values(widths))) }
