package prove

// This file sums up a rule's variants in a verdict.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

// A Verdict is the word that a rule's line starts with.
type Verdict string

// The verdicts.
const (
	Proved         Verdict = "proved"
	Tested         Verdict = "tested"
	Unknown        Verdict = "unknown"
	NotCovered     Verdict = "not covered"
	Counterexample Verdict = "counterexample"
)

// Totals sums up a run: "7 rules: 5 proved, 2 not covered".
func Totals(counts map[Verdict]int) string {
	var parts []string
	rules := 0
	for _, verdict := range []Verdict{Proved, Tested, Unknown, NotCovered, Counterexample} {
		if rules += counts[verdict]; counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", verdict))
		}
	}
	return fmt.Sprintf("%d rules: %s", rules, strings.Join(parts, ", "))
}

// A Result is what is known of one rule.
type Result struct {
	Rule    *engine.Rule
	Verdict Verdict
	// Summary continues the verdict's line, and Details are further lines.
	Summary string
	Details []string
	// NeverApplies is set if the rule was shown to match nothing.
	NeverApplies bool
	// LosesProvenance is set if the rule is right for integers and wrong for pointers.
	LosesProvenance bool
}

// Text is the result as it is shown, under the given name.
func (r *Result) Text(name string) string {
	return strings.Join(append([]string{name + ": " + string(r.Verdict) + r.Summary}, r.Details...), "\n  ") + "\n"
}

// tally is the findings of a rule's variants, put together.
type tally struct {
	finding
	covered, idle, unwitnessed, uncoveredLabels []string
}

func summarize(r *engine.Rule, findings []finding, solved bool) *Result {
	var t tally
	for _, f := range findings {
		if f.counterexample != nil {
			return &Result{Rule: r, Verdict: Counterexample, Summary: among([]string{f.label}), Details: f.counterexample}
		}
		t.add(f)
	}
	result := &Result{Rule: r, LosesProvenance: t.losesProvenance}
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
	if t.losesProvenance {
		result.Details = append(result.Details,
			"warning: wrong for pointers, where it can give one that compares equal but has another provenance; guard it with is_int")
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
	case f.guard == z3.Unsatisfiable:
		t.idle = append(t.idle, f.label)
		return
	case f.guard == z3.Unknown:
		t.unwitnessed = append(t.unwitnessed, f.label)
	}
	t.covered = append(t.covered, f.label)
	t.widths, t.open = append(t.widths, f.widths...), append(t.open, f.open...)
	t.assignments = max(t.assignments, f.assignments)
	t.losesProvenance = t.losesProvenance || f.losesProvenance
}

func (t *tally) verdict(solved bool) (Verdict, string) {
	all, open := sortedOnce(t.widths), sortedOnce(t.open)
	closed := slices.DeleteFunc(slices.Clone(all), func(width int) bool { return slices.Contains(open, width) })
	scope := ""
	if t.assignments > len(all) {
		scope = fmt.Sprintf(", in %d assignments of types", t.assignments)
	}
	switch {
	case len(t.covered) == 0:
		return Unknown, ": it never applies: its guard can never hold, or its types never fit, at the widths tried"
	case len(t.unwitnessed) == len(t.covered):
		return Unknown, ": no input was found for which its guard holds"
	case !solved && len(open) == 0:
		return Tested, " on every input at " + listWidths(closed) + scope
	case !solved && len(closed) == 0:
		return Tested, " on samples at " + listWidths(open) + scope
	case !solved:
		return Tested, " on every input at " + listWidths(closed) + " and on samples at " + listWidths(open) + scope
	case len(open) == 0:
		return Proved, " at " + listWidths(closed) + scope
	}
	summary := ": the solver gave up at " + listWidths(open) + ", where samples show nothing wrong"
	if len(closed) > 0 {
		summary += "; it holds at " + listWidths(closed)
	}
	return Unknown, summary + scope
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

// listWidths prints sorted widths with runs shortened: "widths 1-8, 16".
func listWidths(widths []int) string {
	var runs []string
	for start, end := 0, 0; start < len(widths); start = end + 1 {
		for end = start; end+1 < len(widths) && widths[end+1] == widths[end]+1; {
			end++
		}
		run := fmt.Sprint(widths[start])
		if end > start {
			run += fmt.Sprint("-", widths[end])
		}
		runs = append(runs, run)
	}
	if len(widths) == 1 {
		return "width " + runs[0]
	}
	return "widths " + strings.Join(runs, ", ")
}
