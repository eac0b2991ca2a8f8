package dsl

import (
	"strings"

	"github.com/rewrite/rewrite/internal/spelling"
)

// This file is the formatter. The tree gives the lines and their depth. Only white
// space changes, so every token and comment stays.

const indentUnit = "  "

// maxBracketIndent keeps the output of deeply nested brackets in proportion to the input.
const maxBracketIndent = 16

// Format returns a rules file in its canonical layout. The file must parse.
func Format(name string, src []byte) ([]byte, error) {
	file, err := Parse(NewSource(name, string(src)))
	if err != nil {
		return nil, err
	}
	f := formatter{source: file.Source, pending: file.lexemes}
	f.items(file.Items)
	f.commentsBefore(len(file.Source.Text))
	f.endLine()
	return []byte(f.out.String()), nil
}

type formatter struct {
	source   *Source
	pending  []lexeme // those that are not written yet
	out      strings.Builder
	depth    int
	inLine   bool // the output's last line is not ended
	newlines int  // how many the input has had since the last token
	opened   bool // the last line opened a block
}

func (f *formatter) items(items []*Item) {
	for _, item := range items {
		f.line(item.Head)
		if item.At == item.Head {
			continue
		}
		f.depth, f.opened = f.depth+1, true
		f.items(item.Items)
		if item.Rule != nil {
			f.rule(item.Rule)
		}
		closer := Span{f.source, item.At.End - len("}"), item.At.End}
		f.commentsBefore(closer.Start)
		f.depth, f.newlines = f.depth-1, 0
		f.line(closer)
	}
}

func (f *formatter) rule(r *Rule) {
	f.lines(r.Variants[0].Head)
	if r.Arrow.Source != nil {
		f.line(r.Arrow)
	}
	f.lines(r.Variants[0].Replacement)
}

// lines writes labels one level out, as LLVM does.
func (f *formatter) lines(lines []*Line) {
	for _, line := range lines {
		depth := f.depth
		if f.commentsBefore(line.At.Start); line.Block != nil {
			f.depth--
		}
		f.line(line.At)
		f.depth = depth
	}
}

// commentsBefore writes the comments up to an offset. One that follows code stays on its line.
func (f *formatter) commentsBefore(offset int) {
	for ; len(f.pending) > 0 && int(f.pending[0].start) < offset; f.pending = f.pending[1:] {
		switch l := f.pending[0]; {
		case l.kind == newlineToken:
			f.endLine()
			f.newlines++
		case f.inLine:
			f.out.WriteString(" " + f.source.text(l))
		default:
			f.startLine()
			f.out.WriteString(f.source.text(l))
		}
	}
}

// startLine keeps one empty line where the input has any, but not at the top of a block.
func (f *formatter) startLine() {
	if f.endLine(); f.newlines > 1 && f.out.Len() > 0 && !f.opened {
		f.out.WriteByte('\n')
	}
	f.out.WriteString(strings.Repeat(indentUnit, f.depth))
	f.inLine, f.newlines, f.opened = true, 0, false
}

func (f *formatter) endLine() {
	if f.inLine {
		f.out.WriteByte('\n')
	}
	f.inLine = false
}

func (f *formatter) line(at Span) {
	f.commentsBefore(at.Start)
	f.startLine()
	for last := f.pending[0]; int(f.pending[0].start) < at.End; f.pending = f.pending[1:] {
		l := f.pending[0]
		if l.kind == newlineToken || l.kind == commentToken {
			continue // between has them
		}
		if l != last {
			f.out.WriteString(f.between(last, l))
		}
		last = l
		switch text := f.source.text(l); l.kind {
		case expressionToken:
			f.out.WriteString(f.expression(text))
		case globalLineToken:
			f.out.WriteString(strings.ReplaceAll(text, "\r", ""))
		case computedToken:
			f.out.WriteString("$(" + f.expression(strings.TrimSpace(text[2:len(text)-1])) + ")")
		default:
			f.out.WriteString(text)
		}
	}
}

// between returns the white space that goes between two tokens of a line.
func (f *formatter) between(first, second lexeme) string {
	before, text, gap := f.source.text(first), f.source.text(second), f.source.Text[first.end:second.start]
	switch {
	case strings.Contains(gap, "\n") && text == "]":
		return strings.TrimSuffix(f.breakLine(gap), indentUnit)
	case strings.Contains(gap, "\n"):
		return f.breakLine(gap)
	case (before == "[" || text == "]") && gap == "":
		return ""
	case second.kind == expressionToken || second.kind == parametersToken:
		return " "
	case before == "(" || before == "|" || text == ")" || text == "," || text == "|", text == "(" && before != "in" && before != "," && (before != "splat" || gap == ""):
		return ""
	}
	return " "
}

// breakLine lays out the white space and comments at a line break inside a clause.
func (f *formatter) breakLine(gap string) string {
	indent := "\n" + strings.Repeat(indentUnit, f.depth+1)
	var out strings.Builder
	for i, line := range strings.Split(gap, "\n") {
		switch comment := strings.TrimSpace(line); {
		case comment == "":
		case i == 0:
			out.WriteString(" " + comment)
		default:
			out.WriteString(indent + comment)
		}
	}
	return out.String() + indent
}

// expression spaces an expression's operators evenly. Its line breaks are the author's.
func (f *formatter) expression(text string) string {
	var out strings.Builder
	depth, before, afterOperand, spaceAfter := 0, "", false, false
	for text != "" {
		rest := skipSpaceAndComments(text)
		gap := text[:len(text)-len(rest)]
		if rest == "" {
			return out.String() + f.breakLine(gap)
		}
		word := rest[:expressionTokenLength(rest)]
		text = rest[len(word):]
		closes, opens := word == ")" || word == "]", word == "(" || word == "["
		infix := afterOperand && !closes && !opens && word[0] != '.' && word != "," && word != ";"
		if closes {
			depth--
		}
		switch {
		case strings.Contains(gap, "\n"):
			out.WriteString(f.breakLine(gap) + strings.Repeat(indentUnit, min(max(depth, 0), maxBracketIndent)))
		case infix || spaceAfter && !closes || before == "%" || gap != "" && wouldJoin(before, word):
			out.WriteByte(' ')
		}
		if opens {
			depth++
		}
		out.WriteString(word)
		keyword := word == "in" || word == "not" || word == "let" || word == "and" || word == "or"
		isOperand := !keyword && (spelling.NameLength(word) > 0 || word[0] == '"' || word[0] == '#' || len(word) > 1 && word[0] == '%')
		spaceAfter = keyword || word == "," || word == ";" || infix && !isOperand
		before, afterOperand = word, isOperand || closes
	}
	return out.String()
}

// wouldJoin reports whether two tokens would read as something else with no space between them.
func wouldJoin(first, second string) bool {
	joined := first + second
	return first != "" && (expressionTokenLength(joined) != len(first) || joined == "=>" || strings.HasPrefix(joined, "//"))
}

func expressionTokenLength(text string) int {
	for _, operator := range []string{"&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "**", "??", "?."} {
		if strings.HasPrefix(text, operator) {
			return len(operator)
		}
	}
	switch text[0] {
	case '"':
		return max(quotedLength(text), 1)
	case '\'', '`':
		return min(2+strings.IndexByte(text[1:], text[0]), len(text))
	case '%', '#':
		return 1 + spelling.NameLength(text[1:])
	}
	return max(spelling.NameLength(text), 1)
}
