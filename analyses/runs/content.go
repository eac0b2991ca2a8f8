package runs

// This file says what a run of stores writes: one constant, or consecutive bits of one value.

import (
	"fmt"

	"github.com/rewrite/rewrite/ir"
)

// maxSteps bounds how many shifts, masks and casts lie between a piece and its source.
const maxSteps = 8

// ConstantBits returns the integer whose store writes the same bytes as a store of v.
func ConstantBits(layout *ir.Layout, v *ir.Value) (ir.Int, bool) {
	if n, ok := v.Int(); ok && v.Type.IsInt() {
		return n, true
	}
	if !v.Op.IsConstant() || v.Type.Scalar().AddrSpace != 0 || layout.StoreSize(v.Type) > reach || layout.Bits(v.Type) == 0 {
		return ir.Int{}, false
	}
	if bits := layout.ReadConstant(v, 0, ir.IntType(int(layout.Bits(v.Type)))); bits != nil {
		return bits.Int()
	}
	return ir.Int{}, false
}

// Constant returns the one integer that writes the same bytes as the run, if all its pieces are known.
func (r *StoreRun) Constant(layout *ir.Layout) (ir.Int, bool) {
	width := 8 * r.Size()
	packed := ir.NewInt(width, 0)
	for _, p := range r.Pieces {
		bits, ok := ConstantBits(layout, p.Value())
		if !ok {
			return ir.Int{}, false
		}
		packed = packed.Or(bits.ZExt(width).Shl(r.position(layout, p)))
	}
	return packed, true
}

// A Source says that a run stores the bits of Value from bit Shift up.
type Source struct {
	Value *ir.Value
	Shift int
	Order Order
}

func (s Source) String() string {
	return fmt.Sprintf("%s from bit %d, %s", s.Value.Ref(), s.Shift, s.Order)
}

// A field is some bits of an integer.
type field struct {
	of           *ir.Value
	shift, width int
}

// parent returns where the same bits lie in an operand. It fails if any of them
// was shifted in, masked off or added by an extension.
func (f field) parent() (field, bool) {
	v := f.of
	switch v.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
	case ir.OpLShr, ir.OpAShr:
		amount, inRange := v.Operand(1).IntBelow(int64(v.Type.Bits))
		if !inRange {
			return f, false
		}
		f.shift += int(amount)
	case ir.OpAnd:
		if mask, constant := v.Operand(1).Int(); !constant || !mask.LShr(f.shift).Trunc(f.width).IsAllOnes() {
			return f, false
		}
	default:
		return f, false
	}
	f.of = v.Operand(0)
	return f, f.shift+f.width <= f.of.Type.Bits
}

// within returns the bit of source at which the piece's value starts.
func (p Piece) within(source *ir.Value) (int, bool) {
	f, ok := p.field()
	for step := 0; ok && f.of != source && step < maxSteps; step++ {
		f, ok = f.parent()
	}
	return f.shift, ok && f.of == source
}

func (p Piece) field() (field, bool) {
	return field{of: p.Value(), width: 8 * (p.end - p.start)}, p.Value().Type.IsInt()
}

// Source returns the nearest value of which the run stores consecutive bits, in one of the orders.
func (r *StoreRun) Source(layout *ir.Layout) (Source, bool) {
	var shifts [reach]int
	f, ok := r.Pieces[0].field()
candidates:
	for step := 0; ok && step < maxSteps; step++ {
		if f, ok = f.parent(); !ok || f.of.Type.Bits < 8*r.Size() {
			continue
		}
		lowest := f.shift
		for i, p := range r.Pieces {
			shift, found := p.within(f.of)
			if !found {
				continue candidates
			}
			shifts[i], lowest = shift, min(lowest, shift)
		}
		order := r.order(layout, shifts[:], lowest)
		return Source{f.of, lowest, order}, order != ""
	}
	return Source{}, false
}
