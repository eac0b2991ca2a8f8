package lsp

// This file answers hover, definition and references.

import (
	"regexp"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
)

func (s *server) wordUnder(params protocol.TextDocumentPositionParams) (*file, word, bool) {
	f, offset := s.cursor(params)
	if f == nil {
		return nil, word{}, false
	}
	w, ok := f.wordAt(offset)
	return f, w, ok
}

// importedBy returns the file that a word names, or nil.
func (f *file) importedBy(w word) *file {
	if items := itemsAt(f.Items, w.Start); w.Class == dsl.ClassString && len(items) > 0 {
		return f.leadsTo(items[0])
	}
	return nil
}

// declarationOf returns where a word's name is declared or bound. The file is nil if there is no such place.
func (f *file) declarationOf(w word) (*file, dsl.Span) {
	if d := f.view.named[w.symbol]; d != nil {
		return d.file, d.at
	}
	if w.kind == boundKind {
		return f, w.scope.bindings[w.name].at
	}
	if w.kind == globalKind {
		for _, other := range append([]*file{f}, f.view.files...) {
			for global := range other.globals {
				if global.symbol == w.symbol {
					return other, global.Span
				}
			}
		}
	}
	return f.importedBy(w), dsl.Span{}
}

func (s *server) hover(params protocol.HoverParams) *protocol.Hover {
	f, w, ok := s.wordUnder(params.TextDocumentPositionParams)
	if !ok {
		return nil
	}
	text := describeBuiltins(s.builtins[w.symbol])
	if d := f.view.named[w.symbol]; d != nil {
		text = s.describe(d)
	} else if home, at := f.declarationOf(w); at.Source != nil {
		start, end := home.around(at.Start)
		text = code(strings.TrimSpace(home.text[start:end]))
	} else if home != nil {
		text = prose(home.text)
	}
	if text == "" {
		return nil
	}
	return &protocol.Hover{Contents: markdown(text), Range: new(f.rangeOf(w.Span))}
}

func markdown(text string) protocol.MarkupContent {
	return protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func code(text string) string { return "```rewrite\n" + text + "\n```" }

// prose returns the comment that a text starts with.
func prose(text string) string {
	var comment []string
	for line := range strings.Lines(text) {
		line, ok := strings.CutPrefix(strings.TrimSpace(line), "//")
		if !ok {
			break
		}
		comment = append(comment, strings.TrimSpace(line))
	}
	return strings.Join(comment, "\n")
}

func describeBuiltins(overloads []engine.Builtin) string {
	var paragraphs []string
	for _, b := range overloads {
		paragraphs = append(paragraphs, code(b.Form+": "+b.Signature), b.Doc)
	}
	return strings.Join(paragraphs, "\n\n")
}

// describe shows a declaration and then its overrides, each with its comment and its verdict.
func (s *server) describe(d *declaration) string {
	var paragraphs []string
	show := func(f *file, item *dsl.Item) {
		at := item.At
		if item.Pass != nil {
			at = item.Head
		}
		start, _ := f.around(at.Start)
		indent := "\n" + strings.Repeat(" ", at.Start-start)
		paragraphs = append(paragraphs, code(strings.ReplaceAll(at.Text(), indent, "\n")), prose(at.WithComment().Text()))
		if open := s.documents[f.path]; open != nil && d.kind == ruleKind {
			paragraphs = append(paragraphs, open.describeVerdict(at))
		}
	}
	show(d.file, d.item)
	for _, f := range d.file.view.files {
		for item := range walkItems(f.Items) {
			if kind, name := declared(item); item.Named != nil && item.Named.Override && f.find(kind, name.Value) == d {
				show(f, item)
			}
		}
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}

func (s *server) definition(params protocol.DefinitionParams) []protocol.Location {
	if f, w, ok := s.wordUnder(params.TextDocumentPositionParams); ok {
		if home, at := f.declarationOf(w); home != nil {
			return []protocol.Location{s.locate(home, at)}
		}
	}
	return nil
}

func (s *server) references(params protocol.ReferenceParams) []protocol.Location {
	f, target, ok := s.wordUnder(params.TextDocumentPositionParams)
	if !ok || target.kind == unknownKind {
		return nil
	}
	home, declaredAt := f.declarationOf(target)
	files := []*file{f}
	if target.kind != boundKind {
		files = s.filesThatMayName(target.symbol, f, home)
	}
	found := []protocol.Location{}
	for _, other := range files {
		for _, w := range other.words() {
			isDeclaration := home != nil && other.path == home.path && w.Start == declaredAt.Start
			if w.symbol == target.symbol && (params.Context.IncludeDeclaration || !isDeclaration) {
				found = append(found, s.locate(other, w.Span))
			}
		}
	}
	return found
}

// filesThatMayName searches from's view, and the files that the editor knows of. home declares the symbol, unless it is nil.
func (s *server) filesThatMayName(target symbol, from, home *file) []*file {
	short := shortName(target.name)
	files := slices.DeleteFunc(slices.Clone(from.view.files), func(f *file) bool { return !strings.Contains(f.text, short) })
	for _, path := range s.filesWith(s.overlay(), regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(short, ""))), from.path, s.known) {
		if from.view.file(path) != nil {
			continue
		}
		// A file of the same name elsewhere declares other things.
		if f := s.fileAt(path); f != nil && (home == nil || f.view.file(home.path) != nil) {
			files = append(files, f)
		}
	}
	return files
}

func shortName(qualified string) string { return qualified[strings.IndexByte(qualified, '.')+1:] }
