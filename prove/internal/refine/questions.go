package refine

// This file is the part of the vocabulary of meanings that asks about types and values.

import (
	"fmt"
	"math"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

var (
	// shapeQuestions have other answers for a vector than for its lanes.
	shapeQuestions = []string{"bits", "store_size", "alloc_size", "lanes", "lane", "load"}
	typeQuestions  = append([]string{
		"type", "width", "element", "index_type", "precision", "nan", "is_vector", "is_int", "is_pointer", "is_float", "is_aggregate",
	}, shapeQuestions[:4]...)
)

func (a *application) onTypesAndValues(f *formula, args []symbol) (symbol, bool) {
	first, last := args[0], args[len(args)-1]
	t := first
	if first.kind == native.Value {
		t = a.typeSymbol(first.value.class, first.value.typ)
	}
	switch {
	case first.kind == native.String && f.word == "=" && len(args) == 2 && last.kind == native.String:
		return a.boolean(a.equal(first, last)), true
	case first.kind == native.Predicate && f.word == "fcmp" && len(args) == 3 && args[1].lane != nil && last.lane != nil:
		if !last.typ.IsFloat() || args[1].typ != last.typ {
			return a.undefined(), true
		}
		return a.onlyIf(a.suits(first.term, ir.OpFCmp), a.boolean(a.Source.FloatCompare(first.term, last.typ, args[1].term, last.term))), true
	case f.word == "like" && len(args) == 2 && last.kind == native.Value:
		return a.like(first, last.value), true
	case t.kind != native.Type:
		return symbol{}, false
	case len(args) == 1 && slices.Contains(typeQuestions, f.word):
		return a.onType(f.word, t), true
	case len(args) == 2 && f.word == "with_width":
		width := a.asWidth(last)
		if width == 0 {
			return a.undefined(), true
		}
		t.typ, t.class, t.written = t.typ.WithScalar(ir.IntType(width)), noClass, nil
		return t, true
	case first.kind != native.Value:
		return symbol{}, false
	case len(args) == 2:
		return a.onValueAnd(f.word, first, last)
	}
	if result, ok := a.onLane(f.word, first); ok || len(args) > 1 {
		return result, ok
	}
	return a.onValue(f, first.value)
}

func (a *application) onType(word string, s symbol) symbol {
	t, scalar := s.typ, s.typ.Scalar()
	isScalar := func(kind ir.Kind) symbol {
		return a.boolean(a.And(a.Truth(t.Kind == kind), a.Not(a.isVector(s)), a.Not(a.isAggregate(s))))
	}
	switch sized := a.Layout.HasFixedSize(t); {
	case word == "type":
		return s
	case word == "is_vector":
		return a.boolean(a.isVector(s))
	case word == "is_aggregate":
		return a.boolean(a.isAggregate(s))
	case word == "is_int":
		return isScalar(ir.IntKind)
	case word == "is_pointer":
		return isScalar(ir.PointerKind)
	case word == "is_float":
		return isScalar(ir.FloatKind)
	case word == "element" && t.Kind == ir.ArrayKind:
		return a.writtenSymbol(t.Elem)
	case word == "element":
		return a.writtenSymbol(scalar)
	case word == "width" && (scalar.IsInt() || scalar.IsFloat() || scalar.IsPointer()):
		return a.integer(a.World.Width(t))
	case word == "index_type" && scalar.IsPointer():
		return a.writtenSymbol(a.Layout.IndexType(t))
	case word == "precision" && scalar.IsFloat():
		return a.integer(symbolic.FormatOf(t).Fraction + 1)
	case word == "nan" && scalar.IsFloat():
		nan, _ := ir.ConstFloat(t, math.Float64frombits(0x7ff8<<48))
		return a.valueSymbol(&value{form: constantForm, name: "NaN", class: s.class, typ: t, compute: always(a.Source.Constant(nan))})
	case word == "lanes" && t.IsVector():
		return a.integer(int(t.Len))
	case word == "bits" && sized:
		return a.integer(int(a.Layout.Bits(t)))
	case word == "store_size" && sized:
		return a.integer(int(a.Layout.StoreSize(t)))
	case word == "alloc_size" && sized:
		return a.integer(int(a.Layout.AllocSize(t)))
	}
	return a.undefined()
}

// like returns a number as a value of the type of another.
func (a *application) like(n symbol, v *value) symbol {
	switch t := v.typ.Scalar(); {
	case n.kind == native.Decimal:
		if n = a.rounded(n, v.class, v.typ); n.kind != nil {
			return a.valueSymbol(a.asValue(n, v.class, nil))
		}
		return n
	case n.kind == native.Bool && t == ir.I1:
		n.term = a.FromBool(n.term)
	case n.kind == native.Int && t.IsPointer():
		return a.onlyIf(a.Is(n.term, 0), a.valueSymbol(a.keyword(ir.OpNull, "null", v.class, v.typ)))
	case n.term == nil || n.kind == native.Bool || !t.IsInt():
		return a.undefined()
	}
	width := v.typ.Scalar().Bits
	like := a.number(v.class, v.typ, a.SExt(n.term, width))
	like.name = fmt.Sprint("#", like.bits.ID)
	if like.bits.Op == term.Const {
		like.name = symbolic.Number(like.bits.Value)
	}
	return a.onlyIf(a.Or(a.Fits(n.term, width, true), a.Fits(a.SExt(n.term, max(n.term.Width, width+1)), width, false)), a.valueSymbol(like))
}

// derived returns a value that only an analysis looks at.
func (a *application) derived(from *value, what string, t *ir.Type, compute func(*symbolic.Value) *symbolic.Value) symbol {
	return a.valueSymbol(&value{
		form: foundForm, name: from.name + what, class: noClass, typ: t, operands: []*value{from},
		compute: func(m *symbolic.Machine) *symbolic.Value { return compute(m.Again(from.on(m))) },
	})
}

func (a *application) onValueAnd(word string, first, second symbol) (symbol, bool) {
	switch v := first.value; {
	case word == "has_flag" && second.kind == native.Flag:
		return a.boolean(a.hasFlag(v, second.flag)), true
	case word == "identical" && second.kind == native.Value:
		return a.boolean(a.sameValue(v, second.value)), true
	case word == "adjacent" && second.kind == native.Value:
		return a.boolean(a.adjacent(v, second.value)), true
	case word == "same" && first.lane != nil && second.lane != nil:
		if first.typ != second.typ {
			return a.undefined(), true
		}
		one := func(s symbol) *symbolic.Value { return &symbolic.Value{Type: s.typ, Lanes: []symbolic.Lane{*s.lane}} }
		return a.boolean(a.Not(a.Differs(one(first), one(second)))), true
	case word == "operand" && second.kind == native.Int:
		if second.term.Op != term.Const || v.form != matchedForm {
			notCovered("%s looks at an operand that the pattern does not show", a.node.Entry.Name)
		}
		if i, _ := second.term.Value.Int64(); 0 <= i && i < int64(len(v.operands)) {
			return a.valueSymbol(v.operands[i]), true
		}
		return a.undefined(), true
	case word == "lane" && second.kind == native.Int:
		if !v.typ.IsVector() {
			return a.undefined(), true
		}
		index := symbolic.Lane{Bits: a.SExt(second.term, max(second.term.Width, 16)), Poison: a.False}
		return a.derived(v, fmt.Sprint("#lane", index.Bits.ID), v.typ.Elem, func(vector *symbolic.Value) *symbolic.Value {
			return &symbolic.Value{Type: v.typ.Elem, Lanes: []symbolic.Lane{a.LaneAt(vector.Lanes, index)}}
		}), true
	case word == "load" && second.kind == native.Type:
		if !v.typ.IsPointer() {
			return a.undefined(), true
		}
		return a.derived(v, "#load"+second.typ.String(), second.typ, func(pointer *symbolic.Value) *symbolic.Value { return a.Source.Peek(second.typ, pointer) }), true
	case word == "extended" && first.lane != nil && second.kind == native.Type:
		if !first.typ.IsFloat() || !second.typ.Scalar().IsFloat() {
			return a.undefined(), true
		}
		return a.constant(a.Extended(a.Float(first.typ, first.term), symbolic.FormatOf(second.typ)).Bits(second.typ)), true
	}
	return symbol{}, false
}

// onLane answers inside what an analysis promises.
func (a *application) onLane(word string, s symbol) (symbol, bool) {
	switch {
	case s.lane == nil:
		return symbol{}, false
	case word == "is_poison":
		return a.boolean(s.lane.Poison), true
	case word != "class" && word != "is_whole":
		return symbol{}, false
	case !s.typ.IsFloat():
		return a.undefined(), true
	}
	f := a.Float(s.typ, s.term)
	if word == "class" {
		return a.constant(a.ZExt(f.Class(), 32)), true
	}
	return a.boolean(a.Eq(f.Rounded(symbolic.ToZero).Magnitude, f.Magnitude)), true
}

func (a *application) onValue(f *formula, v *value) (symbol, bool) {
	denial := func(condition *term.Term) (symbol, bool) {
		yes := a.answer(f, term.Bool)
		a.promise(a.Implies(yes, a.Not(condition)))
		return a.boolean(yes), true
	}
	switch f.word {
	case "not_poison":
		return denial(a.AnyPoison(a.analysed(v)))
	case "not_undef":
		return denial(a.Differs(a.analysed(v), a.analysed(v)))
	case "is_poison":
		if v.form == matchedForm || v.form == eitherForm {
			notCovered("%s asks whether an instruction is poison", a.node.Entry.Name)
		}
		return a.boolean(a.AnyPoison(v.on(a.Source))), true
	case "is_undef":
		if v.form == inputForm {
			return a.boolean(a.Truth(a.decide(undefQuestion(v.name), 3) != notUndef)), true
		} else if v.form == foundForm || v.form == eitherForm {
			a.ignore("it asks whether a value that the pattern does not name is undef")
			return a.boolean(a.answer(f, term.Bool)), true
		}
		return a.boolean(a.Truth(v.form == undefForm || v.form == poisonForm)), true
	case "is_library_call":
		return a.isLibraryCall(v), true
	case "writes_memory":
		if v.form != matchedForm || v.inst.Op != ir.OpCall {
			notCovered("%s is Go code with no stated meaning", a.node.Entry.Name)
		}
		return a.boolean(a.mayWriteMemory(v)), true
	case "opcode", "callee":
		switch {
		case v.starts != nil && f.word == "opcode":
			return symbol{kind: native.String, identity: v.name, starts: v.starts, defined: a.True}, true
		case v.form != matchedForm:
			return symbol{kind: native.String, identity: f.word + v.name, defined: a.True}, true
		case f.word == "opcode":
			return a.stringSymbol(v.inst.Op.String()), true
		case v.inst.Intrinsic != nil:
			return a.stringSymbol(v.inst.Intrinsic.Name), true
		case v.inst.Callee != nil:
			return a.stringSymbol(v.inst.Callee.Name), true
		}
		return a.stringSymbol(""), true
	case "alignment":
		if v.form != matchedForm || v.action.AlignMask == nil {
			notCovered("%s asks for an alignment that the pattern does not show", a.node.Entry.Name)
		}
		return a.alignmentOf(v), true
	}
	return symbol{}, false
}
