package lsp

// This file checks documents in the background, and tells the editor what is wrong.

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/spelling"
)

func (s *server) keepChecking() {
	for {
		select {
		case <-s.context.Done():
			return
		case <-s.edited:
			for s.context.Err() == nil && s.checkNext() {
			}
		}
	}
}

// checkNext checks a stale document, and reports whether there was one. It holds no lock while the engine works.
func (s *server) checkNext() bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	if len(s.stale) == 0 {
		return false
	}
	d := s.stale[0]
	s.stale = s.stale[1:]
	if s.documents[d.path] != d || s.shipped.holds(d.path) {
		return true
	}
	root, files := s.rootOf(d.path), s.overlay()
	d.inputs = nil // Meanwhile, any change makes it stale again.
	s.lock.Unlock()
	warnings, err := check(engine.Config{Rules: []engine.Rules{{Name: root}}, FS: files, Extensions: s.extensions})
	s.lock.Lock()
	if s.documents[d.path] != d || slices.Contains(s.stale, d) {
		return true
	}
	d.inputs, d.problems = files.asked, map[string][]protocol.Diagnostic{}
	d.inputs[root] = true
	f := s.fileAt(d.path)
	if f == nil {
		return true
	}
	for _, failed := range flatten(err) {
		s.addProblem(d, f, failed, protocol.DiagnosticSeverityError)
	}
	for _, warning := range warnings {
		s.addProblem(d, f, warning, protocol.DiagnosticSeverityWarning)
	}
	if d.findRules(f, err == nil); s.proves {
		s.startProving(d, root, files)
	}
	s.publish(d)
	return true
}

// check keeps the session alive if the engine or an extension panics.
func check(config engine.Config) (warnings []*engine.Error, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return engine.Check(config)
}

func flatten(err error) (flat []error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			flat = append(flat, flatten(inner)...)
		}
	} else if err != nil {
		flat = append(flat, err)
	}
	return flat
}

func diagnostic(at protocol.Range, severity protocol.DiagnosticSeverity, text string) protocol.Diagnostic {
	return protocol.Diagnostic{Range: at, Severity: &severity, Source: new("rewrite"), Message: text}
}

// addProblem shows a problem in the file that has it. An error in another file also shows on the line of f that leads there.
func (s *server) addProblem(d *document, f *file, problem error, severity protocol.DiagnosticSeverity) {
	placed, ok := errors.AsType[*engine.Error](problem)
	home := -1
	if ok {
		home = slices.IndexFunc(f.view.files, func(other *file) bool { return other.Source.Name == placed.File })
	}
	if home < 0 {
		first, _, _ := strings.Cut(problem.Error(), "\n")
		d.problems[f.path] = append(d.problems[f.path], diagnostic(f.rangeOf(f.targetLine()), severity, first))
		return
	}
	other, text := f.view.files[home], strings.TrimPrefix(placed.Message, "warning: ")
	at := other.spanOf(placed)
	if !other.Shipped {
		d.problems[other.path] = append(d.problems[other.path], diagnostic(other.rangeOf(at), severity, text))
	}
	if other == f || severity != protocol.DiagnosticSeverityError && !other.Shipped {
		return
	}
	for item := range walkItems(f.Items) {
		if next := f.leadsTo(item); next != nil && reaches(next.File, other.File, map[*engine.File]bool{}) {
			shown := diagnostic(f.rangeOf(item.At), severity, fmt.Sprintf("%s:%d: %s", filepath.Base(other.path), placed.Line, text))
			shown.RelatedInformation = []protocol.DiagnosticRelatedInformation{{Location: s.locate(other, at), Message: text}}
			d.problems[f.path] = append(d.problems[f.path], shown)
			return
		}
	}
}

// targetLine is where an error shows that is in no rules file, since it is mostly in a target file.
func (f *file) targetLine() dsl.Span {
	for item := range walkItems(f.Items) {
		if item.Target != nil {
			return item.At
		}
	}
	return dsl.Span{}
}

func reaches(from, to *engine.File, seen map[*engine.File]bool) bool {
	seen[from] = true
	for _, next := range from.Reads {
		if !seen[next] && reaches(next, to, seen) {
			return true
		}
	}
	return from == to
}

// spanOf returns the word that an error points at.
func (f *file) spanOf(e *engine.Error) dsl.Span {
	before := []rune(e.SourceLine)
	before = before[:min(max(e.Column-1, 0), len(before))]
	start := f.offset(protocol.Position{Line: protocol.UInteger(max(e.Line-1, 0)), Character: units(string(before))})
	end := start + spelling.NameLength(f.text[start:])
	if i := f.wordBefore(start + 1); i >= 0 {
		end = max(end, f.words()[i].End)
	}
	return dsl.Span{Source: f.Source, Start: start, End: end}
}

// publish tells the editor of each file whose diagnostics have changed, and of the document that was just checked.
func (s *server) publish(checked *document) {
	all := map[string][]protocol.Diagnostic{}
	for uri := range s.published {
		all[uri] = []protocol.Diagnostic{}
	}
	for _, d := range s.sortedDocuments() {
		for path, problems := range d.problems {
			// An open file has its own check, and one that is not open shows what the first check found.
			if uri := s.uriOf(path); path == d.path || s.documents[path] == nil && len(all[uri]) == 0 {
				all[uri] = problems
			}
		}
		all[d.uri] = append(append([]protocol.Diagnostic{}, all[d.uri]...), d.verdictDiagnostics()...)
	}
	for _, uri := range slices.Sorted(maps.Keys(all)) {
		params, d := protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: all[uri]}, s.documents[pathOf(uri)]
		if d != nil && (d.problems == nil || slices.Contains(s.stale, d)) {
			continue
		} else if d != nil {
			params.Version = new(protocol.UInteger(d.version))
		}
		if text := string(encode(all[uri])); text != s.published[uri] || d != nil && d == checked {
			s.published[uri] = text
			s.notify("textDocument/publishDiagnostics", params)
		}
	}
}
