package compiler

// This file infers types. Values that must have one type share a class.

import (
	"cmp"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// classes is a union-find forest.
type classes struct{ info []rule.ClassInfo }

func (c *classes) add(info rule.ClassInfo) rule.Class {
	info.Same = rule.Class(len(c.info))
	c.info = append(c.info, info)
	return info.Same
}

func (c *classes) newClass() rule.Class        { return c.add(rule.ClassInfo{}) }
func (c *classes) fixed(t *ir.Type) rule.Class { return c.add(rule.ClassInfo{Type: t}) }
func (c *classes) boolean() rule.Class         { return c.add(rule.ClassInfo{Boolean: true}) }

// of returns what is known of a class and all that are the same.
func (c *classes) of(class rule.Class) *rule.ClassInfo {
	for c.info[class].Same != class {
		class = c.info[class].Same
	}
	return &c.info[class]
}

// unify records that what stands at a place, of class got, must be of class want.
func (c *classes) unify(want, got rule.Class, at dsl.Span) {
	a, b := c.of(want), c.of(got)
	notBoolean := func(x, y *rule.ClassInfo) bool { return x.Boolean && y.Type != nil && y.Type.Scalar() != ir.I1 }
	if a.Type != nil && b.Type != nil && a.Type != b.Type || notBoolean(a, b) || notBoolean(b, a) {
		fail(at, "%s has type %s, but %s is needed here", subject(at), describe(b), describe(a))
	}
	if families(a)&families(b) == 0 {
		fail(at, "%s is %s, but %s is needed here", subject(at), describe(b), describe(a))
	}
	a.Excluded, a.Type, a.Boolean = a.Excluded|b.Excluded, cmp.Or(a.Type, b.Type), a.Boolean || b.Boolean
	b.Same = a.Same
}

// narrow keeps a class to some families, unless nothing would be left of it.
func (c *classes) narrow(class rule.Class, to ir.Family) (ok bool) {
	info := c.of(class)
	if ok = families(info)&to != 0; ok {
		info.Excluded |= ir.AnyFamily &^ to
	}
	return ok
}

func families(info *rule.ClassInfo) ir.Family {
	switch {
	case info.Type != nil:
		return info.Type.Family()
	case info.Boolean:
		return ir.IntegerFamily
	}
	return ir.AnyFamily &^ info.Excluded
}

func describe(info *rule.ClassInfo) string {
	switch {
	case info.Type != nil:
		return info.Type.String()
	case info.Boolean:
		return "i1"
	}
	return families(info).String()
}

// subject names an operand or, for a whole line, what the line defines.
func subject(at dsl.Span) string {
	name, _, _ := strings.Cut(at.Text(), " = ")
	return name
}

func (c *classes) resolved() []rule.ClassInfo {
	info := make([]rule.ClassInfo, len(c.info))
	for class := range info {
		info[class] = *c.of(rule.Class(class))
	}
	return info
}

func signatureOf(in *rule.Instruction) *ir.Signature {
	switch {
	case in.Any:
		return &ir.Signature{Result: ir.Slot{Overload: -1}}
	case in.Intrinsic != nil:
		return in.Intrinsic.Signature()
	}
	return in.Op.Signature()
}

// constrain holds an instruction against its signature, and reports what is wrong whatever it is matched with.
func (c *checker) constrain(in *rule.Instruction) {
	signature, overloads := signatureOf(in), map[int]rule.Class{}
	apply := func(slot ir.Slot, class rule.Class, at dsl.Span) {
		switch first, seen := overloads[slot.Overload]; {
		case slot.Fixed != nil:
			c.unify(c.fixed(slot.Fixed), class, at)
		case slot.Mask:
			c.unify(c.boolean(), class, at)
		case slot.IsOverload() && seen:
			c.unify(first, class, at)
		case slot.IsOverload():
			overloads[slot.Overload] = class
		}
	}
	operands := in.Operands[:len(in.Operands)-in.NumBundled()]
	if in.Type != nil {
		c.unify(in.Class, in.Type.Class, in.Type.At)
	}
	apply(signature.Result, in.Class, in.At)
	for i, o := range operands {
		apply(signature.Param(i), o.Class, o.At)
	}
	c.checkResizes(in.At, in)
	for i, o := range operands {
		wanted := cmp.Or(signature.Param(i).Family, ir.AnyFamily)
		if o.Kind() == native.Constant && wanted == ir.FloatFamily && c.replacing {
			fail(o.At, "%s is an integer constant, but %s needs floating point: write a number such as 1.0, or a name with %%", o.At.Text(), in.Op)
		}
		if !c.narrow(o.Class, wanted) {
			fail(o.At, "%s is %s, but %s needs %s", o.At.Text(), describe(c.of(o.Class)), in.Op, wanted)
		}
		c.checkConstant(o)
	}
	if gives := cmp.Or(signature.Result.Family, ir.AnyFamily); !c.narrow(in.Class, gives) {
		fail(in.At, "%s gives %s, not %s", in.Op, gives, describe(c.of(in.Class)))
	}
	if in.Op.IsCast() && len(in.Operands) == 1 {
		from, to := c.of(in.Operands[0].Class).Type, c.of(in.Class).Type
		if from != nil && to != nil && from != to {
			if _, err := (&ir.Shape{Op: in.Op, Type: to, Operands: []*ir.Type{from}}).Result(); err != nil {
				fail(in.At, "%v", err)
			}
		}
	}
}

// checkResizes blames a place if a cast of the pattern would now have to keep its
// operand's type. While the pattern is read, latest is about to join it.
func (c *checker) checkResizes(at dsl.Span, latest *rule.Instruction) {
	check := func(in *rule.Instruction) {
		resizes := in.Op == ir.OpTrunc || in.Op == ir.OpZExt || in.Op == ir.OpSExt
		if resizes && len(in.Operands) == 1 && c.of(in.Class) == c.of(in.Operands[0].Class) {
			fail(at, "this needs %s and its %s to have one type, but %[2]s changes the width", in.Operands[0].At.Text(), in.Op)
		}
	}
	for _, in := range c.result.Pattern {
		check(in)
	}
	if !c.replacing {
		check(latest)
	}
}
