package refine

// This file says when two things of the guard language are equal, and what a type may be that stands for one lane.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

func (e *encoder) equal(a, b symbol) *term.Term {
	switch a.kind {
	case native.Int:
		return e.Eq(e.aligned(a.term, b.term, 0))
	case native.Flag:
		return e.Truth(a.flag == b.flag)
	case native.Type:
		return e.sameType(a, b)
	case native.Value:
		return e.sameValue(a.value, b.value)
	case native.SwitchCase:
		return e.And(e.Eq(a.term, b.term), e.sameValue(a.value, b.value))
	case native.Float:
		if a.typ != b.typ {
			return e.False
		}
	case native.String:
		if a.text != nil && b.text != nil {
			return e.Truth(*a.text == *b.text)
		} else if a.bytes != nil || b.bytes != nil {
			return e.sameBytes(e.bytesOf(a), e.bytesOf(b))
		} else if a.starts != nil && b.text != nil {
			return e.startsWith(a.starts, *b.text)
		}
		return e.Var("#same"+e.identify(a)+e.identify(b), term.Bool)
	}
	if a.term == nil {
		notCovered("the guard compares two of a %s", a.kind)
	}
	return e.Eq(a.term, b.term)
}

// sameValue makes a case of its own if two inputs are one. Of other values it can only say that they are then equal.
func (e *encoder) sameValue(a, b *value) *term.Term {
	if a != b && (a.form == unwrittenForm || b.form == unwrittenForm) {
		notCovered("the guard compares an instruction that the pattern does not show")
	}
	if a == b || a.typ != b.typ {
		return e.Truth(a == b)
	}
	if a.form == inputForm && b.form == inputForm {
		if slices.Index(e.inputs, a) > slices.Index(e.inputs, b) {
			a, b = b, a
		}
		return e.Truth(e.decide(sameQuestion(a.name, b.name), 2) == 1)
	}
	question := a.name + " == " + b.name
	same := e.unknown(question, question, term.Bool)
	if isSteady := func(v *value) bool { return v.form == foundForm || v.form == constantForm }; isSteady(a) || isSteady(b) {
		e.promise(e.Implies(same, e.Not(e.Differs(e.analysed(a), e.analysed(b)))))
	}
	return same
}

func (e *encoder) sameType(a, b symbol) *term.Term {
	switch {
	case e.shaped || a.typ != b.typ || a.class == b.class && a.class != noClass:
		return e.Truth(a.typ == b.typ)
	case a.written != nil && b.written != nil:
		return e.Truth(a.written == b.written)
	}
	aVector, bVector := e.isVector(a), e.isVector(b)
	same := e.Eq(aVector, bVector)
	if aVector != bVector || a.class == noClass || b.class == noClass {
		same = e.And(same, e.Or(e.Not(aVector), e.Fresh(term.Bool))) // the lanes may differ in number
	}
	if !e.isAggregate(a).IsFalse() || !e.isAggregate(b).IsFalse() {
		return e.And(same, e.Fresh(term.Bool))
	}
	return same
}

// isAggregate is unknown for the type of what is only selected or frozen, for whose members the scalars stand.
func (e *encoder) isAggregate(t symbol) *term.Term {
	const scalars = ir.IntegerFamily | ir.FloatFamily | ir.PointerFamily | ir.VoidFamily
	if info := e.info(t.class); e.shaped || t.typ.IsAggregate() || t.class == noClass || info.Type != nil || info.Boolean || ir.AnyFamily&^info.Excluded&^scalars == 0 {
		return e.Truth(t.typ.IsAggregate())
	}
	return e.Var(fmt.Sprint("#aggregate", t.class), term.Bool)
}

// isVector is one unknown for the whole pattern, unless a select lets a scalar choose between vectors.
func (e *encoder) isVector(t symbol) *term.Term {
	switch {
	case e.shaped || t.typ.IsAggregate():
		return e.Truth(t.typ.IsVector())
	case t.written != nil:
		return e.Truth(t.written.IsVector())
	case t.class == noClass:
		return e.Fresh(term.Bool)
	case e.selects || t.typ == ir.I1:
		return e.Var(fmt.Sprint("#vector", t.class), term.Bool)
	}
	return e.Var("#vector", term.Bool)
}
