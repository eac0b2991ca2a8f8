package rule

// This file infers types. Values that must have one type share a class.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/ir"
)

// classes is a union-find forest.
type classes struct{ info []ClassInfo }

func (c *classes) newClass() Class {
	if c.info == nil {
		c.info = make([]ClassInfo, 0, 16)
	}
	class := Class(len(c.info))
	c.info = append(c.info, ClassInfo{Same: class})
	return class
}

func (c *classes) fixed(t *ir.Type) Class {
	class := c.newClass()
	c.info[class].Type = t
	return class
}

func (c *classes) boolean() Class {
	class := c.newClass()
	c.info[class].Boolean = true
	return class
}

func (c *classes) root(class Class) Class {
	for c.info[class].Same != class {
		class = c.info[class].Same
	}
	return class
}

func (c *classes) typeOf(class Class) *ir.Type { return c.info[c.root(class)].Type }

// unify records that what stands at a place, of class got, must be of class want.
func (c *classes) unify(want, got Class, at dsl.Span) {
	a, b := &c.info[c.root(want)], &c.info[c.root(got)]
	notBoolean := func(x, y *ClassInfo) bool { return x.Boolean && y.Type != nil && y.Type.Scalar() != ir.I1 }
	if a.Type != nil && b.Type != nil && a.Type != b.Type || notBoolean(a, b) || notBoolean(b, a) {
		fail(at, "%s has type %s, but %s is needed here", subject(at), b.describe(), a.describe())
	}
	if a.sorts()&b.sorts() == 0 {
		fail(at, "%s is %s, but %s is needed here", subject(at), b.describe(), a.describe())
	}
	a.excluded |= b.excluded
	if a.Type == nil {
		a.Type = b.Type
	}
	a.Boolean = a.Boolean || b.Boolean
	b.Same = a.Same
}

func (info *ClassInfo) describe() string {
	switch {
	case info.Type != nil:
		return info.Type.String()
	case info.Boolean:
		return "i1"
	}
	return info.sorts().String()
}

// subject names an operand or, for a whole line, what the line defines.
func subject(at dsl.Span) string {
	name, _, _ := strings.Cut(at.Text(), " = ")
	return name
}

func (c *classes) resolved() []ClassInfo {
	info := slices.Clone(c.info)
	for class := range info {
		info[class] = c.info[c.root(Class(class))]
	}
	return info
}

// constrain applies an opcode's typing rule to the operands that are written.
func (c *checker) constrain(in *Instruction) {
	same := func(class Class, operands ...int) {
		for _, i := range operands {
			if i < len(in.Operands) {
				c.unify(class, in.Operands[i].Class, in.Operands[i].At)
			}
		}
	}
	if in.Type != nil {
		c.unify(in.Class, in.Type.Class, in.Type.At)
	}
	switch op := in.Op; {
	case in.Any:
	case op.IsBinary(), op == ir.OpFNeg, op == ir.OpFreeze, op == ir.OpPhi:
		for i := range in.Operands {
			same(in.Class, i)
		}
	case op == ir.OpICmp, op == ir.OpFCmp:
		same(c.newClass(), 0, 1)
		c.unify(in.Class, c.boolean(), in.At)
	case op == ir.OpSelect:
		same(c.boolean(), 0)
		same(in.Class, 1, 2)
	case op == ir.OpInsertValue, op == ir.OpInsertElement:
		same(in.Class, 0)
	case op == ir.OpShuffleVector:
		same(c.newClass(), 0, 1)
	case op == ir.OpStore, op == ir.OpFence, op == ir.OpRet, op == ir.OpBr, op == ir.OpSwitch, op == ir.OpUnreachable:
		c.unify(in.Class, c.fixed(ir.Void), in.At)
	case in.Intrinsic != nil:
		c.constrainIntrinsic(in)
	}
}

func (c *checker) constrainIntrinsic(in *Instruction) {
	overloads := map[int]Class{}
	apply := func(slot ir.Slot, class Class, at dsl.Span) {
		switch first, seen := overloads[slot.Overload]; {
		case slot.Overload >= 0 && !slot.IsOverload():
		case slot.Overload < 0 && slot.Fixed != nil:
			c.unify(c.fixed(slot.Fixed), class, at)
		case slot.Overload < 0:
		case seen:
			c.unify(first, class, at)
		default:
			overloads[slot.Overload] = class
		}
	}
	apply(in.Intrinsic.Result, in.Class, in.At)
	for i, operand := range in.Operands[:min(len(in.Operands), len(in.Intrinsic.Params))] {
		apply(in.Intrinsic.Params[i], operand.Class, operand.At)
	}
}

// checkTypes reports what the classes show to be wrong with an instruction, whatever it is matched against.
func (c *checker) checkTypes(in *Instruction) {
	c.checkResizes(in.At, in)
	floating := in.Op == ir.OpFCmp || in.Op == ir.OpFNeg || in.Op.IsBinary() && in.Op.AllowedFlags().Has(ir.FastMath)
	shape := ir.Shape{Op: in.Op, Type: c.typeOf(in.Class)}
	for _, operand := range in.Operands {
		shape.Operands = append(shape.Operands, c.typeOf(operand.Class))
		c.checkInteger(operand, floating)
	}
	known := shape.Type != nil && len(shape.Operands) > 0 && in.Rest == nil && !slices.Contains(shape.Operands, nil)
	if known && (in.Op.IsBinary() || in.Op.IsCast() && shape.Type != shape.Operands[0]) {
		if _, err := shape.Result(); err != nil {
			fail(in.At, "%v", err)
		}
	}
	c.checkSorts(in)
}

// checkInteger reports a whole number that its operand's type cannot hold.
func (c *checker) checkInteger(operand *Operand, floating bool) {
	info := &c.info[c.root(operand.Class)]
	t := info.Type
	if info.Boolean {
		t = ir.I1
	}
	switch {
	case operand.Form != Integer:
	case floating || info.sorts() == floatSort:
		fail(operand.At, "this operand is floating point: write %s.0", operand.At.Text())
	case t != nil && t.Scalar().IsInt() && !Fits(operand.Int, t.Scalar().Bits):
		fail(operand.At, "%s does not fit in %s", operand.At.Text(), t.Scalar())
	}
}

// checkResizes blames a place if a cast of the pattern would now have to keep its
// operand's type. While the pattern is read, latest is about to join it.
func (c *checker) checkResizes(at dsl.Span, latest *Instruction) {
	check := func(in *Instruction) {
		resizes := in.Op == ir.OpTrunc || in.Op == ir.OpZExt || in.Op == ir.OpSExt
		if resizes && len(in.Operands) == 1 && c.root(in.Class) == c.root(in.Operands[0].Class) {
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

// Fits reports whether the signed number n can be written in width bits, as signed or as unsigned.
func Fits(n ir.Int, width int) bool {
	if n.IsNegative() {
		return n.Width()-n.Not().LeadingZeros() < width
	}
	return n.Width()-n.LeadingZeros() <= width
}
