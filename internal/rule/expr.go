package rule

// This file is the checked form of a guard or a $(...). Widths and conversions are
// spelled out in the tree, so that the engine and the prover read the same thing.

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Op says what an Expr computes. An undefined operand makes every Op but Defined
// undefined; And, Or and Choose evaluate only the operands that they need.
type Op uint8

// The operations. Definitions are expanded, and operators on numbers are Calls.
const (
	Literal      Op = iota // the field that goes with Kind
	Variable               // Var
	Call                   // Entry(Args...)
	Not                    // !Args[0]
	And                    // Args[0] && Args[1]
	Or                     // Args[0] || Args[1]
	Equal                  // Args[0] == Args[1], of one Kind other than constant
	Choose                 // Args[0] ? Args[1] : Args[2]
	Let                    // let Var = Args[0]; Args[1]
	Defined                // defined(Args[0])
	OperandWidth           // the width of the operand that $(...) stands for
	List                   // [Args...]
	Len                    // len(Args[0])
	Index                  // Args[0][Args[1]]
	Any                    // any(Args[0], Args[1]), with the element in Var
	Filter                 // filter(Args[0], Args[1]), likewise
	Map                    // map(Args[0], Args[1]), likewise
	Count                  // count(Args[0], Args[1]), likewise
	Find                   // find(Args[0], Args[1]), likewise
)

// An Expr is a checked expression.
type Expr struct {
	Kind  native.Kind
	Args  []*Expr
	Entry *native.Entry
	Var   *Var

	Op        Op
	Bool      bool
	Predicate ir.Pred
	Flag      ir.Flags
	Int       int
	Constant  ir.Int // a literal too large for an int
	Text      string // a string, or a decimal
	Type      *ir.Type

	// Source is nil for a node that spells out a conversion.
	Source *Origin
	// Uses lists the uses of definitions that expanded to this node, the outermost first.
	Uses []*Origin
}

// A Var is a name that a pattern, a clause or an expression binds.
type Var struct {
	Name string
	Kind native.Kind
	// Slot is where it is kept among the Context's variables of its Kind.
	Slot int
}

func (e *Expr) bare() *Expr {
	bare := *e
	bare.Source, bare.Uses, bare.Args = nil, nil, nil
	for _, arg := range e.Args {
		bare.Args = append(bare.Args, arg.bare())
	}
	return &bare
}

// IsWideLiteral reports whether e is a number too large for an int, which has no width yet.
func (e *Expr) IsWideLiteral() bool { return e.Op == Literal && e.Kind == native.Constant }

// An Origin is the part of a written expression that an Expr came from.
type Origin struct {
	// Whole covers the expression.
	Whole *dsl.Span
	// These are offsets in the source: of the part's first token, its operator or name, and its last operand.
	First, Operator, Last int32
}

// Span returns where the part's operator or name is.
func (o *Origin) Span() dsl.Span {
	return dsl.Span{Source: o.Whole.Source, Start: int(o.Operator), End: o.Whole.End}
}

var exprToken = lazyregexp.New(`//.*|"(?:\\.|[^"])*"|'[^']*'|%?[\pL\pM\d_.]+\s*\(?|\s+|.`)

// String returns the part as it is written, on one line. expr's tree does not say
// where brackets close, so the part is taken to run on until they balance.
func (o *Origin) String() string {
	var text strings.Builder
	depth, unopened := 0, 0
	for at := int(o.First); at < o.Whole.End && (at <= int(o.Last) || depth > 0); {
		token := exprToken().FindString(o.Whole.Source.Text[at:o.Whole.End])
		at += len(token)
		switch {
		case strings.HasPrefix(token, "//"):
			continue
		case strings.HasSuffix(token, "(") || token == "[":
			depth++
		case (token == ")" || token == "]") && depth == 0:
			unopened++
		case token == ")" || token == "]":
			depth--
		}
		text.WriteString(token)
	}
	return strings.Repeat("(", unopened) + strings.Join(strings.Fields(text.String()), " ")
}
