package slots

// This file finds the slot and the offset that a pointer is derived from. It also lists the uses of a
// slot that is only ever loaded and stored whole.

import "github.com/rewrite/rewrite/ir"

// maxDepth bounds the search through casts and GEPs between a slot and an access.
const maxDepth = 64

// step returns how far v points from its first operand, if it is a pointer cast or a constant GEP.
func step(l *ir.Layout, v *ir.Value) (int64, bool) {
	switch v.ExprOp() {
	case ir.OpGEP:
		return l.ConstantOffset(v)
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		return 0, v.Type.IsPointer() && v.Operand(0).Type.IsPointer() && l.IndexBits(v.Type) <= 64
	}
	return 0, false
}

// wrap reduces an offset from ptr to the width in which the machine computes it.
func wrap(l *ir.Layout, ptr *ir.Value, offset int64) int64 {
	spare := max(64-l.IndexBits(ptr.Type), 0)
	return offset << spare >> spare
}

// Base returns the alloca that ptr is derived from by casts and GEPs, or nil.
func Base(ptr *ir.Value) *ir.Value {
	for range maxDepth + 1 {
		switch ptr.Op {
		case ir.OpAlloca:
			return ptr
		case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast:
			ptr = ptr.Operand(0)
		default:
			return nil
		}
	}
	return nil
}

// Offset returns how far ptr points from its Base, if it has one and that is a constant.
func Offset(l *ir.Layout, ptr *ir.Value) (int64, bool) {
	if Base(ptr) == nil {
		return 0, false
	}
	return offsetFromBase(l, ptr)
}

func offsetFromBase(l *ir.Layout, ptr *ir.Value) (int64, bool) {
	if ptr.Op == ir.OpAlloca {
		return 0, true
	}
	last, constant := step(l, ptr)
	rest, known := offsetFromBase(l, ptr.Operand(0))
	return wrap(l, ptr, rest+last), constant && known
}

// IsLifetimeMarker reports whether v calls llvm.lifetime.start or llvm.lifetime.end.
func IsLifetimeMarker(v *ir.Value) bool {
	name := v.IntrinsicName()
	return v.Op == ir.OpCall && (name == "llvm.lifetime.start" || name == "llvm.lifetime.end")
}

func isMarker(v *ir.Value) bool {
	return IsLifetimeMarker(v) || v.Op == ir.OpCall && v.IntrinsicName() == "llvm.assume"
}

// WholeUses lists the uses of a slot that is only ever loaded and stored whole, as its own type.
type WholeUses struct {
	Loads, Stores, Markers []*ir.Value
	Addresses              []Address
	// Obstacle is the other use that ended the search, or nil.
	Obstacle *ir.Value
}

// Find fills in u and reports whether the slot has no other uses. It is much cheaper than Of,
// and does not need to know the slot's size.
func (u *WholeUses) Find(l *ir.Layout, alloca *ir.Value) bool {
	t := TypeOf(alloca)
	*u = WholeUses{u.Loads[:0], u.Stores[:0], u.Markers[:0], append(u.Addresses[:0], Address{Value: alloca}), nil}
	if t == nil {
		return false
	}
	for i := 0; i < len(u.Addresses); i++ {
		for use := range u.Addresses[i].Value.Uses() {
			switch v := use.User; {
			case v.Op == ir.OpLoad && v.Type == t && v.IsSimpleAccess():
				u.Loads = append(u.Loads, v)
			case v.Op == ir.OpStore && use.Index() == 1 && v.Operand(0).Type == t && v.IsSimpleAccess():
				u.Stores = append(u.Stores, v)
			case isMarker(v):
				u.Markers = append(u.Markers, v)
			default:
				if offset, ok := step(l, v); !ok || offset != 0 {
					u.Obstacle = v
					return false
				}
				u.Addresses = append(u.Addresses, Address{Value: v})
			}
		}
	}
	return true
}
