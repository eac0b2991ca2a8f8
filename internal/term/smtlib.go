package term

// This file prints terms as SMT-LIB. Terms are named by number, so no text
// from a rule reaches the solver.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	vectorNames = [...]string{
		Not: "bvnot", And: "bvand", Or: "bvor", Xor: "bvxor", If: "ite", Eq: "=", ULT: "bvult", SLT: "bvslt",
		Add: "bvadd", Sub: "bvsub", Mul: "bvmul", UDiv: "bvudiv", URem: "bvurem", SDiv: "bvsdiv", SRem: "bvsrem",
		Shl: "bvshl", LShr: "bvlshr", AShr: "bvashr", Concat: "concat",
	}
	booleanNames = [...]string{Not: "not", And: "and", Or: "or", Xor: "xor"}
)

// Assertion returns the commands that assert a Boolean for all values of the
// universal variables, and the other variables, which they declare.
func Assertion(goal *Term, universal []*Term) (commands string, declared []*Term) {
	var head, body strings.Builder
	depth := 1
	body.WriteString("(assert ")
	for _, v := range universal {
		fmt.Fprintf(&body, "(forall ((%s %s))", v.Symbol(), v.sort())
		depth++
	}
	for _, t := range Reachable(goal) {
		switch {
		case t.Op == Const || slices.Contains(universal, t):
		case t.Op == Var:
			fmt.Fprintf(&head, "(declare-const %s %s)\n", t.Symbol(), t.sort())
			declared = append(declared, t)
		case t.IsFloat():
			body.WriteString("(let ((" + t.Symbol() + " " + t.floatExpression() + "))\n")
			depth++
		default:
			body.WriteString("(let ((" + t.Symbol() + " (" + t.operator())
			for _, arg := range t.Args {
				if arg != nil {
					body.WriteString(" " + arg.Symbol())
				}
			}
			body.WriteString(")))\n")
			depth++
		}
	}
	return head.String() + body.String() + goal.Symbol() + strings.Repeat(")", depth) + "\n", declared
}

// Symbol is how SMT-LIB refers to t.
func (t *Term) Symbol() string {
	switch {
	case t.Op != Const:
		return "t" + strconv.Itoa(t.ID)
	case t.Width == Bool:
		return strconv.FormatBool(t.IsTrue())
	}
	return fmt.Sprintf("(_ bv%d %d)", t.Value.Big(), t.Width)
}

func (t *Term) sort() string {
	if t.Width == Bool {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", t.Width)
}

func (t *Term) operator() string {
	switch {
	case t.Op == Extract:
		return fmt.Sprintf("(_ extract %d %d)", int(t.number)+t.Width-1, t.number)
	case t.Op == SExt:
		return fmt.Sprintf("(_ sign_extend %d)", t.Width-t.Args[0].Width)
	case t.Op <= Xor && t.Width == Bool:
		return booleanNames[t.Op]
	}
	return vectorNames[t.Op]
}
