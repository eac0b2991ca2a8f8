package dsl

// This file is the formatter. It changes only white space, so every comment stays.

import (
	"errors"
	"strings"
)

const indentUnit = "  "

// Format returns a rules file in its canonical layout. The file must parse.
func Format(name string, src []byte) ([]byte, error) {
	source := NewSource(name, string(src))
	items, err := Parse(source)
	if err := errors.Join(err, parseRules(items)); err != nil {
		return nil, err
	}
	f := formatter{source: source}
	for _, t := range scan(source.Text) {
		f.token(t)
	}
	return []byte(f.out.String()), nil
}

func parseRules(items []*Item) error {
	var failures []error
	for _, item := range items {
		if item.Rule != nil {
			_, err := item.Rule.Parse()
			failures = append(failures, err)
		}
		failures = append(failures, parseRules(item.Items))
	}
	return errors.Join(failures...)
}

type formatter struct {
	source    *Source
	out       strings.Builder
	depth     int
	line      []Token // what the current output line has so far
	newlines  int     // how many the input has had since the last token
	mustBreak bool    // the last token ends its line, but for a comment
	opened    bool    // the last line opened a block
}

func (f *formatter) token(t Token) {
	text := f.source.text(t)
	if t.Kind == Newline {
		f.endLine()
		f.newlines++
		return
	}
	closes, arrow := t.Kind == Punct && text == "}", t.Kind == Keyword && text == "=>"
	if closes || arrow || f.mustBreak && t.Kind != Comment {
		f.endLine()
	}
	if closes {
		f.depth--
	}
	f.separate(t, closes)
	switch t.Kind {
	case Expression:
		text = f.expression(text)
	case Computed:
		text = "$(" + f.expression(strings.TrimSpace(text[2:len(text)-1])) + ")"
	}
	f.out.WriteString(text)
	f.line, f.newlines = append(f.line, t), 0
	if t.Kind != Comment || len(f.line) == 1 {
		f.opened = t.Kind == Punct && text == "{"
	}
	if t.Kind == Punct && text == "{" {
		f.depth++
	}
	f.mustBreak = closes || arrow || f.opened
}

func (f *formatter) endLine() {
	if len(f.line) > 0 {
		f.out.WriteByte('\n')
	}
	f.line, f.mustBreak = f.line[:0], false
}

// separate writes the white space that goes before t.
func (f *formatter) separate(t Token, closes bool) {
	if len(f.line) == 0 {
		if f.newlines > 1 && f.out.Len() > 0 && !f.opened && !closes {
			f.out.WriteByte('\n')
		}
		f.out.WriteString(strings.Repeat(indentUnit, f.depth))
		return
	}
	last := f.line[len(f.line)-1]
	before, text, gap := f.source.text(last), f.source.text(t), f.source.Text[last.End:t.Start]
	switch {
	case t.Kind == Expression && strings.Contains(gap, "\n"):
		f.out.WriteString(f.breakLine(gap))
	case t.Kind == Comment || t.Kind == Expression:
		f.out.WriteByte(' ')
	case before == "(" || before == "|" || text == ")" || text == "," || text == "|":
	case text == "(" && before != "in" && before != ",":
	default:
		f.out.WriteByte(' ')
	}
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
			out.WriteString(f.breakLine(gap) + strings.Repeat(indentUnit, max(depth, 0)))
		case infix || spaceAfter && !closes || before == "%":
			out.WriteByte(' ')
		}
		if opens {
			depth++
		}
		out.WriteString(word)
		keyword := word == "in" || word == "not" || word == "let" || word == "and" || word == "or"
		isOperand := !keyword && (NameLength(word) > 0 || word[0] == '"' || word[0] == '#' || len(word) > 1 && word[0] == '%')
		spaceAfter = keyword || word == "," || word == ";" || infix && !isOperand
		before, afterOperand = word, isOperand || closes
	}
	return out.String()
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
		return 1 + NameLength(text[1:])
	}
	return max(NameLength(text), 1)
}
