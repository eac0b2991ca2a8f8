package prove

import (
	"math"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/prove/internal/solve"
)

func load(t *testing.T, name string) []*engine.Rule {
	return ruletest.Load(t, engine.Rules{Name: name})
}

func withSolver(t *testing.T) Options {
	return Options{Solver: testenv.Tool(t, "z3"), Effort: DefaultEffort, Workers: 2}
}

func results(t *testing.T, rules []*engine.Rule, options Options) (all []*Result) {
	t.Helper()
	if err := Rules(rules, options, func(r *Result) { all = append(all, r) }); err != nil {
		t.Fatal(err)
	}
	return all
}

func expectSound(t *testing.T, options Options, want Verdict) {
	for _, r := range results(t, load(t, "testdata/sound.rules"), options) {
		if r.Verdict != want || len(r.Details) > 0 {
			t.Error(r.Text(r.Rule.Name))
		}
	}
}

func TestSoundRulesAreProved(t *testing.T) { expectSound(t, withSolver(t), Proved) }

func TestSoundRulesAreOnlyTestedWithoutSolver(t *testing.T) {
	expectSound(t, Options{Widths: []int{1, 2, 16}, Workers: 2}, Tested)
}

func expectWrong(t *testing.T, options Options, file string) {
	solver := solve.New(t.Context(), options.Solver, options.Effort)
	defer solver.Close()
	for _, r := range load(t, file) {
		for _, v := range rule.Of(r).Variants() {
			if f := examine(solver, v, nil); f.counterexample == nil {
				t.Errorf("%s %s: %+v", rule.Of(r).Short, v.Label, f)
			}
		}
	}
}

func TestWrongRulesAreRefuted(t *testing.T) {
	expectWrong(t, withSolver(t), "testdata/wrong.rules")
	expectWrong(t, withSolver(t), "testdata/wrong-calls.rules")
}

func TestWrongRulesAreRefutedWithoutSolver(t *testing.T) {
	expectWrong(t, Options{}, "testdata/wrong.rules")
}

func TestVerdicts(t *testing.T) {
	options := withSolver(t)
	options.Effort = 1
	for text, want := range map[string]string{
		"%r = load T, %p; =>; %r = poison":                                                                            "counterexample",
		"%r = fneg %x; =>; %r = %x":                                                                                   "counterexample",
		"%r = icmp ult %p, null; =>; %r = false":                                                                      "proved",
		"%r = extractvalue %a, 0; =>; %r = poison":                                                                    "counterexample",
		"%r = add i8 %x, 0; when len(users(%x)) > 1; =>; %r = %x":                                                     "proved at width 8",
		"%r = call @strlen(%s); =>; %r = 0":                                                                           "not covered: @strlen has no stated meaning",
		"%r = add %x, 1; when len(users(%x)) > 1; =>; %r = %x":                                                        "not covered: users is Go code with no stated meaning",
		"%r = add %x, 0; =>; erase %r":                                                                                "not covered: the action erase is Go code",
		"%r = add %x, C; when trunc(C, ctz(C)) == 0; =>; %r = %x":                                                     "not covered: a width in trunc depends on more than the rule's types",
		"%r = sub|fsub %x, %x; =>; %r = zeroinitializer":                                                              "counterexample for fsub",
		"%r = add %x, C; when ult(C, 3) && ugt(C, 5); =>; %r = 0":                                                     "unknown: it never applies: its guard can never hold, or its types never fit, at the widths tried",
		"%r = add %x, C; when udiv(C, 0) == 1; =>; %r = 0":                                                            "unknown: it never applies: its guard can never hold, or its types never fit, at the widths tried",
		"for N in 0, 1; %r = add %x, N; when N == 0; =>; %r = %x":                                                     "proved at widths 1-8, 16, 32, 64\n  note: it never applies for N=1",
		"%r = add i128 %x, 0; =>; %r = %x":                                                                            "proved at width 128",
		"%r = add <4 x i8> %x, 0; =>; %r = %x":                                                                        "proved at width 8",
		"%r = add %x, 0; when width(%x) in [12, 24]; =>; %r = %x":                                                     "proved at widths 12, 24",
		"%z = zext i24 %x; %r = icmp slt %z, 0; =>; %r = false":                                                       "proved at widths 32, 64",
		"%a = or %x, 300; %r = icmp eq %a, 0; =>; %r = false":                                                         "proved at widths 16, 32, 64",
		"%c = icmp eq %x, %y; %r = select %c, %x, %y; =>; %r = %y":                                                    "proved at widths 1-8, 16, 32, 64\n  warning: wrong for pointers, where it can give one that compares equal but has another provenance; guard it with is_int",
		"%q = udiv i64 %x, %y; %m = mul %q, %y; %r = sub %x, %m; =>; %r = urem %x, %y":                                "proved at width 64",
		"%a = or i64 %x, %y; %b = and %x, %y; %r = mul %a, %b; =>; %c = xor %x, %y; %d = sub %a, %c; %r = mul %a, %d": "counterexample",
		"%a = or i64 A, B; %b = and A, B; %r = mul %a, %b; =>; %c = xor A, B; %d = sub %a, %c; %r = mul %a, %d":       "proved at width 64",
		"%r = atomicrmw add %p, 0 monotonic; =>; %r = poison":                                                         "not covered: volatile and atomic accesses",

		// These are wrong where %h is a loop's header.
		"%b = br %c, label %h, label %o; h: preds ...; ...; br %c, label %y, label %n; =>; %b = br %c, label %k, label %o; k:; copy %h; br label %y via %h": "not covered: a block with other predecessors may head a loop round the root",
		"head:; %b = br %c, label %h, label %x; h: preds ...; %p = phi ...; br label %x; x:; br label %y; =>; %b = br label %x via %head":                   "not covered: a block with other predecessors may head a loop round the root",
		"%b = br label %h; h:; %p = phi ...; br %c, label %h, label %x; =>; %b = redirect %h to %k; k:; copy %h; br label %h":                               "not covered: an edge after a redirect has no via",
	} {
		rules := ruletest.Load(t, engine.Rules{Name: "test.rules", Text: "rule r {\n" + strings.ReplaceAll(text, ";", "\n") + "\n}\n"})
		result := results(t, rules, options)[0]
		if result.Verdict == Counterexample {
			result.Details = nil
		}
		if got := result.Text("r"); got != "r: "+want+"\n" {
			t.Errorf("%s\ngot  %swant r: %s", text, got, want)
		}
	}
}

func TestEffortBeyondTheSolversRange(t *testing.T) {
	options := withSolver(t)
	options.Effort = math.MaxInt
	rules := ruletest.Load(t, engine.Rules{Name: "test.rules", Text: "rule r {\n%n = sub 0, %x\n%r = mul %n, -3\n=>\n%r = mul %x, 3\n}\n"})
	if r := results(t, rules, options)[0]; r.Verdict != Proved {
		t.Error(r.Text("r"))
	}
}
