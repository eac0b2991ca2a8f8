// Package guard turns the expressions of a rule into checked trees, and those
// into closures. expr parses and type-checks them; this package adds what expr
// has no notion of, bit-vector constants, and spells it out in the tree, so that
// the engine and the prover read the same thing.
package guard

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Op says what a Node computes. An undefined operand makes every Op but Defined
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

// A Node is a checked expression.
type Node struct {
	Op    Op
	Kind  native.Kind
	Args  []*Node
	Entry *native.Entry
	Var   *Var

	Bool      bool
	Int       int
	Constant  ir.Int // a literal too large for an int
	Text      string
	Type      *ir.Type
	Predicate ir.Pred
	Flag      ir.Flags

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
