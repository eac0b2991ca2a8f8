package dsl

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/internal/spelling"
)

// This file hands one line's tokens to participle, and rewords its errors.

// vocabulary names the kinds of token for participle, which is always handed tokens that are already cut.
type vocabulary struct{}

func (vocabulary) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": wordToken, "Local": localToken, "Rest": restToken, "Global": globalToken,
		"Attachment": attachmentToken, "Number": numberToken, "String": stringToken, "Type": typeToken,
		"Expression": expressionToken, "Computed": computedToken, "Opcode": opcodeToken, "Flag": flagToken,
		"Ordering": orderingToken, "Name": nameToken, "Constant": constantToken, "Label": labelToken, "Comma": commaToken,
		"GlobalLine": globalLineToken, "Literal": literalToken, "Parameters": parametersToken, "Attribute": attributeToken, "Convention": conventionToken,
	}
}

func (vocabulary) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

type tokenFeed struct {
	tokens []Token
	end    int
}

func (f *tokenFeed) Next() (next Token, _ error) {
	if len(f.tokens) == 0 {
		return lexer.EOFToken(lexer.Position{Offset: f.end}), nil
	}
	next, f.tokens = f.tokens[0], f.tokens[1:]
	return next, nil
}

// Without backtracking, an error points at the token that is wrong.
func parserFor[T any]() func() *participle.Parser[T] {
	return sync.OnceValue(func() *participle.Parser[T] {
		return participle.MustBuild[T](participle.Lexer(vocabulary{}), participle.UseLookahead(0))
	})
}

var declarationParser, lineParser = parserFor[Declaration](), parserFor[Line]()

// maxLineTokens also bounds the parser's recursion.
const maxLineTokens = 1000

// tokens returns a line's tokens, unless one of them is invalid.
func (s *Source) tokens(line []lexeme) ([]Token, error) {
	if len(line) > maxLineTokens {
		return nil, s.span(line[maxLineTokens]).Errorf("this line has more than %d tokens", maxLineTokens)
	}
	tokens := make([]Token, 0, len(line))
	for i, l := range line {
		parts := s.spreadSequence(l)
		if parts == nil || s.text(line[0]) == "for" {
			parts = line[i : i+1]
		}
		for _, part := range parts {
			if part.kind == invalidToken || part.kind == groupToken && i == 0 {
				return nil, invalid(s.span(part), usage[s.text(line[0])])
			} else if part.kind != groupToken {
				tokens = append(tokens, s.token(part))
			}
		}
	}
	return tokens, nil
}

func parse[T any](parser *participle.Parser[T], source *Source, tokens []Token) (*T, error) {
	feed, err := lexer.Upgrade(&tokenFeed{tokens, end(tokens[len(tokens)-1])})
	if err != nil {
		return nil, err
	}
	tree, err := parser.ParseFromLexer(feed)
	if failure, ok := errors.AsType[participle.Error](err); ok {
		return nil, unexpected(source, tokens, failure.Position().Offset)
	}
	return tree, err
}

// invalid takes the usage of the line's keyword, or "" for an instruction.
func invalid(at Span, form string) error {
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
	case text[0] == '#':
		return at.Errorf("unexpected #; a comment starts with //")
	case text == "\x00" || !utf8.ValidString(text):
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
	"match":    "match %NAME = OPCODE OPERAND, OPERAND",
	"for":      "for NAME in A, B or for NAME, OTHER in (A, B), (C, D)",
}

var instructionUsage = map[string]string{
	"call":      "call [TYPE] @CALLEE(ARGUMENTS), or call ... for any",
	"br":        "br label %BLOCK, or br %CONDITION, label %YES, label %NO",
	"switch":    "switch %VALUE, label %DEFAULT [ CONSTANT, label %BLOCK ]",
	"atomicrmw": "atomicrmw OPERATION %ADDRESS, %VALUE ORDERING",
	"cmpxchg":   "cmpxchg %ADDRESS, %EXPECTED, %NEW ORDERING ORDERING",
	"phi":       "phi [VALUE, %BLOCK], [VALUE, %BLOCK]",
}

// unexpected describes the token at which parsing stopped.
func unexpected(source *Source, tokens []Token, offset int) error {
	i := slices.IndexFunc(tokens, func(t Token) bool { return t.Pos.Offset == offset })
	at, found := Span{source, offset, offset}, "end of line"
	if i >= 0 {
		at, found = source.At(tokens[i]), tokens[i].Value
	}
	if form, known := usage[tokens[0].Value]; known {
		return at.Errorf("unexpected %s; write %s", found, form)
	}
	head := headOf(tokens)
	switch before := tokens[max(i-1, 0)]; {
	case head.Type == wordToken && spelling.DidYouMean(head.Value, opcodes()) != "":
		return source.At(head).Errorf("unknown opcode or action %s%s", head.Value, spelling.DidYouMean(head.Value, opcodes()))
	case i <= 0 || before == head:
	case found == "(" && (before.Type == wordToken || before.Type == nameToken):
		return source.At(before).Errorf("%s(...) is not an operand; in a replacement, compute one with $(...)", before.Value)
	case before.Type == wordToken && head.Type == opcodeToken:
		return source.At(before).Errorf("%s is not a type, or a flag that can stand here%s", before.Value, spelling.DidYouMean(before.Value, flagWords))
	case instructionUsage[head.Value] != "":
	case before.Type == numberToken || before.Type == localToken && found != "=":
		return at.Errorf("unexpected %s after the operand %s; commas separate operands", found, before.Value)
	}
	if tokens[0].Type == labelToken {
		return at.Errorf("unexpected %s; write NAME: or NAME: preds ...", found)
	}
	return at.Errorf("unexpected %s; write %s", found, cmp.Or(instructionUsage[head.Value], "%NAME = OPCODE OPERAND, OPERAND"))
}
