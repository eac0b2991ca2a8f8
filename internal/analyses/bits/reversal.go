package bits

// This file follows single bits through shifts, masks and ors, to find a reversal written by hand.

import "github.com/rewrite/rewrite/ir"

// A routing says, for each bit of a value, which bit of source it is, counting from 1; 0 means clear.
type routing struct {
	source *ir.Value
	from   [MaxWidth]uint8
}

// Reversed returns the x of which v is a copy with its groups of unit bits in the opposite order, or nil.
func Reversed(v *ir.Value, unit int) *ir.Value {
	width := v.Type.Scalar().Bits
	if !isRoutable(v) || width <= unit || width%unit != 0 {
		return nil
	}
	budget := 4 * width
	r := route(v, &budget)
	for i := range width {
		if int(r.from[i]) != width-unit-i/unit*unit+i%unit+1 {
			return nil
		}
	}
	if r.source.Type != v.Type {
		return nil
	}
	return r.source
}

func isRoutable(v *ir.Value) bool { return v.Type.Scalar().IsInt() && v.Type.Scalar().Bits <= MaxWidth }

// route takes one from budget for each instruction that it looks through.
func route(v *ir.Value, budget *int) (r routing) {
	if *budget--; *budget > 0 && r.follow(v, budget) {
		return r
	}
	r.source = v
	for i := range r.from {
		if r.from[i] = 0; i < v.Type.Scalar().Bits {
			r.from[i] = uint8(i + 1)
		}
	}
	return r
}

func (r *routing) follow(v *ir.Value, budget *int) bool {
	width := v.Type.Scalar().Bits
	constant := func(i int) (int, bool) {
		n, _ := v.Operand(i).Int()
		word, _ := n.Uint64()
		return int(word), isBelow(v.Operand(i), int64(width))
	}
	shifted := func(operand, left int) (moved routing) {
		inner := route(v.Operand(operand), budget)
		moved.source = inner.source
		copy(moved.from[max(left, 0):width], inner.from[max(-left, 0):])
		return moved
	}
	switch v.Op {
	case ir.OpOr:
		*r = shifted(0, 0)
		return r.join(shifted(1, 0))
	case ir.OpShl, ir.OpLShr:
		n, ok := constant(1)
		if v.Op == ir.OpLShr {
			n = -n
		}
		if ok {
			*r = shifted(0, n)
		}
		return ok
	case ir.OpAnd:
		mask, ok := v.Operand(1).Int()
		if ok {
			*r = shifted(0, 0)
			for i := range width {
				if !mask.Bit(i) {
					r.from[i] = 0
				}
			}
		}
		return ok
	case ir.OpZExt, ir.OpTrunc:
		if isRoutable(v.Operand(0)) {
			*r = shifted(0, 0)
			return true
		}
	case ir.OpCall:
		switch v.IntrinsicName() {
		case "llvm.fshl":
			if n, ok := constant(2); ok {
				*r = shifted(0, n)
				return r.join(shifted(1, n-width))
			}
		case "llvm.bswap":
			inner := shifted(0, 0)
			r.source = inner.source
			for i := 0; i < width; i += 8 {
				copy(r.from[i:i+8], inner.from[width-8-i:])
			}
			return true
		}
	}
	return false
}

// join adds the bits of other, and reports whether they fit together.
func (r *routing) join(other routing) bool {
	if r.source != other.source {
		return false
	}
	for i, from := range other.from {
		if from != 0 && r.from[i] != 0 && r.from[i] != from {
			return false
		}
		r.from[i] |= from
	}
	return true
}
