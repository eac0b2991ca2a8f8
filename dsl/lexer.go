package dsl

// This file cuts text into tokens. An expression is one token, since expr parses it.

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the class of a Token.
type Kind uint8

// The kinds of token.
const (
	Invalid    Kind = iota + 1
	Newline         // ends a line, unless inside an expression
	Comment         // from // or ; to the end of the line
	Word            // add, C1, base.small
	Keyword         // when, =>
	Local           // %x
	LocalList       // %rest...
	Ellipsis        // ...
	Global          // @llvm.bswap
	Attachment      // !tbaa
	Number          // -1, 0xff, 1.5
	String          // "base.rules"
	TypeText        // <4 x i32>, [2 x i8], { i32, i1 }
	Expression      // what follows `when`, or the = or `in` of a `let`, `def` or `some`
	Computed        // $(...)
	Punct           // one of = , | ( ) { }
)

// A Token is a Kind and a place. It is small, because every shipped file is
// cut into tokens at each start.
type Token struct {
	Kind       Kind
	Start, End int32
}

type scanner struct {
	text      string
	at        int
	tokens    []Token
	lineStart int  // the index of the current line's first token
	inRule    bool // there, { starts a struct type
}

func scan(text string) []Token {
	s := scanner{text: text, tokens: make([]Token, 0, len(text)/5)}
	for s.skipBlanks(); s.at < len(text); s.skipBlanks() {
		start := s.at
		kind := s.next()
		s.emit(kind, start)
		s.follow(kind, text[start:s.at])
	}
	s.emit(Newline, s.at)
	return s.tokens
}

func (s *scanner) emit(kind Kind, start int) {
	s.tokens = append(s.tokens, Token{kind, int32(start), int32(s.at)})
}

func (s *scanner) skipBlanks() {
	for s.at < len(s.text) && isBlank(s.text[s.at]) {
		s.at++
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) next() Kind {
	rest := s.text[s.at:]
	switch c := rest[0]; {
	case c == '\n':
		s.at++
		return Newline
	case c == ';' || strings.HasPrefix(rest, "//"):
		s.at += len(strings.TrimRight(rest[:lineLength(rest)], " \t\r"))
		return Comment
	case strings.HasPrefix(rest, "=>"):
		s.at += 2
		return Keyword
	case strings.HasPrefix(rest, "..."):
		s.at += 3
		return Ellipsis
	case c == '%' || c == '@' || c == '!':
		return s.sigil(c)
	case c == '"':
		return s.enclosed(String, quotedLength(rest))
	case strings.HasPrefix(rest, "$("):
		if n := bracketedLength(rest[1:], '(', ')'); n > 0 {
			return s.enclosed(Computed, n+1)
		}
		return s.enclosed(Computed, 0)
	case c == '<' || c == '[' || c == '{' && s.inRule && !s.lineBegins("rule"):
		// Each of these brackets is closed by the character two after it.
		return s.enclosed(TypeText, bracketedLength(rest[:lineLength(rest)], c, c+2))
	case isDigit(c) || c == '-' && len(rest) > 1 && isDigit(rest[1]):
		s.at += numberLength(rest)
		return Number
	case strings.IndexByte("=,|(){}", c) >= 0:
		s.at++
		return Punct
	}
	if n := NameLength(rest); n > 0 && rest[0] != '.' {
		s.at += n
		if rest[:n] == "when" {
			return Keyword
		}
		return Word
	}
	_, size := utf8.DecodeRuneInString(rest)
	s.at += size
	return Invalid
}

// enclosed takes a bracketed or quoted token. If it never closes, the rest of
// the line is taken as invalid, so that the next line gets a fresh start.
func (s *scanner) enclosed(kind Kind, length int) Kind {
	if length == 0 {
		s.at += lineLength(s.text[s.at:])
		return Invalid
	}
	s.at += length
	return kind
}

func (s *scanner) sigil(c byte) Kind {
	s.at++
	rest := s.text[s.at:]
	if c == '@' && strings.HasPrefix(rest, `"`) {
		return s.enclosed(Global, quotedLength(rest))
	}
	n := NameLength(rest)
	s.at += n
	switch {
	case n == 0:
		return Invalid
	case c == '@':
		return Global
	case c == '!':
		return Attachment
	case strings.HasSuffix(rest[:n], "..."):
		return LocalList
	}
	return Local
}

// follow updates the scanner's state after a token, and takes the expression
// that the token introduces, if any.
func (s *scanner) follow(kind Kind, text string) {
	switch {
	case kind == Newline || text == "=>":
		s.lineStart = len(s.tokens)
	case kind == Punct && text == "{":
		s.inRule = s.lineBegins("rule")
		s.lineStart = len(s.tokens)
	case kind == Punct && text == "}":
		s.inRule = false
		s.lineStart = len(s.tokens)
	case kind == Keyword,
		text == "=" && (s.lineBegins("let") || s.lineBegins("def")),
		text == "in" && s.lineBegins("some"):
		s.expression(kind != Keyword)
	}
}

// lineBegins reports whether the line starts with word, perhaps after `override`.
func (s *scanner) lineBegins(word string) bool {
	for _, t := range s.tokens[s.lineStart:] {
		if text := s.text[t.Start:t.End]; text != "override" {
			return text == word
		}
	}
	return false
}

func (s *scanner) expression(mayStartOnNextLine bool) {
	s.skipBlanks()
	if mayStartOnNextLine {
		s.at = len(s.text) - len(skipSpaceAndComments(s.text[s.at:]))
	}
	start := s.at
	if s.at += expressionLength(s.text[start:]); s.at > start {
		s.emit(Expression, start)
	}
}

// expressionLength finds the end of an expression: the end of a line on which
// no bracket is open and no operator is waiting, or a brace or =>.
func expressionLength(text string) int {
	depth, end := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isBlank(c):
			continue
		case c == '{' || c == '}' || c == '=' && strings.HasPrefix(text[i:], "=>"):
			return end
		case c == '\n':
			next := skipSpaceAndComments(text[i:])
			if end == 0 || depth <= 0 && !waitsForOperand(text[end-1]) && !startsWithOperator(next) {
				return end
			}
			i = len(text) - len(next) - 1
			continue
		case c == '/' && strings.HasPrefix(text[i:], "//"):
			i += lineLength(text[i:]) - 1
			continue
		case c == '"':
			i += max(quotedLength(text[i:])-1, 0)
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
		end = i + 1
	}
	return end
}

func waitsForOperand(last byte) bool { return strings.IndexByte("&|?:+-*/<>=;,", last) >= 0 }

func startsWithOperator(text string) bool {
	return text != "" && strings.IndexByte("&|?:+-*/<>=!", text[0]) >= 0 && !strings.HasPrefix(text, "=>")
}

func skipSpaceAndComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if !strings.HasPrefix(text, "//") {
			return text
		}
		text = text[lineLength(text):]
	}
}

func lineLength(text string) int {
	if n := strings.IndexByte(text, '\n'); n >= 0 {
		return n
	}
	return len(text)
}

// NameLength returns the length of the letters, digits, underscores and dots that text starts with.
func NameLength(text string) int {
	for i, r := range text {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r))
		if !letter && r != '_' && r != '.' && (r < '0' || r > '9') {
			return i
		}
	}
	return len(text)
}

func numberLength(text string) int {
	n := 1 + NameLength(text[1:])
	if text[n-1] == 'e' && n < len(text) && (text[n] == '+' || text[n] == '-') {
		n += 1 + NameLength(text[n+1:])
	}
	return n
}

// quotedLength returns the length of the string that text starts with, or 0 if it does not end on this line.
func quotedLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

// bracketedLength returns the length of the bracket that text starts with, or
// 0 if it is still open where the rule ends.
func bracketedLength(text string, opener, closer byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == opener:
			depth++
		case c == closer:
			if depth--; depth == 0 {
				return i + 1
			}
		case c == '"':
			i += max(quotedLength(text[i:])-1, 0)
		case opener == '(' && (c == '}' || c == '$'):
			return 0
		}
	}
	return 0
}
