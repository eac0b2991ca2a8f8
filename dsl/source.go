// Package dsl reads and formats the text of rules files. It knows their syntax
// only; package rule gives it meaning.
package dsl

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rewrite/rewrite/internal/diag"
)

// MaxFileSize is the largest rules file that is read, in bytes.
const MaxFileSize = 16 << 20

// A Source is the text of one file.
type Source struct {
	Name string
	Text string
	// Shipped is set for a file that is built into the program.
	Shipped bool
}

// NewSource drops a byte-order mark, so that columns count what an editor shows.
// A lone carriage return ends a line there too, and so must end a comment.
func NewSource(name, text string) *Source {
	text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	return &Source{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// A Span is a range of bytes in a Source.
type Span struct {
	Source     *Source
	Start, End int
}

// Text returns what the span covers.
func (s Span) Text() string { return s.Source.Text[s.Start:s.End] }

// To returns the span that runs from s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Source, s.Start, last.End} }

// Errorf returns an error that points at the span.
func (s Span) Errorf(format string, args ...any) *diag.Error {
	return diag.At(s.Source.Name, s.Source.Text, s.Start, format, args...)
}

// String returns "file:line:column".
func (s Span) String() string {
	e := s.Errorf("")
	return fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column)
}

// DidYouMean returns "; did you mean X?" for the candidate nearest to a
// misspelt word, or nothing if none is near.
func DidYouMean(word string, candidates []string) string {
	const longestWord = 100
	if len(word) > longestWord {
		return ""
	}
	// A name of one letter is no misspelling of another.
	stem := strings.TrimSuffix(strings.TrimPrefix(word, "%"), ".rules")
	best, least := "", min(2+len(stem)/4, len(stem))
	for _, candidate := range candidates {
		if candidate == word {
			return ""
		}
		distance := distance(word, candidate)
		if distance < least || distance == least && best != "" && nearerByPrefix(word, candidate, best) {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// nearerByPrefix breaks a tie, so that the answer does not depend on the candidates' order.
func nearerByPrefix(word, a, b string) bool {
	if x, y := strings.HasPrefix(a, word), strings.HasPrefix(b, word); x != y {
		return x
	}
	return a < b
}

// distance counts the edits between two names. Case, underscores and a missing %
// or file name cost nothing, and two exchanged letters count once.
func distance(word, candidate string) int {
	plain := func(name string) string {
		return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "%"), "_", ""))
	}
	a, b := plain(word), plain(candidate)
	if strings.HasSuffix(b, "."+a) {
		return 0
	}
	for i := 1; i < len(a) && len(a) == len(b) && a != b; i++ {
		if a[i] == b[i-1] && a[i-1] == b[i] && a[:i-1] == b[:i-1] && a[i+1:] == b[i+1:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
