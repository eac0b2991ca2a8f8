package engine

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file lists what an engine has loaded, and what its rules can call.

// A RuleSet is one of [Config.Rules] with all that it imports.
type RuleSet struct {
	// Rules lists the rules that it runs, each once.
	Rules []*Rule
	Defs  []Def
}

// A Rule is one `rule` block.
type Rule struct {
	// Name is qualified by its file's, as in "peephole.mul_to_shl".
	Name string
	At   dsl.Span
	// Shipped is set if its text is in a shipped file, and Imported unless it is named after the set's own file.
	Shipped, Imported bool

	handle
}

// A handle lets package prove read a rule's compiled form, which is no part of the API.
type handle = rule.Handle

// A Def is a definition. Its name is qualified by its file's, and At is its expression.
type Def struct {
	Name string
	At   dsl.Span
}

// RuleSets returns the rules that run on a module. It may be nil if [Config.Rules] names them.
func (e *Engine) RuleSets(m *ir.Module) (sets []RuleSet, err error) {
	p, err := e.programFor(m)
	if err != nil {
		return nil, err
	}
	for _, program := range p.sets {
		loaded := program.Whole()
		var set RuleSet
		for _, r := range loaded.Rules {
			set.Rules = append(set.Rules, &Rule{r.Name, r.At, r.Shipped, r.Imported, rule.HandleOf(r)})
		}
		for _, def := range loaded.Defs {
			set.Defs = append(set.Defs, Def(def))
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// Files lists the rules and target files that [Config.Rules] led to, but for the shipped ones.
func (e *Engine) Files() (files []string) {
	if e.program != nil {
		for _, set := range e.program.sets {
			files = append(files, set.Files...)
		}
	}
	return files
}

// A Builtin describes a guard function, an action, a record or a field of one.
type Builtin struct {
	// Name is the bare name. Record is the type that a field belongs to, or "".
	Name, Record string
	// Form is how a rule writes it, such as "ult(a, b)", and Signature gives its types.
	Form, Signature string
	// Topic is the heading that the reference lists it under.
	Doc, Topic string
	// Provable is set if the prover knows its meaning.
	Provable bool
}

// Builtins lists all that rules can call, in the order of the reference manual.
func Builtins(extensions []Extension) (all []Builtin, err error) {
	table, err := tableWith(extensions)
	if err != nil {
		return nil, err
	}
	for _, e := range table.Entries() {
		b := Builtin{Name: e.Name, Form: e.Form, Signature: signature(e), Doc: e.Doc, Topic: e.Topic, Provable: e.Meaning() != ""}
		if e.Role == native.MemberRole {
			b.Record = native.KindOf(e.Params[0]).String()
		}
		all = append(all, b)
	}
	return all, nil
}

// signature gives the types of an entry's parameters and result.
func signature(e *native.Entry) string {
	if e.Role == native.RecordRole {
		return "record"
	}
	var params []string
	for _, param := range e.Params {
		params = append(params, native.KindOf(param).String())
	}
	if e.Role == native.MemberRole {
		params = params[1:] // The form names the record.
	}
	taken := strings.Join(params, ", ")
	if e.Role == native.ActionRole {
		taken = "action on " + taken
	}
	if e.Result == nil {
		return taken
	}
	return strings.TrimPrefix(taken+" → "+native.KindOf(e.Result).String(), " → ")
}
