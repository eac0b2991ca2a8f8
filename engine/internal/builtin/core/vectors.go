package core

// This file turns shuffle masks and vector constants into lists, and back.

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxListed bounds the lists that are made from a number, which may come from the input.
const maxListed = 1 << 16

func vectorEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("range(n)", "The ints from 0 to n - 1; undefined unless n is from 0 to 65536.", rangeTo),
		native.Func1("mask_of(shuffle)", "The lanes that a shufflevector of fixed vectors chooses, with -1 for poison.", maskOf),
		native.Field("shuffle_mask(list)", "The mask that chooses these lanes, with -1 for poison: shuffle_mask(map(range(4), 3 - #)).", shuffleMask),
		native.Func1("lanes_of(v)", "The lanes of a fixed vector constant. constant_of or float_constant gives the number in one.", lanesOf),
		native.Field("vector_of(list)", "The vector constant with these lanes, which must be scalar constants of one type.", vectorOf),
		native.Field("vector_of(list)", "The vector constant with these lanes, which must have one width.", vectorOfConstants),
		native.Field("vector_of(list)", "The vector constant with these lanes, which must be scalars of one floating-point type.", vectorOfFloats),
		native.Func2("vector_of(list, T)", "The vector constant with these lanes, of the integer type T or of its lanes; undefined unless each fits.", vectorOfInts),
	}
}

func rangeTo(c *native.Context, n int) []int {
	if n < 0 || n > maxListed {
		c.Undefined()
		return nil
	}
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func canList(t *ir.Type) bool { return t.IsVector() && !t.Scalable && t.Len <= maxListed }

func maskOf(c *native.Context, shuffle *ir.Value) []int {
	if shuffle.Op != ir.OpShuffleVector || !canList(shuffle.Type) {
		c.Undefined()
		return nil
	}
	return shuffle.Mask()
}

func shuffleMask(lanes []int) *ir.Value {
	if len(lanes) == 0 || slices.Min(lanes) < -1 || slices.Max(lanes) > math.MaxInt32 {
		return nil
	}
	return ir.ConstMask(lanes)
}

func lanesOf(c *native.Context, v *ir.Value) []*ir.Value {
	if !canList(v.Type) || v.Element(0) == nil {
		c.Undefined()
		return nil
	}
	lanes := make([]*ir.Value, v.Type.Len)
	for i := range lanes {
		lanes[i] = v.Element(i)
	}
	return lanes
}

func vectorOf(lanes []*ir.Value) *ir.Value {
	if len(lanes) == 0 || slices.ContainsFunc(lanes, func(v *ir.Value) bool { return v == nil || !v.Op.IsConstant() || v.Type != lanes[0].Type }) {
		return nil
	}
	t := lanes[0].Type
	if !t.IsInt() && !t.IsFloat() && !t.IsPointer() {
		return nil
	}
	return ir.Aggregate(ir.VectorType(int64(len(lanes)), t, false), slices.Clone(lanes))
}

func vectorOfConstants(numbers []ir.Int) *ir.Value {
	lanes := make([]*ir.Value, len(numbers))
	for i, n := range numbers {
		lanes[i] = ir.ConstInt(ir.IntType(n.Width()), n)
	}
	return vectorOf(lanes)
}

func vectorOfFloats(numbers []float) *ir.Value {
	lanes := make([]*ir.Value, len(numbers))
	for i, n := range numbers {
		lanes[i] = n.Value
	}
	return vectorOf(lanes)
}

func vectorOfInts(_ *native.Context, numbers []int, t *ir.Type) *ir.Value {
	lanes := make([]*ir.Value, len(numbers))
	for i, n := range numbers {
		lanes[i] = integerOfType(ir.NewInt(64, int64(n)), t.Scalar())
	}
	return vectorOf(lanes)
}
