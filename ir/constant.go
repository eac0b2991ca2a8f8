// Constants. They are immutable, belong to no function, and have one canonical
// form each, so that Same can compare them by structure.

package ir

import (
	"math"
	"strings"
	"sync/atomic"
)

// literal returns the bits of an integer or floating-point constant. They are kept in fields
// that only instructions otherwise use, which spares each read a cache miss.
func (v *Value) literal() Int {
	n := Int{width: int(v.number), word: v.order}
	if n.width > 64 {
		n.wide = v.extra.wide
	}
	return n
}

// smallInts caches a type's constants from -smallIntBias up.
type smallInts [smallIntBias + 257]atomic.Pointer[Value]

const smallIntBias = 64

// newConstant allocates a constant and its payload together.
func newConstant(op Op, t *Type, operands []*Value) *Value {
	c := new(struct {
		value Value
		extra extra
	})
	v := &c.value
	v.Op, v.Type, v.extra = op, t, &c.extra
	if len(operands) > 0 {
		v.operands = make([]Use, len(operands))
		for i, operand := range operands {
			v.operands[i].value = operand
		}
	}
	return v
}

func newLiteral(op Op, t *Type, bits Int) *Value {
	if bits.Width() != t.Scalar().Bits {
		panic("ir: the width of the constant " + bits.String() + " is not that of " + t.String())
	}
	v := newConstant(op, t, nil)
	v.number, v.order, v.extra.wide = int32(bits.width), bits.word, bits.wide
	return v
}

// cached returns the content of slot, which it fills on first use.
func cached[T any](slot *atomic.Pointer[T], create func() *T) *T {
	if v := slot.Load(); v != nil {
		return v
	}
	slot.CompareAndSwap(nil, create())
	return slot.Load()
}

// ConstInt returns the constant n of integer type t, or its splat if t is a vector.
// The width of n must be that of t's scalar type.
func ConstInt(t *Type, n Int) *Value {
	create := func() *Value { return newLiteral(OpConstInt, t, n) }
	if n.Width() <= 64 && n.Width() == t.Scalar().Bits {
		if i := uint64(n.signedWord() + smallIntBias); i < uint64(len(smallInts{})) {
			return cached(&cached(&t.smallInts, func() *smallInts { return new(smallInts) })[i], create)
		}
	}
	return create()
}

// ConstInt64 is ConstInt for n sign-extended or truncated to the width of t.
func ConstInt64(t *Type, n int64) *Value { return ConstInt(t, NewInt(t.Scalar().Bits, n)) }

// ConstBool returns true or false of type i1.
func ConstBool(b bool) *Value {
	if b {
		return ConstInt64(I1, -1)
	}
	return ConstInt64(I1, 0)
}

// Int returns the value of an integer constant, or of a vector that has it in every lane.
func (v *Value) Int() (Int, bool) {
	if v.Op != OpConstInt {
		return Int{}, false
	}
	return v.literal(), true
}

// IntBelow returns the unsigned value of an integer constant or splat, if that is less than limit.
// It suits a shift's amount, a lane's index or a size.
func (v *Value) IntBelow(limit int64) (int64, bool) {
	n, constant := v.Int()
	word, small := n.Uint64()
	return int64(word), constant && small && word < uint64(limit)
}

// ConstFloatBits returns the constant of floating-point type t (a splat for a vector)
// that a bitcast of bits would give.
func ConstFloatBits(t *Type, bits Int) *Value { return newLiteral(OpConstFloat, t, bits) }

// ConstFloat returns the constant x of floating-point type t (a splat for a vector).
// It returns nil and false if t cannot hold x exactly.
func ConstFloat(t *Type, x float64) (*Value, bool) {
	bits, exact := floatFromDouble(t.Scalar(), math.Float64bits(x))
	if !exact {
		return nil, false
	}
	return ConstFloatBits(t, bits), true
}

// FloatBits returns the bits of a floating-point constant or splat.
func (v *Value) FloatBits() (Int, bool) {
	if v.Op != OpConstFloat {
		return Int{}, false
	}
	return v.literal(), true
}

// Float returns the value of a floating-point constant or splat no wider than double.
func (v *Value) Float() (float64, bool) {
	if v.Op != OpConstFloat || v.Type.Scalar().Bits > 64 {
		return 0, false
	}
	return math.Float64frombits(floatToDouble(v.Type.Scalar(), v.literal().word)), true
}

// Zero returns the constant of type t whose bits are all zero.
func Zero(t *Type) *Value {
	return cached(&t.zero, func() *Value {
		switch scalar := t.Scalar(); {
		case scalar.IsInt():
			return ConstInt64(t, 0)
		case scalar.IsFloat():
			return ConstFloatBits(t, NewInt(scalar.Bits, 0))
		case t.IsPointer():
			return newConstant(OpNull, t, nil)
		}
		return newConstant(OpZero, t, nil)
	})
}

// Undef returns undef of type t.
func Undef(t *Type) *Value {
	return cached(&t.undef, func() *Value { return newConstant(OpUndef, t, nil) })
}

// Poison returns poison of type t.
func Poison(t *Type) *Value {
	return cached(&t.poison, func() *Value { return newConstant(OpPoison, t, nil) })
}

// IsZero reports whether v is the constant that Zero returns for its type.
func (v *Value) IsZero() bool {
	if v.Op == OpConstInt || v.Op == OpConstFloat {
		return v.literal().IsZero()
	}
	return v.Op == OpNull || v.Op == OpZero
}

// Aggregate returns the constant array, struct or fixed vector with the given elements.
// The result is a splat, zero, undef or poison where one of those says the same.
func Aggregate(t *Type, elems []*Value) *Value {
	zero, undef, poison, splat := true, true, true, t.IsVector()
	for _, e := range elems {
		zero = zero && e.IsZero()
		undef = undef && e.Op == OpUndef
		poison = poison && e.Op == OpPoison
		splat = splat && (e.Op == OpConstInt || e.Op == OpConstFloat) && Same(e, elems[0])
	}
	switch {
	case zero:
		return Zero(t)
	case undef:
		return Undef(t)
	case poison:
		return Poison(t)
	case splat:
		return splatLiteral(t, elems[0])
	}
	return newConstant(OpAggregate, t, elems)
}

// splatLiteral returns the integer or floating-point constant c with type t instead of its own.
func splatLiteral(t *Type, c *Value) *Value {
	if c.Op == OpConstInt {
		return ConstInt(t, c.literal())
	}
	return ConstFloatBits(t, c.literal())
}

// Element returns element i of a constant array, struct or vector,
// or nil if v is something else or the element is unknown.
func (v *Value) Element(i int) *Value {
	t := v.Type.Member(int64(i))
	if t == nil {
		return nil
	}
	switch v.Op {
	case OpAggregate:
		if len(v.operands) == 0 { // c"...", kept as bytes
			return ConstInt64(I8, int64(v.extra.text[i]))
		}
		return v.Operand(i)
	case OpConstInt, OpConstFloat:
		return splatLiteral(t, v)
	case OpZero:
		return Zero(t)
	case OpUndef:
		return Undef(t)
	case OpPoison:
		return Poison(t)
	}
	return nil
}

// ExprOp returns the operation of a constant expression, whose operands, Flags, Pred and
// Elem are those of the like instruction. For any other value it returns v.Op.
func (v *Value) ExprOp() Op {
	if v.Op == OpConstExpr {
		return v.extra.exprOp
	}
	return v.Op
}

// Same reports whether a and b are one value or equal constants.
func Same(a, b *Value) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.Op != b.Op || a.Type != b.Type || a.Op <= OpGlobal {
		return false
	}
	switch a.Op {
	case OpConstInt, OpConstFloat:
		return a.literal().Eq(b.literal())
	case OpMetadata:
		return a.extra.node == b.extra.node
	case OpAggregate:
		if len(a.operands) != len(b.operands) { // one is kept as bytes
			for i := range int(a.Type.Len) {
				if !Same(a.Element(i), b.Element(i)) {
					return false
				}
			}
			return true
		}
	}
	// An expression's text adds nothing to its operands, unless it has an inrange.
	textMatters := a.Op != OpConstExpr || strings.Contains(a.extra.text, "inrange") || strings.Contains(b.extra.text, "inrange")
	if textMatters && a.extra.text != b.extra.text || a.extra.exprOp != b.extra.exprOp || a.Flags != b.Flags ||
		a.Pred != b.Pred || a.Elem != b.Elem || len(a.operands) != len(b.operands) {
		return false
	}
	for i := range a.operands {
		if !Same(a.Operand(i), b.Operand(i)) {
			return false
		}
	}
	return true
}
