package dsl

// This file cuts a source into words for an editor. It needs no line to parse, since one that is being typed does not.

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// A Class is what a word is, as far as the syntax can tell.
type Class int

// The classes of word.
const (
	ClassSign        Class = iota // = { && =>
	ClassComment                  // to the end of the line
	ClassString                   // "base.rules"
	ClassNumber                   // -1, 0xff, 1.5
	ClassDeclaration              // rule, def, override: a keyword that starts a declaration
	ClassKeyword                  // when, once, to
	ClassOpcode                   // add
	ClassModifier                 // nsw, acquire, ult, !tbaa
	ClassType                     // i32
	ClassConstant                 // null
	ClassGlobal                   // @f
	ClassName                     // %x, C, then:, is_pow2, base.small, .field
)

// A Word is a token, or a part of an expression or of a type. It lies on one line.
type Word struct {
	Span
	Class        Class
	InExpression bool
}

var (
	clauseWords   = strings.Fields("when let some for match")
	operatorWords = strings.Fields("let in and or not")
)

// Vocabulary returns the words that a class always has. Of the keywords it gives those that start a clause.
func Vocabulary(class Class) []string {
	switch class {
	case ClassDeclaration:
		return slices.Clone(declarationWords)
	case ClassKeyword:
		return slices.Clone(clauseWords)
	case ClassOpcode:
		return Opcodes()
	case ClassModifier:
		words := slices.Concat(flagWords, orderingWords)
		for p := ir.PredEQ; p < ir.PredFTrue; p++ {
			// The numbers have gaps, and some words stand for two.
			if word := p.String(); word != "" && p != ir.PredFFalse && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		return words
	case ClassType:
		return slices.Clone(typeWords)
	case ClassConstant:
		return slices.Clone(constantWords)
	}
	return nil
}

// Words returns the source's words in order.
func (s *Source) Words() []Word {
	h := highlighter{source: s}
	var line []Token
	for _, l := range scan(s.Text, 0) {
		t := s.token(l)
		isBreak := l.kind == newlineToken || l.kind == commentToken
		standsAlone := t.Value == "{" || t.Value == "}" || t.Value == "=>" || len(line) == 0 && strings.HasSuffix(t.Value, ":")
		if !isBreak && !standsAlone {
			line = append(line, t)
			continue
		}
		if len(line) > 0 {
			h.line(line)
			line = line[:0]
		}
		if l.kind != newlineToken {
			h.token(t, ClassSign)
		}
	}
	return h.words
}

type highlighter struct {
	source *Source
	words  []Word
}

func (h *highlighter) line(tokens []Token) {
	first := tokens[0].Value
	isDeclaration := slices.Contains(declarationWords, first)
	nameAt := 1
	switch {
	case first == "override":
		nameAt = 2
	case !isDeclaration && isStatement(tokens):
		classify(tokens)
		nameAt = headIndex(tokens)
	}
	for i, t := range tokens {
		word := ClassKeyword
		switch _, isOpcode := ir.LookupOp(t.Value); {
		case t.Type != wordToken:
		case isDeclaration && i < nameAt:
			word = ClassDeclaration
		case i == nameAt || spelling.IsUpper(t.Value) || i > nameAt && tokens[nameAt-min(nameAt, 1)].Value == "def":
			word = ClassName
		case first == "for" && isOpcode:
			word = ClassOpcode
		case first == "for" && i > 0 && t.Value != "in":
			word = literalClass(t.Value, ClassName)
		case isOpcode:
			word = ClassOpcode // It is one of `add|sub`, or starts a constant expression.
		default:
			word = literalClass(t.Value, ClassKeyword)
		}
		h.token(t, word)
	}
}

// token adds a token, which has the given class if it is a plain word.
func (h *highlighter) token(t Token, word Class) {
	at, class := h.source.At(t), ClassSign
	switch t.Type {
	case expressionToken, computedToken, typeToken, invalidToken:
		h.parts(at, t.Type == expressionToken || strings.HasPrefix(t.Value, "$("))
		return
	case commentToken:
		class = ClassComment
	case stringToken:
		class = ClassString
	case numberToken:
		class = ClassNumber
	case opcodeToken:
		class = ClassOpcode
	case flagToken, orderingToken, attachmentToken:
		class = ClassModifier
	case constantToken:
		class = ClassConstant
	case globalToken:
		class = ClassGlobal
	case localToken, nameToken:
		class = ClassName
	case restToken:
		if t.Value != "..." {
			class, at.End = ClassName, at.End-len("...")
		}
	default:
		if strings.HasSuffix(t.Value, ":") {
			class = ClassName
		} else if spelling.NameLength(t.Value) > 0 {
			class = word
		}
	}
	h.words = append(h.words, Word{Span: at, Class: class})
}

// parts adds the words of a token that holds several.
func (h *highlighter) parts(at Span, inExpression bool) {
	afterOperand := false // There, % is an operator.
	for start := at.Start; start < at.End; {
		rest := h.source.Text[start:at.End]
		n, class := spelling.NameLength(rest), ClassSign
		switch c := rest[0]; {
		case isBlank(c) || c == '\n':
			start++
			continue
		case strings.HasPrefix(rest, "//"):
			n, class = len(strings.TrimRight(rest[:lineLength(rest)], "\r")), ClassComment
		case c == '"':
			if n, class = quotedLength(rest), ClassString; n == 0 {
				n = len(strings.TrimRight(rest[:lineLength(rest)], "\r"))
			}
		case isDigit(c):
			n, class = numberLength(rest), ClassNumber
		case c == '%' && !(afterOperand && inExpression) && spelling.NameLength(rest[1:]) > 0:
			n, class = 1+spelling.NameLength(rest[1:]), ClassName
		case n == 0:
			_, n = utf8.DecodeRuneInString(rest)
		case !inExpression && !spelling.IsUpper(rest):
			class = ClassType
		case slices.Contains(operatorWords, rest[:n]):
			class = ClassKeyword
		case strings.HasPrefix(rest[n:], "("):
			class = ClassName
		default:
			class = literalClass(rest[:n], ClassName)
		}
		h.words = append(h.words, Word{Span{h.source, start, start + n}, class, inExpression})
		if class != ClassComment {
			afterOperand = class != ClassKeyword && (class != ClassSign || rest[0] == ')' || rest[0] == ']')
		}
		start += n
	}
}

// literalClass returns the class of a type, a constant, a flag or a predicate.
func literalClass(word string, otherwise Class) Class {
	_, isInteger := ir.LookupPred(ir.OpICmp, word)
	_, isFloat := ir.LookupPred(ir.OpFCmp, word)
	switch {
	case isTypeWord(word):
		return ClassType
	case slices.Contains(constantWords, word):
		return ClassConstant
	case isInteger || isFloat || slices.Contains(flagWords, word):
		return ClassModifier
	}
	return otherwise
}
