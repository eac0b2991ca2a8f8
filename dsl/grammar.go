package dsl

// This file is the participle grammar. It describes single lines: blocks are
// found by their braces, so that one bad line does not hide the next.

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// A Leaf is one token of a parsed line; the zero Leaf means that it was left out.
type Leaf = lexer.Token

// KindOf returns the kind of a leaf.
func KindOf(leaf Leaf) Kind { return Kind(leaf.Type) }

// At returns where a leaf of this source is.
func (s *Source) At(leaf Leaf) Span {
	return Span{s, leaf.Pos.Offset, leaf.Pos.Offset + len(leaf.Value)}
}

// A Declaration is a line outside any rule.
type Declaration struct {
	Import  Leaf       `parser:"  'import' @String"`
	Include Leaf       `parser:"| 'include' @String"`
	Target  Leaf       `parser:"| 'target' @(Word | String)"`
	Disable Leaf       `parser:"| 'disable' @Word"`
	Run     Leaf       `parser:"| 'run' @Word"`
	Repeat  bool       `parser:"| @'repeat' '{'"`
	Pass    *PassHead  `parser:"| 'pass' @@ '{'"`
	Extend  *Extension `parser:"| 'extend' @@ '{'"`
	Named   *Named     `parser:"| @@"`
}

// A PassHead is `NAME once backward when CONDITION`.
type PassHead struct {
	Name  Leaf   `parser:"@Word"`
	Mode  string `parser:"@('once' | 'worklist' | 'fixpoint')"`
	Order string `parser:"@('forward' | 'backward')?"`
	When  Leaf   `parser:"('when' @Expression)?"`
}

// An Extension is `file.NAME first`.
type Extension struct {
	Pass  Leaf `parser:"@Word"`
	First bool `parser:"@'first'?"`
}

// Named is a definition or the head of a rule.
type Named struct {
	Override bool        `parser:"@'override'?"`
	Def      *Definition `parser:"( 'def' @@"`
	Rule     Leaf        `parser:"| 'rule' @Word '{' )"`
}

// A Definition is `small(C) = ult(C, 16)`.
type Definition struct {
	Name   Leaf    `parser:"@Word"`
	Params []Param `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Body   Leaf    `parser:"'=' @Expression"`
}

// A Param is a definition's parameter.
type Param struct {
	Name Leaf `parser:"@(Word | Local)"`
}

// A Line is a line of a rule.
type Line struct {
	When      Leaf       `parser:"  'when' @Expression"`
	Let       *Binding   `parser:"| 'let' @@"`
	Some      *Choice    `parser:"| 'some' @@"`
	For       *For       `parser:"| 'for' @@"`
	Statement *Statement `parser:"| @@"`

	At Span
}

// A Binding is `name = EXPRESSION`.
type Binding struct {
	Name  Leaf `parser:"@(Word | Local)"`
	Value Leaf `parser:"'=' @Expression"`
}

// A Choice is `name in EXPRESSION`.
type Choice struct {
	Name Leaf `parser:"@(Word | Local)"`
	List Leaf `parser:"'in' @Expression"`
}

// A For is `OP, DUAL in (and, or), (or, and)`.
type For struct {
	Names []Param `parser:"@@ (',' @@)*"`
	Rows  []Row   `parser:"'in' @@ (',' @@)*"`
}

// A Row gives a word for each name of a For.
type Row struct {
	Words []Alternative `parser:"@@ | '(' @@ (',' @@)* ')'"`
}

// An Alternative is a token that can stand in for another.
type Alternative struct {
	Leaf Leaf `parser:"@(Word | Number | Global | Local | TypeText)"`
}

// A Statement is an instruction or an action. What its atoms mean depends on the first.
type Statement struct {
	Result Leaf    `parser:"(@Local '=')?"`
	Groups []Group `parser:"@@ (',' @@)*"`
	When   Leaf    `parser:"('when' @Expression)?"`
}

// A Group is what stands between two commas.
type Group struct {
	Atoms []Atom `parser:"@@+"`
}

// An Atom is a token, perhaps with alternatives or arguments.
type Atom struct {
	Leaf   Leaf          `parser:"@(Local | Word | Number | Computed | Global | Ellipsis | LocalList | TypeText | Attachment)"`
	Others []Alternative `parser:"('|' @@)*"`
	Called bool          `parser:"(@'('"`
	Args   []Group       `parser:" (@@ (',' @@)*)? ')')?"`
}

// vocabulary names the kinds of token for participle, which is always handed
// tokens that are already cut.
type vocabulary struct{}

func (vocabulary) Symbols() map[string]lexer.TokenType {
	symbols := map[string]lexer.TokenType{"EOF": lexer.EOF}
	for name, kind := range map[string]Kind{
		"Word": Word, "Local": Local, "LocalList": LocalList, "Ellipsis": Ellipsis, "Global": Global,
		"Attachment": Attachment, "Number": Number, "String": String, "TypeText": TypeText,
		"Expression": Expression, "Computed": Computed,
	} {
		symbols[name] = lexer.TokenType(kind)
	}
	return symbols
}

func (vocabulary) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

type tokenFeed struct {
	source *Source
	tokens []Token
	next   int
}

func (f *tokenFeed) Next() (lexer.Token, error) {
	if f.next == len(f.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: int(f.tokens[f.next-1].End)}), nil
	}
	leaf := f.source.leaf(f.tokens[f.next])
	leaf.Pos.Line = f.next // for formCache; lines are worked out from offsets
	f.next++
	return leaf, nil
}

func (s *Source) leaf(t Token) Leaf {
	return Leaf{Type: lexer.TokenType(t.Kind), Value: s.text(t), Pos: lexer.Position{Offset: int(t.Start)}}
}

func (s *Source) text(t Token) string { return s.Text[t.Start:t.End] }
func (s *Source) span(t Token) Span   { return Span{s, int(t.Start), int(t.End)} }

func parserFor[T any]() func() *participle.Parser[T] {
	return sync.OnceValue(func() *participle.Parser[T] {
		return participle.MustBuild[T](participle.Lexer(vocabulary{}), participle.UseLookahead(0))
	})
}

// maxLineTokens also bounds the parser's recursion.
const maxLineTokens = 1000

func parse[T any](parser *participle.Parser[T], source *Source, tokens []Token) (*T, error) {
	if len(tokens) > maxLineTokens {
		return nil, source.span(tokens[maxLineTokens]).Errorf("this line has more than %d tokens", maxLineTokens)
	}
	for _, t := range tokens {
		if t.Kind == Invalid {
			return nil, invalidToken(source.span(t), usage[source.text(tokens[0])])
		}
	}
	feed, err := lexer.Upgrade(&tokenFeed{source: source, tokens: tokens})
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseFromLexer(feed)
	if failure, ok := errors.AsType[participle.Error](err); ok {
		return nil, unexpected(source, tokens, failure.Position().Offset)
	}
	return tree, err
}

// invalidToken takes the usage of the line's keyword, or "" for an instruction.
func invalidToken(at Span, form string) error {
	switch text := at.Text(); {
	case strings.HasPrefix(text, "$("):
		return at.Errorf("this $( is never closed")
	case strings.Contains(`"<[{`, text[:1]):
		return at.Errorf("this %s is not closed on its line", text[:1])
	case text == "%":
		return at.Errorf("a name must follow %%")
	case text == "*":
		return at.Errorf("unexpected *; write a pointer type as ptr, and arithmetic inside $(...)")
	case strings.HasPrefix(at.Source.Text[at.Start:], "->"):
		return at.Errorf("unexpected ->; the replacement follows =>")
	case form == "" && strings.Contains("+-/^&~$", text):
		return at.Errorf("unexpected %s; a replacement computes an operand with $(...), and a guard starts with when", text)
	case text == "#":
		return at.Errorf("unexpected #; a comment starts with //")
	case text == "\x00" || text == "\xff" || text == "\xfe":
		return at.Errorf("this is not UTF-8 text; save the file as UTF-8")
	default:
		return at.Errorf("unexpected character %+q", text)
	}
}

// usage says how the line that each keyword starts is written. participle's own
// messages quote the grammar, which means nothing to a rule's author.
var usage = map[string]string{
	"import":   `import "FILE"`,
	"include":  `include "FILE"`,
	"target":   "target NAME",
	"disable":  "disable file.NAME",
	"run":      "run NAME",
	"repeat":   "repeat {",
	"pass":     "pass NAME once|worklist|fixpoint [backward] [when CONDITION] {",
	"extend":   "extend file.NAME [first] {",
	"override": "override def file.NAME(PARAMETERS) = EXPRESSION, or override rule file.NAME {",
	"def":      "def NAME(PARAMETERS) = EXPRESSION",
	"rule":     "rule NAME {",
	"when":     "when CONDITION",
	"let":      "let NAME = EXPRESSION",
	"some":     "some NAME in LIST",
	"for":      "for NAME in A, B or for NAME, OTHER in (A, B), (C, D)",
}

func unexpected(source *Source, tokens []Token, offset int) error {
	end := int(tokens[len(tokens)-1].End)
	at, found := Span{source, end, end}, "end of line"
	for _, t := range tokens {
		if int(t.Start) == offset {
			at, found = source.span(t), source.text(t)
		}
	}
	form, known := usage[source.text(tokens[0])]
	if !known {
		form = "%NAME = OPCODE OPERAND, OPERAND"
	}
	return at.Errorf("unexpected %s; write %s", found, form)
}
