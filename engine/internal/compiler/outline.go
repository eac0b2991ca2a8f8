package compiler

// This file lists the files that a rules file leads to, for tools that must work while it has errors.

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
)

// A File is a rules file among those that another leads to.
type File struct {
	Source  *dsl.Source
	Items   []*dsl.Item
	Shipped bool
	Prefix  string
	Reads   map[*dsl.Item]*File
}

// Outline follows the imports and includes of a file as Load does, and checks no rule.
func Outline(name string, config Config) ([]*File, error) {
	l := &loader{Loaded: &Loaded{Set: &rule.Set{Name: name, Table: config.Table}}, config: config, loaded: map[file]*module{}}
	first, err := l.first(name, "")
	if err != nil {
		return nil, err
	}
	l.module(first)
	var files []*File
	found := map[file]*File{}
	for _, m := range l.modules {
		for _, u := range m.units {
			if found[l.identity(u.file)] == nil {
				f := &File{Source: u.source, Items: u.withStoredRules(u.items, 0, len(u.source.Text)), Shipped: u.file.shipped, Prefix: m.name, Reads: map[*dsl.Item]*File{}}
				files, found[l.identity(u.file)] = append(files, f), f
			}
		}
	}
	for _, f := range files {
		l.link(f, f.Items, found)
	}
	return files, nil
}

// withStoredRules copies the items between two offsets, and adds those that a precompiled file keeps only as parts.
func (u *unit) withStoredRules(items []*dsl.Item, from, to int) (all []*dsl.Item) {
	addUpTo := func(end int) {
		first, _ := u.findPart(from)
		last, _ := u.findPart(end)
		for _, stored := range u.parts[first:last] {
			all = append(all, stored.item(u.source))
		}
	}
	for _, item := range items {
		addUpTo(item.At.Start)
		whole := *item
		whole.Items = u.withStoredRules(item.Items, item.Head.End, item.At.End)
		all, from = append(all, &whole), item.At.End
	}
	addUpTo(to)
	return all
}

// item returns a stored rule as the parser gave it, but for its lines.
func (p part) item(source *dsl.Source) *dsl.Item {
	at := dsl.Span{Source: source, Start: p.Start, End: p.End}
	head := dsl.Span{Source: source, Start: p.Start, End: p.Start + strings.IndexByte(at.Text(), '{') + 1}
	name := dsl.Token{Value: shortName(p.Name)}
	name.Pos.Offset, name.Pos.Column = p.Start+strings.LastIndex(head.Text(), name.Value), len(name.Value) // As Source.At reads them.
	return &dsl.Item{Declaration: &dsl.Declaration{Named: &dsl.Named{Rule: name}}, At: at, Head: head}
}

func (l *loader) link(f *File, items []*dsl.Item, found map[file]*File) {
	for _, item := range items {
		for _, quoted := range []*dsl.Token{item.Import, item.Include} {
			if quoted == nil {
				continue
			}
			where, err := l.locate(strings.Trim(quoted.Value, `"`), file{f.Source.Name, f.Shipped})
			if err == nil && found[l.identity(where)] != nil {
				f.Reads[item] = found[l.identity(where)]
			}
		}
		l.link(f, item.Items, found)
	}
}
