package engine

// This file finds where a pattern or the rules match, and changes nothing.

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A Pattern is what stands above a rule's =>, clauses included. It is safe for concurrent use.
type Pattern struct{ program *program }

// LoadPattern checks a pattern, whose guards can use the engine's extensions. name is for messages.
func (e *Engine) LoadPattern(name, text string) (*Pattern, error) {
	set, err := compiler.LoadPattern(name, text, e.loading)
	if err != nil {
		return nil, err
	}
	return &Pattern{newProgram([]*compiler.Program{compiler.ProgramOf(set)})}, nil
}

// FindOptions says what [Engine.Find] is to look for and to report.
type FindOptions struct {
	// Pattern, if not nil, is looked for in place of the engine's rules.
	Pattern *Pattern
	// Text asks for each match's Line and Instruction, and Bound for its Bound.
	Text, Bound bool
}

// Findings are the result of [Engine.Find].
type Findings struct {
	Warnings []string
	// Matches is in file order.
	Matches []Match
}

// A Match is an instruction that is the root of a pattern whose clauses hold.
type Match struct {
	// Rule is qualified by its file's name. It is "" for a [Pattern].
	Rule        string
	Function    string
	Line        int
	Instruction string
	// Location is the root's place in the program's source, if there is debug information.
	Location ir.Metadata
	// Bound shows what each name held.
	Bound map[string]string
}

// Find searches every block of every function, also the unreachable and optnone ones that [Engine.Run] skips.
// Each rule sees the module as it is, whatever other rules match. It matches at most once at an instruction,
// and only if its pass's condition holds and its replacement could be made.
func (e *Engine) Find(ctx context.Context, m *ir.Module, options FindOptions) (_ *Findings, err error) {
	var p *program
	if options.Pattern != nil {
		p = options.Pattern.program
	} else {
		p, err = e.programFor(m)
	}
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, err
	}
	r, found := &run{program: p, patternOnly: options.Pattern != nil, context: ctx, limit: -1}, &Findings{}
	defer context.AfterFunc(ctx, func() { r.cancelled.Store(true) })()
	found.Warnings = r.chooseTargets(m, e.config.Target)
	finders := make([]*finder, e.jobs())
	err = m.Transform(io.Discard, ir.TransformOptions{Jobs: len(finders)}, func(i int, f *ir.Function) error {
		if finders[i] == nil {
			finders[i] = &finder{worker: newWorker(r), FindOptions: options, found: map[string][]Match{}}
		}
		return finders[i].find(f)
	})
	if err != nil {
		return nil, err
	}
	found.Warnings = append(found.Warnings, m.Warnings()...)
	finders = slices.DeleteFunc(finders, func(f *finder) bool { return f == nil })
	for _, name := range m.FunctionNames() {
		for _, f := range finders {
			found.Matches = append(found.Matches, f.found[name]...)
		}
	}
	return found, nil
}

// A finder is a worker that records matches where another would rewrite.
type finder struct {
	*worker
	FindOptions
	found map[string][]Match // by function

	// trying has the passes whose conditions hold of the current function.
	trying []targetedPass
	// matched has the rules that match the current instruction. Several passes may share a rule.
	matched []*rule.Rule
}

type targetedPass struct {
	*pass
	machine *targets.Machine
}

func (w *finder) find(f *ir.Function) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = w.failure(f, r)
		}
	}()
	w.start(f)
	w.trying = w.trying[:0]
	for i, stages := range w.run.stages {
		w.Target = w.machine(i)
		w.addPasses(stages)
	}
	if w.stopped() || len(w.trying) == 0 {
		return nil
	}
	var matches []Match
	for _, b := range f.Blocks {
		for v := b.First(); v != nil && !w.stopped(); v = v.Next() {
			matches = w.appendMatches(matches, v)
		}
	}
	if matches != nil {
		w.found[f.Name] = matches
	}
	return nil
}

func (w *finder) addPasses(stages []*stage) {
	for _, s := range stages {
		w.addPasses(s.repeat)
		p := targetedPass{s.pass, w.Target}
		if w.Steps = 0; s.pass != nil && p.Roots.Meets(&w.present) && !slices.Contains(w.trying, p) && w.wanted(s.pass) {
			w.trying = append(w.trying, p)
		}
	}
}

func (w *finder) appendMatches(matches []Match, v *ir.Value) []Match {
	w.Root, w.matched = v, w.matched[:0]
	for _, p := range w.trying {
		if !p.Roots.Has(v.Op) {
			continue
		}
		w.pass, w.Target = p.pass, p.machine
		w.tryCandidates(w.candidatesFor(v), v, func(m *matcher) bool {
			if !slices.Contains(w.matched, m.entry.rule()) && w.matches(m, v) {
				w.matched, matches = append(w.matched, m.entry.rule()), append(matches, w.describe(m, v))
			}
			return false
		})
	}
	return matches
}

func (w *finder) describe(m *matcher, root *ir.Value) Match {
	match := Match{Function: w.Func.Name, Location: sourceLocation(root)}
	if w.Pattern == nil {
		match.Rule = m.entry.rule().Name
	}
	if w.Text {
		match.Line, match.Instruction = root.Line(), root.String()
	}
	if w.FindOptions.Bound {
		match.Bound = map[string]string{}
		for _, v := range boundNames(m.variant) {
			w.Failed = false
			match.Bound[v.Name] = v.Kind.Show(&w.Context, v.Kind.Load(v.Slot))
		}
	}
	return match
}

// boundNames lists the names of a pattern, of its `let` and `some` clauses, and of the operands in its `match` clauses.
func boundNames(variant *rule.Variant) []*rule.Var {
	names := slices.Clone(variant.Bound)
	for _, clause := range variant.Body().Clauses {
		if names = append(names, clause.Var); clause.Match != nil {
			for _, o := range clause.Match.Operands {
				names = append(names, o.Var)
			}
		}
	}
	return slices.DeleteFunc(names, func(v *rule.Var) bool { return v == nil || v.Name == "" })
}
