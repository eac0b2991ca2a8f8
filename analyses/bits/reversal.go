package bits

// This file follows single bits through shifts, masks and ors, to find a reversal written by hand.

import "github.com/rewrite/rewrite/ir"

// maxStepsPerBit bounds the search: it visits at most this many values for each bit of the result.
const maxStepsPerBit = 4

// A routing says which bit of the source each bit of a value is, counting from 1; 0 means clear.
type routing [MaxWidth]uint8

// A router looks through instructions until it is out of budget or meets a second source.
type router struct {
	source *ir.Value
	budget int
	failed bool
}

// Reversed returns the x of which v is a copy with its groups of unit bits in the opposite order, or nil.
func Reversed(v *ir.Value, unit int) *ir.Value {
	width := v.Type.Scalar().Bits
	if !isRoutable(v) || width <= unit || width%unit != 0 {
		return nil
	}
	r := router{budget: maxStepsPerBit * width}
	from := r.route(v)
	if r.failed || r.source.Type != v.Type {
		return nil
	}
	for i := range width {
		if int(from[i]) != width-unit-i/unit*unit+i%unit+1 {
			return nil
		}
	}
	return r.source
}

func isRoutable(v *ir.Value) bool { return v.Type.Scalar().IsInt() && v.Type.Scalar().Bits <= MaxWidth }

func (r *router) route(v *ir.Value) (from routing) {
	if r.budget--; r.budget < 0 || r.failed {
		r.failed = true
		return from
	}
	width := v.Type.Scalar().Bits
	shifted := func(operand, left int) (moved routing) {
		inner := r.route(v.Operand(operand))
		copy(moved[max(left, 0):width], inner[max(-left, 0):])
		return moved
	}
	amount := func(operand int) int {
		n, _ := v.Operand(operand).Int()
		word, _ := n.Uint64()
		return int(word)
	}
	switch name := v.IntrinsicName(); {
	case v.Op == ir.OpOr: // a long chain runs down the left, so the right fails sooner
		return r.join(shifted(1, 0), shifted(0, 0))
	case v.Op == ir.OpShl && isBelow(v.Operand(1), int64(width)):
		return shifted(0, amount(1))
	case v.Op == ir.OpLShr && isBelow(v.Operand(1), int64(width)):
		return shifted(0, -amount(1))
	case (v.Op == ir.OpZExt || v.Op == ir.OpTrunc) && isRoutable(v.Operand(0)):
		return shifted(0, 0)
	case name == "llvm.fshl" && isBelow(v.Operand(2), int64(width)):
		return r.join(shifted(0, amount(2)), shifted(1, amount(2)-width))
	case name == "llvm.bswap":
		inner := shifted(0, 0)
		for i := 0; i < width; i += 8 {
			copy(from[i:i+8], inner[width-8-i:])
		}
	case v.Op == ir.OpAnd && v.Operand(1).Op == ir.OpConstInt:
		from = shifted(0, 0)
		for i, mask := 0, amount(1); i < width; i++ {
			from[i] *= uint8(mask >> i & 1)
		}
	default:
		r.failed = r.source != nil && r.source != v
		r.source = v
		for i := range width {
			from[i] = uint8(i + 1)
		}
	}
	return from
}

func (r *router) join(a, b routing) routing {
	for i := 0; i < len(a) && !r.failed; i++ {
		r.failed = a[i] != 0 && b[i] != 0 && a[i] != b[i]
		a[i] |= b[i]
	}
	return a
}
