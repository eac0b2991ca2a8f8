package prove

// This file gives package learn its prover.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/learn"
	"github.com/rewrite/rewrite/prove/internal/solve"
)

// A Lesson is what was learned.
type Lesson struct {
	// Rules is a formatted rules file. It is empty if there is a Counterexample to the pair.
	Rules          string
	Counterexample *Result
	// Wrong is set if the pair is wrong, or a rule that could not be mended.
	Wrong bool
	// Notes say what could not be freed, what was changed, and what the shipped rules make of it.
	Notes []string
}

// LearnPair returns a rule of some name that turns before into after, as general as can be proved.
func LearnPair(before, after *ir.Function, name string, options Options) (*Lesson, error) {
	verifier := NewVerifier(options, DefaultUnroll)
	result, err := verifier.Verify(before, after)
	if verifier.Close(); err != nil {
		return nil, err
	}
	verdict := string(result.Verdict) + result.Summary
	switch {
	case result.Verdict == Counterexample:
		return &Lesson{Counterexample: result, Wrong: true}, nil
	case result.Summary == gaveUp:
		verdict = ""
	case result.Verdict != Proved && result.Verdict != Bounded:
		return nil, fmt.Errorf("the pair is %s", verdict)
	}
	return learning(options, func(l *learn.Learner, lesson *Lesson) (err error) {
		lesson.Rules, err = l.Pair(before, after, name, verdict)
		return err
	})
}

// LearnRules returns a rules file in which wrong rules are mended, and right ones have weaker guards.
func LearnRules(file engine.Rules, extensions []engine.Extension, options Options) (*Lesson, error) {
	return learning(options, func(l *learn.Learner, lesson *Lesson) error {
		l.Extensions = extensions
		rules, isRight, err := l.Rules(file.Name, file.Text)
		lesson.Rules, lesson.Wrong = rules, !isRight
		return err
	})
}

func learning(options Options, work func(*learn.Learner, *Lesson) error) (*Lesson, error) {
	quick, thorough := solve.New(context.Background(), options.Solver, 1), solve.New(context.Background(), options.Solver, options.Effort)
	defer quick.Close()
	defer thorough.Close()
	l := &learn.Learner{Decide: func(r *engine.Rule, widths []int) learn.Finding {
		if widths == nil {
			return decideFor(thorough, r, nil)
		}
		return decideFor(quick, r, widths)
	}}
	lesson := &Lesson{}
	err := work(l, lesson)
	lesson.Notes = l.Notes
	return lesson, cmp.Or(quick.Err(), thorough.Err(), err)
}

func decideFor(solver *solve.Solver, r *engine.Rule, widths []int) learn.Finding {
	var findings []finding
	t := tally{}
	for i, variant := range rule.Of(r).Variants() {
		f := examine(solver, variant, widths)
		if f.err != nil {
			return learn.Finding{Verdict: f.err.Error()}
		} else if f.counterexample != nil {
			return learn.Finding{Refuted: true, Verdict: string(Counterexample), Witness: f.witness, Variant: i}
		}
		findings = append(findings, f)
		t.add(f)
	}
	result := summarize(r, findings, true)
	found := learn.Finding{
		Proved: result.Verdict == Proved, Uncovered: result.Verdict == NotCovered, NeverApplies: result.NeverApplies,
		Verdict: string(result.Verdict) + result.Summary, Cautions: t.cautions,
	}
	for _, types := range t.checked {
		found.Floats = append(found.Floats, types.Floats...)
	}
	if open := scopeOf(t.open).widths; result.Verdict == Unknown && t.doubt == "" && len(open) > 0 {
		found.Held = slices.DeleteFunc(scopeOf(t.checked).widths, func(width int) bool { return width >= open[0] })
	}
	return found
}
