// Package engine rewrites LLVM IR by rules. It loads rules files, finds the rules that
// could match each instruction, matches them and carries out their replacements.
// The rewrite command is one of its clients; another Go program can be one too, and
// can add guard functions and actions of its own.
package engine

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/engine/internal/lint"
	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

//go:generate go run ./internal/precompile shipped.bin

// shipped is the files of package rules, compiled.
//
//go:embed shipped.bin
var shipped string

var archive = sync.OnceValue(func() *compiler.Archive { return compiler.OpenArchive(shipped, builtin.Table()) })

// Config says how to rewrite. The zero Config runs the shipped pipeline for each module's target.
type Config struct {
	// Rules are run in order.
	Rules []Rules
	// FS, if not nil, is where rules files and the files that they name are read, in place of the machine's own.
	FS fs.FS
	// Target, if not nil, wins over the module's triple.
	Target *targets.Target
	// Set gives settings new expressions, as -set does. A name with its file's prefix wins over one without.
	Set        map[string]string
	Extensions []Extension
	// Jobs is how many functions are rewritten at once; 0 means one for each processor.
	Jobs int
	// VerifyEach checks the function after every rewrite, and names a rule that breaks it.
	// It also checks what each call of an extension does to the function.
	VerifyEach bool
}

// Rules is a rules file.
type Rules struct {
	// Name is a path or, if there is no such file, the name of a shipped one.
	Name string
	// Text, if not empty, is used in place of the file's content.
	Text string
}

// An Error is a fault at a place in a rules file, a target file or a module. Its fields are File,
// Line, Column, Message and SourceLine. The errors of this package wrap one for each such fault.
type Error = diag.Error

// A SettingError says that [Config.Set] names a setting that the rules do not have.
type SettingError struct{ message string }

func (e *SettingError) Error() string { return e.message }

// An Engine is a loaded Config. It is safe for concurrent use.
type Engine struct {
	config  Config
	loading compiler.Config
	program *program // nil if each module gets its target's pipeline

	lock      sync.Mutex
	pipelines map[string]*program
}

// New loads and checks the rules. Its error has the position of each fault.
func New(config Config) (*Engine, error) {
	table, err := tableWith(config.Extensions)
	if err != nil {
		return nil, err
	}
	e := &Engine{config: config, loading: compiler.Config{Table: table, FS: config.FS, Precompiled: archive()}, pipelines: map[string]*program{}}
	unqualifiedFirst := func(a, b string) int { return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(config.Set), unqualifiedFirst) {
		e.loading.Settings = append(e.loading.Settings, compiler.Setting{Name: name, Value: config.Set[name]})
	}
	if len(config.Rules) > 0 {
		if e.program, err = e.load(config.Rules...); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Check is [New] for rules that are not to be run. It also checks the definitions that no rule
// uses, and warns of rules that can never fire or that may read memory too late.
func Check(config Config) (warnings []*Error, err error) {
	e, err := New(config)
	if err != nil || e.program == nil {
		return nil, err
	}
	for _, set := range e.program.sets {
		warnings, err = append(warnings, lint.Warnings(set.Whole().Set)...), errors.Join(err, set.Whole().CheckUnusedDefs())
	}
	return warnings, err
}

func (e *Engine) load(files ...Rules) (*program, error) {
	sets, failures := make([]*compiler.Program, len(files)), make([]error, len(files))
	for i, file := range files {
		sets[i], failures[i] = compiler.Open(file.Name, file.Text, e.loading)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	for _, setting := range e.loading.Settings {
		if err := compiler.CheckSetting(setting.Name, sets); err != nil {
			return nil, &SettingError{err.Error()}
		}
	}
	return newProgram(sets), nil
}

func (e *Engine) programFor(m *ir.Module) (_ *program, err error) {
	if e.program != nil {
		return e.program, nil
	}
	e.lock.Lock()
	defer e.lock.Unlock()
	name := e.pipeline(m)
	if e.pipelines[name] == nil {
		e.pipelines[name], err = e.load(Rules{Name: name})
	}
	return e.pipelines[name], err
}

// pipeline names the shipped rules file for a module.
func (e *Engine) pipeline(m *ir.Module) string {
	target := e.config.Target
	if target == nil && m != nil {
		target = targets.ForTriple(m.Triple)
	}
	if target == nil || !slices.Contains(targets.Names(), target.Name) {
		return "generic.rules"
	}
	return target.Name + ".rules"
}

// Rewrite rewrites the textual IR in src and writes the result to out. name is
// for messages. If the input or the rules are at fault, nothing is written.
func (e *Engine) Rewrite(out io.Writer, name string, src []byte) (*Result, error) {
	m, err := ir.Parse(name, src)
	if err != nil {
		return nil, err
	}
	result, err := e.Run(context.Background(), out, m, Options{Firings: true})
	if err != nil {
		return nil, err
	}
	result.Details = nil // It would keep the input alive.
	return result, nil
}
