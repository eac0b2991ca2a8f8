// Package engine rewrites LLVM IR by rules from inside a Go program, and lets
// that program add guard functions and actions of its own.
package engine

import (
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/driver"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// Config says how to rewrite. The zero Config runs the shipped pipeline for each module's target.
type Config struct {
	// Rules are run in order.
	Rules []Rules
	// Target, if not nil, wins over the module's triple.
	Target *targets.Target
	// Set gives settings new expressions, as -set does.
	Set        map[string]string
	Extensions []Extension
	// Jobs is how many functions are rewritten at once; 0 means one for each processor.
	Jobs int
	// VerifyEach checks the function after every rewrite, and names a rule that breaks it.
	VerifyEach bool
}

// Rules is a rules file.
type Rules struct {
	// Name is a path or, if there is no such file, the name of a shipped one.
	Name string
	// Text, if not empty, is used in place of the file's content.
	Text string
}

// An Engine is a loaded Config. It is safe for concurrent use.
type Engine struct {
	options driver.Options
	config  rule.Config
	program *driver.Program // nil if each module gets its target's pipeline

	lock      sync.Mutex
	pipelines map[string]*driver.Program
}

// A Result says what a run did.
type Result struct {
	Warnings []string
	// Firings lists the rewrites, function by function in file order.
	Firings []Firing
}

// A Firing is one rewrite.
type Firing struct {
	// Rule is qualified by its file's name, as in "peephole.mul_to_shl".
	Rule     string
	Function string
	// Line is the root's line in the input, or 0 if an earlier rewrite made it.
	Line int
}

// New loads and checks the rules. Its error has the position of each fault.
func New(config Config) (*Engine, error) {
	table, err := builtin.TableWith(config.Extensions)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		options:   driver.Options{Target: config.Target, Jobs: max(config.Jobs, 0), VerifyEach: config.VerifyEach, Limit: driver.NoLimit, Firings: true},
		config:    rule.Config{Table: table, ToRun: true},
		pipelines: map[string]*driver.Program{},
	}
	for _, name := range slices.Sorted(maps.Keys(config.Set)) {
		e.config.Settings = append(e.config.Settings, rule.Setting{Name: name, Value: config.Set[name]})
	}
	if len(config.Rules) > 0 {
		if e.program, err = e.load(config.Rules); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *Engine) load(files []Rules) (*driver.Program, error) {
	sets := make([]*rule.Set, len(files))
	for i, file := range files {
		var err error
		if file.Text != "" {
			sets[i], err = rule.LoadText(file.Name, file.Text, e.config)
		} else {
			sets[i], err = rule.Load(file.Name, e.config)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := rule.CheckSettings(sets); err != nil {
		return nil, err
	}
	return driver.NewProgram(sets...), nil
}

func (e *Engine) programFor(m *ir.Module) (*driver.Program, error) {
	if e.program != nil {
		return e.program, nil
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	name := driver.Pipeline(m, e.options.Target)
	if e.pipelines[name] == nil {
		program, err := e.load([]Rules{{Name: name}})
		if err != nil {
			return nil, err
		}
		e.pipelines[name] = program
	}
	return e.pipelines[name], nil
}

// Rewrite rewrites the textual IR in src and writes the result to out. name is
// for messages. If the input or the rules are at fault, nothing is written.
func (e *Engine) Rewrite(out io.Writer, name string, src []byte) (*Result, error) {
	m, err := ir.Parse(name, src)
	if err != nil {
		return nil, err
	}
	program, err := e.programFor(m)
	if err != nil {
		return nil, err
	}
	report, err := program.Run(m, out, e.options)
	if err != nil {
		return nil, err
	}
	result := &Result{Warnings: report.Warnings}
	for _, f := range report.Firings {
		result.Firings = append(result.Firings, Firing{Rule: f.Rule.Name, Function: f.Function, Line: f.Line})
	}
	return result, nil
}
