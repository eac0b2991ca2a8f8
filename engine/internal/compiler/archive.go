package compiler

import (
	"embed"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/rules"
)

// This file stores what the shipped files compile to, and hands it back to the loader.
//
// The loader treats a shipped file like any other, with two steps done in advance: its
// declarations are parsed, and its rules and conditions are compiled. A rule that uses a
// definition which the user has changed is compiled again, from its text.

// An Archive is the shipped files, compiled.
type Archive struct {
	table *native.Table
	storedArchive
}

type storedArchive struct {
	// Sources comes first, so that all the files can point to each other's text.
	Sources  []*dsl.Source
	Programs []storedProgram
	Files    *rule.Lazy[[]archivedFile]
	// Codes has the rules of all the files, so that a run finds one without decoding its file.
	Codes *rule.LazyList[*rule.Code]
}

type archivedFile struct {
	Source *dsl.Source
	// Root is the file of the module that this one was compiled in: itself, or one that includes it.
	Root    string
	Content *rule.Lazy[content]
}

type content struct {
	Items []*dsl.Item // without the rules, which are most of them and have their parts
	Parts []part      // in the order of the text
}

// A part is the code of a rule, or the condition of a pass.
type part struct {
	Name       string // a rule's, qualified
	Start, End int
	Uses       string // the names of the definitions that went into it, with spaces between
	Code       int    // a rule's place in Codes
	Condition  *rule.Expr
}

// OpenArchive reads what BuildArchive wrote, as far as to know which files it has.
func OpenArchive(data string, table *native.Table) *Archive {
	return &Archive{table, rule.Decode[storedArchive](data, table)}
}

// load loads a file of the archive, which has no fault.
func (a *Archive) load(name string, table *native.Table) *Loaded {
	loaded, _ := Load(name, "", Config{Table: table, FS: embed.FS{}, Precompiled: a})
	return loaded
}

func (a *Archive) unit(where, root file) *unit {
	if a == nil || !where.shipped || !root.shipped {
		return nil
	}
	for _, f := range a.Files.Get() {
		if f.Source.Name == where.path && f.Root == root.path {
			return &unit{file: where, source: f.Source, items: f.Content.Get().Items, table: a.table, precompiled: true, parts: f.Content.Get().Parts}
		}
	}
	return nil
}

// precompiled returns the part for the item at a place, unless there is none that still holds.
func (l *loader) precompiled(u *unit, at dsl.Span) *part {
	i, found := u.findPart(at.Start)
	if !found || slices.ContainsFunc(l.replaced, func(name string) bool { return slices.Contains(strings.Fields(u.parts[i].Uses), name) }) {
		return nil
	}
	return &u.parts[i]
}

func (u *unit) findPart(start int) (index int, found bool) {
	return sort.Find(len(u.parts), func(i int) int { return start - u.parts[i].Start })
}

// storedRules declares the rules that a precompiled file has between two offsets.
func (l *loader) storedRules(p place, from, to int) {
	first, _ := p.findPart(from)
	last, _ := p.findPart(to)
	declarations := make([]ruleDecl, last-first)
	for i := range declarations {
		part := &p.parts[first+i]
		l.addRule(p, &declarations[i], part.Name, dsl.Span{Source: p.source, Start: part.Start, End: part.End})
	}
}

// BuildArchive compiles the shipped files.
func BuildArchive(table *native.Table) ([]byte, error) {
	if err := table.Check(); err != nil {
		return nil, err
	}
	archive := &Archive{table, storedArchive{Files: rule.Ready[[]archivedFile](nil), Codes: new(rule.LazyList[*rule.Code])}}
	names, _ := fs.Glob(rules.FS, "*.rules") // Only a bad pattern fails.
	for _, name := range names {
		if err := archive.add(name); err != nil {
			return nil, err
		}
	}
	archive.storePrograms(names)
	return rule.Encode(archive.storedArchive, table), nil
}

// add loads a file, and stores each of its modules that is new. A module comes after those
// that it imports, and each is stored from a load of its own, free of any other's overrides.
func (a *Archive) add(name string) error {
	if a.unit(file{name, true}, file{name, true}) != nil {
		return nil
	}
	config := Config{Table: a.table, FS: embed.FS{}, Precompiled: a}
	loaded, err := Load(name, "", config)
	if err != nil {
		return err
	}
	if imports := loaded.modules[1:]; len(imports) > 0 {
		for _, m := range imports {
			err = errors.Join(err, a.add(m.file.path))
		}
		if err != nil {
			return err
		}
		if loaded, err = Load(name, "", config); err != nil { // so that it points to their stored sources
			return err
		}
	}
	a.store(loaded)
	return nil
}

func (a *Archive) store(loaded *Loaded) {
	parts := map[*unit][]part{}
	for _, m := range loaded.modules {
		for _, r := range m.rules {
			if at := r.compiled.At; r.uses != nil {
				parts[r.unit] = append(parts[r.unit], part{Name: r.compiled.Name, Start: at.Start, End: at.End, Uses: sortedNames(r.uses), Code: a.Codes.Append(rule.Ready(r.compiled.Code))})
			}
		}
		for _, pass := range m.passes {
			if pass.uses != nil {
				parts[pass.unit] = append(parts[pass.unit], part{Start: pass.At.Start, Uses: sortedNames(pass.uses), Condition: pass.When})
			}
		}
	}
	top := loaded.modules[0]
	for _, u := range top.units {
		slices.SortFunc(parts[u], func(x, y part) int { return x.Start - y.Start })
		a.Sources = append(a.Sources, u.source)
		a.Files = rule.Ready(append(a.Files.Get(), archivedFile{u.source, top.file.path, rule.Ready(content{withoutRules(u.items, parts[u]), parts[u]})}))
	}
}

func sortedNames(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), " ") }

// withoutRules keeps only an override, or a rule that has no part since the file itself disables or overrides it.
func withoutRules(items []*dsl.Item, parts []part) []*dsl.Item {
	return slices.DeleteFunc(items, func(item *dsl.Item) bool {
		item.Rule, item.Items = nil, withoutRules(item.Items, parts)
		return item.Named != nil && !item.Named.Override && slices.ContainsFunc(parts, func(p part) bool { return p.Start == item.At.Start })
	})
}
