package compiler

// This file holds the names that a file declares, and looks them up.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
)

// A module is a rules file with the files that it includes.
type module struct {
	set      *Loaded
	file     file
	units    []*unit
	name     string
	rules    []*ruleDecl
	passes   []*passDecl
	defs     []*guard.Def
	schedule []*stage
	main     *passDecl // holds the rules that are outside any pass

	ruleNamed map[string]*ruleDecl
	passNamed map[string]*passDecl
	defNamed  map[string]*guard.Def
}

// A ruleDecl is a rule as it is declared, or as it is last overridden.
type ruleDecl struct {
	compiled rule.Rule
	syntax   *dsl.Rule // nil if its file is precompiled
	unit     *unit
	scope    guard.Scope
	disabled bool
	uses     map[string]bool // the names of the definitions that went into its code
}

// A passDecl is a pass whose Rules are yet to be gathered from its members.
type passDecl struct {
	rule.Pass
	unit      *unit
	condition *guard.Expression
	uses      map[string]bool
	members   []member
	disabled  bool
	gathered  bool
}

// A member is a rule of a pass, or a file whose rules the pass gathers.
type member struct {
	rule     *ruleDecl
	gathered *gathering
}

type gathering struct {
	*module
	at dsl.Span
}

// A stage is a rule.Stage as it is declared.
type stage struct {
	pass   *passDecl
	repeat []*stage
}

// find looks up "name" or "file.name" with get. Of the files with one name that have it, another
// of the user's is meant first, then a shipped one, and last m itself. A shipped file sees no file of the user's.
func find[T comparable](m *module, name string, get func(*module) map[string]T) (found T, owner *module) {
	prefix, short, qualified := strings.Cut(name, ".")
	if !qualified {
		return get(m)[name], m
	}
	var none T
	for _, other := range m.set.modules {
		if other.name != prefix || m.file.shipped && !other.file.shipped {
			continue
		}
		if item := get(other)[short]; item != none && (found == none || owner == m || other != m && !other.file.shipped) {
			found, owner = item, other
		}
	}
	return found, owner
}

// rulesOf indexes the rules only when asked, since most runs never look one up.
func rulesOf(m *module) map[string]*ruleDecl {
	for _, r := range m.rules[len(m.ruleNamed):] {
		m.ruleNamed[r.compiled.Short] = r
	}
	return m.ruleNamed
}

func passesOf(m *module) map[string]*passDecl { return m.passNamed }
func defsOf(m *module) map[string]*guard.Def  { return m.defNamed }

// names lists what find can find, for "did you mean".
func names[T any](m *module, get func(*module) map[string]T) []string {
	var all []string
	for _, other := range m.set.modules {
		for short := range get(other) {
			if all = append(all, other.name+"."+short); other == m {
				all = append(all, short)
			}
		}
	}
	return all
}

// hint suggests one of candidates, which may differ from name by a file's prefix.
func hint(name string, candidates []string) string {
	slices.Sort(candidates)
	short := name[strings.IndexByte(name, '.')+1:]
	for _, candidate := range candidates {
		if strings.HasSuffix(candidate, "."+short) {
			return "; did you mean " + candidate + "?"
		}
	}
	return spelling.DidYouMean(name, candidates)
}

// Def implements guard.Scope.
func (m *module) Def(name string) *guard.Def {
	def, _ := find(m, name, defsOf)
	return def
}

// DefNames implements guard.Scope.
func (m *module) DefNames() []string { return names(m, defsOf) }

// IsFile implements guard.Scope.
func (m *module) IsFile(name string) bool {
	return slices.ContainsFunc(m.set.modules, func(other *module) bool { return other.name == name })
}

// guestScope is for text that one file puts into another.
type guestScope struct {
	*module
	host *module
}

// Def implements guard.Scope.
func (s guestScope) Def(name string) *guard.Def {
	if def := s.module.Def(name); def != nil {
		return def
	}
	return s.host.Def(name)
}

// DefNames implements guard.Scope.
func (s guestScope) DefNames() []string { return append(s.module.DefNames(), s.host.DefNames()...) }
