package core

import (
	"math"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file computes with floating-point constants, as the instructions on their type would.

type float = native.FloatConstant

func floatEntries() []*native.Entry {
	arithmetic := func(operator, doc string, op ir.Op) *native.Entry {
		return native.Func2(operator+"(F, G)", doc, func(c *native.Context, a, b float) float {
			if a.Value.Type != b.Value.Type {
				return floatOf(c, nil)
			}
			return computed(c, op, a.Value.Type, a.Value, b.Value)
		}).Means("(" + op.String() + " F G)")
	}
	order := func(operator, doc, predicate string, holds func(x, y float64) bool) *native.Entry {
		return native.Func2(operator+"(F, G)", doc, func(c *native.Context, a, b float) bool {
			x, _ := a.Value.Float()
			y, _ := b.Value.Float()
			if a.Value.Type != b.Value.Type || !isPlain(c, a.Value) || !isPlain(c, b.Value) {
				c.Undefined()
			}
			return holds(x, y)
		}).Means("(fcmp fcmp." + predicate + " F G)")
	}
	const implicitly = " A guard does this by itself for a number beside a float."
	return native.Topic("Floating-point constants",
		arithmetic("+", "The sum, rounded to their type. Arithmetic and order are undefined for types wider than double, for a NaN "+
			"with a payload, in a strictfp function, and for a subnormal number that the function may flush.", ir.OpFAdd),
		arithmetic("-", "The difference.", ir.OpFSub),
		arithmetic("*", "The product.", ir.OpFMul),
		arithmetic("/", "The quotient.", ir.OpFDiv),
		native.Func1("-(F)", "F with the other sign.", func(c *native.Context, a float) float {
			return floatOf(c, c.Func.FoldOperation(ir.OpFNeg, a.Value.Type, a.Value))
		}).Means("(fneg F)"),
		native.Func1("abs(F)", "F without its sign.", func(c *native.Context, a float) float {
			if a.Value.HasSignBit() {
				return floatOf(c, c.Func.FoldOperation(ir.OpFNeg, a.Value.Type, a.Value))
			}
			return a
		}).Means("(fabs F)"),
		native.Func2("==(F, G)", "Whether they have the same type and bits: 0.0 is not -0.0, and a NaN is itself.", func(_ *native.Context, a, b float) bool {
			return ir.Same(a.Value, b.Value)
		}).Means("(= F G)"),
		order("<", "Whether F is less than G. Each order is false of a NaN.", "olt", func(x, y float64) bool { return x < y }),
		order("<=", "Whether F is at most G.", "ole", func(x, y float64) bool { return x <= y }),
		order(">", "Whether F is greater than G.", "ogt", func(x, y float64) bool { return x > y }),
		order(">=", "Whether F is at least G.", "oge", func(x, y float64) bool { return x >= y }),
		native.Func1("float_constant(v)", "The value as a float; undefined unless it is a floating-point constant or a splat of one.", floatOf),
		native.Func1("value(F)", "The float as a value. A guard does this by itself where a function takes a value.", func(_ *native.Context, a float) *ir.Value { return a.Value }).Means("(as_value F)"),
		native.Func2("float_like(d, F)", "The decimal d, rounded to F's type."+implicitly, func(c *native.Context, d native.DecimalText, a float) float {
			return floatOf(c, rounded(c, string(d), a.Value.Type))
		}).Means("(like d F)"),
		native.Func2("float_like(n, F)", "The same, of an int.", func(c *native.Context, n int, a float) float {
			return floatOf(c, rounded(c, strconv.Itoa(n), a.Value.Type))
		}).Means("(like n F)"),
		native.Func2("convert(F, T)", "What fpext or fptrunc gives for F, in the floating-point type T.", func(c *native.Context, a float, t *ir.Type) float {
			from, op := a.Value.Type, ir.OpFPExt
			if from == t {
				return a
			} else if from.Scalar().Bits > t.Scalar().Bits {
				op = ir.OpFPTrunc
			}
			if _, err := (&ir.Shape{Op: op, Type: t, Operands: []*ir.Type{from}}).Result(); err != nil {
				return floatOf(c, nil)
			}
			return computed(c, op, t, a.Value)
		}).Means("(convert F T)"),
		native.Func1("float_bits(F)", "The bits of F, as a bitcast gives them.", func(_ *native.Context, a float) ir.Int {
			bits, _ := a.Value.FloatBits()
			return bits
		}).Means("(encoding F)"),
	)
}

func floatOf(c *native.Context, v *ir.Value) float {
	if v == nil || v.Op != ir.OpConstFloat {
		c.Undefined()
	}
	return float{Value: v}
}

// isPlain reports whether guards may compute with a constant: every machine would treat it alike.
func isPlain(c *native.Context, v *ir.Value) bool {
	x, isNarrow := v.Float()
	if !isNarrow || c.Func.Attrs().Has(ir.AttrStrictFP) || math.IsNaN(x) && math.Float64bits(x) != 0x7ff8<<48 {
		return false
	} else if !c.Func.MayFlushDenormals() {
		return true
	}
	const negativeSubnormal, positiveSubnormal = 4, 7
	class, _ := v.FloatClass()
	return class != negativeSubnormal && class != positiveSubnormal
}

// computed folds an operation on plain constants. A zero that may be a flushed result is undefined too.
func computed(c *native.Context, op ir.Op, t *ir.Type, operands ...*ir.Value) float {
	result := c.Func.FoldOperation(op, t, operands...)
	if result == nil || !isPlain(c, result) || slices.ContainsFunc(operands, func(v *ir.Value) bool { return !isPlain(c, v) }) {
		return floatOf(c, nil)
	}
	if x, _ := result.Float(); x == 0 && c.Func.MayFlushDenormals() {
		c.Undefined()
	}
	return floatOf(c, result)
}

// rounded returns the constant of a floating-point type that is nearest to a number, or nil.
func rounded(c *native.Context, number string, t *ir.Type) (v *ir.Value) {
	if t.Scalar().IsFloat() {
		v, _ = c.Func.Module.ParseConstant(t, number)
	}
	return v
}
