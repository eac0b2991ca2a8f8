package prove

// This file decides whether one function refines another.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/solve"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// DefaultUnroll is how many trips of a loop are followed.
const DefaultUnroll = 4

// certainTrips is how many are followed besides, as long as the loop cannot have ended.
const certainTrips = 32

// A Verifier compares functions. It is not safe for concurrent use.
type Verifier struct {
	solver *solve.Solver
	unroll int
}

// NewVerifier returns a Verifier that uses the options' Solver and Effort, and
// follows each loop for so many trips. Close must be called.
func NewVerifier(options Options, unroll int) *Verifier {
	return &Verifier{solve.New(context.Background(), options.Solver, options.Effort), unroll}
}

// Close ends the solver.
func (v *Verifier) Close() { v.solver.Close() }

// Verify decides whether after refines before. An error is a failure of the solver.
func (v *Verifier) Verify(before, after *ir.Function) (*Result, error) {
	v.solver.Begin()
	p := pair{v.solver, before, after, symbolic.Options{Trips: v.unroll - 1, Certain: certainTrips}}
	result, err := p.verdict()
	if _, ok := errors.AsType[symbolic.TooLarge](err); ok {
		result = &Result{Verdict: Unknown, Summary: ": " + err.Error()}
	} else if err != nil {
		result = &Result{Verdict: NotCovered, Summary: ": " + err.Error()}
	}
	return result, v.solver.Err()
}

type pair struct {
	*solve.Solver
	before, after *ir.Function
	options       symbolic.Options
}

func (p *pair) compare() *symbolic.Comparison {
	w := symbolic.NewWorld(p.before.Module.Layout, p.options)
	if w.Run(p.before, p.after); w.Overran && p.options.Certain > 0 {
		p.options.Certain = 0
		return p.compare()
	}
	return w.Contrast()
}

// verdict first takes inputs to be numbers or poison, which is far cheaper, and then lets them be undef.
func (p *pair) verdict() (result *Result, err error) {
	defer symbolic.Catch(&err)
	var bounds []string
	c := p.compare()
	result = p.refute(c)
	if result != nil && c.Copies() && result.Summary != gaveUp {
		p.options.PlainCopies = true
		c = p.compare()
		if plain := p.refute(c); plain == nil || plain.Verdict == Counterexample || result.Verdict == Counterexample {
			result, bounds = plain, append(bounds, "if the memory that it copies holds neither poison nor part of a pointer")
		}
	}
	if result != nil {
		return result, nil
	}
	p.Briefly(func() {
		if p.Answer(c.Question(c.Cut())).Answer == solve.Unsatisfiable {
			return
		}
		bounds = slices.Insert(bounds, 0, fmt.Sprintf("within %d trips of each loop", p.options.Trips+1))
		if p.Answer(c.Question(c.Ends())).Answer == solve.Unsatisfiable {
			result = &Result{Verdict: Unknown, Summary: ": no run ends " + bounds[0]}
		}
	})
	if result != nil {
		return result, nil
	}
	var details []string
	if partly := p.withUndef(symbolic.PartlyUndef); partly != nil {
		if bounds = append(bounds, "if no argument is undef"); partly.Verdict == Counterexample {
			// As in Alive2, by which LLVM's own passes are judged, an argument is undef in whole or not at all.
			if result = p.withUndef(symbolic.WhollyUndef); result != nil && result.Verdict == Counterexample {
				return result, nil
			}
			details = symbolic.Section("warning: they differ if an argument is undef in part", partly.Details)
		}
	}
	if len(bounds) > 0 {
		return &Result{Verdict: Bounded, Summary: ": no difference " + strings.Join(bounds, ", and "), Details: details}, nil
	}
	return &Result{Verdict: Proved}, nil
}

func (p *pair) withUndef(inputs symbolic.Definedness) (result *Result) {
	var err error
	defer func() {
		if err != nil {
			result = &Result{Verdict: Unknown}
		}
	}()
	defer symbolic.Catch(&err)
	p.options.Inputs = inputs
	c := p.compare()
	if c.Question(c.Wrong()); c.ReadsTwice() || inputs == symbolic.WhollyUndef {
		p.Briefly(func() { result = p.refute(c) })
	}
	return result
}

const gaveUp = ": the solver gave up"

// refute returns nil if the two runs cannot differ.
func (p *pair) refute(c *symbolic.Comparison) *Result {
	found, doubt := c.Refute(p.Solver)
	switch {
	case found.Answer == solve.Unsatisfiable:
		return nil
	case doubt != "":
		return &Result{Verdict: Unknown, Summary: ": " + doubt}
	case found.Answer == solve.Unknown:
		return &Result{Verdict: Unknown, Summary: gaveUp}
	}
	s := c.Story(found.Values, "the source", "the target")
	if in, ok := s.Concrete(); ok && interp.CanReplay(p.before) && interp.CanReplay(p.after) {
		if refines, err := interp.Refines(p.before, p.after, in); refines && err == nil {
			return &Result{Verdict: Unknown, Summary: ": the interpreter does not confirm the difference that was found"}
		}
	}
	inputs, source, target, reason := s.Inputs(), s.Trace(c.Source), s.Trace(c.Target), s.Reason()
	return &Result{Verdict: Counterexample, Details: slices.Concat(
		symbolic.Section("inputs", inputs), symbolic.Section("memory", s.Memory()),
		symbolic.Section("source", source), symbolic.Section("target", target), []string{reason},
	)}
}
