package prove

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/solve"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

var (
	allWidths = flag.Bool("all-widths", false, "prove every shipped rule at every width, which takes many minutes")
	update    = flag.Bool("update", false, "pin the verdicts of new and changed rules or, with -all-widths, of all")
)

const verdictsFile = "testdata/verdicts.txt"

var countInPage = regexp.MustCompile("(```text\n)\\d+ rules: .*")

func fingerprint(r *engine.Rule) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(strings.Join(strings.Fields(r.At.Text()), " "))))
}

// pinnedVerdicts leaves out a rule whose text has changed since it was pinned.
func pinnedVerdicts(t *testing.T) map[string]Verdict {
	text, err := os.ReadFile(verdictsFile)
	if err != nil {
		t.Fatal(err)
	}
	pinned, prints := map[string]Verdict{}, map[string]string{}
	for _, r := range ruletest.Shipped(t) {
		prints[r.Name] = fingerprint(r)
	}
	for line := range strings.Lines(string(text)) {
		name, pin, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if verdict, print, _ := strings.Cut(pin, " #"); print == prints[name] {
			pinned[name] = Verdict(verdict)
		}
	}
	return pinned
}

// Each shipped rule keeps its pinned verdict, and the manual counts them as they are pinned.
func TestShippedRules(t *testing.T) {
	rules, pinned, options := ruletest.Shipped(t), pinnedVerdicts(t), withSolver(t)
	options.Workers, options.Effort = runtime.GOMAXPROCS(0), DefaultEffort
	wanted := rules
	switch {
	case *update && !*allWidths:
		wanted = slices.DeleteFunc(slices.Clone(rules), func(r *engine.Rule) bool { return pinned[r.Name] != "" })
	case !*update && *allWidths: // To give up again on the unknown ones would take most of the time.
		wanted = slices.DeleteFunc(slices.Clone(rules), func(r *engine.Rule) bool { return pinned[r.Name] == Unknown })
	case !*update:
		const share = 48 // The next test samples them all.
		options.Widths, options.Effort, wanted = []int{1, 2, 3, 4}, 1, nil
		for i, r := range rules {
			if pinned[r.Name] == "" || i%share == 0 && pinned[r.Name] == Proved {
				wanted = append(wanted, r)
			}
		}
	}
	err := Rules(wanted, options, func(r *Result) {
		switch want := pinned[r.Rule.Name]; {
		case r.Verdict == Counterexample || r.Warns || r.NeverApplies && *allWidths:
			t.Error(r.Text(r.Rule.Name))
		case *update:
			// Each verdict is kept at once, so that a long run can be stopped and taken up again.
			pinned[r.Rule.Name] = r.Verdict
			keepPins(t, rules, pinned)
			t.Log(r.Text(r.Rule.Name))
		case r.Verdict != want && (*allWidths || want == "" || r.Verdict == NotCovered): // Narrow widths and little effort decide other rules.
			t.Errorf("%s has %q for this rule; -update pins another verdict:\n%s", verdictsFile, want, r.Text(r.Rule.Name))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	keepPins(t, rules, pinned)
}

func TestMostRulesWithoutActionsAreProved(t *testing.T) {
	pinned, all, proved := pinnedVerdicts(t), 0, 0
	for _, r := range ruletest.Shipped(t) {
		if slices.ContainsFunc(rule.Of(r).Variants()[0].Body().Steps, func(s *rule.Step) bool { return s.Action != nil }) {
			continue
		}
		if all++; pinned[r.Name] == Proved {
			proved++
		}
	}
	if t.Logf("%d of %d", proved, all); proved*100 < all*90 {
		t.Error("fewer than 90% are proved")
	}
}

// The rules that are too hard for the solver at some widths are still right at the narrow ones.
func TestUnknownShippedRules(t *testing.T) {
	pinned, options := pinnedVerdicts(t), withSolver(t)
	options.Workers, options.Effort, options.Widths = runtime.GOMAXPROCS(0), 1, []int{1, 2}
	if *allWidths {
		options.Widths = []int{1, 2, 3, 4, 5}
	}
	for _, r := range results(t, slices.DeleteFunc(ruletest.Shipped(t), func(r *engine.Rule) bool { return pinned[r.Name] != Unknown }), options) {
		if r.Verdict == Counterexample || r.Warns {
			t.Error(r.Text(r.Rule.Name))
		}
	}
}

func keepPins(t *testing.T, rules []*engine.Rule, pinned map[string]Verdict) {
	var lines strings.Builder
	counts := map[Verdict]int{}
	for _, r := range rules {
		fmt.Fprintf(&lines, "%s: %s #%s\n", r.Name, pinned[r.Name], fingerprint(r))
		counts[pinned[r.Name]]++
	}
	keepCurrent(t, verdictsFile, func([]byte) []byte { return []byte(lines.String()) })
	keepCurrent(t, testenv.Root("docs/proving.md"), func(page []byte) []byte { return countInPage.ReplaceAll(page, []byte("${1}"+Totals("rules", counts))) })
}

func keepCurrent(t *testing.T, path string, current func(old []byte) []byte) {
	old, err := os.ReadFile(path)
	switch {
	case err != nil || bytes.Equal(old, current(old)):
	case *update:
		err = os.WriteFile(path, current(old), 0o666)
	default:
		err = fmt.Errorf("%s is out of date: run go test ./prove -run 'ShippedRules$' -update", path)
	}
	if err != nil {
		t.Error(err)
	}
}

// The engine applies a rule at any width, so some that no proof lists are tried too.
func TestShippedRulesAtOtherWidths(t *testing.T) {
	pinned, checked, covered := pinnedVerdicts(t), map[string]bool{}, 0
	solver := solve.New(t.Context(), "", 1)
	for _, r := range ruletest.Shipped(t) {
		if pinned[r.Name] != NotCovered {
			covered++
		}
		for _, v := range rule.Of(r).Variants() {
			claim, err := refine.NewClaim(v)
			if err != nil {
				continue
			}
			assignments, _ := claim.Assignments([]int{3, 13, 65})
			for _, types := range assignments {
				if types.Tier > 0 || types.Caution != refine.NoCaution || types.Width == 0 {
					continue
				}
				problems, _ := claim.At(types, symbolic.NeverUndef)
				for _, p := range problems {
					checked[r.Name] = true
					solver.BySamples(func() {
						if found, _ := p.Refute(solver, p.Matches...); found.Answer == solve.Satisfiable && p.Ignored == "" {
							t.Errorf("%s %s:\n%s", r.Name, v.Label, strings.Join(p.Explain(found.Values), "\n"))
						}
					})
				}
			}
		}
	}
	// Those that are left have no integers, or only fixed ones.
	if len(checked) < covered*80/100 {
		t.Errorf("only %d of the %d covered rules were checked", len(checked), covered)
	}
}
