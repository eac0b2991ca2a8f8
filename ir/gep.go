// This file holds the address arithmetic of getelementptr.

package ir

import "iter"

// A GEPStep is what one index of a GEP adds to the address: Offset + Index*Stride bytes,
// with Index sign-extended or truncated to the index width.
type GEPStep struct {
	Operand int // which operand of the GEP Index is
	Index   *Value
	Field   bool  // Index selects a struct's field: Stride is 0. Otherwise Offset is 0.
	Stride  int64 // may be UnknownSize
	Offset  int64 // may be UnknownSize
	Type    *Type // what the step arrives at
}

// GEPSteps yields a step for each index of a well-typed GEP instruction or constant expression.
func (l *Layout) GEPSteps(gep *Value) iter.Seq[GEPStep] {
	return func(yield func(GEPStep) bool) {
		within := gep.Elem
		for i := 1; i < len(gep.operands); i++ {
			step := l.gepStep(within, i, gep.Operand(i))
			if !yield(step) {
				return
			}
			within = step.Type
		}
	}
}

func (l *Layout) gepStep(within *Type, operand int, index *Value) GEPStep {
	step := GEPStep{Operand: operand, Index: index, Type: within, Stride: UnknownSize}
	switch field := fieldIndex(within, index); {
	case operand == 1:
		step.Stride = l.AllocSize(within)
	case field >= 0:
		step.Field, step.Stride, step.Offset, step.Type = true, 0, l.FieldOffset(within, field), within.Fields[field]
	case within.Kind == ArrayKind:
		step.Type, step.Stride = within.Elem, l.AllocSize(within.Elem)
	case within.Kind == VectorKind:
		step.Type = within.Elem
		if size := l.AllocSize(within.Elem); 8*size == l.Bits(within.Elem) { // lanes are packed, not padded
			step.Stride = size
		}
	}
	return step
}

// fieldIndex returns the field of struct t that index selects, or -1.
func fieldIndex(t *Type, index *Value) int {
	n, ok := index.Int()
	if !ok || t.Kind != StructKind || n.Width() != 32 || n.word >= uint64(len(t.Fields)) {
		return -1
	}
	return int(n.word)
}

// ConstantOffset returns how many bytes a GEP of one pointer adds to it, wrapped to the index
// width and read as signed. It fails if v is something else or the offset is not a known constant.
func (l *Layout) ConstantOffset(v *Value) (offset int64, ok bool) {
	if v.ExprOp() != OpGEP || !v.Type.IsPointer() || l.IndexBits(v.Type) > 64 {
		return 0, false
	}
	for i, within := 1, v.Elem; i < len(v.operands); i++ {
		n, ok := v.Operand(i).Int()
		if !ok {
			return 0, false
		} else if i == 1 && n.IsZero() { // The usual first index needs no size.
			continue
		}
		step := l.gepStep(within, i, v.Operand(i))
		if step.Offset == UnknownSize || step.Stride == UnknownSize && !n.IsZero() {
			return 0, false
		}
		offset, within = offset+step.Offset+n.SExt(64).signedWord()*step.Stride, step.Type
	}
	return l.wrapOffset(v.Type, offset), true
}

func (l *Layout) wrapOffset(ptr *Type, offset int64) int64 {
	return NewInt(l.IndexBits(ptr), offset).signedWord()
}

// maxStripped bounds StripOffsets, so that it takes constant time and ends on the cycles of unreachable code.
const maxStripped = 32

// StripOffsets looks through a bounded number of constant-offset GEPs and pointer bitcasts.
// ptr is base plus offset bytes, and inBounds says whether every GEP on the way was inbounds.
func (l *Layout) StripOffsets(ptr *Value) (base *Value, offset int64, inBounds bool) {
	base, inBounds = ptr, true
	for range maxStripped {
		if step, ok := l.ConstantOffset(base); ok {
			offset, inBounds = l.wrapOffset(ptr.Type, offset+step), inBounds && base.Flags.Has(InBounds)
		} else if base.ExprOp() != OpBitCast || base.Operand(0).Type != base.Type {
			break
		}
		base = base.Operand(0)
	}
	return base, offset, inBounds
}
