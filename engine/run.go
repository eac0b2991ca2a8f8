package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// This file runs a program on a module.

// Options says what one run is to do and to report.
type Options struct {
	// Reprint prints every function from its parsed form, changed or not.
	Reprint bool
	// Limit, if not nil, is how many rewrites to make, counted in file order.
	Limit *int
	// Firings asks for [Result.Firings], and Trace for the code before and after each as well.
	Firings, Trace bool
	// Stats asks for [Result.Stats].
	Stats bool
	// Explain asks for the [Result.Misses] of one of the rules that [Engine.RuleSets] gives.
	Explain *Rule
	// Check, if not nil, is given a function as it was before each rewrite and as it is after. It may be
	// called for several functions at once, and must not change them. An error ends the run.
	Check func(before, after *ir.Function, firing FiringDetail) error
}

// A program is rule sets that run in order.
type program struct {
	sets   []*compiler.Program
	stages [][]*stage // for each set
	passes []*pass
	rules  int // how many entries all passes have
}

type stage struct {
	pass   *pass
	repeat []*stage
}

func newProgram(sets []*compiler.Program) *program {
	p := &program{sets: sets}
	for _, set := range sets {
		p.stages = append(p.stages, p.convert(set, set.Schedule, map[*rule.Pass]*pass{}))
	}
	return p
}

func (p *program) convert(set *compiler.Program, schedule []*rule.Stage, known map[*rule.Pass]*pass) []*stage {
	stages := make([]*stage, len(schedule))
	for i, s := range schedule {
		if s.Pass != nil && known[s.Pass] == nil {
			known[s.Pass] = newPass(set, s.Pass, len(p.passes), p.rules)
			p.passes, p.rules = append(p.passes, known[s.Pass]), p.rules+known[s.Pass].NumRules
		}
		stages[i] = &stage{pass: known[s.Pass], repeat: p.convert(set, s.Repeat, known)}
	}
	return stages
}

// A run is one program at work on one module.
type run struct {
	*program
	Options
	verifyEach  bool
	patternOnly bool
	targets     []*targets.Target // for each set
	explained   map[*pass]entry

	context   context.Context
	cancelled atomic.Bool
	// Rewrites are counted only under a limit, when there is one worker.
	rewrites, limit int
}

const maxJobs = 1024

func (e *Engine) jobs() int {
	return min(cmp.Or(max(e.config.Jobs, 0), runtime.GOMAXPROCS(0)), maxJobs)
}

// Run rewrites a module and writes the result to out. If the input or the rules
// are at fault, or ctx is cancelled, nothing is written.
func (e *Engine) Run(ctx context.Context, out io.Writer, m *ir.Module, options Options) (*Result, error) {
	p, err := e.programFor(m)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	r, result := &run{program: p, Options: options, verifyEach: e.config.VerifyEach, context: ctx, limit: -1}, &Result{}
	defer context.AfterFunc(ctx, func() { r.cancelled.Store(true) })()
	result.Warnings = r.chooseTargets(m, e.config.Target)
	if options.Explain != nil {
		r.explained = p.entriesOf(rule.Of(options.Explain))
	}
	jobs := e.jobs()
	if options.Limit != nil {
		jobs, r.limit = 1, max(*options.Limit, 0)
	}
	workers := make([]*worker, jobs)
	err = m.Transform(out, ir.TransformOptions{Jobs: jobs, Reprint: options.Reprint}, func(i int, f *ir.Function) error {
		if workers[i] == nil {
			workers[i] = newWorker(r)
		}
		return workers[i].rewrite(f)
	})
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, m.Warnings()...)
	r.collect(result, m, workers)
	return result, nil
}

func (p *program) entriesOf(r *rule.Rule) map[*pass]entry {
	entries := map[*pass]entry{}
	for _, pass := range p.passes {
		if i := slices.Index(pass.rules(), r); i >= 0 {
			entries[pass] = entry{pass, i}
		}
	}
	return entries
}

func (r *run) chooseTargets(m *ir.Module, given *targets.Target) (warnings []string) {
	for _, set := range r.sets {
		target, warning := chooseTarget(m, set.Set, given)
		if r.targets = append(r.targets, target); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

func chooseTarget(m *ir.Module, set *rule.Set, given *targets.Target) (target *targets.Target, warning string) {
	if given != nil {
		return given, ""
	}
	named := set.Target
	if named == nil {
		named, _ = targets.Load("generic") // It is shipped.
	}
	if m.Triple == "" || named.Claims(m.Triple) {
		return named, ""
	}
	target = cmp.Or(targets.ForTriple(m.Triple), named)
	if named.Name != "generic" && (target != named || isShipped(named)) {
		warning = fmt.Sprintf("%s is for %s, but the module's triple is %s; using the facts of %s", set.Name, named.Name, m.Triple, target.Name)
	}
	return target, warning
}

func isShipped(target *targets.Target) bool {
	if !slices.Contains(targets.Names(), target.Name) {
		return false
	}
	shipped, _ := targets.Load(target.Name)
	return shipped == target
}
