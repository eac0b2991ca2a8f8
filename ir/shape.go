// This file holds the typing rules of instructions.

package ir

import (
	"cmp"
	"fmt"
)

// A Shape is as much of an instruction as decides whether it is well typed.
// It need not exist yet, so a change can be checked before it is made.
type Shape struct {
	Op       Op
	Pred     Pred
	Type     *Type // the result of a cast, load, alloca, phi or va_arg; ignored otherwise
	Elem     *Type // as Value.Elem
	Operands []*Type
	Indices  []int    // of extractvalue and insertvalue
	Values   []*Value // the operands where known, else nil; a GEP's struct indices must be known
}

// Result returns the type of the instruction, or why there can be no such instruction.
// For a call, Elem is the function's type and Operands are the arguments.
func (s *Shape) Result() (*Type, error) {
	if s.Op.IsCall() {
		return s.call()
	}
	signature := s.Op.Signature()
	if least, most := signature.Arity(); len(s.Operands) < least || most >= 0 && len(s.Operands) > most {
		return s.fail("cannot take %d operands", len(s.Operands))
	}
	var overload *Type
	for i, t := range s.Operands {
		switch slot := signature.Param(i); {
		case !t.isValue():
			return s.fail("cannot take an operand of type %s", t)
		case slot.Fixed != nil && t != slot.Fixed:
			return s.fail("needs a condition of type %s", slot.Fixed)
		case slot.IsOverload() && overload != nil && t != overload:
			return s.fail("mixes %s and %s", overload, t)
		case slot.Family != 0 && t.Family()&slot.Family == 0 && !s.Op.IsCast():
			return s.fail("needs %s, not %s", cmp.Or(familyOfOperands[slot], slot.Family.String()), t)
		case slot.IsOverload():
			overload = t
		}
	}
	return s.refine(signature.Result, overload)
}

var familyOfOperands = map[Slot]string{{Family: IntegerFamily}: "integer operands", {Family: FloatFamily}: "floating-point operands"}

// refine checks what a signature cannot say, such as that a zext widens.
func (s *Shape) refine(result Slot, overload *Type) (*Type, error) {
	if s.Op.IsCast() {
		if s.Type == nil {
			return s.fail("needs a result type")
		} else if !canCast(s.Op, s.Operands[0], s.Type) {
			return s.fail("cannot convert %s to %s", s.Operands[0], s.Type)
		}
		return s.Type, nil
	}
	switch s.Op {
	case OpAlloca, OpLoad, OpStore, OpCmpXchg, OpAtomicRMW, OpVAArg:
		return s.memory()
	case OpGEP:
		return s.gep()
	case OpExtractElement, OpInsertElement, OpShuffleVector:
		return s.vector()
	case OpExtractValue, OpInsertValue:
		return s.aggregate()
	case OpSwitch:
		return s.cases()
	case OpIndirectBr:
		if !s.Operands[0].IsPointer() {
			return s.fail("needs a pointer, not %s", s.Operands[0])
		}
	case OpICmp, OpFCmp:
		if s.Pred != 0 && (s.Pred >= PredFFalse) != (s.Op == OpFCmp) {
			return s.fail("has the wrong kind of predicate")
		}
	case OpSelect:
		if cond := s.Operands[0]; cond != I1 && cond != overload.WithScalar(I1) {
			return s.fail("cannot choose between values of type %s by a condition of type %s", overload, cond)
		}
	case OpPhi:
		if overload = cmp.Or(overload, s.Type); overload == nil || !overload.isValue() {
			return s.fail("needs the type of a value")
		} else if s.Type != nil && s.Type != overload {
			return s.fail("mixes %s and %s", s.Type, overload)
		}
	}
	if result.Overload < 0 && result.Fixed == nil {
		return s.fail("has no typing rule of its own")
	}
	return result.Type([]*Type{overload}), nil
}

func (s *Shape) fail(format string, args ...any) (*Type, error) {
	return nil, fmt.Errorf("%s %s", s.Op, fmt.Sprintf(format, args...))
}

func (s *Shape) call() (*Type, error) {
	if s.Elem == nil || s.Elem.Kind != FuncKind {
		return s.fail("needs the type of a function")
	}
	params := s.Elem.Fields
	if n := len(s.Operands); n < len(params) || n > len(params) && !s.Elem.Variadic {
		return nil, fmt.Errorf("a function of type %s cannot take %d arguments", s.Elem, n)
	}
	for i, param := range params {
		if t := s.Operands[i]; t != param && param != MetadataType {
			return nil, fmt.Errorf("argument %d has type %s, not %s", i+1, t, param)
		}
	}
	return s.Elem.Elem, nil
}

func (s *Shape) cases() (*Type, error) {
	t := s.Operands[0]
	if !t.IsInt() {
		return s.fail("needs an integer, not %s", t)
	}
	for i := 1; i < len(s.Values); i++ {
		if s.Values[i] == nil || s.Values[i].Op != OpConstInt {
			return s.fail("needs cases that are constants of type %s", t)
		}
	}
	return Void, nil
}

// isValue reports whether an instruction can compute a value of type t.
func (t *Type) isValue() bool {
	return t.Kind != VoidKind && t.Kind != FuncKind && t.Kind != MetadataKind && t.Kind != LabelKind
}

// sameShape reports whether a and b are both scalars, or vectors with the same lanes.
func sameShape(a, b *Type) bool {
	return a.IsVector() == b.IsVector() && (!a.IsVector() || a.Len == b.Len && a.Scalable == b.Scalable)
}

func canCast(op Op, from, to *Type) bool {
	if op == OpBitCast {
		return canBitCast(from, to)
	}
	signature, a, b := op.Signature(), from.Scalar(), to.Scalar()
	if from.Family() != signature.Params[0].Family || to.Family() != signature.Result.Family || !sameShape(from, to) {
		return false
	}
	switch op {
	case OpTrunc, OpFPTrunc:
		return a.Bits > b.Bits
	case OpZExt, OpSExt, OpFPExt:
		return a.Bits < b.Bits
	}
	return a != b
}

func canBitCast(from, to *Type) bool {
	lanes := func(t *Type) int64 {
		if t.IsVector() {
			return t.Len
		}
		return 1
	}
	a, b := from.Scalar(), to.Scalar()
	switch {
	case from.Scalable != to.Scalable, from.IsAggregate(), to.IsAggregate():
		return false
	case a.Bits == 0 || b.Bits == 0: // pointers, whose size the types do not give
		return a == b && lanes(from) == lanes(to)
	}
	return lanes(from)*int64(a.Bits) == lanes(to)*int64(b.Bits)
}

func (s *Shape) memory() (*Type, error) {
	var address, moved *Type
	result := s.Type
	switch s.Op {
	case OpAlloca:
		if len(s.Operands) > 0 && !s.Operands[0].IsInt() {
			return s.fail("needs an integer count, not %s", s.Operands[0])
		}
		if result == nil {
			result = Ptr
		}
		address, moved = result, s.Elem
	case OpLoad, OpVAArg:
		address, moved = s.Operands[0], s.Type
	case OpStore:
		address, moved, result = s.Operands[1], s.Operands[0], Void
	case OpAtomicRMW:
		address, moved, result = s.Operands[0], s.Operands[1], s.Operands[1]
	case OpCmpXchg:
		address, moved, result = s.Operands[0], s.Operands[1], StructType([]*Type{s.Operands[1], I1}, false)
	}
	switch {
	case !address.IsPointer():
		return s.fail("needs a pointer, not %s", address)
	case moved == nil:
		return s.fail("needs a type")
	case moved.unsized:
		return s.fail("needs a type that has a size, not %s", moved)
	}
	return result, nil
}

func (s *Shape) gep() (*Type, error) {
	result, within := s.Operands[0], s.Elem
	switch {
	case within == nil:
		return s.fail("needs a type")
	case within.unsized && len(s.Operands) > 1:
		return s.fail("needs a type that has a size, not %s", within)
	}
	for i := 1; i < len(s.Operands); i++ {
		index := s.Operands[i]
		if index.IsVector() {
			if result.IsVector() && !sameShape(result, index) {
				return s.fail("mixes %s and %s", result, index)
			}
			result = index.WithScalar(result.Scalar())
		}
		switch {
		case i == 1:
		case within.Kind == StructKind:
			if i >= len(s.Values) || s.Values[i] == nil || fieldIndex(within, s.Values[i]) < 0 {
				return s.fail("needs an i32 constant below %d to select a field of %s", len(within.Fields), within)
			}
			within = within.Fields[fieldIndex(within, s.Values[i])]
		case within.Kind == ArrayKind, within.Kind == VectorKind:
			within = within.Elem
		default:
			return s.fail("cannot index into %s", within)
		}
	}
	return result, nil
}

func (s *Shape) vector() (*Type, error) {
	vector, last := s.Operands[0], s.Operands[len(s.Operands)-1]
	switch {
	case !vector.IsVector():
		return s.fail("needs a vector, not %s", vector)
	case s.Op == OpShuffleVector:
		return s.shuffle(vector, last)
	case !last.IsInt():
		return s.fail("needs an integer index, not %s", last)
	case s.Op == OpExtractElement:
		return vector.Elem, nil
	case s.Operands[1] != vector.Elem:
		return s.fail("cannot put %s into %s", s.Operands[1], vector)
	}
	return vector, nil
}

func (s *Shape) shuffle(vector, maskType *Type) (*Type, error) {
	if !maskType.IsVector() || maskType.Elem != I32 || maskType.Scalable != vector.Scalable {
		return s.fail("cannot take a mask of type %s", maskType)
	}
	if len(s.Values) == 3 && s.Values[2] != nil {
		mask := s.Values[2]
		valid := func(lane *Value) bool {
			n, ok := lane.Int()
			return lane.isUndefOrPoison() || ok && int64(n.word) < 2*vector.Len && (n.IsZero() || !vector.Scalable)
		}
		ok := mask.Op == OpAggregate || valid(mask)
		for i := 0; ok && i < len(mask.operands); i++ {
			ok = valid(mask.Operand(i))
		}
		if !ok {
			return s.fail("needs a constant mask that selects lanes of its operands")
		}
	}
	return maskType.WithScalar(vector.Elem), nil
}

func (s *Shape) aggregate() (*Type, error) {
	member := s.Operands[0]
	if len(s.Indices) == 0 {
		return s.fail("needs an index")
	}
	for _, i := range s.Indices {
		if !member.IsAggregate() || member.Member(int64(i)) == nil {
			return s.fail("finds no member %d in %s", i, member)
		}
		member = member.Member(int64(i))
	}
	switch {
	case s.Op == OpExtractValue:
		return member, nil
	case s.Operands[1] != member:
		return s.fail("cannot put %s in the place of %s", s.Operands[1], member)
	}
	return s.Operands[0], nil
}

// shapeOf describes v. It appends to the given scratch slices.
func shapeOf(v *Value, types []*Type, values []*Value) Shape {
	count := len(v.operands)
	if v.Op.IsCall() {
		count = v.NumArgs()
	}
	for i := range count {
		types, values = append(types, v.Operand(i).Type), append(values, v.Operand(i))
	}
	return Shape{Op: v.ExprOp(), Pred: v.Pred, Type: v.Type, Elem: v.Elem, Operands: types, Indices: v.Indices(), Values: values}
}
