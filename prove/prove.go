// Package prove decides whether one piece of IR refines another: a function its earlier
// version, or a rule's replacement its pattern. It asks z3 what it cannot settle itself.
package prove

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/solve"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// MaxWidth bounds Options.Widths.
const MaxWidth = refine.MaxWidth

// DefaultEffort lets z3 work on one query for a few seconds.
const DefaultEffort = 10

// Options say how to prove.
type Options struct {
	// Solver is the path of z3. With none, rules are only tested.
	Solver string
	// Widths, if any, replace the usual and the named ones of a rule's integer types.
	Widths []int
	// Effort bounds each query, in millions of z3's resource units.
	Effort int
	// Workers is how many variants are worked on at once.
	Workers int
}

// Rules decides each rule and reports the results in order, as they become known.
// It stops at the first error, which is a fault in a rule or in the solver.
func Rules(rules []*engine.Rule, options Options, report func(*Result)) error {
	var variants []*rule.Variant
	for _, r := range rules {
		variants = append(variants, rule.Of(r).Variants()...)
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
			solver := solve.New(ctx, options.Solver, options.Effort)
			defer solver.Close()
			for i := range queue {
				findings[i] <- examine(solver, variants[i], options.Widths)
			}
		})
	}
	pending := findings
	for _, r := range rules {
		ofRule := make([]finding, rule.Of(r).Tests.Len())
		for i := range ofRule {
			if ofRule[i], pending = <-pending[0], pending[1:]; ofRule[i].err != nil {
				return r.At.Errorf("cannot prove %s: %v", rule.Of(r).Short, ofRule[i].err)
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
	// witness has the counterexample's constants and widths.
	witness refine.Instance
	// doubt says why a difference that was found may not be real.
	doubt string
	// checked has the types that the verdict is about; open, those among them that were not proved.
	checked, open []*refine.Assignment
	guard         solve.Answer // whether it can hold
	// outOfReach is set once a later tier has proved too hard.
	outOfReach bool
	// cautions are the unusual settings in which the variant is wrong.
	cautions []refine.Caution
}

// An examination is the work on one variant.
type examination struct {
	*solve.Solver
	claim *refine.Claim
	finding
}

func examine(solver *solve.Solver, variant *rule.Variant, widths []int) finding {
	solver.Begin()
	x := &examination{Solver: solver, finding: finding{label: variant.Label, guard: solve.Unsatisfiable}}
	var assignments []*refine.Assignment
	if x.claim, x.err = refine.NewClaim(variant); x.err == nil {
		assignments, x.err = x.claim.Assignments(widths)
	}
	for len(assignments) > 0 && x.goesOn() {
		n := 1
		for n < len(assignments) && assignments[n].Tier == assignments[0].Tier && assignments[n].Caution == assignments[0].Caution {
			n++
		}
		x.examineTier(assignments[:n])
		assignments = assignments[n:]
	}
	if errors.As(x.err, &x.uncovered) {
		x.err = nil
	}
	x.err = cmp.Or(solver.Err(), x.err)
	return x.finding
}

func (x *examination) goesOn() bool { return x.err == nil && x.Err() == nil && x.counterexample == nil }

// examineTier gives the whole effort to the first tier in which the rule matches. A later one counts if it is easily proved.
func (x *examination) examineTier(tier []*refine.Assignment) {
	switch caution := tier[0].Caution; {
	case x.guard == solve.Unsatisfiable && caution <= refine.Provenance:
		x.checked, x.open = nil, nil
		for _, types := range tier {
			if matches, answer := x.decide(types, len(x.open) > 0 && x.HasZ3()); matches {
				if x.checked = append(x.checked, types); answer == solve.Unknown {
					x.open = append(x.open, types)
				}
			}
		}
	case caution == refine.NoCaution:
		var proved []*refine.Assignment
		hard, limit := len(x.open) > 0 || x.outOfReach, x.Asked()+maxLaterQuestions
		x.Briefly(func() {
			for _, types := range tier {
				hard = hard || x.Asked() > limit
				if matches, answer := x.decide(types, hard); matches {
					proved, hard = append(proved, types), hard || answer == solve.Unknown
				}
			}
		})
		if x.outOfReach = hard; !hard {
			x.checked = append(x.checked, proved...)
		}
	case len(x.checked) > 0 && tier[0].Tier == x.checked[0].Tier:
		before := x.finding
		x.Briefly(func() {
			for _, types := range tier[max(len(tier)-maxCautionTries, 0):] {
				x.decide(types, false)
			}
		})
		if x.counterexample != nil {
			before.cautions = append(before.cautions, caution)
		}
		x.finding = before
	}
}

const (
	// maxCautionTries is at how many assignments a rule is tried in an unusual setting.
	maxCautionTries = 12
	// maxLaterQuestions is how often z3 is asked about a later tier.
	maxLaterQuestions = 16
)

// decide reports whether the rule can match at some types, and whether it can be wrong there.
// Once a proof is out of reach, all that is still worth looking for is an easy counterexample.
func (x *examination) decide(types *refine.Assignment, hopeless bool) (matches bool, wrong solve.Answer) {
	if hopeless {
		x.BySamples(func() { matches, wrong = x.decide(types, false) })
		return matches, wrong
	}
	if !x.goesOn() {
		return false, solve.Unknown
	}
	var problems []*refine.Problem
	problems, x.err = x.claim.At(types, symbolic.PartlyUndef)
	wrong = solve.Unsatisfiable
	for _, p := range problems {
		found, doubt := p.Refute(x.Solver, p.Matches...)
		switch {
		case p.Ignored != "" && (found.Answer == solve.Satisfiable || doubt != ""):
			x.err = p.Ignored
			return true, solve.Unknown
		case found.Answer == solve.Satisfiable:
			x.explain(types, p, found)
			return true, solve.Satisfiable
		case found.Answer == solve.Unknown:
			wrong, x.doubt = solve.Unknown, cmp.Or(x.doubt, doubt)
		}
		if x.guard != solve.Satisfiable {
			if answer := p.CanMatch(x.Solver); answer != solve.Unsatisfiable {
				x.guard = answer
			}
		}
	}
	return len(problems) > 0, wrong
}

// explain prefers a counterexample in which no input is undef.
func (x *examination) explain(types *refine.Assignment, p *refine.Problem, found solve.Outcome) {
	x.counterexample, x.witness = p.Explain(found.Values), p.Instance(found.Values)
	plain, _ := x.claim.At(types, symbolic.NeverUndef)
	for _, p := range plain {
		if found, _ = p.Refute(x.Solver, p.Matches...); found.Answer == solve.Satisfiable && p.Ignored == "" {
			x.counterexample = p.Explain(found.Values)
			return
		}
	}
}
