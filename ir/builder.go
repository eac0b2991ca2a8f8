// This file holds Builder, which makes instructions in place and folds those on constants.

package ir

import "slices"

// A Builder inserts instructions before a fixed one. A method returns a constant, or one of its
// operands, where that says the same, and then inserts nothing. Ill-typed operands are the
// caller's bug and panic: Shape checks them beforehand.
type Builder struct {
	Before   *Value
	Location Metadata // the debug location of new instructions
}

// NewBuilder returns a builder that inserts before an instruction, with its debug location.
func NewBuilder(before *Value) Builder { return Builder{before, before.Metadata("dbg")} }

func (b Builder) function() *Function { return b.Before.Block.Func }

// Insert puts the detached instruction v in place, without folding it, and returns it.
func (b Builder) Insert(v *Value) *Value {
	if !b.Location.IsNone() {
		v.SetMetadata("dbg", b.Location)
	}
	v.InsertBefore(b.Before)
	return v
}

// Build makes the instruction of shape s, whose Values are its operands; s.Operands is ignored.
// Flags that the instruction cannot carry are dropped.
func (b Builder) Build(s Shape, flags Flags) *Value {
	s.Operands = b.function().arena.types.many(len(s.Values))
	for i, operand := range s.Values {
		s.Operands[i] = operand.Type
	}
	t, err := s.Result()
	if err != nil {
		panic("ir: " + err.Error())
	}
	v := b.function().NewInstruction(s.Op, t, s.Values...)
	v.Pred, v.Elem, v.Flags = s.Pred, s.Elem, flags.normalized()&s.Op.AllowedFlags()
	if (s.Op == OpSelect || s.Op == OpPhi) && !isFloatLike(t) {
		v.Flags = 0
	}
	if len(s.Indices) > 0 {
		v.SetIndices(s.Indices)
	}
	return b.foldOrInsert(v)
}

func (b Builder) foldOrInsert(v *Value) *Value {
	if c := b.function().fold(v); c != nil {
		return c
	}
	return b.Insert(v)
}

// Binary makes x op y.
func (b Builder) Binary(op Op, flags Flags, x, y *Value) *Value {
	return b.Build(Shape{Op: op, Values: []*Value{x, y}}, flags)
}

// Unary makes an fneg or a freeze.
func (b Builder) Unary(op Op, flags Flags, x *Value) *Value {
	return b.Build(Shape{Op: op, Values: []*Value{x}}, flags)
}

// Compare makes an icmp or an fcmp.
func (b Builder) Compare(op Op, pred Pred, flags Flags, x, y *Value) *Value {
	return b.Build(Shape{Op: op, Pred: pred, Values: []*Value{x, y}}, flags)
}

// Cast converts x to type t. It returns x if that is its type already.
func (b Builder) Cast(op Op, flags Flags, x *Value, t *Type) *Value {
	if x.Type == t {
		return x
	}
	return b.Build(Shape{Op: op, Type: t, Values: []*Value{x}}, flags)
}

// GEP makes a getelementptr.
func (b Builder) GEP(flags Flags, elem *Type, base *Value, indices ...*Value) *Value {
	return b.Build(Shape{Op: OpGEP, Elem: elem, Values: slices.Concat([]*Value{base}, indices)}, flags)
}

// ByteOffset makes a GEP that adds n bytes to ptr. It returns ptr if n is zero.
func (b Builder) ByteOffset(flags Flags, ptr *Value, n int64) *Value {
	if n == 0 {
		return ptr
	}
	return b.GEP(flags, I8, ptr, ConstInt64(b.function().Module.Layout.IndexType(ptr.Type), n))
}

// Load makes a load of type t. Here and below, an alignment of 0 is the type's default.
func (b Builder) Load(t *Type, ptr *Value, align int64) *Value {
	return b.aligned(Shape{Op: OpLoad, Type: t, Values: []*Value{ptr}}, align)
}

// Store makes a store of x.
func (b Builder) Store(x, ptr *Value, align int64) *Value {
	return b.aligned(Shape{Op: OpStore, Values: []*Value{x, ptr}}, align)
}

// Alloca makes a stack slot of type t, in the layout's address space for those.
func (b Builder) Alloca(t *Type, align int64) *Value {
	return b.aligned(Shape{Op: OpAlloca, Type: PointerType(b.function().Module.Layout.AllocaAddrSpace), Elem: t}, align)
}

func (b Builder) aligned(s Shape, align int64) *Value {
	v := b.Build(s, 0)
	v.SetAlign(align)
	return v
}

// Phi makes a phi with no entries and no debug location, at the start of the builder's block.
func (b Builder) Phi(t *Type) *Value {
	return Builder{Before: b.Before.Block.first}.Insert(b.function().NewInstruction(OpPhi, t))
}

// ExtractValue reads a member of an array or struct.
func (b Builder) ExtractValue(aggregate *Value, indices ...int) *Value {
	return b.Build(Shape{Op: OpExtractValue, Indices: indices, Values: []*Value{aggregate}}, 0)
}

// InsertValue replaces a member of an array or struct with x.
func (b Builder) InsertValue(aggregate, x *Value, indices ...int) *Value {
	return b.Build(Shape{Op: OpInsertValue, Indices: indices, Values: []*Value{aggregate, x}}, 0)
}

// ConstMask returns the mask operand of a shufflevector whose Mask is the given one.
func ConstMask(mask []int) *Value {
	lanes := make([]*Value, len(mask))
	for i, lane := range mask {
		if lanes[i] = Poison(I32); lane >= 0 {
			lanes[i] = ConstInt64(I32, int64(lane))
		}
	}
	return Aggregate(VectorType(int64(len(mask)), I32, false), lanes)
}

// Call makes a call of a function, such as one from Function.Declare.
func (b Builder) Call(callee *Value, args ...*Value) *Value {
	return b.foldOrInsert(b.function().NewCall(callee, args...))
}
