// This file folds instructions on constants: the dispatch, vectors, aggregates and pointers.
//
// The result may be more defined than the instruction was. An undef operand may be read as
// zero, and an instruction that would be undefined behaviour gives poison.

package ir

import "slices"

// maxFoldedElements bounds the vectors and aggregates that a fold spells out, and
// maxFoldedBits the integers that it computes, so that a short input stays cheap.
const (
	maxFoldedElements = 1024
	maxFoldedBits     = 1 << 16
)

// Fold returns the constant that the instruction v, which is in a block, computes. It returns
// nil unless v's operands are constants, or one is poison and makes the result poison.
func Fold(v *Value) *Value { return v.Block.Func.fold(v) }

// FoldWith is Fold as if v's first operands were the given ones, which have the same types.
func FoldWith(v *Value, operands ...*Value) *Value {
	trial := *v
	trial.operands = slices.Clone(v.operands)
	for i, operand := range operands {
		trial.operands[i].value = operand
	}
	return Fold(&trial)
}

// FoldOperation returns the constant of type t that an opcode gives for constants in f, or nil.
// It is for arithmetic and casts, whose operands must suit it.
func (f *Function) FoldOperation(op Op, t *Type, operands ...*Value) *Value {
	return f.fold(newConstant(op, t, operands))
}

// fold is Fold for an instruction of f that may be detached.
func (f *Function) fold(v *Value) *Value {
	n, laneWise := len(v.operands), false
	var in *Intrinsic
	switch v.Op {
	case OpCall:
		if in = v.Intrinsic(); in == nil || in.Memory.Any() != NoAccess || n == 1 || v.HasBundles() || v.Flags&MustTail != 0 {
			return nil
		}
		n, laneWise = v.NumArgs(), in.LaneWise
	case OpGEP, OpSelect, OpFreeze, OpExtractElement, OpInsertElement, OpShuffleVector, OpExtractValue, OpInsertValue:
	default:
		if laneWise = v.Op.IsBinary() || v.Op.IsCast() || v.Op == OpICmp || v.Op == OpFCmp || v.Op == OpFNeg; !laneWise {
			return nil
		}
	}
	constant := true
	for i := range n {
		op := v.Operand(i).Op
		if op == OpPoison && (laneWise || v.Op == OpGEP || v.Op == OpExtractElement || v.Op == OpSelect && i == 0) {
			return Poison(v.Type)
		}
		constant = constant && op.IsConstant()
	}
	if !constant || v.Type.Scalar().Bits > maxFoldedBits {
		return nil
	}
	var scratch [4]*Value
	args := scratch[:0]
	for i := range n {
		args = append(args, v.Operand(i))
	}
	c := folder{f, f.Module.Layout, v, in}
	if laneWise && v.Op != OpBitCast {
		return c.lanes(args)
	}
	return c.whole(args)
}

// A folder folds one instruction.
type folder struct {
	function  *Function
	layout    *Layout
	v         *Value
	intrinsic *Intrinsic
}

// whole folds the instructions that do not simply work lane by lane.
func (c folder) whole(args []*Value) *Value {
	switch t := c.v.Type; c.v.Op {
	case OpBitCast:
		return c.layout.bitCast(args[0], t)
	case OpGEP:
		return c.gep(args[0])
	case OpFreeze:
		return frozen(args[0])
	case OpSelect:
		if args[0].Op == OpAggregate {
			return c.lanes(args)
		}
		return selected(args)
	case OpExtractValue:
		member := args[0]
		for _, i := range c.v.Indices() {
			if member = member.Element(i); member == nil {
				break
			}
		}
		return member
	case OpInsertValue:
		return withMember(args[0], c.v.Indices(), args[1])
	case OpExtractElement, OpInsertElement:
		return foldElement(t, args)
	case OpShuffleVector:
		return c.shuffle(args[0], args[1], args[2])
	}
	return c.wholeIntrinsic(args)
}

// isUniform reports whether the constant v is the same in every lane by its very form.
func (v *Value) isUniform() bool { return OpConstInt <= v.Op && v.Op <= OpZero }

// lanes folds a lane-wise instruction. Scalar arguments are the same for every lane.
func (c folder) lanes(args []*Value) *Value {
	t, shape := c.v.Type, args[0].Type
	if !shape.IsVector() {
		return c.scalar(t, args)
	}
	laneType := t.Scalar()
	if t.Kind == StructKind {
		laneType = StructType([]*Type{shape.Elem, I1}, false)
	}
	lane := func(i int) *Value {
		var scalars [4]*Value
		for k, arg := range args {
			if scalars[k] = arg; arg.Type.IsVector() {
				if scalars[k] = arg.Element(i); scalars[k] == nil {
					return nil
				}
			}
		}
		return c.scalar(laneType, scalars[:len(args)])
	}
	uniform := !slices.ContainsFunc(args, func(arg *Value) bool { return !arg.isUniform() })
	vector := func(t *Type, lane func(int) *Value) *Value {
		if uniform {
			return splat(t, lane(0))
		}
		return fromMembers(t, lane)
	}
	if t.Kind != StructKind {
		return vector(t, lane)
	}
	return fromMembers(t, func(field int) *Value {
		return vector(t.Fields[field], func(i int) *Value {
			if pair := lane(i); pair != nil {
				return pair.Element(field)
			}
			return nil
		})
	})
}

// scalar folds one lane, whose result has type t.
func (c folder) scalar(t *Type, args []*Value) *Value {
	op := c.v.Op
	if op == OpSelect {
		return selected(args)
	}
	if slices.Contains(args, Poison(args[0].Type)) || args[len(args)-1].Op == OpPoison {
		return Poison(t)
	}
	for i, arg := range args {
		if arg.Op != OpUndef {
			continue
		}
		switch op {
		case OpAdd, OpSub, OpXor, OpTrunc, OpFNeg, OpIntToPtr: // every result is possible
			if op != OpIntToPtr || int64(arg.Type.Bits) >= c.layout.Bits(t) {
				return Undef(t)
			}
		}
		args[i] = Zero(arg.Type)
	}
	switch from := args[0].Type; {
	case from.IsPointer() || t.IsPointer():
		return c.pointer(t, args)
	case slices.ContainsFunc(args, func(arg *Value) bool { return arg.Op != OpConstInt && arg.Op != OpConstFloat }):
		return nil
	case from.IsFloat() || t.IsFloat():
		return c.float(t, args)
	}
	return c.integer(t, args)
}

func selected(args []*Value) *Value {
	switch cond := args[0]; {
	case cond.Op == OpPoison:
		return Poison(args[1].Type)
	case cond.IsZero() || cond.Op == OpUndef:
		return args[2]
	case cond.Op == OpConstInt:
		return args[1]
	}
	return nil
}

// numMembers returns how many fields or elements t has, and false if they cannot be spelled out.
func numMembers(t *Type) (int, bool) {
	n := t.Len + int64(len(t.Fields))
	return int(n), !t.Scalable && n <= maxFoldedElements
}

// fromMembers returns the vector or aggregate of type t with the given members, or nil if one is nil.
func fromMembers(t *Type, member func(int) *Value) *Value {
	n, ok := numMembers(t)
	if !ok {
		return nil
	}
	members := make([]*Value, n)
	for i := range members {
		if members[i] = member(i); members[i] == nil {
			return nil
		}
	}
	return Aggregate(t, members)
}

// splat returns the vector of type t with lane, which may be nil, in every place, or nil.
func splat(t *Type, lane *Value) *Value {
	switch {
	case lane == nil:
		return nil
	case lane.Op == OpPoison:
		return Poison(t)
	case lane.Op == OpUndef:
		return Undef(t)
	case lane.IsZero():
		return Zero(t)
	case lane.isUniform():
		return splatLiteral(t, lane)
	}
	return fromMembers(t, func(int) *Value { return lane })
}

func withMember(whole *Value, path []int, member *Value) *Value {
	if whole == nil {
		return nil
	} else if len(path) == 0 {
		return member
	}
	return fromMembers(whole.Type, func(i int) *Value {
		if i == path[0] {
			return withMember(whole.Element(i), path[1:], member)
		}
		return whole.Element(i)
	})
}

func frozen(v *Value) *Value {
	switch {
	case v.Op == OpConstExpr, v.Op == OpOpaqueConst, v.Type.Kind == TargetKind, v.Type.unsized:
		return nil
	case v.isUndefOrPoison():
		return Zero(v.Type)
	case len(v.operands) > 0:
		return fromMembers(v.Type, func(i int) *Value { return frozen(v.Operand(i)) })
	}
	return v
}

// foldElement folds an extractelement or insertelement whose result has type t.
func foldElement(t *Type, args []*Value) *Value {
	vector, index := args[0], args[len(args)-1]
	if index.isUndefOrPoison() {
		index = Zero(index.Type)
	}
	n, ok := index.Int()
	if !ok {
		return nil
	}
	lane, fits := n.Uint64()
	switch {
	case !fits || lane >= uint64(vector.Type.Len):
		if vector.Type.Scalable {
			return nil
		}
		return Poison(t)
	case len(args) == 2:
		return vector.Element(int(lane))
	}
	return withMember(vector, []int{int(lane)}, args[1])
}

func (c folder) shuffle(x, y, mask *Value) *Value {
	lane := func(i int) *Value {
		n, ok := mask.Element(i).Int()
		switch from := int(n.word); {
		case !ok:
			return Poison(x.Type.Elem)
		case from < int(x.Type.Len):
			return x.Element(from)
		default:
			return y.Element(from - int(x.Type.Len))
		}
	}
	if mask.isUniform() {
		return splat(c.v.Type, lane(0))
	} else if mask.Op != OpAggregate {
		return nil
	}
	return fromMembers(c.v.Type, lane)
}

func constExpr(op Op, t *Type, operands ...*Value) *Value {
	v := newConstant(OpConstExpr, t, operands)
	v.extra.exprOp = op
	return v
}

// gep folds a constant offset from a global to one GEP expression over bytes.
func (c folder) gep(from *Value) *Value {
	step, ok := c.layout.ConstantOffset(c.v)
	if !ok {
		return nil
	} else if step == 0 {
		return from
	}
	base, offset, inBounds := c.layout.StripOffsets(c.v)
	if g := base.Global(); g == nil || g.ThreadLocal {
		return nil
	} else if offset == 0 {
		return base
	}
	result := constExpr(OpGEP, base.Type, base, ConstInt64(c.layout.IndexType(base.Type), offset))
	result.Elem = I8
	if inBounds {
		result.Flags = InBounds | NUSW
	}
	return result
}

// pointer folds a scalar cast or comparison that involves pointers.
func (c folder) pointer(t *Type, args []*Value) *Value {
	x := args[0]
	if c.layout.IsNonIntegral(t) || c.layout.IsNonIntegral(x.Type) {
		return nil
	}
	switch c.v.Op {
	case OpIntToPtr:
		n, ok := x.Int()
		if !ok {
			return nil
		}
		if n = n.ZExt(int(c.layout.Bits(t))); n.IsZero() {
			return Zero(t)
		}
		return constExpr(OpIntToPtr, t, ConstInt(IntType(n.width), n))
	case OpPtrToInt:
		if n, ok := c.address(x); ok {
			return ConstInt(t, n.ZExt(t.Bits))
		}
	case OpICmp:
		if holds, ok := c.comparePointers(x, args[1]); ok {
			return ConstBool(holds)
		}
	}
	return nil
}

// address returns the number that a pointer constant is, if it is no global's address.
func (c folder) address(ptr *Value) (Int, bool) {
	width := int(c.layout.Bits(ptr.Type))
	if ptr.ExprOp() != OpIntToPtr {
		return NewInt(width, 0), ptr.Op == OpNull
	}
	n, ok := ptr.Operand(0).Int()
	return n.ZExt(width), ok && c.layout.IndexBits(ptr.Type) == width
}

func (c folder) comparePointers(x, y *Value) (holds, known bool) {
	pred := c.v.Pred
	if a, ok := c.address(x); ok {
		if b, ok := c.address(y); ok {
			return pred.Holds(a, b), true
		}
	}
	if pred != PredEQ && pred != PredNE {
		return false, false
	}
	a, aOffset, _ := c.layout.StripOffsets(x)
	b, bOffset, _ := c.layout.StripOffsets(y)
	if a == b && a.Op == OpGlobal {
		return (aOffset == bOffset) == (pred == PredEQ), true
	}
	if y.Op == OpNull || x.Op == OpNull {
		known = x.Type == Ptr && !c.function.Attrs().Has(AttrNullPointerIsValid) &&
			(c.isInside(a, aOffset) || c.isInside(b, bOffset))
	} else {
		distinct := func(g *Global) bool { return !g.UnnamedAddr && !g.Interposable() }
		known = c.isInside(a, aOffset) && c.isInside(b, bOffset) && distinct(a.Global()) && distinct(b.Global())
	}
	return pred == PredNE, known
}

// isInside reports whether base is a global that surely exists and has a byte at offset.
func (c folder) isInside(base *Value, offset int64) bool {
	g := base.Global()
	switch {
	case g == nil || g.ExternWeak() || g.AbsoluteSymbol:
		return false
	case g.Kind == GlobalFunction:
		return offset == 0
	}
	return g.Kind == GlobalVariable && c.layout.HasFixedSize(g.ValueType) && 0 <= offset && offset < c.layout.StoreSize(g.ValueType)
}
