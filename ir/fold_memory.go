// This file reads constants as bits: bitcasts, and loads from constant globals. It also makes constant addresses.

package ir

import (
	"math/big"
	"math/bits"
	"slices"
)

// These bound the operands of a new constant expression, whose text repeats whatever they share.
const (
	maxExpressionDepth    = 3
	maxExpressionOperands = 8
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
		return v.literal(), true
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

// LoadConstant returns what a load of type t from ptr gives, if ptr points into a constant global
// whose contents are known, at a constant offset or at any that makes no difference. Otherwise it returns nil.
func (l *Layout) LoadConstant(ptr *Value, t *Type) *Value {
	contents := constantBehind(ptr)
	switch {
	case contents == nil:
		return nil
	case contents.IsZero() && t.IsVector():
		return Zero(t)
	case !l.HasFixedSize(t) || t.Kind == TargetKind:
		return nil
	case contents.IsZero() && l.StoreSize(t) <= l.StoreSize(contents.Type):
		return l.ReadConstant(contents, 0, t)
	}
	if base, offset := l.stripAliases(ptr); base.Op == OpGlobal {
		return l.ReadConstant(contents, offset, t)
	}
	table, ok := l.TableAt(ptr, t)
	if !ok || table.Len > maxFoldedElements {
		return nil
	}
	first := table.Entry(0)
	for i := int64(1); i < table.Len && first != nil; i++ {
		if !Same(first, table.Entry(i)) {
			return nil
		}
	}
	return first
}

// constantBehind returns the contents of the constant global that ptr is based on, or nil.
func constantBehind(ptr *Value) *Value {
	for range maxStripped {
		g := ptr.Global()
		switch op := ptr.ExprOp(); {
		case op == OpGEP, op == OpBitCast && ptr.Operand(0).Type == ptr.Type, isSamePlace(ptr):
			ptr = ptr.Operand(0)
		case g == nil:
			return nil
		case g.Kind == GlobalAlias && !g.Interposable() && g.Aliasee() != nil:
			ptr = g.Aliasee()
		case g.Constant && g.HasDefinitiveInitializer():
			return g.Initializer()
		default:
			return nil
		}
	}
	return nil
}

// isSamePlace reports whether ptr is a cast or a barrier that points where its first operand does.
func isSamePlace(ptr *Value) bool {
	name := ptr.IntrinsicName()
	return ptr.ExprOp() == OpAddrSpaceCast || name == "llvm.launder.invariant.group" || name == "llvm.strip.invariant.group"
}

// stripAliases is StripOffsets that also looks through aliases and isSamePlace. It is for a ptr that has a constantBehind.
func (l *Layout) stripAliases(ptr *Value) (base *Value, offset int64) {
	base, offset, _ = l.StripOffsets(ptr)
	var further int64
	if g := base.Global(); g != nil && g.Kind == GlobalAlias {
		base, further = l.stripAliases(g.Aliasee())
	} else if isSamePlace(base) {
		base, further = l.stripAliases(base.Operand(0))
	}
	return base, l.wrapOffset(ptr.Type, offset+further)
}

// A Table is the part of a constant global that a load reads as one index of its address varies.
// The load stays within the global just for the indices from 0 to Len - 1.
type Table struct {
	Index *Value
	Len   int64

	layout         *Layout
	contents       *Value
	loaded         *Type
	offset, stride int64
}

// Entry returns what the load gives for index i, or nil if that is not known.
func (t Table) Entry(i int64) *Value {
	return t.layout.ReadConstant(t.contents, t.offset+i*t.stride, t.loaded)
}

// TableAt returns the table that a load of type t from ptr reads, if it reads one.
func (l *Layout) TableAt(ptr *Value, t *Type) (Table, bool) {
	table := Table{layout: l, contents: constantBehind(ptr), loaded: t}
	if table.contents == nil || !l.HasFixedSize(t) || !l.HasFixedSize(table.contents.Type) {
		return Table{}, false
	}
	gep, outer := l.stripAliases(ptr)
	if gep.Op != OpGEP || gep.Type != ptr.Type || l.IndexBits(gep.Type) > 64 {
		return Table{}, false
	}
	base, offset := l.stripAliases(gep.Operand(0))
	for step := range l.GEPSteps(gep) {
		n, constant := step.Index.Int()
		switch {
		case step.Stride == UnknownSize || step.Offset == UnknownSize || !constant && table.Index != nil:
			return Table{}, false
		case constant:
			offset += step.Offset + n.SExt(64).signedWord()*step.Stride
		default:
			table.Index, table.stride = step.Index, step.Stride
		}
	}
	table.offset = l.wrapOffset(ptr.Type, offset+outer)
	last := l.AllocSize(table.contents.Type) - l.StoreSize(t) - table.offset
	if base.Op != OpGlobal || base.Type != ptr.Type || table.Index == nil || table.offset < 0 || table.offset >= table.stride || last < 0 {
		return Table{}, false
	}
	table.Len = last/table.stride + 1
	// If the product could wrap, other indices would reach the same entries, or the bytes between them.
	width, size := table.Index.Type.Bits, l.AllocSize(table.contents.Type)
	room := l.IndexBits(ptr.Type)
	exact := gep.Flags&(NUSW|NUW) != 0 || table.stride == 1 || width+bits.Len64(uint64(table.stride)) < room
	if !exact || width > room || bits.Len64(uint64(size)) >= room-1 || bits.Len64(uint64(table.Len-1)) >= width {
		return Table{}, false
	}
	return table, true
}

// AsExpression returns the constant expression that computes what the instruction v does, or nil.
// It is for addresses, which are constants that only the linker knows.
func AsExpression(v *Value) *Value {
	switch v.Op {
	case OpGEP, OpPtrToInt, OpIntToPtr, OpAddrSpaceCast, OpTrunc, OpAdd, OpSub:
	default:
		return nil
	}
	for i := range v.operands {
		if !v.Operand(i).Op.IsConstant() {
			return nil
		}
	}
	l := v.Block.Func.Module.Layout
	operands := make([]*Value, len(v.operands))
	for i := range operands {
		operands[i] = v.Operand(i)
		if t := operands[i].Type; t.Scalable || l.IsNonIntegral(t) || !isLinkTime(operands[i], maxExpressionDepth) {
			return nil
		}
	}
	if v.Op == OpGEP && !l.HasFixedSize(v.Elem) {
		return nil
	}
	e := constExpr(v.Op, v.Type, operands...)
	if v.Op == OpGEP {
		e.Elem, e.Flags = v.Elem, v.Flags
	}
	return e
}

// isLinkTime reports whether the constant c is small, and names no thread-local or absolute symbol.
func isLinkTime(c *Value, depth int) bool {
	if g := c.Global(); g != nil {
		return !g.ThreadLocal && !g.AbsoluteSymbol
	}
	return depth > 0 && len(c.operands) <= maxExpressionOperands && !slices.ContainsFunc(c.operands, func(u Use) bool { return !isLinkTime(u.value, depth-1) })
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
	case c.Type.IsPointer() && t.IsInt() && offset == 0 && l.Bits(t) == l.Bits(c.Type) && !l.IsNonIntegral(c.Type):
		return constExpr(OpPtrToInt, t, c)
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
	if t.IsPointer() && !l.IsNonIntegral(t) {
		return constExpr(OpIntToPtr, t, ConstInt(IntType(bits.width), bits))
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
