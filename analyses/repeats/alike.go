package repeats

// This file says which instructions are alike, and hashes them accordingly.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// unique are the attributes that make each call an event of its own.
const unique = ir.AttrConvergent | ir.AttrNoMerge | ir.AttrNoAlias | ir.AttrReturnsTwice | ir.AttrStrictFP

func (x *Index) repeatable(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad, ir.OpStore:
		return v.IsSimpleAccess()
	case ir.OpGEP, ir.OpFNeg, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpFreeze, ir.OpPhi,
		ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector, ir.OpExtractValue, ir.OpInsertValue:
		return true
	case ir.OpCall:
		// A coroutine may be resumed on another thread, where the same call gives another answer.
		return v.Type != ir.Void && v.Type != ir.TokenType && !x.coroutine && !v.MayWriteMemory() &&
			!v.HasAttr(unique) && !v.HasBundles() && v.Flags&ir.MustTail == 0
	}
	return v.Op.IsBinary() || v.Op.IsCast()
}

func mix(h, n uint64) uint64 {
	h = (h ^ n) * 0x9e3779b97f4a7c15
	return h ^ h>>32
}

// hash also gives the address of a load or store.
func (x *Index) hash(v *ir.Value, address *alias.Address) uint32 {
	if ptr, t := alias.Accessed(v); ptr != nil {
		*address = alias.Decompose(x.cache.Layout, ptr)
		return uint32(mix(address.Hash()+uint64(address.Offset), uint64(t.Bits)))
	}
	if offset, ok := x.forwardOffset(v); ok {
		return uint32(mix(alias.HashValue(v.Operand(0)), uint64(offset)))
	}
	h := uint64(v.Op)<<32 | uint64(v.Type.Bits)
	first := 0
	switch {
	case v.Op == ir.OpPhi:
		h = mix(h, uint64(v.Block.ID))
	case commutes(v):
		h = mix(h+uint64(min(v.Pred, v.Pred.Swapped()))<<48, alias.HashValue(v.Operand(0))+alias.HashValue(v.Operand(1)))
		first = 2
	}
	for i := first; i < v.NumOperands(); i++ {
		h = mix(h, alias.HashValue(v.Operand(i)))
	}
	for _, index := range v.Indices() {
		h = mix(h, uint64(index))
	}
	return uint32(h)
}

// forwardOffset returns what a GEP adds, if each of its steps is a short, constant one forwards.
// Its flags then promise no more of those steps than of their sum, so its types do not matter.
// A sum of 0 does not count: inbounds promises something then only if an index is not 0.
func (x *Index) forwardOffset(v *ir.Value) (offset int64, ok bool) {
	const short = 1 << 24
	if v.Op != ir.OpGEP || !v.Type.IsPointer() || x.cache.Layout.IndexBits(v.Type) < 32 {
		return 0, false
	}
	for step := range x.cache.Layout.GEPSteps(v) {
		n, isInt := step.Index.Int()
		count, fits := n.Int64()
		if !isInt || !fits || count < 0 || count >= short || step.Offset < 0 || step.Stride < 0 || step.Stride >= short {
			return 0, false
		}
		if offset += step.Offset + count*step.Stride; offset >= short {
			return 0, false
		}
	}
	return offset, offset > 0
}

// commutes reports whether v's first two operands may change places, if its predicate is swapped too.
func commutes(v *ir.Value) bool {
	if in := v.Intrinsic(); in != nil {
		return in.Commutative
	}
	return v.Op.IsCommutative() || v.Op == ir.OpICmp || v.Op == ir.OpFCmp
}

func (x *Index) alike(earlier, v *ir.Value, address *alias.Address) bool {
	if ptr, t := alias.Accessed(v); ptr != nil {
		earlierPtr, earlierType := alias.Accessed(earlier)
		if earlierType != t || !earlier.IsSimpleAccess() {
			return false
		}
		if ptr == earlierPtr {
			return true
		}
		earlierAddress := alias.Decompose(x.cache.Layout, earlierPtr)
		return address.Equal(&earlierAddress)
	}
	if offset, ok := x.forwardOffset(v); ok {
		earlierOffset, ok := x.forwardOffset(earlier)
		return ok && offset == earlierOffset && ir.Same(earlier.Operand(0), v.Operand(0))
	}
	if earlier.Op != v.Op || earlier.Type != v.Type || earlier.Elem != v.Elem || earlier.NumOperands() != v.NumOperands() ||
		!slices.Equal(earlier.Indices(), v.Indices()) || v.Op == ir.OpCall && !sameCall(earlier, v) {
		return false
	}
	return earlier.Pred == v.Pred && sameOperands(earlier, v, 0) ||
		commutes(v) && earlier.Pred == v.Pred.Swapped() && sameOperands(earlier, v, 1)
}

// sameOperands compares the operands, with the first two exchanged if swap is 1.
func sameOperands(a, b *ir.Value, swap int) bool {
	for i := range a.NumOperands() {
		j := i
		if i < 2 {
			j ^= swap
		}
		if !ir.Same(a.Operand(i), b.Operand(j)) ||
			a.Op == ir.OpPhi && (a.Block != b.Block || a.IncomingBlock(i) != b.IncomingBlock(i)) ||
			a.Op == ir.OpCall && i < a.NumArgs() && a.ArgAttrs(i).String() != b.ArgAttrs(j).String() {
			return false
		}
	}
	return true
}

func sameCall(a, b *ir.Value) bool {
	return !a.HasBundles() && a.CallingConvention() == b.CallingConvention() &&
		a.Attrs().String() == b.Attrs().String() && a.CallAttrs().String() == b.CallAttrs().String()
}
