// This file reads constants as bits: bitcasts, and loads from constant globals.

package ir

import (
	"math/big"
	"slices"
)

// bitCast returns the constant v as type t, or nil.
func (l *Layout) bitCast(v *Value, t *Type) *Value {
	switch {
	case v.Type == t:
		return v
	case !isLaneLike(t) || !isLaneLike(v.Type):
		return nil
	case v.Op == OpUndef:
		return Undef(t)
	case v.IsZero():
		return Zero(t)
	}
	if bits, ok := l.bitsOf(v); ok {
		return l.fromBits(t, bits)
	}
	return nil
}

// isPlainBits reports whether t is a number, or a short vector of numbers, whose bits lie as an integer's do.
func (l *Layout) isPlainBits(t *Type) bool {
	return (isIntLike(t) || isFloatLike(t) && t.Scalar() != PPCFP128) && t.Len <= maxFoldedElements && l.Bits(t) <= maxFoldedBits
}

// laneShift returns where lane i of vector type t lies in the integer that a bitcast gives.
func (l *Layout) laneShift(t *Type, i int) int {
	if l.BigEndian {
		i = int(t.Len) - 1 - i
	}
	return i * t.Elem.Bits
}

// bitsOf returns the constant v as one integer. Undef and poison lanes are zeros.
func (l *Layout) bitsOf(v *Value) (Int, bool) {
	t := v.Type
	switch {
	case !l.isPlainBits(t), !v.isUniform() && v.Op != OpAggregate:
		return Int{}, false
	case v.isUndefOrPoison():
		return NewInt(int(l.Bits(t)), 0), true
	case !t.IsVector():
		return v.extra.literal.bits, true
	}
	all := NewInt(int(l.Bits(t)), 0)
	for i := range int(t.Len) {
		lane, ok := l.bitsOf(v.Element(i))
		if !ok {
			return Int{}, false
		}
		all = all.Or(lane.ZExt(all.width).Shl(l.laneShift(t, i)))
	}
	return all, true
}

// fromBits is the inverse of bitsOf. It returns nil for other types.
func (l *Layout) fromBits(t *Type, bits Int) *Value {
	switch {
	case !l.isPlainBits(t):
		return nil
	case t.IsInt():
		return ConstInt(t, bits)
	case t.IsFloat():
		return ConstFloatBits(t, bits)
	}
	return fromMembers(t, func(i int) *Value { return l.fromBits(t.Elem, bits.LShr(l.laneShift(t, i)).Trunc(t.Elem.Bits)) })
}

// LoadConstant returns what a load of type t from ptr gives, if ptr is a constant offset
// inside a constant global whose contents are known, and otherwise nil.
func (l *Layout) LoadConstant(ptr *Value, t *Type) *Value {
	base, offset, _ := l.StripOffsets(ptr)
	g := base.Global()
	if g == nil || !g.Constant || !g.HasDefinitiveInitializer() || g.Initializer() == nil {
		return nil
	}
	return l.ReadConstant(g.Initializer(), offset, t)
}

// ReadConstant returns what a load of type t gives at offset bytes into memory that holds
// the constant c. It returns nil if that is unknown or lies partly outside c.
func (l *Layout) ReadConstant(c *Value, offset int64, t *Type) *Value {
	size := l.StoreSize(t)
	if !l.HasFixedSize(c.Type) || offset < 0 || offset > l.StoreSize(c.Type)-size {
		return nil
	}
	budget := maxFoldedElements
	return l.read(c, offset, t, &budget)
}

// read takes one from budget for each constant that it makes, and fails when none is left.
func (l *Layout) read(c *Value, offset int64, t *Type, budget *int) *Value {
	size := l.StoreSize(t)
	for c.Op == OpAggregate && c.Type.IsAggregate() && c.Type != t && size > 0 { // narrow c to a member that holds it all
		i := l.memberAt(c.Type, offset)
		start := l.memberOffset(c.Type, i)
		if offset+size > start+l.StoreSize(c.Type.Member(int64(i))) {
			break
		}
		c, offset = c.Element(i), offset-start
	}
	switch *budget--; {
	case *budget < 0:
		return nil
	case c.Type == t:
		return c
	case c.Op == OpPoison:
		return Poison(t)
	case c.Op == OpUndef:
		return Undef(t)
	case c.IsZero() || size == 0:
		return Zero(t)
	case t.IsAggregate():
		return fromMembers(t, func(i int) *Value { return l.read(c, offset+l.memberOffset(t, i), t.Member(int64(i)), budget) })
	case 8*size != l.Bits(t) || 8*size > maxFoldedBits:
		return nil
	}
	bytes := make([]byte, size)
	if !l.copyBytes(bytes, c, -offset) {
		return nil
	}
	if !l.BigEndian {
		slices.Reverse(bytes)
	}
	bits := IntFromBig(int(8*size), new(big.Int).SetBytes(bytes))
	if bits.IsZero() {
		return Zero(t)
	}
	return l.fromBits(t, bits)
}

// memberAt returns the last member of a non-empty array or struct that starts at or before offset.
func (l *Layout) memberAt(t *Type, offset int64) int {
	if t.Kind == StructKind {
		return l.FieldAt(t, offset)
	}
	return int(offset / max(l.AllocSize(t.Elem), 1))
}

func (l *Layout) memberOffset(t *Type, i int) int64 {
	if t.Kind == StructKind {
		return l.FieldOffset(t, i)
	}
	return int64(i) * l.AllocSize(t.Elem)
}

// copyBytes writes what falls into window of the constant c, which starts at the given
// position in it. Padding and undefined bytes are left zero.
func (l *Layout) copyBytes(window []byte, c *Value, position int64) bool {
	t, size := c.Type, l.StoreSize(c.Type)
	if c.IsZero() || c.isUndefOrPoison() || position+size <= 0 {
		return true
	}
	if t.IsAggregate() {
		for i := l.memberAt(t, max(-position, 0)); t.Member(int64(i)) != nil; i++ {
			start := position + l.memberOffset(t, i)
			if start >= int64(len(window)) {
				break
			}
			if member := c.Element(i); member == nil || !l.copyBytes(window, member, start) {
				return false
			}
		}
		return true
	}
	bits, ok := l.bitsOf(c)
	if !ok || int64(bits.width) != 8*size {
		return false
	}
	bytes := bits.Big().FillBytes(make([]byte, size))
	if !l.BigEndian {
		slices.Reverse(bytes)
	}
	copy(window[max(position, 0):], bytes[max(-position, 0):])
	return true
}
