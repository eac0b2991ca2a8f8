package peephole

// This file holds the guard functions on constant operands of any type.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func constantOperands() []*native.Entry {
	return []*native.Entry{
		native.Field("is_literal(v)", "Whether v is a number, or a vector of numbers and poison. Integer instructions on such values always fold.",
			isLiteral).Means("(not_undef v)"),
		native.Field("folded(inst)", "The constant that an instruction on constants, or on poison, computes.", folded).Implies(native.Foldable | native.HasResult | native.Ordinary),
		native.Field("filled_splat(v)", "The splat that a constant vector would be, but for its undef and poison lanes.", filledSplat),
		native.Func2("constant_at(p, T)", "What a load of type T from p gives, if p points into a constant global.",
			func(c *native.Context, p *ir.Value, t *ir.Type) *ir.Value { return c.Layout.LoadConstant(p, t) }).Means("(let loaded (load p T) (value T (same result loaded)))"),
		native.Func1("gep_bytes(gep)", "The bytes that a GEP with constant indices adds, as a constant of its pointer's index width.", gepBytes).Implies(native.ConstantOffset).
			Means("(let base (operand gep 0) (let n (some (width gep) true) (when (and (not (is_vector gep)) (known (= n (- gep base)))) n)))"),
		native.Func1("is_integral(p)", "Whether the data layout gives a pointer a stable value as an integer.",
			func(c *native.Context, p *ir.Value) bool { return !c.Layout.IsNonIntegral(p.Type) }).Means("(free)"),
	}
}

func isNumber(v *ir.Value) bool { return v.Op == ir.OpConstInt || v.Op == ir.OpConstFloat }

func isLiteral(v *ir.Value) bool {
	if v.Op != ir.OpAggregate || !v.Type.IsVector() {
		return isNumber(v)
	}
	for i := range v.NumOperands() {
		if lane := v.Operand(i); i == maxLiteralLanes || !isNumber(lane) && lane.Op != ir.OpPoison {
			return false
		}
	}
	return true
}

func folded(v *ir.Value) *ir.Value {
	if v.Block == nil {
		return nil
	}
	return ir.Fold(v)
}

func filledSplat(v *ir.Value) *ir.Value {
	if v.Op != ir.OpAggregate || !v.Type.IsVector() {
		return nil
	}
	var number *ir.Value
	for i := range v.NumOperands() {
		switch lane := v.Operand(i); {
		case lane.Op == ir.OpUndef || lane.Op == ir.OpPoison:
		case isNumber(lane) && (number == nil || ir.Same(lane, number)):
			number = lane
		default:
			return nil
		}
	}
	if number == nil {
		return nil
	}
	return ir.Aggregate(v.Type, slices.Repeat([]*ir.Value{number}, v.NumOperands()))
}

func gepBytes(c *native.Context, gep *ir.Value) ir.Int {
	offset, ok := c.Layout.ConstantOffset(gep)
	if !ok {
		c.Undefined()
		return ir.Int{}
	}
	return ir.NewInt(c.Layout.IndexBits(gep.Type), offset)
}
