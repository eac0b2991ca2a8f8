package refine

// This file is the part of the vocabulary of meanings that computes with floating-point constants.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

func (e *encoder) floatSymbol(class rule.Class, t *ir.Type, bits *term.Term) symbol {
	return symbol{kind: native.Float, defined: e.True, class: class, typ: t, term: bits}
}

// fold computes as an instruction would. The rule must be right whichever NaN that gives.
func (a *application) fold(op ir.Op, t *ir.Type, args ...symbol) symbol {
	var operands []*symbolic.Value
	for _, arg := range args {
		if arg.typ != args[0].typ {
			return a.undefined()
		}
		operands = append(operands, a.Splat(arg.typ.Scalar(), arg.term))
	}
	class := args[0].class
	if t != args[0].typ {
		class = noClass
	}
	return a.floatSymbol(class, t, a.Target.Execute(&symbolic.Instruction{Op: op, Type: t.Scalar()}, operands).Lanes[0].Bits)
}

// rounded returns a decimal or a known int as a floating-point constant.
func (a *application) rounded(number symbol, class rule.Class, t *ir.Type) symbol {
	text := number.text
	if number.kind == native.Int && number.term.Op == term.Const {
		text = new(number.term.Value.String())
	} else if text == nil {
		notCovered("a number that depends on more than the rule's types becomes a float")
	}
	if !t.Scalar().IsFloat() || parseConstant(t, *text) == nil {
		return a.undefined()
	}
	bits, _ := parseConstant(t, *text).FloatBits()
	return a.floatSymbol(class, t, a.Const(bits))
}

func (a *application) onFloats(word string, args []symbol) (symbol, bool) {
	first, last := args[0], args[len(args)-1]
	op, _ := ir.LookupOp(word)
	switch n := len(args); {
	case word == "like" && n == 2 && last.kind == native.Float:
		return a.rounded(first, last.class, last.typ), true
	case word == "fcmp" && n == 3 && first.kind == native.Predicate && args[1].kind == native.Float && last.kind == native.Float:
		if args[1].typ != last.typ {
			return a.undefined(), true
		}
		return a.boolean(a.Float(last.typ, args[1].term).Satisfies(first.term, a.Float(last.typ, last.term))), true
	case first.kind != native.Float:
	case n == 2 && last.kind == native.Float && ir.OpFAdd <= op && op <= ir.OpFDiv, n == 1 && op == ir.OpFNeg:
		return a.fold(op, first.typ, args...), true
	case n == 2 && last.kind == native.Float && word == "=":
		return a.boolean(a.equal(first, last)), true
	case n == 1 && word == "fabs":
		first.term = a.ZExt(a.Extract(first.term, 0, first.term.Width-1), first.term.Width)
		return first, true
	case n == 1 && word == "encoding":
		return a.constant(first.term), true
	case n == 1 && word == "as_value":
		return a.valueSymbol(a.asValue(first, first.class, nil)), true
	case n == 2 && word == "convert" && last.kind == native.Type:
		if !last.typ.Scalar().IsFloat() {
			return a.undefined(), true
		}
		return a.fold(ir.OpFPExt, last.typ, first), true
	}
	return symbol{}, false
}
