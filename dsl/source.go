// Package dsl turns the text of a rules file into a typed syntax tree, and formats it.
// It knows only the syntax; package engine gives names and types their meaning.
//
// The grammar is in the struct tags of the tree's types, which participle reads. It
// describes single lines. Blocks are found by their braces, so that one bad line does
// not hide the errors in the next.
package dsl

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/internal/diag"
)

// MaxFileSize is the largest rules file that is read, in bytes.
const MaxFileSize = 16 << 20

// A Source is the text of one file.
type Source struct {
	Name string
	Text string

	indexLines sync.Once
	lineStarts []int
}

// NewSource drops a byte-order mark, so that columns count what an editor shows.
// A lone carriage return ends a line there too, and so must end a comment.
func NewSource(name, text string) *Source {
	text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	return &Source{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// A Token is one word or sign of a line. Where a `for` line has put one word in the
// place of another, Value is the new word. [Source.At] gives its place.
type Token = lexer.Token

// A Node is the part of the syntax tree's types that says where each stands.
type Node struct {
	Tokens []Token
}

// Text returns the node's tokens, with a space wherever the source has one between them.
func (n Node) Text() string {
	var text strings.Builder
	for i, t := range n.Tokens {
		if i > 0 && end(n.Tokens[i-1]) < t.Pos.Offset {
			text.WriteByte(' ')
		}
		text.WriteString(t.Value)
	}
	return text.String()
}

// Lines and columns are worked out only for a message, so a token's Column is free to hold its written length.
func (s *Source) token(l lexeme) Token {
	return Token{Type: l.kind, Value: s.text(l), Pos: lexer.Position{Offset: int(l.start), Column: int(l.end - l.start)}}
}

func end(t Token) int { return t.Pos.Offset + t.Pos.Column }

func (s *Source) text(l lexeme) string { return s.Text[l.start:l.end] }
func (s *Source) span(l lexeme) Span   { return Span{s, int(l.start), int(l.end)} }

// At returns where a token of this source is.
func (s *Source) At(t Token) Span { return Span{s, t.Pos.Offset, end(t)} }

// Span returns where a node of this source is.
func (s *Source) Span(n Node) Span { return s.At(n.Tokens[0]).To(s.At(n.Tokens[len(n.Tokens)-1])) }

// A Span is a range of bytes in a Source.
type Span struct {
	Source     *Source
	Start, End int
}

// Text returns what the span covers.
func (s Span) Text() string { return s.Source.Text[s.Start:s.End] }

// To returns the span that runs from s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Source, s.Start, last.End} }

// Line returns the number of the span's first line, from 1.
func (s Span) Line() int {
	source := s.Source
	source.indexLines.Do(func() {
		offset := 0
		for line := range strings.SplitAfterSeq(source.Text, "\n") {
			source.lineStarts, offset = append(source.lineStarts, offset), offset+len(line)
		}
	})
	line, _ := slices.BinarySearch(source.lineStarts, s.Start+1)
	return line
}

// Errorf returns an error that points at the span.
func (s Span) Errorf(format string, args ...any) *diag.Error {
	line := s.Line()
	start := s.Source.lineStarts[line-1]
	err := diag.At(s.Source.Name, s.Source.Text[start:], s.Start-start, format, args...)
	err.Line = line
	return err
}

// String returns "file:line:column".
func (s Span) String() string {
	e := s.Errorf("")
	return fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column)
}

// WithComment extends the span to the start of its line, and over the comment directly above.
func (s Span) WithComment() Span {
	text := s.Source.Text
	start := strings.LastIndexByte(text[:s.Start], '\n') + 1
	for start > 0 {
		above := strings.LastIndexByte(text[:start-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(text[above:start]), "//") {
			break
		}
		start = above
	}
	return Span{s.Source, start, s.End}
}
