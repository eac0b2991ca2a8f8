package lsp

// This file gathers what is declared in the files that one file leads to.

import (
	"iter"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/cli/internal/memfs"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
)

// A view is a root file with all that it imports and includes.
type view struct {
	files        []*file
	declarations []*declaration
	named        map[symbol]*declaration
	builtins     map[symbol][]engine.Builtin
}

type file struct {
	*engine.File
	lines
	view *view
	path string
	// index is made when it is first needed.
	index []word
}

// A declaration is a rule, a pass or a def.
type declaration struct {
	symbol
	file *file
	item *dsl.Item
	// at is its name there.
	at dsl.Span
}

// fileAt returns a file in the view that gives its names their meaning, or nil if it cannot be read.
func (s *server) fileAt(path string) *file {
	if s.views[path] == nil {
		s.views[path] = s.viewFor(path)
	}
	return s.views[path].file(path)
}

func (s *server) viewFor(path string) *view {
	if !s.shipped.holds(path) {
		outline, _ := engine.Outline(s.overlay(), s.rootOf(path)) // With an error the view is empty.
		return s.newView(outline)
	}
	// The largest view has the most references.
	var largest []*engine.File
	for _, name := range shippedNames() {
		outline, _ := engine.Outline(memfs.FS{}, name)
		for _, f := range outline {
			if s.shipped.path(f.Source.Name) == path && len(outline) > len(largest) {
				largest = outline
			}
		}
	}
	return s.newView(largest)
}

func (s *server) newView(outline []*engine.File) *view {
	v := &view{named: map[symbol]*declaration{}, builtins: s.builtins}
	for _, read := range outline {
		f := &file{File: read, lines: newLines(read.Source.Text), view: v, path: read.Source.Name}
		if f.Shipped {
			f.path = s.shipped.path(f.path)
		}
		v.files = append(v.files, f)
		for item := range walkItems(f.Items) {
			kind, name := declared(item)
			if kind == unknownKind || item.Named != nil && item.Named.Override {
				continue
			}
			d := &declaration{symbol{kind: kind, name: f.Prefix + "." + name.Value}, f, item, f.Source.At(name)}
			if v.named[d.symbol] == nil {
				v.declarations, v.named[d.symbol] = append(v.declarations, d), d
			}
		}
	}
	return v
}

func (v *view) file(path string) *file {
	for _, f := range v.files {
		if f.path == path {
			return f
		}
	}
	return nil
}

// leadsTo returns the file that an import or include line reads, or nil.
func (f *file) leadsTo(item *dsl.Item) *file {
	for _, other := range f.view.files {
		if other.File == f.Reads[item] {
			return other
		}
	}
	return nil
}

// walkItems yields each item before those in its block.
func walkItems(items []*dsl.Item) iter.Seq[*dsl.Item] {
	return func(yield func(*dsl.Item) bool) {
		for _, item := range items {
			if !yield(item) {
				return
			}
			for inner := range walkItems(item.Items) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// itemsAt returns the items that hold an offset, the innermost first.
func itemsAt(items []*dsl.Item, offset int) []*dsl.Item {
	i, _ := slices.BinarySearchFunc(items, offset, func(item *dsl.Item, offset int) int { return item.At.End - offset })
	if i == len(items) || offset < items[i].At.Start {
		return nil
	}
	return append(itemsAt(items[i].Items, offset), items[i])
}

// declared returns what an item declares or overrides, if anything.
func declared(item *dsl.Item) (kind, dsl.Token) {
	switch {
	case item.Pass != nil:
		return passKind, item.Pass.Name
	case item.Named == nil:
		return unknownKind, dsl.Token{}
	case item.Named.Def != nil:
		return defKind, item.Named.Def.Name
	}
	return ruleKind, item.Named.Rule
}

// find looks a name up as the engine does: "file.name" anywhere, and a plain one in this file and then in hosts.
func (f *file) find(kind kind, name string, hosts ...string) *declaration {
	if strings.Contains(name, ".") {
		return f.view.named[symbol{kind: kind, name: name}]
	}
	for _, prefix := range append([]string{f.Prefix}, hosts...) {
		if d := f.view.named[symbol{kind: kind, name: prefix + "." + name}]; d != nil {
			return d
		}
	}
	return nil
}

// hostsAt returns the prefixes of the files that are overridden or extended at an offset.
func (f *file) hostsAt(offset int) (hosts []string) {
	for _, item := range itemsAt(f.Items, offset) {
		_, name := declared(item)
		if item.Extend != nil {
			name = item.Extend.Pass
		}
		if prefix, _, qualified := strings.Cut(name.Value, "."); qualified {
			hosts = append(hosts, prefix)
		}
	}
	return hosts
}

func (f *file) rangeOf(at dsl.Span) protocol.Range { return f.between(at.Start, at.End) }

// locate returns a place that the editor can open.
func (s *server) locate(f *file, at dsl.Span) protocol.Location {
	if f.Shipped {
		if err := s.shipped.write(f.Source.Name); err != nil {
			s.log(err.Error())
		}
	}
	return protocol.Location{URI: s.uriOf(f.path), Range: f.rangeOf(at)}
}

// cursor returns the file and the offset that a request is about. The file is nil if it cannot be read.
func (s *server) cursor(params protocol.TextDocumentPositionParams) (*file, int) {
	f := s.fileAt(pathOf(params.TextDocument.URI))
	if f == nil {
		return nil, 0
	}
	return f, f.offset(params.Position)
}
