package core

import (
	"strconv"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file lets a literal stand for a value, as the 0 does in always(eq, %r, 0).

func literalEntries() []*native.Entry {
	const doc = " as a value of v's type; undefined unless it fits. A guard does this by itself for a literal beside a value."
	return []*native.Entry{
		native.Func2("value_like(n, v)", "The int n"+doc+" For a pointer, 0 is null.", func(c *native.Context, n int, v *ir.Value) *ir.Value {
			if v.Type.Scalar().IsFloat() {
				return rounded(c, strconv.Itoa(n), v.Type)
			}
			if n == 0 && v.Type.Scalar().IsPointer() {
				return ir.Zero(v.Type)
			}
			return integerOfType(ir.NewInt(64, int64(n)), v.Type)
		}).Means("(like n v)"),
		native.Func2("value_like(C, v)", "The constant C"+doc, func(_ *native.Context, n ir.Int, v *ir.Value) *ir.Value { return integerOfType(n, v.Type) }).Means("(like C v)"),
		native.Func2("value_like(d, v)", "The decimal d, rounded,"+doc, func(c *native.Context, d native.DecimalText, v *ir.Value) *ir.Value {
			return rounded(c, string(d), v.Type)
		}).Means("(like d v)"),
		native.Func1("string_constant(s)", "The address of a private constant that holds s as a C string.", func(c *native.Context, s string) *ir.Value {
			address, _ := c.Func.StringConstant(s) // It is nil, and so undefined, if the name is taken.
			return address
		}),
		native.Func2("value_like(b, v)", "The bool b"+doc, func(_ *native.Context, b bool, v *ir.Value) *ir.Value {
			if v.Type.Scalar() != ir.I1 {
				return nil
			}
			bit, _ := ir.ConstBool(b).Int()
			return ir.ConstInt(v.Type, bit)
		}).Means("(like b v)"),
		native.Func2("==(a, b)", "Whether they are one value, or equal constants.", func(_ *native.Context, a, b *ir.Value) bool { return ir.Same(a, b) }).Means("(identical a b)"),
	}
}

func integerOfType(n ir.Int, t *ir.Type) *ir.Value {
	if scalar := t.Scalar(); !scalar.IsInt() || !rule.Fits(n, scalar.Bits) {
		return nil
	}
	return ir.ConstInt(t, n.SExt(t.Scalar().Bits))
}
