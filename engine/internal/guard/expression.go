// Package guard checks the expressions of a rule, and compiles them to closures.
//
// expr parses an expression and checks its types, which includes choosing among a
// function's overloads. This package does what expr has no notion of: it expands
// definitions, gives numbers their widths, and makes a result undefined.
package guard

// This file parses an expression with expr, after respelling what expr cannot
// read. Every respelling keeps the number of runes, so positions carry over.

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
)

// An Expression is an expression's text, parsed on first use.
type Expression struct {
	At dsl.Span
	// Table has the functions that its file can see.
	Table *native.Table

	once sync.Once
	tree ast.Node
	wide map[int]*big.Int // literals too large for expr, by rune offset
	// offsets gives the byte offset of each rune, unless the text is ASCII.
	offsets []int
	err     error
}

// In a respelt name, valueMark stands for % and for each dot.
const valueMark = "$"

// maxLiteralDigits keeps a literal's conversion quick. It allows for 65,536 bits.
const maxLiteralDigits = 20_000

// listFunctions are the builtins of expr that guards may use.
var listFunctions = []string{"all", "any", "none", "count", "filter", "map", "find", "len"}

// foreignOperators maps what other languages have to the function to use here.
var foreignOperators = []struct{ operator, advice string }{
	{"&&", ""}, {"||", ""},
	{"<<", "shl(a, b)"}, {">>", "lshr(a, b) or ashr(a, b)"}, {"**", "shl(1, n) for a power of two"},
	{"&", "bitand(a, b), or && for conditions"}, {"|", "bitor(a, b), or || for conditions"},
	{"^", "bitxor(a, b)"}, {"~", "bitnot(a)"},
}

var parserConfig = sync.OnceValue(func() *conf.Config {
	config := conf.CreateNew()
	config.MaxNodes = maxNodes
	config.DisableIfOperator = true
	for name := range config.Builtins {
		config.Disabled[name] = true
	}
	for _, name := range listFunctions {
		delete(config.Disabled, name)
	}
	return config
})

// Parse reports the expression's syntax error, if it has one.
func (e *Expression) Parse() error {
	e.once.Do(func() {
		var text string
		if text, e.err = e.respell(); e.err != nil {
			return
		}
		if written := e.At.Text(); utf8.RuneCountInString(written) < len(written) {
			for offset := range written + " " {
				e.offsets = append(e.offsets, offset)
			}
		}
		tree, err := parser.ParseWithConfig(text, parserConfig())
		if failure, ok := errors.AsType[*file.Error](err); ok {
			e.err = dsl.Span{Source: e.At.Source, Start: e.offset(failure.Location), End: e.At.End}.Errorf("%s", syntaxMessage(failure.Message))
		} else if err != nil {
			e.err = e.At.Errorf("%v", err)
		} else {
			e.tree = tree.Node
		}
	})
	return e.err
}

// syntaxMessage takes expr's names for tokens out of its message.
func syntaxMessage(message string) string {
	if strings.Contains(message, "exceeds maximum allowed") {
		return fmt.Sprintf("an expression may have at most %d nodes", maxNodes)
	}
	message = strings.Replace(message, "token EOF", "end of the expression; an operand or a ) is missing", 1)
	if head, token, ok := strings.Cut(message, "token "); ok {
		if _, quoted, ok := strings.Cut(token, `("`); ok {
			message = head + asWritten(strings.TrimSuffix(quoted, `")`))
		}
	}
	if message == "unexpected =" {
		return message + "; to compare, write =="
	}
	return message
}

func (e *Expression) respell() (string, error) {
	text := e.At.Text()
	var out strings.Builder
	for at := 0; at < len(text); {
		rest := text[at:]
		here := dsl.Span{Source: e.At.Source, Start: e.At.Start + at, End: e.At.End}
		word, respelt := rest[:max(spelling.NameLength(rest), 1)], ""
		switch c := rest[0]; {
		case c == '%' && spelling.NameLength(rest[1:]) > 0 && !endsInOperand(text[:at]):
			word = rest[:1+spelling.NameLength(rest[1:])]
			respelt = valueMark + strings.ReplaceAll(word[1:], ".", valueMark)
		case c == '"' || c == '\'' || c == '`':
			word = rest[:2+strings.IndexByte(rest[1:], c)]
		case strings.HasPrefix(rest, "//"):
			word, _, _ = strings.Cut(rest, "\n")
		case c == '$':
			return "", here.Errorf("an expression needs no $(...) inside it")
		case '0' <= c && c <= '9':
			if len(word) > maxLiteralDigits {
				return "", here.Errorf("a number may have at most %d digits", maxLiteralDigits)
			}
			if n, ok := ParseNumber(word); ok && !n.IsInt64() {
				if e.wide == nil {
					e.wide = map[int]*big.Int{}
				}
				e.wide[utf8.RuneCountInString(text[:at])] = n
				respelt = "0" + strings.Repeat(" ", len(word)-1)
			}
		default:
			for _, foreign := range foreignOperators {
				if !strings.HasPrefix(rest, foreign.operator) {
					continue
				}
				if foreign.advice != "" {
					return "", here.Errorf("guards have no %s operator: use %s", foreign.operator, foreign.advice)
				}
				word = foreign.operator
				break
			}
		}
		if respelt == "" {
			respelt = word
		}
		out.WriteString(respelt)
		at += len(word)
	}
	return out.String(), nil
}

// endsInOperand tells the % of `C%8` from that of `%8`.
func endsInOperand(text string) bool {
	text = strings.TrimRight(text, " \t")
	word := text[strings.LastIndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf && spelling.NameLength(string(r)) == 0 })+1:]
	return strings.HasSuffix(text, ")") || word != "" && !slices.Contains([]string{"let", "in", "and", "or", "not"}, word)
}

// ParseNumber reads a decimal or hexadecimal integer of any size.
func ParseNumber(text string) (*big.Int, bool) {
	if len(text) > maxLiteralDigits {
		return nil, false
	}
	if strings.Contains(text, "0x") || strings.Contains(text, "0b") {
		return new(big.Int).SetString(text, 0)
	}
	return new(big.Int).SetString(strings.ReplaceAll(text, "_", ""), 10)
}

// offset converts one of expr's locations, which count runes, to an offset in the source.
func (e *Expression) offset(location file.Location) int {
	if e.offsets != nil {
		return e.At.Start + e.offsets[min(location.From, len(e.offsets)-1)]
	}
	return min(e.At.Start+location.From, e.At.End)
}

// asWritten undoes the respelling of names.
func asWritten(text string) string {
	var out strings.Builder
	inName := false
	for _, r := range text {
		switch {
		case string(r) != valueMark:
			inName = inName && spelling.NameLength(string(r)) > 0
			out.WriteRune(r)
		case inName:
			out.WriteByte('.')
		default:
			inName = true
			out.WriteByte('%')
		}
	}
	return out.String()
}

// An origin is a place in a written expression.
type origin struct {
	rule.Origin
	table *native.Table
	// caller is the use of the definition that this is part of, or nil.
	caller *origin
}

func (e *Expression) origin(n ast.Node, caller *origin) *origin {
	first, last := e.offset(firstOperand(n).Location()), e.offset(lastOperand(n).Location())
	if _, isLet := n.(*ast.VariableDeclaratorNode); isLet {
		first = strings.LastIndex(e.At.Source.Text[:first], "let")
	}
	return &origin{rule.Origin{Whole: &e.At, First: int32(first), Operator: int32(e.offset(n.Location())), Last: int32(last)}, e.Table, caller}
}

func firstOperand(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.BinaryNode:
		return firstOperand(n.Left)
	case *ast.ConditionalNode:
		return firstOperand(n.Cond)
	case *ast.MemberNode:
		return firstOperand(n.Node)
	case *ast.CallNode:
		return firstOperand(n.Callee)
	case *ast.UnaryNode:
		if first := firstOperand(n.Node); first.Location().From < n.Location().From { // a not in b
			return first
		}
	}
	return n
}

func lastOperand(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.BinaryNode:
		return lastOperand(n.Right)
	case *ast.ConditionalNode:
		return lastOperand(n.Exp2)
	case *ast.MemberNode:
		return lastOperand(n.Property)
	case *ast.CallNode:
		return lastOperand(n.Callee)
	case *ast.UnaryNode:
		return lastOperand(n.Node)
	case *ast.VariableDeclaratorNode:
		return lastOperand(n.Expr)
	}
	return n
}

// errorf points at the origin and, if that is inside a definition, at its use
// too, since either may be at fault.
func (o *origin) errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if o.caller == nil {
		return o.Span().Errorf("%s", message)
	}
	use := o.caller
	for use.caller != nil {
		use = use.caller
	}
	return errors.Join(o.Span().Errorf("%s", message), use.Span().Errorf("in %s: %s", use, message))
}

// decimal returns the number at the origin as it is written, since expr has rounded it to a double.
func (o *origin) decimal() string {
	text := o.Span().Text()
	n := spelling.NameLength(text)
	if strings.HasSuffix(strings.ToLower(text[:n]), "e") && n < len(text) {
		n += 1 + spelling.NameLength(text[n+1:])
	}
	return strings.ReplaceAll(text[:n], "_", "")
}
