package lsp

// This file converts between paths and URIs, and between byte offsets and the protocol's columns, which count UTF-16 units.

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// pathOf gives a buffer that has no file a path in a directory that does not exist.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return filepath.Join(os.DevNull+".unsaved", url.PathEscape(uri))
	}
	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return filepath.Clean(withDrive)
	}
	return filepath.Clean(parsed.Path)
}

// uriOf keeps the editor's own spelling, if it has the file open.
func (w *workspace) uriOf(path string) string {
	if d := w.documents[path]; d != nil {
		return d.uri
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// lines is a text with the offset of each line.
type lines struct {
	text   string
	starts []int
}

func newLines(text string) lines {
	l, offset := lines{text: text}, 0
	for line := range strings.SplitAfterSeq(text, "\n") {
		l.starts, offset = append(l.starts, offset), offset+len(line)
	}
	return l
}

func units(text string) (n protocol.UInteger) {
	for _, r := range text {
		n += protocol.UInteger(utf16.RuneLen(r))
	}
	return n
}

func (l lines) position(offset int) protocol.Position {
	next, _ := slices.BinarySearch(l.starts, offset+1)
	return protocol.Position{Line: protocol.UInteger(next - 1), Character: units(l.text[l.starts[next-1]:offset])}
}

func (l lines) between(start, end int) protocol.Range {
	return protocol.Range{Start: l.position(start), End: l.position(end)}
}

// offset takes a position past the end of its line, or of the text, to mean that end.
func (l lines) offset(at protocol.Position) int {
	if int(at.Line) >= len(l.starts) {
		return len(l.text)
	}
	start, left := l.starts[at.Line], int(at.Character)
	for i, r := range l.text[start:] {
		if left <= 0 || r == '\r' || r == '\n' {
			return start + i
		}
		left -= utf16.RuneLen(r)
	}
	return len(l.text)
}

// around returns the start and the end of the line that holds an offset.
func (l lines) around(offset int) (start, end int) {
	line := l.position(offset).Line
	return l.starts[line], l.offset(protocol.Position{Line: line, Character: 1 << 30})
}
