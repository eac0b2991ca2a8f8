// Package diag describes a fault in an input file: where it is, what is wrong,
// and the line with a caret under the place.
package diag

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// context is how many bytes of a long line are shown on each side of the caret.
const context = 120

// An Error is a message about one position in a file.
type Error struct {
	File       string
	Line       int // from 1
	Column     int // from 1, in characters
	Message    string
	SourceLine string // the whole line, without its ending
}

// At returns an Error for the byte at offset in src, the content of file.
func At(file, src string, offset int, format string, args ...any) *Error {
	offset = min(max(offset, 0), len(src))
	start := strings.LastIndexByte(src[:offset], '\n') + 1
	if start == 0 && strings.HasPrefix(src[:offset], "\ufeff") {
		start = len("\ufeff")
	}
	line, _, _ := strings.Cut(src[start:], "\n")
	return &Error{
		File:       file,
		Line:       strings.Count(src[:start], "\n") + 1,
		Column:     utf8.RuneCountInString(src[start:offset]) + 1,
		Message:    fmt.Sprintf(format, args...),
		SourceLine: strings.Clone(strings.TrimSuffix(line, "\r")), // an error may outlive its input
	}
}

// Error returns "file:line:column: message", the source line and a caret.
func (e *Error) Error() string {
	split := 0
	for n := 1; n < e.Column && split < len(e.SourceLine); n++ {
		_, size := utf8.DecodeRuneInString(e.SourceLine[split:])
		split += size
	}
	before, after := e.SourceLine[:split], e.SourceLine[split:]
	if len(before) > context {
		before = "..." + before[len(before)-context:]
	}
	if len(after) > context {
		after = after[:context] + "..."
	}
	return fmt.Sprintf("%s:%d:%d: %s\n%s%s\n%s^", e.File, e.Line, e.Column, e.Message,
		strings.Map(visible, before), strings.Map(visible, after), strings.Map(blank, before))
}

// visible keeps the control characters of a binary file off the terminal.
func visible(r rune) rune {
	if r < ' ' && r != '\t' || r == 0x7f {
		return utf8.RuneError
	}
	return r
}

// blank keeps tabs, so that the caret lines up at any tab width.
func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}
