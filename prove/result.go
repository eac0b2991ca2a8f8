package prove

// This file sums up a rule's variants in a verdict.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/solve"
)

// A Verdict is the word that a rule's line starts with.
type Verdict string

// The verdicts.
const (
	Proved Verdict = "proved"
	// Bounded says that no difference lies within the bounds that the summary states.
	Bounded        Verdict = "bounded"
	Tested         Verdict = "tested"
	Unknown        Verdict = "unknown"
	NotCovered     Verdict = "not covered"
	Counterexample Verdict = "counterexample"
)

// Totals sums up a run over some things: "7 rules: 5 proved, 2 not covered".
func Totals(things string, counts map[Verdict]int) string {
	var parts []string
	total := 0
	for _, verdict := range []Verdict{Proved, Bounded, Tested, Unknown, NotCovered, Counterexample} {
		if total += counts[verdict]; counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", verdict))
		}
	}
	return fmt.Sprintf("%d %s: %s", total, things, strings.Join(parts, ", "))
}

// A Result is what is known of one rule, or of one pair of functions.
type Result struct {
	// Rule is nil for functions.
	Rule    *engine.Rule
	Verdict Verdict
	// Summary continues the verdict's line, and Details are further lines.
	Summary string
	Details []string
	// NeverApplies is set if the rule was shown to match nothing.
	NeverApplies bool
	// Warns is set if the details warn that it is wrong in some unusual setting.
	Warns bool
}

// Text is the result as it is shown, under the given name.
func (r *Result) Text(name string) string {
	return strings.Join(append([]string{name + ": " + string(r.Verdict) + r.Summary}, r.Details...), "\n  ") + "\n"
}

var warnings = map[refine.Caution]string{
	refine.Provenance:     "wrong for pointers, where it can give one that compares equal but has another provenance; guard it with is_int",
	refine.NarrowPointers: "wrong where pointers have 32 bits; guard it with index_type",
	refine.NullIsValid:    "wrong where an object may lie at null; guard it with is_null_valid",
	refine.Flushing:       "wrong where denormal numbers are flushed; guard it with has_default_float_mode",
}

// tally is the findings of a rule's variants, put together.
type tally struct {
	finding
	// assignments is the most that any variant has; last, the highest tier that all have reached.
	assignments, last                           int
	covered, idle, unwitnessed, uncoveredLabels []string
}

func summarize(r *engine.Rule, findings []finding, solved bool) *Result {
	t := tally{last: math.MaxInt}
	for _, f := range findings {
		if f.counterexample != nil {
			return &Result{Rule: r, Verdict: Counterexample, Summary: among([]string{f.label}), Details: f.counterexample}
		}
		t.add(f)
	}
	result := &Result{Rule: r, Warns: len(t.cautions) > 0}
	result.Verdict, result.Summary = t.verdict(solved)
	switch {
	case t.uncovered != "":
		if len(t.covered) > 0 {
			result.Details = append(result.Details, "the other variants: "+string(result.Verdict)+result.Summary)
		}
		result.Verdict, result.Summary = NotCovered, ": "+string(t.uncovered)
		if len(t.uncoveredLabels) < len(findings) {
			result.Summary += among(t.uncoveredLabels)
		}
	case len(t.covered) == 0:
		result.NeverApplies = true
	case len(t.idle) > 0:
		result.Details = append(result.Details, "note: it never applies"+among(t.idle))
	}
	for _, caution := range slices.Compact(slices.Sorted(slices.Values(t.cautions))) {
		result.Details = append(result.Details, "warning: "+warnings[caution])
	}
	return result
}

func (t *tally) add(f finding) {
	switch {
	case f.uncovered != "":
		if t.uncoveredLabels = append(t.uncoveredLabels, f.label); t.uncovered == "" {
			t.uncovered = f.uncovered
		}
		return
	case f.guard == solve.Unsatisfiable:
		t.idle = append(t.idle, f.label)
		return
	case f.guard == solve.Unknown:
		t.unwitnessed = append(t.unwitnessed, f.label)
	}
	t.covered = append(t.covered, f.label)
	t.checked, t.open = append(t.checked, f.checked...), append(t.open, f.open...)
	t.doubt, t.cautions = cmp.Or(t.doubt, f.doubt), append(t.cautions, f.cautions...)
	t.assignments = max(t.assignments, len(listed(f.checked)))
	if reached := f.checked[len(f.checked)-1].Tier; f.outOfReach {
		t.last = min(t.last, reached)
	}
}

// listed leaves out the types that a verdict need not mention.
func listed(all []*refine.Assignment) []*refine.Assignment {
	usual := slices.DeleteFunc(slices.Clone(all), func(a *refine.Assignment) bool { return a.Incidental || a.BigEndian })
	if len(usual) == 0 {
		return all
	}
	return usual
}

func (t *tally) verdict(solved bool) (Verdict, string) {
	if len(t.covered) == 0 {
		return Unknown, ": it never applies: its guard can never hold, or its types never fit, at the widths tried"
	} else if len(t.unwitnessed) == len(t.covered) {
		return Unknown, ": no input was found for which its guard holds"
	}
	open := scopeOf(t.open)
	closed := scopeOf(slices.DeleteFunc(listed(t.checked), func(a *refine.Assignment) bool { return a.Tier > t.last }))
	count := ""
	if t.assignments > len(closed.widths) && len(closed.floats)+len(closed.lanes) == 0 && len(closed.widths) > 0 {
		count = fmt.Sprintf(", in %d assignments of types", t.assignments)
	}
	closed.widths = slices.DeleteFunc(closed.widths, func(width int) bool { return slices.Contains(open.widths, width) })
	holds := len(closed.widths) > 0 && len(open.widths) > 0
	switch {
	case len(t.open) > 0 && t.doubt != "":
		return Unknown, ": " + t.doubt
	case !solved && len(t.open) == 0:
		return Tested, " on every input" + closed.String() + count
	case !solved && !holds:
		return Tested, " on samples" + open.String() + count
	case !solved:
		return Tested, " on every input" + closed.String() + " and on samples" + open.String() + count
	case len(t.open) == 0:
		return Proved, closed.String() + count
	}
	summary := ": the solver gave up" + open.String() + ", where samples show nothing wrong"
	if holds {
		summary += "; it holds" + closed.String()
	}
	return Unknown, summary + count
}

// A scope describes some assignments of types.
type scope struct {
	widths, lanes []int
	floats        []string
	onStrings     bool
}

func scopeOf(assignments []*refine.Assignment) (s scope) {
	for _, a := range assignments {
		s.onStrings = s.onStrings || a.OnStrings
		if s.lanes = append(s.lanes, a.Lanes...); a.Width > 0 {
			s.widths = append(s.widths, a.Width)
		}
	}
	for _, t := range []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double} {
		if slices.ContainsFunc(assignments, func(a *refine.Assignment) bool { return slices.Contains(a.Floats, t) }) {
			s.floats = append(s.floats, t.Name)
		}
	}
	return scope{sortedOnce(s.widths), sortedOnce(s.lanes), s.floats, s.onStrings}
}

func sortedOnce(numbers []int) []int { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

// String continues a sentence: " at widths 8, 16; for half, float; with vectors of 1-2, 4".
func (s scope) String() string {
	var parts []string
	if len(s.widths) == 1 {
		parts = append(parts, " at width "+listNumbers(s.widths))
	} else if len(s.widths) > 1 {
		parts = append(parts, " at widths "+listNumbers(s.widths))
	}
	if len(s.floats) > 0 {
		parts = append(parts, " for "+strings.Join(s.floats, ", "))
	}
	if len(s.lanes) > 0 {
		parts = append(parts, " with "+listNumbers(s.lanes)+" lanes")
	}
	if s.onStrings {
		parts = append(parts, fmt.Sprintf(" on strings of up to %d bytes", refine.MaxString))
	}
	return strings.Join(parts, ";")
}

// among names some variants, if they have names.
func among(labels []string) string {
	const shown = 4
	switch {
	case labels[0] == "":
		return ""
	case len(labels) > shown:
		return fmt.Sprintf("%s and %d more", among(labels[:shown]), len(labels)-shown)
	}
	return " for " + strings.Join(labels, "; ")
}

// listNumbers prints sorted numbers with runs shortened: "1-8, 16".
func listNumbers(numbers []int) string {
	var runs []string
	for start, end := 0, 0; start < len(numbers); start = end + 1 {
		for end = start; end+1 < len(numbers) && numbers[end+1] == numbers[end]+1; {
			end++
		}
		run := fmt.Sprint(numbers[start])
		if end > start {
			run += fmt.Sprint("-", numbers[end])
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ", ")
}
