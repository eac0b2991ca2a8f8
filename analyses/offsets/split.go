// Package offsets writes a GEP as a variable base plus one constant offset, and
// finds the GEPs that have the same base.
//
// For an array a of i64, the address of a[i + 5] is the base a + 8*i plus the offset 40.
// That of a[i + 6] has the same base, so the two can share it.
package offsets

import (
	"fmt"

	"github.com/rewrite/rewrite/ir"
)

const (
	// maxTerms bounds the search for the variables of one base.
	maxTerms = 6
	// maxDepth bounds the search for a constant through the operations of an index.
	maxDepth = 6
)

// A Term is a variable, extended to the index width, times the size of a type.
type Term struct {
	Variable *ir.Value
	unsigned bool // it is zero-extended
	Negated  bool
	Stride   int64
}

// base identifies a variable base. Unused terms are zero.
type base struct {
	pointer *ir.Value
	terms   [maxTerms]Term
}

// A Split says that GEP is its pointer, plus its terms, plus Offset, modulo the index width.
type Split struct {
	GEP    *ir.Value
	Offset int64
	// Pulled is the part of Offset that was taken out of variable indices.
	Pulled int64
	// Outer is whether the pointer was a constant GEP, whose offset has moved to Offset too.
	Outer  bool
	summed bool // an index was read as a sum

	base
	elements [maxTerms]*ir.Type // a type of each term's stride
	numTerms int
	// The first numBypassed are the instructions between the GEP and the terms' variables.
	bypassed    [2 * maxTerms]*ir.Value
	numBypassed int
}

// Pointer returns what the terms are added to.
func (s *Split) Pointer() *ir.Value { return s.pointer }

// Terms returns the variable part, index by index.
func (s *Split) Terms() []Term { return s.terms[:s.numTerms] }

// Bypassed returns the additions, extensions and constant GEP that the split address does not use.
func (s *Split) Bypassed() []*ir.Value { return s.bypassed[:s.numBypassed] }

// IsBase reports whether the GEP computes its variable base and nothing more.
func (s *Split) IsBase() bool { return !s.summed && !s.Outer && s.Offset == 0 }

func (s *Split) String() string { return fmt.Sprintf("%s as a base %+d", s.GEP.Ref(), s.Offset) }

// HasVariableIndex is a quick test that Of might succeed.
func HasVariableIndex(v *ir.Value) bool {
	for i := 1; v.Op == ir.OpGEP && i < v.NumOperands(); i++ {
		if !v.Operand(i).Op.IsConstant() {
			return true
		}
	}
	return false
}

// Of splits a GEP of one pointer that has a variable index. It fails on any other
// value, where a size is unknown or an index would be truncated, and on a
// non-integral pointer, which may not survive leaving its object.
func Of(layout *ir.Layout, gep *ir.Value) (s Split, ok bool) {
	if gep.Op != ir.OpGEP || !gep.Type.IsPointer() || layout.IsNonIntegral(gep.Type) {
		return s, false
	}
	width := layout.IndexBits(gep.Type)
	s.GEP, s.pointer = gep, gep.Operand(0)
	for step := range layout.GEPSteps(gep) {
		if width > 64 || step.Stride == ir.UnknownSize || step.Offset == ir.UnknownSize || !step.Field && step.Index.Type.Bits > width {
			return s, false
		}
		s.Offset += step.Offset
		if step.Stride == 0 {
			continue
		}
		index := operand{value: step.Index, signed: true, unsigned: step.Index.Type.Bits == width, wraps: step.Index.Type.Bits == width}
		if !s.add(index, step, 0) {
			return s, false
		}
	}
	s.Offset = wrap(s.Offset, width)
	return s, s.numTerms > 0
}

// Widen moves the constant offset of the pointer into the split, if it has one.
func (s *Split) Widen(layout *ir.Layout) bool {
	offset, constant := layout.ConstantOffset(s.pointer)
	if !constant || s.pointer.Op != ir.OpGEP || !s.bypass(s.pointer) {
		return false
	}
	s.Offset, s.pointer, s.Outer = wrap(s.Offset+offset, layout.IndexBits(s.GEP.Type)), s.pointer.Operand(0), true
	return true
}

func wrap(n int64, width int) int64 { return n << (64 - width) >> (64 - width) }

// An operand is a part of an index, and the ways in which it may be read as a number.
type operand struct {
	value            *ir.Value
	signed, unsigned bool
	wraps            bool // it has the index width, so an overflow changes nothing
	negated          bool
}

// extended returns the operand of o if o is an extension that can be read through.
func (o operand) extended() (operand, bool) {
	v := o.value
	switch {
	case v.Op == ir.OpZExt:
		return operand{value: v.Operand(0), signed: v.Flags.Has(ir.NonNeg), unsigned: true, negated: o.negated}, true
	case v.Op == ir.OpSExt && (o.wraps || !o.unsigned): // not on the strength of nneg, which a shared base loses
		return operand{value: v.Operand(0), signed: true, negated: o.negated}, true
	}
	return o, false
}

// summands returns the operands of o if it is a sum or difference that cannot
// overflow in a way that matters.
func (o operand) summands() (left, right operand, ok bool) {
	v, flags := o.value, o.value.Flags
	if v.Op == ir.OpOr && flags.Has(ir.Disjoint) {
		flags = ir.NUW | ir.NSW // there are no carries
	} else if v.Op != ir.OpAdd && v.Op != ir.OpSub {
		return o, o, false
	}
	if !o.wraps {
		o.unsigned = o.unsigned && flags.Has(ir.NUW)
		o.signed = o.signed && flags.Has(ir.NSW) && !o.unsigned // both operands must be read in one way
	}
	left, right = o, o
	left.value, right.value = v.Operand(0), v.Operand(1)
	right.negated = o.negated != (v.Op == ir.OpSub)
	return left, right, o.signed || o.unsigned
}

// holdsConstant reports whether add would find a constant in o.
func (o operand) holdsConstant(depth int) bool {
	if o.value.Op == ir.OpConstInt || depth == maxDepth {
		return o.value.Op == ir.OpConstInt
	}
	if inner, ok := o.extended(); ok {
		return inner.holdsConstant(depth + 1)
	}
	left, right, ok := o.summands()
	return ok && (right.holdsConstant(depth+1) || left.holdsConstant(depth+1))
}

// add adds o times the step's stride. It fails if the split has no room.
func (s *Split) add(o operand, step ir.GEPStep, depth int) bool {
	if n, constant := o.value.Int(); constant {
		if o.unsigned {
			n = n.ZExt(64)
		}
		number, _ := n.Int64()
		if o.negated {
			number = -number
		}
		s.Offset += number * step.Stride
		if depth > 0 {
			s.Pulled += number * step.Stride
		}
		return true
	}
	if o.value.Op.IsConstant() {
		return false // undef is not one number, and an expression may not be extended
	}
	if inner, ok := o.extended(); ok && depth < maxDepth {
		return s.bypass(o.value) && s.add(inner, step, depth+1)
	}
	if left, right, _ := o.summands(); o.holdsConstant(depth) {
		s.summed = true
		return s.bypass(o.value) && s.add(left, step, depth+1) && s.add(right, step, depth+1)
	}
	if s.numTerms == maxTerms {
		return false
	}
	s.terms[s.numTerms] = Term{o.value, o.unsigned, o.negated, step.Stride}
	s.elements[s.numTerms] = step.Type
	s.numTerms++
	return true
}

func (s *Split) bypass(v *ir.Value) bool {
	if s.numBypassed == len(s.bypassed) {
		return false
	}
	s.bypassed[s.numBypassed] = v
	s.numBypassed++
	return true
}

// Advance adds the terms to a pointer. It sets no flags: the base may lie
// outside the object although the whole address lies inside.
func (s *Split) Advance(b ir.Builder, layout *ir.Layout, pointer *ir.Value) *ir.Value {
	indexType := layout.IndexType(pointer.Type)
	for first, end := 0, 0; first < s.numTerms; first = end {
		var index *ir.Value
		for ; end < s.numTerms && s.terms[end].Stride == s.terms[first].Stride; end++ {
			index = s.terms[end].addTo(b, index, indexType)
		}
		pointer = b.GEP(0, s.elements[first], pointer, index)
	}
	return pointer
}

// addTo adds the term's variable to sum, which is nil if this is the first.
func (t Term) addTo(b ir.Builder, sum *ir.Value, indexType *ir.Type) *ir.Value {
	extension := ir.OpSExt
	if t.unsigned {
		extension = ir.OpZExt
	}
	variable := b.Cast(extension, 0, t.Variable, indexType)
	switch {
	case t.Negated && sum == nil:
		return b.Binary(ir.OpSub, 0, ir.Zero(indexType), variable)
	case t.Negated:
		return b.Binary(ir.OpSub, 0, sum, variable)
	case sum == nil:
		return variable
	}
	return b.Binary(ir.OpAdd, 0, sum, variable)
}
