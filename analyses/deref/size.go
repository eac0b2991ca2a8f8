package deref

// This file finds how much of an object lies after a pointer.

import (
	"math/bits"

	"github.com/rewrite/rewrite/ir"
)

// maxChoices bounds the levels of selects and casts that are looked through.
const maxChoices = 4

// BytesLeft returns how many bytes lie between ptr and the end of its object, which is 0 if ptr is outside it.
// Where a select chooses the object, it returns the least answer or else the greatest.
func BytesLeft(layout *ir.Layout, ptr *ir.Value, least bool) (n int64, known bool) {
	if !ptr.Type.IsPointer() {
		return 0, false
	}
	return bytesLeft(layout, ptr, 0, least, maxChoices)
}

func bytesLeft(layout *ir.Layout, ptr *ir.Value, further int64, least bool, depth int) (int64, bool) {
	base, offset, _ := layout.StripOffsets(ptr)
	if depth == 0 || offset <= -ir.UnknownSize || offset >= ir.UnknownSize {
		return 0, false
	}
	offset += further
	if offset <= -ir.UnknownSize || offset >= ir.UnknownSize {
		return 0, false
	}
	if g := base.Global(); g != nil && g.Kind == ir.GlobalAlias && !g.Interposable() && g.Aliasee() != nil {
		return bytesLeft(layout, g.Aliasee(), offset, least, depth-1)
	}
	if base.Op == ir.OpSelect {
		a, knownA := bytesLeft(layout, base.Operand(1), offset, least, depth-1)
		b, knownB := bytesLeft(layout, base.Operand(2), offset, least, depth-1)
		if least {
			return min(a, b), knownA && knownB
		}
		return max(a, b), knownA && knownB
	}
	size := exactSize(layout, base)
	if offset < 0 || offset > size {
		return 0, size > 0
	}
	return size - offset, size > 0
}

// exactSize returns the size of an object, or 0 if it is not known.
func exactSize(layout *ir.Layout, object *ir.Value) int64 {
	switch object.Op {
	case ir.OpAlloca:
		return allocaSize(layout, object)
	case ir.OpGlobal:
		if g := object.Global(); g.Kind == ir.GlobalVariable && g.HasDefinitiveInitializer() && layout.HasFixedSize(g.ValueType) {
			return layout.AllocSize(g.ValueType)
		}
	case ir.OpArgument:
		if t := object.Attrs().Pointee(); object.Attrs().Has(ir.AttrByVal) && layout.HasFixedSize(t) {
			return layout.AllocSize(t)
		}
	case ir.OpCall, ir.OpInvoke:
		return requestedSize(object)
	}
	return 0
}

// requestedSize returns the size that a call's allocsize names, or 0.
func requestedSize(call *ir.Value) int64 {
	sizeAt, countAt, ok := call.CallAttrs().AllocSize()
	if g := call.CalledFunction(); !ok && g != nil {
		sizeAt, countAt, ok = g.Attrs.AllocSize()
	}
	if !ok || max(sizeAt, countAt) >= call.NumArgs() {
		return 0
	}
	factor := func(i int) uint64 {
		if i < 0 {
			return 1
		}
		if n, small := call.Operand(i).IntBelow(ir.UnknownSize); small {
			return uint64(n)
		}
		return 0
	}
	if high, size := bits.Mul64(factor(sizeAt), factor(countAt)); high == 0 && size < ir.UnknownSize {
		return int64(size)
	}
	return 0
}
