package dsl

// This file cuts text into tokens. An expression is one token, since expr parses it.

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/internal/spelling"
)

// The kinds of token.
const (
	invalidToken    lexer.TokenType = iota + 1
	newlineToken                    // ends a line, unless inside an expression
	commentToken                    // from // or ; to the end of the line
	wordToken                       // add, C1, base.small
	keywordToken                    // when, =>
	localToken                      // %x
	restToken                       // ... or %rest...
	globalToken                     // @llvm.bswap
	attachmentToken                 // !tbaa
	numberToken                     // -1, 0xff, 1.5
	stringToken                     // "base.rules"
	typeToken                       // i32, <4 x i32>, { i32, i1 }
	expressionToken                 // what follows `when`, or the = or `in` of a `let`, `def` or `some`
	computedToken                   // $(...)
	punctToken                      // one of = , | ( ) { } [ ]
	labelToken                      // then:
	globalLineToken                 // declare void @f(), @g = global i32 0, define void @f() { ... }
	literalToken                    // <i32 1, i32 2>, c"text", inttoptr (i64 1 to ptr)
	parametersToken                 // the (ptr, ...) of a function's type
	attributeToken                  // noundef, byval(%struct.S), "key"="value"
	groupToken                      // #5, which means nothing outside its module

	// In an instruction or an action, classify gives some words one of these kinds.
	opcodeToken
	flagToken
	orderingToken
	conventionToken
	nameToken     // C, T, _
	constantToken // null, true
	reservedToken // label, to
	commaToken    // one between two operands
)

// A lexeme is a token's kind and place, which is all that is kept for a whole file.
type lexeme struct {
	kind       lexer.TokenType
	start, end int32
}

type scanner struct {
	text      string
	at        int
	tokens    []lexeme
	lineStart int  // the index of the current line's first token
	inRule    bool // there, { starts a struct type
}

// scan cuts the text from an offset on.
func scan(text string, from int) []lexeme { return (&scanner{text: text, at: from}).all() }

func (s *scanner) all() []lexeme {
	for s.skipBlanks(); s.at < len(s.text); s.skipBlanks() {
		start := s.at
		kind := s.next()
		s.emit(kind, start)
		s.follow(kind, s.text[start:s.at])
	}
	s.emit(newlineToken, s.at)
	return s.tokens
}

func (s *scanner) emit(kind lexer.TokenType, start int) {
	s.tokens = append(s.tokens, lexeme{kind, int32(start), int32(s.at)})
}

func (s *scanner) skipBlanks() {
	for s.at < len(s.text) && isBlank(s.text[s.at]) {
		s.at++
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (s *scanner) next() lexer.TokenType {
	rest := s.text[s.at:]
	if len(s.tokens)-s.lineStart <= maxLineTokens { // Looking ahead must not take quadratic time.
		if kind, n := s.pasted(); n > 0 {
			s.at += n
			return kind
		}
	}
	switch c := rest[0]; {
	case c == '\n':
		s.at++
		return newlineToken
	case c == ';' || strings.HasPrefix(rest, "//"):
		s.at += len(strings.TrimRight(rest[:lineLength(rest)], " \t\r"))
		return commentToken
	case strings.HasPrefix(rest, "=>"):
		s.at += 2
		return keywordToken
	case strings.HasPrefix(rest, "..."):
		s.at += 3
		return restToken
	case s.inRule && s.lineStart == len(s.tokens) && labelLength(rest) > 0:
		s.at += labelLength(rest)
		return labelToken
	case c == '%' || c == '@' || c == '!':
		return s.sigil(c)
	case c == '"':
		return s.enclosed(stringToken, quotedLength(rest))
	case strings.HasPrefix(rest, "$("):
		if n := bracketedLength(rest[1:], '(', ')'); n > 0 {
			return s.enclosed(computedToken, n+1)
		}
		return s.enclosed(computedToken, 0)
	case c == '<' || c == '[' && startsSizedType(rest[1:]) || c == '{' && s.inRule && !s.lineBegins("rule"):
		// Each of these brackets is closed by the character two after it.
		return s.enclosed(typeToken, bracketedLength(rest[:lineLength(rest)], c, c+2))
	case isDigit(c) || c == '-' && len(rest) > 1 && isDigit(rest[1]):
		s.at += numberLength(rest)
		return numberToken
	case strings.IndexByte("=,|(){}[]", c) >= 0:
		s.at++
		return punctToken
	}
	if n := spelling.NameLength(rest); n > 0 && rest[0] != '.' {
		s.at += n
		if rest[:n] == "when" {
			return keywordToken
		}
		return wordToken
	}
	_, size := utf8.DecodeRuneInString(rest)
	s.at += size
	return invalidToken
}

// enclosed takes a bracketed or quoted token. If it never closes, the rest of
// the line is taken as invalid, so that the next line gets a fresh start.
func (s *scanner) enclosed(kind lexer.TokenType, length int) lexer.TokenType {
	if length == 0 {
		s.at += lineLength(s.text[s.at:])
		return invalidToken
	}
	s.at += length
	return kind
}

func (s *scanner) sigil(c byte) lexer.TokenType {
	s.at++
	rest := s.text[s.at:]
	n := irNameLength(rest)
	s.at += n
	switch {
	case n == 0:
		return invalidToken
	case c == '@':
		return globalToken
	case c == '!':
		return attachmentToken
	case strings.HasSuffix(rest[:n], "..."):
		return restToken
	}
	return localToken
}

// follow updates the scanner's state after a token, and takes the expression
// that the token introduces, if any.
func (s *scanner) follow(kind lexer.TokenType, text string) {
	switch {
	case kind == newlineToken || kind == labelToken || text == "=>":
		s.lineStart = len(s.tokens)
	case kind == punctToken && text == "{":
		s.inRule = s.lineBegins("rule")
		s.lineStart = len(s.tokens)
	case kind == punctToken && text == "}":
		s.inRule = false
		s.lineStart = len(s.tokens)
	case kind == keywordToken,
		text == "=" && (s.lineBegins("let") || s.lineBegins("def")),
		text == "in" && s.lineBegins("some"):
		s.expression(kind != keywordToken)
	}
}

// lineBegins reports whether the line starts with word, perhaps after `override`.
func (s *scanner) lineBegins(word string) bool {
	for _, t := range s.tokens[s.lineStart:] {
		if text := s.text[t.start:t.end]; text != "override" {
			return text == word
		}
	}
	return false
}

func (s *scanner) lineHas(word string) bool {
	return slices.ContainsFunc(s.tokens[s.lineStart:], func(t lexeme) bool { return s.text[t.start:t.end] == word })
}

func (s *scanner) expression(mayStartOnNextLine bool) {
	s.skipBlanks()
	if mayStartOnNextLine {
		s.at = len(s.text) - len(skipSpaceAndComments(s.text[s.at:]))
	}
	start := s.at
	if s.at += expressionLength(s.text[start:]); s.at > start {
		s.emit(expressionToken, start)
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

// irNameLength returns the length of what can follow a %, an @ or a !: a name as LLVM writes it, perhaps in quotes.
func irNameLength(text string) (n int) {
	if strings.HasPrefix(text, `"`) {
		if end := 1 + strings.IndexAny(text[1:], "\"\n"); end > 0 && text[end] == '"' {
			return end + 1
		}
		return 0
	}
	for {
		n += spelling.NameLength(text[n:])
		if n+1 >= len(text) || text[n] != '$' && text[n] != '-' || text[n+1] == '>' || text[n:n+2] == "$(" && n == 0 {
			return n
		}
		n++
	}
}

func labelLength(text string) int {
	if n := irNameLength(text); n > 0 && strings.HasPrefix(text[n:], ":") {
		return n + 1
	}
	return 0
}

// startsSizedType reports whether text starts with the `4 x` of an array or a vector.
func startsSizedType(text string) bool {
	text = strings.TrimLeft(text, " \t")
	count := spelling.NameLength(text)
	if strings.HasPrefix(text, "$(") {
		count = 1 + bracketedLength(text[1:], '(', ')')
	}
	return count > 0 && strings.HasPrefix(strings.TrimLeft(text[count:], " \t"), "x ")
}

func numberLength(text string) int {
	n := 1 + spelling.NameLength(text[1:])
	if strings.IndexByte("eEpP", text[n-1]) >= 0 && n < len(text) && (text[n] == '+' || text[n] == '-') {
		n += 1 + spelling.NameLength(text[n+1:])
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
