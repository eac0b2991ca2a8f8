package sroa

// This file reinterprets a value as another type of the same size, and makes the types and shuffle masks that the rules ask for.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// hasIntegerForm reports whether t is a scalar or vector whose bits can pass through an integer.
//
// Two floating-point types cannot. LLVM turns some bit patterns of x86_fp80 into others when it makes
// a constant of them, and the halves of a ppc_fp128 lie in memory in an order of their own.
func hasIntegerForm(l *ir.Layout, t *ir.Type) bool {
	s := t.Scalar()
	return (s.IsInt() || s.IsFloat() && s != ir.X86FP80 && s != ir.PPCFP128 || s.IsPointer() && !l.IsNonIntegral(s)) && !t.Scalable
}

func canReinterpret(l *ir.Layout, from, to *ir.Type) bool {
	return from == to || hasIntegerForm(l, from) && hasIntegerForm(l, to) && l.Bits(from) == l.Bits(to)
}

func reinterpret(c *native.Context, v *ir.Value, to *ir.Type) *ir.Value {
	if v.Type == to {
		return v
	}
	withoutPointers := func(t *ir.Type) *ir.Type {
		if t.Scalar().IsPointer() {
			return t.WithScalar(ir.IntType(int(c.Layout.Bits(t.Scalar()))))
		}
		return t
	}
	v = c.Build.Cast(ir.OpPtrToInt, 0, v, withoutPointers(v.Type))
	v = c.Build.Cast(ir.OpBitCast, 0, v, withoutPointers(to))
	return c.Build.Cast(ir.OpIntToPtr, 0, v, to)
}

// scalarTypes looks into each distinct member type once, since types share their members.
func scalarTypes(_ *native.Context, t *ir.Type) (scalars []*ir.Type) {
	seen := map[*ir.Type]bool{t: true}
	for pending := []*ir.Type{t}; len(pending) > 0; pending = pending[1:] {
		if !pending[0].IsAggregate() {
			scalars = append(scalars, pending[0])
			continue
		}
		for _, member := range append(slices.Clip(pending[0].Fields), pending[0].Elem) {
			if member != nil && !seen[member] {
				seen[member], pending = true, append(pending, member)
			}
		}
	}
	return scalars
}

// maxLanes bounds the vectors and masks that a rule may ask for.
const maxLanes = 1 << 16

func vectorType(_ *native.Context, lanes int, element *ir.Type) *ir.Type {
	if lanes < 1 || lanes > maxLanes || !element.IsInt() && !element.IsFloat() && !element.IsPointer() {
		return nil
	}
	return ir.VectorType(int64(lanes), element, false)
}

func byteArrayType(_ *native.Context, size int) *ir.Type {
	if size < 0 {
		return nil
	}
	return ir.ArrayType(int64(size), ir.I8)
}

// mask returns the shuffle mask with the given choice for each lane, or nil if there are too many.
func mask(lanes int, choose func(lane int) int) *ir.Value {
	if lanes < 1 || lanes > maxLanes {
		return nil
	}
	chosen := make([]int, lanes)
	for lane := range chosen {
		chosen[lane] = choose(lane)
	}
	return ir.ConstMask(chosen)
}

func extractShuffle(_ *native.Context, first, count, lanes int) *ir.Value {
	return mask(lanes, func(lane int) int {
		if lane >= count || first < 0 {
			return -1
		}
		return first + lane
	})
}

func insertShuffle(_ *native.Context, first, count, lanes int) *ir.Value {
	return mask(lanes, func(lane int) int {
		if first <= lane && lane-first < count {
			return lanes + lane - first
		}
		return lane
	})
}
