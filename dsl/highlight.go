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
	// leadingWords are the other keywords that can stand where an action's name does.
	leadingWords = strings.Fields("keep copy redirect preds to cleanup catch filter")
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
		standsAlone := t.Value == "{" || t.Value == "}" || t.Value == "=>" || l.kind == labelToken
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
	isDef := slices.ContainsFunc(tokens[:min(2, len(tokens))], func(t Token) bool { return isDeclaration && t.Value == "def" })
	switch {
	case first == "override":
		nameAt = 2
	case !isDeclaration && isStatement(tokens):
		classify(tokens)
		if nameAt = headIndex(tokens); slices.Contains(leadingWords, tokens[nameAt].Value) {
			nameAt = len(tokens)
		}
	}
	for i, t := range tokens {
		word := ClassKeyword
		switch _, isOpcode := ir.LookupOp(t.Value); {
		case t.Type != wordToken:
		case isDeclaration && i < nameAt:
			word = ClassDeclaration
		case i == nameAt || spelling.IsUpper(t.Value) || isDef:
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
		switch {
		case t.Type == labelToken:
			class = ClassName
		case spelling.NameLength(t.Value) == len(t.Value):
			class = word
		case len(t.Value) > 1 && t.Value != "=>":
			h.parts(at, false) // It is a piece of IR.
			return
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
		case isBlank(c) || c == '\n' || c == '{' || c == '}': // Only the braces of a block are words.
			start++
			continue
		case strings.HasPrefix(rest, "//") || c == ';' && !inExpression:
			n, class = len(strings.TrimRight(rest[:lineLength(rest)], "\r")), ClassComment
		case c == '"':
			if n, class = quotedLength(rest), ClassString; n == 0 {
				n = len(strings.TrimRight(rest[:lineLength(rest)], "\r"))
			}
		case isDigit(c):
			n, class = numberLength(rest), ClassNumber
		case c == '@' && irNameLength(rest[1:]) > 0:
			n, class = 1+irNameLength(rest[1:]), ClassGlobal
		case c == '%' && !inExpression && irNameLength(rest[1:]) > 0:
			n, class = 1+irNameLength(rest[1:]), ClassName
		case c == '%' && !afterOperand && spelling.NameLength(rest[1:]) > 0:
			n, class = 1+spelling.NameLength(rest[1:]), ClassName
		case n == 0:
			_, n = utf8.DecodeRuneInString(rest)
		case !inExpression && labelLength(rest) > 0:
			n, class = labelLength(rest), ClassName
		case !inExpression && !spelling.IsUpper(rest):
			class = irClass(rest[:n])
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

// irClass returns the class of a lower-case word in a type or in another piece of IR.
func irClass(word string) Class {
	switch _, isOpcode := ir.LookupOp(word); {
	case isOpcode:
		return ClassOpcode
	case word == "declare" || word == "define":
		return ClassDeclaration
	case word == "x" || word == "vscale":
		return ClassType
	}
	return literalClass(word, ClassKeyword)
}

// literalClass returns the class of a type, a constant, a flag or a predicate.
func literalClass(word string, otherwise Class) Class {
	_, isInteger := ir.LookupPred(ir.OpICmp, word)
	_, isFloat := ir.LookupPred(ir.OpFCmp, strings.Replace(word, "fu", "u", 1)) // A guard writes fult.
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
