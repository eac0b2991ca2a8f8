// Package deref says whether a load or another instruction can be speculated: run in a place,
// such as before a loop, where the program might not have run it. A load can if its pointer is
// dereferenceable, that is, sure to point to readable memory. As in LLVM, a dereferenceable
// attribute is taken to hold for as long as its pointer is in scope.
package deref

import (
	"math/bits"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxDepth bounds the GEPs and casts that are looked through.
	maxDepth = 8
	// maxScan bounds the search for an earlier access.
	maxScan = 32
)

// Dereferenceable reports whether ptr always points to size readable bytes and has that alignment.
func Dereferenceable(c *analyses.Cache, ptr *ir.Value, size, align int64) bool {
	return promiser(c.Layout, ptr, size, align, maxDepth) != nil
}

// promiser returns the value whose extent makes ptr dereferenceable, or nil.
func promiser(layout *ir.Layout, ptr *ir.Value, size, align int64, depth int) *ir.Value {
	if depth == 0 || size >= ir.UnknownSize {
		return nil
	}
	// Each step must go forwards: one that left the object might give poison.
	if offset, ok := layout.ConstantOffset(ptr); ok {
		if offset < 0 || offset >= ir.UnknownSize || offset%align != 0 || !forwardOnly(ptr) {
			return nil
		}
		return promiser(layout, ptr.Operand(0), size+offset, align, depth-1)
	}
	if ptr.Op == ir.OpBitCast || alias.IsThreadLocalAddress(ptr) {
		return promiser(layout, ptr.Operand(0), size, align, depth-1)
	}
	if bytes, aligned := extent(layout, ptr); size > bytes || align > max(aligned, 1) {
		return nil
	}
	return ptr
}

func forwardOnly(gep *ir.Value) bool {
	for i := 1; i < gep.NumOperands(); i++ {
		if n, _ := gep.Operand(i).Int(); n.IsNegative() {
			return false
		}
	}
	return true
}

// extent returns how many bytes are sure to be readable from object on, and their alignment.
// Either may be 0.
func extent(layout *ir.Layout, object *ir.Value) (size, align int64) {
	switch object.Op {
	case ir.OpAlloca:
		return allocaSize(layout, object), object.Align()
	case ir.OpGlobal:
		g := object.Global()
		if g.Kind != ir.GlobalVariable || g.ExternWeak() || g.AbsoluteSymbol || !layout.HasFixedSize(g.ValueType) {
			return 0, 0
		}
		if align = g.Align; align == 0 {
			align = layout.ABIAlign(g.ValueType)
		}
		return layout.StoreSize(g.ValueType), align
	case ir.OpLoad:
		size, _ = object.Metadata("dereferenceable").Operand(0).Int64()
		align, _ = object.Metadata("align").Operand(0).Int64()
		return size, align
	}
	size, align = promised(layout, object.Attrs())
	if g := object.CalledFunction(); g != nil {
		declaredSize, declaredAlign := promised(layout, g.ResultAttrs)
		return max(size, declaredSize), max(align, declaredAlign)
	}
	return size, align
}

func allocaSize(layout *ir.Layout, slot *ir.Value) int64 {
	if !layout.HasFixedSize(slot.Elem) || slot.Flags != 0 {
		return 0
	}
	if slot.NumOperands() == 0 {
		return layout.AllocSize(slot.Elem)
	}
	n, constant := slot.Operand(0).Int()
	if !constant {
		return 0
	}
	count, _ := n.Uint64()
	if high, size := bits.Mul64(count, uint64(layout.AllocSize(slot.Elem))); high == 0 && size < ir.UnknownSize {
		return int64(size)
	}
	return 0
}

func promised(layout *ir.Layout, attrs *ir.Attrs) (size, align int64) {
	size = attrs.Dereferenceable()
	if attrs.Has(ir.AttrNonNull) && attrs.Has(ir.AttrNoUndef) {
		size = max(size, attrs.DereferenceableOrNull())
	}
	if t := attrs.Pointee(); t != nil && layout.HasFixedSize(t) {
		size = max(size, layout.StoreSize(t))
	}
	return size, attrs.Align()
}

// SafeToLoad reports whether a load may be added just before the instruction at: either
// ptr is Dereferenceable, or the block has just made such an access and freed nothing since.
func SafeToLoad(c *analyses.Cache, ptr *ir.Value, size, align int64, at *ir.Value) bool {
	if Dereferenceable(c, ptr, size, align) {
		return true
	}
	for v, budget := at.Prev(), maxScan; v != nil && budget > 0; v = v.Prev() {
		if v.Op == ir.OpDebug {
			continue
		}
		// After synchronizing, another thread may have freed it.
		if budget--; alias.MaySynchronize(v) || v.Op.IsCall() && v.MayWriteMemory() && !v.HasAttr(ir.AttrNoFree) {
			return false
		}
		if accessed, t := alias.Accessed(v); alias.IsPlain(v) && ir.Same(accessed, ptr) && v.Align() >= align {
			if c.Layout.HasFixedSize(t) && c.Layout.StoreSize(t) >= size {
				return true
			}
		}
	}
	return false
}

// Speculatable reports whether v may run wherever its operands are available,
// once DropUndefinedBehaviorFacts has been called.
func Speculatable(c *analyses.Cache, v *ir.Value) bool {
	if v.Op != ir.OpLoad {
		return v.Speculatable()
	}
	// A sanitizer would report the added access.
	if !alias.IsPlain(v) || c.Func.Attrs().Has(ir.AttrSanitize) {
		return false
	}
	// A load or a call in the same block would have to move too, and would lose its promise.
	object := promiser(c.Layout, v.Operand(0), c.Layout.StoreSize(v.Type), v.Align(), maxDepth)
	return object != nil && (object.Block != v.Block || object.Op == ir.OpAlloca)
}
