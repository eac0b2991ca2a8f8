package compiler

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks constants against the types that they turn out to have.

// blankModule reads the pieces of IR that mean the same in every module.
var blankModule = sync.OnceValue(func() *ir.Module {
	m, _ := ir.Parse("rules", nil) // Nothing is a module.
	return m
})

// dependsOnModule reports whether a piece of IR may name a struct or a global.
func dependsOnModule(text string) bool {
	return text[0] != '"' && text[0] != 'c' && strings.ContainsAny(text, "%@")
}

func (c *checker) number(text string, operand *rule.Operand) {
	c.constants = append(c.constants, operand)
	if n, ok := guard.ParseNumber(text); ok {
		if operand.Int = ir.IntFromBig(n.BitLen()+1, n); strings.HasPrefix(text, "0x") {
			operand.Name = text // It may yet be the bits of a double.
		}
		return
	}
	if !slices.ContainsFunc([]*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128, ir.PPCFP128}, func(t *ir.Type) bool {
		_, err := blankModule().ParseConstant(t, text)
		return err == nil
	}) {
		fail(operand.At, "%s is not a number", text)
	}
	operand.Form, operand.Name = rule.Float, text
	c.narrow(operand.Class, ir.FloatFamily)
}

// literal takes a constant that package ir reads. A vector of plain numbers shows its own type.
func (c *checker) literal(text string, operand *rule.Operand) {
	operand.Form, operand.Name = rule.Text, text
	c.constants = append(c.constants, operand)
	if strings.HasPrefix(text, "<") && !strings.ContainsAny(text[1:], "<({\"") {
		lane, err := ir.ParseType(strings.Fields(text[1:])[0])
		if err == nil && lane.Family()&(ir.IntegerFamily|ir.FloatFamily|ir.PointerFamily) != 0 && !lane.IsVector() {
			operand.Class = c.fixed(ir.VectorType(int64(strings.Count(text, ",")+1), lane, false))
		}
	}
}

// checkConstant reports a constant that its operand's type cannot hold.
func (c *checker) checkConstant(operand *rule.Operand) {
	info := c.of(operand.Class)
	t := info.Type
	if info.Boolean && t == nil && operand.Form == rule.Integer {
		t = ir.I1
	}
	if operand.Form == rule.Integer && operand.Name != "" && families(info) == ir.FloatFamily {
		operand.Form, operand.Int = rule.Float, ir.Int{}
	}
	switch {
	case operand.Form == rule.Integer && families(info) == ir.FloatFamily:
		fail(operand.At, "this operand is floating point: write %s.0", operand.At.Text())
	case t == nil:
	case operand.Form == rule.Integer && t.Scalar().IsInt() && !rule.Fits(operand.Int, t.Scalar().Bits):
		fail(operand.At, "%s does not fit in %s", operand.At.Text(), t.Scalar())
	case (operand.Form == rule.Float || operand.Form == rule.Text) && !dependsOnModule(operand.Name):
		if _, err := blankModule().ParseConstant(t, operand.Name); err != nil {
			fail(operand.At, "%v", err)
		}
	}
}

// settleConstants looks again at the constants so far, now that later lines have said more of their types.
// An upper-case name binds a floating-point constant if its type can only be such.
func (c *checker) settleConstants(firstName int) {
	for _, b := range c.names[firstName:] {
		if b.Kind == native.Constant && families(c.of(b.class)) == ir.FloatFamily {
			b.Kind = native.Float
		}
	}
	for _, operand := range c.constants {
		if operand.Form != rule.Integer || operand.Name != "" && families(c.of(operand.Class)) == ir.FloatFamily {
			c.checkConstant(operand)
		}
	}
}

// keepExactFloats stops a number that a double holds exactly from being rounded to a type that the rule leaves open.
// A rule about 2049.0 is not one about 2048.0, whereas nobody means 0.1 exactly. Bits are never rounded, so it is respelt as bits.
func (c *checker) keepExactFloats() {
	for _, operand := range c.constants {
		if operand.Form != rule.Float || c.of(operand.Class).Type != nil || strings.Contains(operand.Name, "x") {
			continue
		}
		if x, _, err := big.ParseFloat(operand.Name, 10, 53, big.ToNearestEven); err == nil && x.Acc() == big.Exact {
			if double, accuracy := x.Float64(); accuracy == big.Exact {
				operand.Name = fmt.Sprintf("0x%016X", math.Float64bits(double))
			}
		}
	}
}

// checkWidths notes an operation in a $(...) on constants that are sure to differ in width, and so is never defined.
// It returns a name whose width e has, or nil.
func (c *checker) checkWidths(e *rule.Expr) (name *binding) {
	names := make([]*binding, len(e.Args))
	for i, arg := range e.Args {
		if i == 0 || e.Op == rule.Call || e.Op == rule.Let { // The others may never be evaluated.
			if e.Op != rule.Defined {
				names[i] = c.checkWidths(arg)
			}
		}
	}
	switch {
	case e.Op == rule.Variable && e.Kind == native.Constant:
		if b := c.bindingOf(&rule.Operand{Var: e.Var}); b != nil && b.matched {
			return b
		}
	case e.Op == rule.Let:
		return names[1]
	case e.Op == rule.Call && len(names) > 0 && e.Entry.Topic == c.unit.table.Shipped().Lookup(native.FunctionRole, "bitand")[0].Topic &&
		!slices.ContainsFunc(e.Args, func(arg *rule.Expr) bool { return arg.Kind != native.Constant }):
		if len(names) == 2 && names[0] != nil && names[1] != nil && c.differInWidth(names[0].class, names[1].class) && e.Source != nil {
			c.widthFault = e.Source.Span().Errorf("%s and %s have different widths; convert one with zext, sext or trunc", names[0].Name, names[1].Name)
		}
		if e.Kind == native.Constant {
			return names[0]
		}
	}
	return nil
}

func (c *checker) differInWidth(x, y rule.Class) bool {
	a, b := c.of(x), c.of(y)
	if a.Type != nil && b.Type != nil {
		return a.Type.Scalar() != b.Type.Scalar()
	}
	return slices.ContainsFunc(c.result.Pattern, func(in *rule.Instruction) bool {
		if in.Op != ir.OpTrunc && in.Op != ir.OpZExt && in.Op != ir.OpSExt || len(in.Operands) != 1 {
			return false
		}
		from, to := c.of(in.Operands[0].Class), c.of(in.Class)
		return from == a && to == b || from == b && to == a
	})
}
