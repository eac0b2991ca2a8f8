package lsp

// This file follows the files that the editor has open, and finds those around them.

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/cli/internal/memfs"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/walk"
)

type workspace struct {
	// documents and known are keyed by absolute path.
	documents map[string]*document
	known     map[string]bool
	// views lasts until any file changes.
	views map[string]*view
	// stale has the documents to check again, the most urgent first.
	stale   []*document
	shipped shippedCopy
}

func newWorkspace() workspace {
	return workspace{documents: map[string]*document{}, known: map[string]bool{}, views: map[string]*view{}, shipped: newShippedCopy()}
}

// A document is a file that the editor has open.
type document struct {
	uri, path string
	version   protocol.Integer
	text      string

	// inputs has the paths that its latest check asked for, and problems what that found in each file.
	inputs   map[string]bool
	problems map[string][]protocol.Diagnostic
	proofs
	stopProving context.CancelFunc
}

func (d *document) setText(text string) {
	// The engine drops a byte-order mark. A space takes the same column.
	if rest, marked := strings.CutPrefix(text, "\ufeff"); marked {
		text = " " + rest
	}
	d.text = text
}

func (s *server) didOpen(params protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	d := &document{uri: item.URI, path: pathOf(item.URI), version: item.Version, stopProving: func() {}}
	d.setText(item.Text)
	if old := s.documents[d.path]; old != nil {
		old.stopProving()
	}
	s.documents[d.path], s.known[d.path] = d, true
	s.changed(d.path)
}

func (s *server) didChange(params protocol.DidChangeTextDocumentParams) {
	d := s.documents[pathOf(params.TextDocument.URI)]
	if d == nil {
		return
	}
	d.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case protocol.TextDocumentContentChangeEventWhole:
			d.setText(change.Text)
		case protocol.TextDocumentContentChangeEvent:
			lines := newLines(dsl.NewSource(d.path, d.text).Text)
			d.setText(d.text[:lines.offset(change.Range.Start)] + change.Text + d.text[lines.offset(change.Range.End):])
		}
	}
	s.changed(d.path)
}

func (s *server) didSave(params protocol.DidSaveTextDocumentParams) {
	// Saving is a way to have files that another program wrote read again.
	s.changed(pathOf(params.TextDocument.URI))
}

func (s *server) didClose(params protocol.DidCloseTextDocumentParams) {
	if d := s.documents[pathOf(params.TextDocument.URI)]; d != nil {
		d.stopProving()
		delete(s.documents, d.path)
		s.changed(d.path)
		s.publish(nil)
	}
}

func (s *server) didChangeWatchedFiles(params protocol.DidChangeWatchedFilesParams) {
	for _, change := range params.Changes {
		path := pathOf(change.URI)
		if filepath.Ext(path) == ".rules" {
			s.known[path] = true
		}
		s.changed(path)
	}
}

// changed has each document that depends on a file checked again.
func (s *server) changed(path string) {
	clear(s.views)
	for _, d := range s.sortedDocuments() {
		if d.path != path && d.inputs != nil && !d.inputs[path] {
			continue
		}
		d.stopProving()
		s.stale = slices.DeleteFunc(s.stale, func(other *document) bool { return other == d })
		if d.path == path {
			s.stale = slices.Insert(s.stale, 0, d)
		} else {
			s.stale = append(s.stale, d)
		}
	}
	select {
	case s.edited <- struct{}{}:
	default:
	}
}

func (w *workspace) sortedDocuments() []*document {
	return slices.SortedFunc(maps.Values(w.documents), func(a, b *document) int { return strings.Compare(a.path, b.path) })
}

// discover notes the rules files below a folder, for the search for references.
func (s *server) discover(folder string) {
	paths, _ := walk.Files(folder, ".rules") // Those before a fault are still of use.
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, path := range paths {
		s.known[path] = true
	}
}

// An overlay is the machine's files as the editor has them at one moment. It notes which are asked for.
type overlay struct {
	unsaved memfs.FS
	asked   map[string]bool
}

func (w *workspace) overlay() overlay {
	o := overlay{memfs.FS{}, map[string]bool{}}
	for path, d := range w.documents {
		o.unsaved[filepath.ToSlash(path)] = []byte(d.text)
	}
	return o
}

func (o overlay) Open(name string) (fs.File, error) {
	o.asked[filepath.FromSlash(name)] = true
	if file, err := o.unsaved.Open(name); err == nil {
		return file, nil
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")} // A pipe would block.
	}
	return os.Open(name)
}

// nearby lists the rules files in a file's directory and in the one above.
func nearby(path string) (paths []string) {
	for _, dir := range []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
		entries, _ := os.ReadDir(dir) // An unsaved file may have no directory.
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".rules" {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

// filesWith lists the open, the nearby and the other given files whose text has a match.
func (w *workspace) filesWith(files overlay, pattern *regexp.Regexp, near string, others map[string]bool) []string {
	paths := slices.Concat(nearby(near), slices.Collect(maps.Keys(w.documents)), slices.Collect(maps.Keys(others)))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		text, err := fs.ReadFile(files, filepath.ToSlash(path))
		return err != nil || w.shipped.holds(path) || !pattern.Match(text)
	})
}

// rootOf returns the file to load for a file's sake: the one that includes it, if any, since it may use that one's names.
func (w *workspace) rootOf(path string) string {
	files := w.overlay()
	seen := []string{path}
search:
	for {
		includes := regexp.MustCompile(`include\s*"(.*/)?` + regexp.QuoteMeta(strings.ToValidUTF8(filepath.Base(path), "")) + `"`)
		for _, candidate := range w.filesWith(files, includes, path, nil) {
			outline, err := engine.Outline(files, candidate)
			if err != nil || slices.Contains(seen, candidate) {
				continue
			}
			for item, read := range outline[0].Reads {
				if item.Include != nil && read.Source.Name == path {
					path, seen = candidate, append(seen, candidate)
					continue search
				}
			}
		}
		return path
	}
}
