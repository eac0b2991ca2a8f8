package refine

// What is proved must be what runs. This file has the engine rewrite instances
// of the shipped rules on integers, and LLVM fold each before and after.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

const (
	firingsPerVariant  = 2
	attemptsPerVariant = 400
)

// A docket gathers what LLVM is to judge.
type docket struct {
	*testing.T
	solver    *z3.Session
	peepholes *engine.Engine
	rule      *engine.Rule
	module    strings.Builder
	cases     []string // what to show if case i fails
	names     int
}

func TestEngineAgreesWithProver(t *testing.T) {
	opt := testenv.LLVM(t, "opt")
	solver, err := z3.Start(t.Context(), testenv.Tool(t, "z3"))
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	d := &docket{T: t, solver: solver, peepholes: ruletest.Engine(t, engine.Rules{Name: "peephole.rules"})}
	d.module.WriteString("declare void @use(...)\n")
	for _, r := range ruletest.Shipped(t) {
		d.rule = r
		program := sync.OnceValue(func() *engine.Engine { return alone(t, r) })
		for _, v := range rule.Of(r).Variants() {
			var uncovered NotCovered
			if err := d.fire(program, v); err != nil && !errors.As(err, &uncovered) {
				t.Errorf("%s %s: %v", r.Name, v.Label, err)
			}
		}
	}
	d.judge(opt)
}

// alone loads a rule in a pass of its own, with the definitions of its file.
func alone(t *testing.T, r *engine.Rule) *engine.Engine {
	text := "pass alone once backward {\n" + r.At.Text() + "\n}\n"
	for _, def := range rule.Of(r).Set.Defs {
		if file, name, _ := strings.Cut(def.Name, "."); strings.HasPrefix(r.Name, file+".") {
			start := strings.LastIndex(def.At.Source.Text[:def.At.Start], "def "+name)
			text += def.At.Source.Text[start:def.At.End] + "\n"
		}
	}
	return ruletest.Engine(t, engine.Rules{Name: "alone.rules", Text: text})
}

var asksForMoreCode = regexp.MustCompile(`agree_|opcode\(|is_difference\(|is_high_mask\(`)

// fire tries instances until the engine has rewritten enough of them.
func (d *docket) fire(program func() *engine.Engine, variant *rule.Variant) error {
	claim, err := NewClaim(variant)
	if err != nil {
		return err
	}
	d.solver.Forget()
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(d.rule.Name+variant.Label))), 0))
	if claim.shaped || claim.exits || variant.Root().Op == ir.OpPhi || variant.Blocks != nil || len(claim.lines) != len(variant.Pattern) || slices.ContainsFunc(claim.lines, claim.isOpaque) {
		return nil
	}
	if strings.HasPrefix(d.rule.Name, "peephole.mixed_") {
		return nil // An instance has only splats. Golden tests fire each of these.
	}
	assignments, err := claim.Assignments(slices.Concat([]int{1, 3, 8, 16, 32, 64}, claim.NamedWidths()))
	if err != nil {
		return err
	}
	assignments = slices.DeleteFunc(assignments, func(a *Assignment) bool {
		return slices.ContainsFunc(a.types, func(t *ir.Type) bool { return t != nil && !t.IsInt() && !t.IsAggregate() })
	})
	fired, last := 0, ""
	for attempt := 0; attempt < attemptsPerVariant && fired < firingsPerVariant && len(assignments) > 0; attempt++ {
		i := random.IntN(len(assignments))
		problems, err := claim.At(assignments[i], symbolic.NeverUndef)
		if err != nil {
			return err
		}
		var problem *Problem
		if len(problems) > 0 {
			problem = oneOf(random, problems...)
			if e := problem.encoder; e.ignored != "" || len(e.found) > 0 || len(e.decisions) > 0 && slices.ContainsFunc(e.answers, func(a answer) bool { return a.unknown.IsTrue() }) ||
				asksForMoreCode.MatchString(d.rule.At.Text()) {
				return nil // Its guard wants more of the code around than an instance has.
			}
		}
		model, defined := d.findModel(problem, random)
		if model == nil {
			assignments = slices.Delete(assignments, i, i+1)
			continue
		}
		in := &instance{Problem: problem, model: model, random: random, vector: random.IntN(4) == 0}
		d.names++
		name := fmt.Sprint("f", d.names)
		before, rootLine := in.function(name)
		after, err := rewriteRoot(program(), before, rootLine)
		if last = before; err == nil {
			_, _, err = run(d.peepholes, before, nil) // no other rule may undo this one for ever
		}
		if err != nil {
			return fmt.Errorf("%w, on\n%s", err, before)
		}
		if after != "" {
			fired++
			d.enter(in, name, before, after, in.callSites(defined))
		}
	}
	if fired == 0 && last != "" {
		return fmt.Errorf("the engine fires on no instance, such as\n%s", last)
	}
	return nil
}

// findModel looks for plain numbers that the guard accepts, if possible with a result that is defined.
func (d *docket) findModel(p *Problem, random *rand.Rand) (model term.Model, defined *term.Term) {
	const samples, effort = 200, 1_000_000
	if p == nil {
		return nil, nil
	}
	e, plain := p.encoder, map[*term.Term]*term.Term{}
	for _, input := range e.inputs {
		plain[input.on(e.Source).Lanes[0].Poison] = p.False
	}
	matches, defined := p.Substitute(p.And(p.Matches...), plain), p.Substitute(p.Not(p.Or(e.Source.AnyFault(), p.AnyPoison(p.Before))), plain)
	if strings.Contains(e.root.action.Intrinsic, ".fix") { // LLVM refuses a scale beyond the width.
		scale := e.root.operands[2].bits
		matches = p.And(matches, p.Apply(term.ULT, scale, p.Int(scale.Width, e.root.typ.Bits)))
	}
	for _, goal := range []*term.Term{p.And(matches, defined), matches} {
		program := term.Compile(goal)
		sampler := term.NewSampler(program, random.Uint64())
		for i := 0; i < samples && model == nil; i++ {
			if sampler.Next(); program.Run().IsOne() {
				model = program.Model()
			}
		}
		if model == nil {
			var err error
			if _, model, err = d.solver.Check(goal, nil, effort); err != nil {
				d.Fatal(err)
			}
		}
		if model != nil {
			break
		}
	}
	for _, v := range e.inputs {
		input := v.on(e.Source).Lanes[0].Bits
		if _, chosen := model[input]; !chosen && model != nil {
			model[input] = someConstant(random, input.Width)
		}
	}
	return model, defined
}

// rewriteRoot returns the rewritten module, or "" if the rule did not fire on the given line.
func rewriteRoot(program *engine.Engine, text string, line int) (string, error) {
	after, firings, err := run(program, text, new(1))
	if err != nil || len(firings) == 0 || firings[0].Line != line {
		return "", err
	}
	return after, nil
}

func run(program *engine.Engine, text string, limit *int) (string, []engine.Firing, error) {
	module, err := ir.Parse("instance.ll", []byte(text))
	if err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	report, err := program.Run(context.Background(), &out, module, engine.Options{Limit: limit, Firings: true})
	if err != nil {
		return "", nil, err
	}
	return out.String(), report.Firings, nil
}

var definitionPattern = regexp.MustCompile(`(?ms)^define .*?^}\n`)

// enter adds both versions of a function, and for each call site three functions that should fold to one constant.
func (d *docket) enter(in *instance, name, before, after string, sites []callSite) {
	before, after = definitionPattern.FindString(before), definitionPattern.FindString(after)
	for _, version := range [][2]string{{"before", before}, {"after", after}} {
		d.module.WriteString(strings.Replace(strings.Replace(version[1], "@"+name, "@"+name+version[0], 1), "define ", "define internal ", 1))
	}
	result, variant := in.typeOf(in.root()), in.encoder.variant
	for _, site := range sites {
		n := len(d.cases)
		for _, version := range []string{"before", "after"} {
			fmt.Fprintf(&d.module, "define %s @case.%d.%s() {\n  %%r = call %[1]s @%[4]s%[3]s(%[5]s) alwaysinline\n  ret %[1]s %%r\n}\n",
				result, n, version, name, site.args)
		}
		fmt.Fprintf(&d.module, "define %s @case.%d.prover() {\n  ret %s\n}\n", result, n, site.expected)
		d.cases = append(d.cases, fmt.Sprintf("%s %s on (%s):\n%s%s", d.rule.Name, variant.Label, site.args, before, after))
	}
}

// neverFolded matches the intrinsics that LLVM leaves as they are, even on constants.
var neverFolded = regexp.MustCompile(`shl\.sat|umul\.fix|with\.overflow\.v`)

func (d *docket) judge(opt string) {
	folded := testenv.Output(d, []byte(d.module.String()), opt, "-S", "-passes=always-inline,function(instsimplify)")
	results := map[string]string{}
	for _, found := range regexp.MustCompile(`(?s)@case\.([\w.]+)\(\).*?\n  ret ([^\n]*)`).FindAllSubmatch(folded, -1) {
		results[string(found[1])] = string(found[2])
	}
	for n, description := range d.cases {
		of := func(version string) string { return results[fmt.Sprint(n, ".", version)] }
		agrees := func(version string) bool {
			return of(version) == of("prover") || strings.Contains(of(version), "%") && neverFolded.MatchString(description)
		}
		if want := of("prover"); want == "" || !agrees("before") || !agrees("after") {
			d.Errorf("%sLLVM gives %s before and %s after; the prover expects %s", description, of("before"), of("after"), want)
		}
	}
	if d.Logf("LLVM judged %d calls", len(d.cases)); len(d.cases) == 0 {
		d.Fail()
	}
}
