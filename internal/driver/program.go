// Package driver runs checked rules over a module: it finds the rules that
// could match each instruction, matches them, and carries out replacements.
package driver

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/rules"
	"github.com/rewrite/rewrite/targets"
)

// A Program is rule sets that run in order. It is safe for concurrent use.
type Program struct {
	sets   []*rule.Set
	stages [][]*stage // for each set
	passes []*pass
	rules  int // how many entries all passes have
}

type stage struct {
	pass   *pass
	repeat []*stage
}

// Options configures one run. The zero Limit allows no rewrite: see NoLimit.
type Options struct {
	// Target, if not nil, wins over the module's triple and the rules' target lines.
	Target *targets.Target
	// Jobs is how many functions are rewritten at once; 0 means one for each processor.
	Jobs    int
	Reprint bool
	// VerifyEach checks the function after every rewrite.
	VerifyEach bool
	// Limit is how many rewrites to make, counted in file order.
	Limit int
	// Firings asks for Report.Firings, and Trace for the code before and after each as well.
	Firings, Trace bool
	Stats          bool
	// Explain asks for the near misses of one rule.
	Explain *rule.Rule
}

// NoLimit is the Limit that allows every rewrite.
const NoLimit = -1

// NewProgram prepares sets to run. Their rules are compiled as they are needed.
func NewProgram(sets ...*rule.Set) *Program {
	p := &Program{sets: sets}
	known := map[*rule.Pass]*pass{}
	for _, set := range sets {
		p.stages = append(p.stages, p.convert(set.Schedule, known))
	}
	return p
}

func (p *Program) convert(schedule []*rule.Stage, known map[*rule.Pass]*pass) []*stage {
	stages := make([]*stage, len(schedule))
	for i, s := range schedule {
		if s.Pass != nil && known[s.Pass] == nil {
			known[s.Pass] = newPass(s.Pass, len(p.passes), p.rules)
			p.passes, p.rules = append(p.passes, known[s.Pass]), p.rules+len(s.Pass.Rules)
		}
		stages[i] = &stage{pass: known[s.Pass], repeat: p.convert(s.Repeat, known)}
	}
	return stages
}

// Pipeline names the shipped rules file for a module, when the user names none. target may be nil.
func Pipeline(m *ir.Module, target *targets.Target) string {
	if target = cmp.Or(target, targets.ForTriple(m.Triple)); target != nil {
		if _, err := fs.Stat(rules.FS, target.Name+".rules"); err == nil && slices.Contains(targets.Names(), target.Name) {
			return target.Name + ".rules"
		}
	}
	return "generic.rules"
}

// A run is one Program at work on one module.
type run struct {
	*Program
	Options
	targets  []*targets.Target // for each set
	rewrites int               // counted only under a Limit, when there is one worker
}

// Run rewrites a module and writes the result. On an error it writes nothing.
func (p *Program) Run(m *ir.Module, out io.Writer, options Options) (*Report, error) {
	r := &run{Program: p, Options: options}
	report := &Report{}
	for _, set := range p.sets {
		target, warning, err := chooseTarget(m, set, options.Target)
		if err != nil {
			return nil, err
		}
		if r.targets = append(r.targets, target); warning != "" {
			report.Warnings = append(report.Warnings, warning)
		}
	}
	jobs := min(cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)), maxJobs)
	if options.Limit >= 0 {
		jobs = 1
	}
	workers := make([]*worker, jobs)
	err := m.Transform(out, ir.TransformOptions{Jobs: jobs, Reprint: options.Reprint}, func(i int, f *ir.Function) error {
		if workers[i] == nil {
			workers[i] = newWorker(r)
		}
		return workers[i].rewrite(f)
	})
	if err != nil {
		return nil, err
	}
	report.Warnings = append(report.Warnings, m.Warnings()...)
	r.collect(report, m, workers)
	return report, nil
}

const maxJobs = 1024

func chooseTarget(m *ir.Module, set *rule.Set, given *targets.Target) (target *targets.Target, warning string, err error) {
	if given != nil {
		return given, "", nil
	}
	named, err := targets.Load(cmp.Or(set.Target, "generic"))
	if err != nil || m.Triple == "" || named.Claims(m.Triple) {
		return named, "", err
	}
	target = cmp.Or(targets.ForTriple(m.Triple), named)
	if named.Name != "generic" && (target != named || slices.Contains(targets.Names(), set.Target)) {
		warning = fmt.Sprintf("%s is for %s, but the module's triple is %s; using the facts of %s", set.Name, named.Name, m.Triple, target.Name)
	}
	return target, warning, nil
}
