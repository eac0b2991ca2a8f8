package dsl

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// This file finds the pieces of IR that stay whole as one token, since package ir reads them:
// declarations, attributes, and constants other than numbers.

// pasted returns the kind and the length of such a token at the scanner's place, or a length of 0.
func (s *scanner) pasted() (lexer.TokenType, int) {
	rest := s.text[s.at:]
	word, line := rest[:spelling.NameLength(rest)], rest[:lineLength(rest)]
	previous := ""
	if len(s.tokens) > s.lineStart {
		last := s.tokens[len(s.tokens)-1]
		previous = s.text[last.start:last.end]
	}
	switch after := line[len(word):]; {
	case !s.inRule:
		if previous == "" && (word == "declare" || word == "define" || rest[0] == '@') {
			return globalLineToken, globalLength(rest, word == "define")
		}
	case strings.HasPrefix(line, "#dbg_") || previous == "" && isDebugCall(line):
		return commentToken, len(strings.TrimRight(line, " \t\r"))
	case rest[0] == '#' && len(line) > 1 && isDigit(line[1]):
		return groupToken, 1 + spelling.NameLength(line[1:])
	case rest[0] == '!':
		return attachmentToken, inlineNodeLength(line)
	case rest[0] == '"':
		if n := quotedLength(line); n > 0 && strings.HasPrefix(line[n:], `="`) && quotedLength(line[n+1:]) > 0 {
			return attributeToken, n + 1 + quotedLength(line[n+1:])
		}
	case rest[0] == '(':
		n := bracketedLength(line, '(', ')')
		if callee := strings.TrimLeft(line[n:], " \t"); previous != "flags" && previous != "addrspace" && strings.IndexAny(callee, "@%") == 0 {
			return parametersToken, n
		}
	case rest[0] == '[':
		isArray := strings.HasPrefix(previous, "[") && (previous == "[") == s.lineHas("phi") && !startsSizedType(line[1:])
		if isArray {
			return literalToken, bracketedLength(line, '[', ']')
		}
	case rest[0] == '<' || rest[0] == '{':
		if n := bracketedLength(line, rest[0], rest[0]+2); holdsValue(line[:n]) {
			return literalToken, n
		}
	case strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x"):
		return literalToken, len(word)
	case word == "c" && strings.HasPrefix(after, `"`) && quotedLength(after) > 0:
		return literalToken, 1 + quotedLength(after)
	case rest[0] == '+' || rest[0] == '-' || strings.HasPrefix(word, "f0x") || word == "snan" || word == "nan" && strings.HasPrefix(after, "("):
		n := 1 + spelling.NameLength(line[1:])
		if ir.IsFloatLiteral(line[:n]) && n > 1 && (rest[0] != '-' || !isDigit(line[1])) && !s.lineBegins("let") {
			return numberToken, n + argumentsLength(line[n:])
		}
	case word != "" && previous != "" && previous != "=":
		return wordWithArguments(word, after)
	}
	return 0, 0
}

// isDebugCall reports whether a line is a debug record as LLVM 18 and earlier print one.
func isDebugCall(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(line, "tail "), "call void @llvm.dbg.")
	return ok && strings.Contains(rest, "(metadata ")
}

func wordWithArguments(word, after string) (lexer.TokenType, int) {
	_, isOpcode := ir.LookupOp(word)
	n := argumentsLength(after)
	switch {
	case isOpcode || word == "ptrauth":
		return literalToken, constantExpressionLength(word, after)
	case n == 0:
	case word == "blockaddress":
		return literalToken, len(word) + n
	case word == "target":
		return typeToken, len(word) + n
	case word == "syncscope":
		return orderingToken, len(word) + n
	case ir.IsAttribute(word):
		return attributeToken, len(word) + n
	}
	return 0, 0
}

func argumentsLength(text string) int {
	if !strings.HasPrefix(text, "(") {
		return 0
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '(':
			depth++
		case '"':
			i += max(quotedLength(text[i:])-1, 0)
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// constantExpressionLength measures `getelementptr inbounds (...)`, which is an opcode, its flags and brackets.
func constantExpressionLength(opcode, after string) int {
	for rest := after; ; {
		rest = strings.TrimLeft(rest, " \t")
		word := rest[:spelling.NameLength(rest)]
		n := argumentsLength(rest[len(word):])
		if _, isFlag := ir.LookupFlag(word); word == "" && n > 0 {
			return len(opcode) + len(after) - len(rest) + n
		} else if !isFlag && word != "inrange" {
			return 0
		}
		rest = rest[len(word)+n:]
	}
}

// inlineNodeLength measures !{...} or !DIExpression(...).
func inlineNodeLength(text string) int {
	name := 1 + spelling.NameLength(text[1:])
	n := argumentsLength(text[name:])
	if strings.HasPrefix(text, "!{") {
		n = bracketedLength(text[1:], '{', '}')
	}
	if n == 0 {
		return 0
	}
	return name + n
}

// holdsValue tells the constants <i32 1> and { i8 0 } from the types <1 x i32> and { i8 }.
func holdsValue(bracketed string) bool {
	words := strings.Fields(strings.NewReplacer(",", " ", ">", " ", "}", " ", "]", " ").Replace(bracketed))
	if strings.HasPrefix(bracketed, "<") && len(words) > 1 && !strings.HasPrefix(bracketed, "<{") {
		return !slices.Contains(words, "x") || len(words) > 2 && isTypeWord(words[0][1:])
	}
	for i, word := range words {
		isCount := i+1 < len(words) && words[i+1] == "x"
		if i > 0 && !isCount && (strings.IndexAny(word, "0123456789-@") == 0 || slices.Contains(constantWords, word) || strings.HasPrefix(word, `c"`)) {
			return true
		}
	}
	return false
}

// globalLength measures a global's line without its comment, or a definition up to its closing brace.
func globalLength(text string, hasBody bool) (end int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' && depth <= 0:
			return end
		case c == ';' || strings.HasPrefix(text[i:], "//"):
			i += lineLength(text[i:]) - 1
			continue
		case c == '"':
			i += max(irNameLength(text[i:])-1, 0)
		case c == '{' && hasBody:
			depth++
		case c == '}' && hasBody:
			depth--
		case isBlank(c) || c == '\n':
			continue
		}
		end = i + 1
	}
	return end
}

// spreadSequence cuts a vector or array type that has a variable in it, <4 x T>, into its tokens.
// It returns nil for any other token.
func (s *Source) spreadSequence(l lexeme) []lexeme {
	text := s.text(l)
	if l.kind != typeToken || !strings.Contains(text, " x ") || text[0] != '<' && text[0] != '[' || strings.HasPrefix(text, "<{") {
		return nil
	}
	inner := scanner{text: s.Text[:l.end-1], at: int(l.start) + 1, inRule: true}
	inside := inner.all()
	inside = inside[:len(inside)-1]
	if !slices.ContainsFunc(inside, func(part lexeme) bool {
		return part.kind == computedToken || part.kind == wordToken && (s.text(part) == "_" || spelling.IsUpper(s.text(part)))
	}) {
		return nil
	}
	return slices.Concat([]lexeme{{typeToken, l.start, l.start + 1}}, inside, []lexeme{{reservedToken, l.end - 1, l.end}})
}
