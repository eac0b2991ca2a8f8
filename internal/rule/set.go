// Package rule loads rules files: it follows imports, applies overrides, and
// checks each rule into the form that the engine runs and the prover reads.
//
// A user's rules are checked by Load. The shipped ones, which the tests check,
// are not even parsed until an instruction could match them.
package rule

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/guard"
)

// A Set is a rules file with all that it imports.
type Set struct {
	// Name is the name that was given to Load.
	Name string
	// Files lists the files on disk that were read.
	Files []string
	// Target is what the file's `target` line, or else an import's, names; or "".
	Target string
	// Schedule is what to run, in order.
	Schedule []*Stage
	// Rules lists the rules that the schedule runs, each once.
	Rules []*Rule
	// UnusedSettings lists the settings that name no definition in this set.
	UnusedSettings []string

	modules []*module
	checker *guard.Checker
}

// A Stage is a pass, or a group of stages that repeats until it changes nothing.
type Stage struct {
	Pass   *Pass
	Repeat []*Stage
}

// A Pass is a list of rules and a way to visit a function with them.
type Pass struct {
	// Name is qualified by the file's: "licm.hoist".
	Name     string
	At       dsl.Span
	Mode     Mode
	Backward bool
	// When, if not nil, says which functions the pass is for.
	When  *guard.Node
	Rules []*Rule

	condition *guard.Expression
	members   []member
	disabled  bool
	gathered  bool // Rules has been worked out
}

// A Mode says how often a pass visits an instruction.
type Mode uint8

// The modes. Each does all that the one before it does.
const (
	Once     Mode = iota
	Worklist      // again when a rewrite has affected it
	Fixpoint      // and again until no rule matches anywhere
)

var modes = map[string]Mode{"once": Once, "worklist": Worklist, "fixpoint": Fixpoint}

// A member is a rule of a pass, or a file whose rules the pass gathers.
type member struct {
	rule     *Rule
	gathered *module
	at       dsl.Span
}

// A Rule is one `rule` block.
type Rule struct {
	// Name is qualified by the file's: "peephole.mul_to_shl". Short is not.
	Name, Short string
	At          dsl.Span

	text     *dsl.RuleText
	scope    guard.Scope
	checker  *guard.Checker
	disabled bool

	once     sync.Once
	variants []*Variant
	err      error
}

// Doc returns the comment above the rule.
func (r *Rule) Doc() string { return r.At.Doc() }

// Shipped reports whether the rule's text is from a shipped file.
func (r *Rule) Shipped() bool { return r.At.Source.Shipped }

// Source returns the rule's text.
func (r *Rule) Source() string { return r.At.Text() }

// RootOpcodes returns the words that may name the opcode of the pattern's root, without parsing the rule.
func (r *Rule) RootOpcodes() []string { return r.text.RootOpcodes() }

// Outline says which instructions the rule could match, without parsing it.
func (r *Rule) Outline() dsl.Outline { return r.text.Outline() }

// Variants parses the rule and checks its pattern, the first time it is called.
func (r *Rule) Variants() ([]*Variant, error) {
	r.once.Do(func() { r.variants, r.err = r.expand() })
	return r.variants, r.err
}

// Check checks the whole rule.
func (r *Rule) Check() error {
	variants, err := r.Variants()
	for _, v := range variants {
		if _, err := v.Body(); err != nil {
			return err
		}
	}
	return err
}

// Check checks every rule and definition, shipped ones included.
func (s *Set) Check() error {
	failures := []error{s.check(func(*Rule) bool { return true })}
	if failures[0] == nil {
		for _, def := range s.Defs() {
			if !def.Body.At.Source.Shipped {
				failures = append(failures, s.checker.CheckUnused(def))
			}
		}
	}
	return tidy(errors.Join(failures...))
}

func (s *Set) check(wanted func(*Rule) bool) error {
	var rules []*Rule
	for _, m := range s.modules {
		for _, r := range m.rules {
			if !r.disabled && wanted(r) {
				rules = append(rules, r)
			}
		}
	}
	failures := make([]error, len(rules))
	workers := min(runtime.GOMAXPROCS(0), len(rules))
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w; i < len(rules); i += workers {
				failures[i] = rules[i].Check()
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// Defs returns the definitions, under their qualified names.
func (s *Set) Defs() []*guard.Def {
	var defs []*guard.Def
	for _, m := range s.modules {
		defs = append(defs, m.defs...)
	}
	return defs
}

// maxErrors is how many errors one load reports.
const maxErrors = 50

// tidy puts joined errors in file order, without repeats.
func tidy(err error) error {
	var flat []error
	var flatten func(error)
	flatten = func(err error) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, inner := range joined.Unwrap() {
				flatten(inner)
			}
		} else if err != nil {
			flat = append(flat, err)
		}
	}
	flatten(err)
	place := func(err error) diag.Error {
		if e, ok := errors.AsType[*diag.Error](err); ok {
			return *e
		}
		return diag.Error{Message: err.Error()}
	}
	slices.SortStableFunc(flat, func(a, b error) int {
		x, y := place(a), place(b)
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, x.Column-y.Column, cmp.Compare(x.Message, y.Message))
	})
	flat = slices.CompactFunc(flat, func(a, b error) bool { return place(a) == place(b) })
	if len(flat) > maxErrors {
		flat = append(flat[:maxErrors], errors.New("too many errors"))
	}
	return errors.Join(flat...)
}
