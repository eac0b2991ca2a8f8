// This file gives the sizes, alignments and field offsets of types.

package ir

import (
	"math/bits"
	"slices"
	"sort"
)

// UnknownSize is the size in bytes of a type that has no fixed size: one that is unsized,
// scalable, known only to a target, or this large. It exceeds every real size and offset, so
// an access of this size overlaps everything after it, and a few can be added without overflow.
const UnknownSize = 1 << 59

// structLayout is cached in its Type for the Layout that asked last.
type structLayout struct {
	owner       *Layout
	size, align int64
	offsets     []int64
}

// Sized reports whether values of type t can be stored. See also Layout.HasFixedSize.
func (t *Type) Sized() bool { return !t.unsized }

// HasFixedSize reports whether the sizes of t are other than UnknownSize.
func (l *Layout) HasFixedSize(t *Type) bool { return l.StoreSize(t) < UnknownSize }

// Bits returns the size of t in bits, such as 3 for i3, or 8*UnknownSize.
func (l *Layout) Bits(t *Type) int64 {
	switch {
	case t.Kind == IntKind, t.Kind == FloatKind:
		return int64(t.Bits)
	case t.Kind == PointerKind:
		return int64(l.pointer(t.AddrSpace).bits)
	case t.unsized, t.Scalable:
	case t.Kind == VectorKind:
		return cappedProduct(t.Len, l.Bits(t.Elem), 8*UnknownSize)
	case t.Kind == ArrayKind:
		return 8 * cappedProduct(t.Len, l.AllocSize(t.Elem), UnknownSize)
	case t.Kind == StructKind:
		return 8 * l.structLayout(t).size
	}
	return 8 * UnknownSize
}

func cappedProduct(a, b, limit int64) int64 {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < uint64(limit) {
		return int64(low)
	}
	return limit
}

// StoreSize returns how many bytes a store of t may write, or UnknownSize.
func (l *Layout) StoreSize(t *Type) int64 { return (l.Bits(t) + 7) / 8 }

// AllocSize returns the distance in bytes between the elements of an array of t, or UnknownSize.
func (l *Layout) AllocSize(t *Type) int64 {
	if t.Kind == ArrayKind { // its elements are padded already
		return l.StoreSize(t)
	}
	return alignUp(l.StoreSize(t), l.ABIAlign(t))
}

func alignUp(size, align int64) int64 { return min((size+align-1)&-align, UnknownSize) }

// ABIAlign returns the alignment in bytes that t has in aggregates and by default in accesses.
func (l *Layout) ABIAlign(t *Type) int64 { return l.alignments(t).abi }

// PreferredAlign returns the default alignment in bytes of a stack slot of type t.
func (l *Layout) PreferredAlign(t *Type) int64 { return l.alignments(t).preferred }

func (l *Layout) alignments(t *Type) alignSpec {
	switch {
	case t.unsized:
	case t.hasBytes():
		return l.alignments(t.withoutBytes())
	case t.Kind == IntKind:
		i, _ := findAlignSpec(l.ints, int64(t.Bits))
		return l.ints[min(i, len(l.ints)-1)]
	case t.Kind == PointerKind:
		return l.pointer(t.AddrSpace).alignSpec
	case t.Kind == FloatKind:
		return listedOrNatural(l.floats, int64(t.Bits))
	case t.Kind == VectorKind:
		return listedOrNatural(l.vectors, cappedProduct(t.Len, l.Bits(t.Elem), 8*UnknownSize))
	case t.Kind == ArrayKind:
		return l.alignments(t.Elem)
	case t.Kind == StructKind:
		fields := l.structLayout(t).align
		spec := alignSpec{abi: max(fields, l.aggregate.abi), preferred: max(fields, l.aggregate.preferred)}
		if t.Packed {
			spec.abi = 1
		}
		return spec
	}
	return alignSpec{abi: 1, preferred: 1}
}

// listedOrNatural aligns a type that the layout does not list to its size, rounded up to a power of two.
func listedOrNatural(specs []alignSpec, size int64) alignSpec {
	if i, exact := findAlignSpec(specs, size); exact {
		return specs[i]
	}
	natural := int64(1) << bits.Len64(uint64(max(size-1, 0)/8))
	return alignSpec{abi: natural, preferred: natural}
}

func (l *Layout) structLayout(t *Type) *structLayout {
	if s := t.layout.Load(); s != nil && s.owner == l {
		return s
	}
	s := &structLayout{owner: l, align: 1, offsets: make([]int64, len(t.Fields))}
	for i, field := range t.Fields {
		if !t.Packed {
			align := l.ABIAlign(field)
			s.size, s.align = alignUp(s.size, align), max(s.align, align)
		}
		s.offsets[i] = s.size
		s.size = min(s.size+l.AllocSize(field), UnknownSize)
	}
	s.size = alignUp(s.size, s.align)
	t.layout.Store(s)
	return s
}

// FieldOffset returns where field i of struct t starts, in bytes, or UnknownSize.
func (l *Layout) FieldOffset(t *Type, i int) int64 { return l.structLayout(t).offsets[i] }

// FieldAt returns the last field of struct t that starts at or before offset, or -1.
func (l *Layout) FieldAt(t *Type, offset int64) int {
	offsets := l.structLayout(t).offsets
	return sort.Search(len(offsets), func(i int) bool { return offsets[i] > offset }) - 1
}

// IndexBits returns the width in which offsets from a pointer, or a vector of them, are computed.
func (l *Layout) IndexBits(ptr *Type) int { return l.pointer(ptr.Scalar().AddrSpace).indexBits }

// IndexType returns the scalar integer type of IndexBits.
func (l *Layout) IndexType(ptr *Type) *Type { return IntType(l.IndexBits(ptr)) }

// IsNonIntegral reports whether t is a pointer, or a vector of them, that must not pass through an integer.
func (l *Layout) IsNonIntegral(t *Type) bool {
	return t.Scalar().IsPointer() && slices.Contains(l.nonIntegral, t.Scalar().AddrSpace)
}

// IsNativeWidth reports whether the layout lists integers of this width as native to the machine.
func (l *Layout) IsNativeWidth(width int) bool { return slices.Contains(l.native, width) }
