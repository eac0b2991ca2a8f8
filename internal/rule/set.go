// Package rule is the compiled form of rules: plain data that the engine runs and the
// prover reads. A user's file is compiled to it when it is loaded. The shipped files are
// compiled to it by `go generate`, and decoded piece by piece as a run needs them.
package rule

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A Set is a rules file with all that it imports.
type Set struct {
	// Name is the name that the file was loaded by.
	Name string
	// Table has the functions and actions that its rules could use.
	Table *native.Table
	// Files lists the files that were read, but for the shipped ones.
	Files []string
	// Target is what the file's `target` line, or else an import's, names; or nil.
	Target *targets.Target
	// Schedule is what to run, in order.
	Schedule []*Stage
	// Rules lists the rules that the schedule runs, each once.
	Rules []*Rule
	Defs  []Def
}

// A Def is where a definition's expression is. Its name is qualified by the file's.
type Def struct {
	Name string
	At   dsl.Span
}

// A Stage is a pass, or a group of stages that repeats until it changes nothing.
type Stage struct {
	Pass   *Pass
	Repeat []*Stage
}

// Passes lists the passes of a schedule, each once.
func Passes(schedule []*Stage) (passes []*Pass) {
	seen := map[*Pass]bool{nil: true}
	var visit func([]*Stage)
	visit = func(stages []*Stage) {
		for _, stage := range stages {
			if !seen[stage.Pass] {
				passes, seen[stage.Pass] = append(passes, stage.Pass), true
			}
			visit(stage.Repeat)
		}
	}
	visit(schedule)
	return passes
}

// A Pass is a list of rules and a way to visit a function with them.
type Pass struct {
	// Name is qualified by the file's: "licm.hoist".
	Name     string
	At       dsl.Span
	Mode     Mode
	Backward bool
	// When, if not nil, says which functions the pass is for.
	When  *Expr
	Index *Lazy[*PassIndex]
	Rules []*Rule
	// Places stands in for Rules in a schedule that is stored: it says where their code is.
	Places string
}

// A Mode says how often a pass visits an instruction.
type Mode uint8

// The modes. Each does all that the one before it does.
const (
	Once     Mode = iota
	Worklist      // again when a rewrite has affected it
	Fixpoint      // and again until no rule matches anywhere
)

// A Rule is one `rule` block.
type Rule struct {
	// Name is qualified by the file's: "peephole.mul_to_shl". Short is not.
	Name, Short string
	At          dsl.Span
	Set         *Set
	// Shipped is set if its text is in a shipped file, and Imported unless it is named after the set's own file.
	Shipped, Imported bool
	*Code
}

// A Handle holds a Rule for a public type, without showing it.
type Handle struct{ rule *Rule }

// HandleOf wraps r.
func HandleOf(r *Rule) Handle { return Handle{r} }

func (h Handle) held() *Rule { return h.rule }

// Of returns the rule of a value that embeds a Handle.
func Of(holder interface{ held() *Rule }) *Rule { return holder.held() }

// Code is what a rule compiles to.
type Code struct {
	// Roots has the opcodes that its root can have.
	Roots OpSet
	// Tests has, for each of Forms, enough about its root to rule most instructions out.
	Tests RootTests
	Forms *LazyList[*Variant]
}

// Variant returns one of the rule's variants.
func (c *Code) Variant(i int) *Variant { return c.Forms.At(i) }

// Variants returns all the rule's variants.
func (c *Code) Variants() (variants []*Variant) {
	for i := range c.Forms.Len() {
		variants = append(variants, c.Variant(i))
	}
	return variants
}

// NewCode indexes the variants of a rule.
func NewCode(variants []*Variant) *Code {
	code := &Code{Forms: new(LazyList[*Variant])}
	var tests []byte
	for i, v := range variants {
		code.Forms.Append(Ready(v))
		tests = rootTestOf(v, i).appendTo(tests)
		for place, clause := range v.Clauses() {
			if clause.Match == nil {
				clause.Digest, clause.Bare = clause.digest(place), Later(clause.Expr().bare)
			}
		}
		for op := range ir.OpDebug {
			if op == v.Root().Op || v.Root().Any {
				code.Roots.Add(op)
			}
		}
	}
	code.Tests = RootTests(tests)
	return code
}
