package rule

import (
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file is what dispatch looks at: an instruction's opcode, predicate and callee,
// how many operands it has, and the opcodes of the first ones.

// An OpSet is a set of opcodes.
type OpSet [(ir.NumOps + 63) / 64]uint64

// Add puts op in the set.
func (s *OpSet) Add(op ir.Op) { s[op/64] |= 1 << (op % 64) }

// Has reports whether op is in the set.
func (s *OpSet) Has(op ir.Op) bool { return s[op/64]&(1<<(op%64)) != 0 }

// Count is Has as 0 or 1.
func (s *OpSet) Count(op ir.Op) int { return int(s[op/64] >> (op % 64) & 1) }

// AddAll puts the other set's opcodes in this one.
func (s *OpSet) AddAll(other *OpSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Meets reports whether the sets have an opcode in common.
func (s *OpSet) Meets(other *OpSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// A Shape sums up an instruction in one word. It is never zero.
type Shape uint64

// Where the parts of a Shape lie. The callee takes two bytes, and each other part one.
const (
	opShift      = 0
	predShift    = 8
	operandShift = 16 // for three operands
	countShift   = 40
	calleeShift  = 48
)

// manyOperands stands for that count and any higher one.
const manyOperands = 5

// plainCall stands, among a shape's operands, for a call of anything but an intrinsic.
// No real operand has this opcode.
const plainCall = ir.OpStore

// unknownIntrinsic stands in the place of the first operand in the shape of a call of an intrinsic that package ir does not know.
// No real operand has this opcode.
const unknownIntrinsic = ir.OpFence

// operandShape sums up the first n operands.
func operandShape(v *ir.Value, n int) Shape {
	s := Shape(min(n, manyOperands)) << countShift
	for i := range min(n, 3) {
		operand := v.Operand(i)
		op := operand.Op
		if op == ir.OpCall && operand.Intrinsic() == nil {
			op = plainCall
		}
		s |= Shape(op) << (operandShift + 8*i)
	}
	return s
}

// calleeShape hashes a name. No hash is zero, which stands for a callee that no rule names.
func calleeShape(name string) Shape {
	if len(name) == 0 {
		return 1 << calleeShift
	}
	hash := Shape(len(name)) + 31*Shape(name[len(name)/2]) + 997*Shape(name[len(name)-1]) + 7919*Shape(name[len(name)*3/4])
	return (hash | 1<<15) << calleeShift
}

// OpcodeOnly is the part of a shape that is its opcode.
const OpcodeOnly Shape = 0xff << opShift

const countMask Shape = 0xff << countShift

// A RootTest is what a variant asks of its root: the parts of its shape under Mask must be as in Want, and it must have some traits.
type RootTest struct {
	Mask, Want Shape
	Needs      Needs
	// Variant is its number in its rule. In a RootIndex, Rule is that rule's in its pass.
	Rule, Variant uint32
	LeastOperands uint8
	Commutes      bool
}

// reads returns the parts of a shape on which the test depends.
func (t *RootTest) reads() Shape {
	reads := t.Mask
	if t.Commutes {
		reads |= t.Mask>>8&(0xff<<operandShift) | t.Mask<<8&(0xff<<(operandShift+8))
	}
	if t.LeastOperands > 0 {
		reads |= countMask
	}
	return reads
}

func (t *RootTest) require(shift int, part uint8) {
	if part != 0 {
		t.Mask, t.Want = t.Mask|0xff<<shift, t.Want|Shape(part)<<shift
	}
}

func rootTestOf(v *Variant, number int) *RootTest {
	root := v.Root()
	t := &RootTest{Needs: needsOf(v), Variant: uint32(number), Commutes: root.Commutes()}
	if root.Any {
		return t
	}
	t.require(opShift, uint8(root.Op))
	if root.Predicate != nil {
		t.require(predShift, uint8(root.Predicate.Predicate))
	}
	count := len(root.Operands) - root.NumBundled()
	if root.Rest == nil {
		t.Mask, t.Want = t.Mask|countMask, t.Want|Shape(min(count, manyOperands))<<countShift
	} else {
		t.LeastOperands = uint8(min(count, manyOperands))
	}
	// A name that starts with "llvm." may be that of an intrinsic with its types.
	if callee := root.Callee; root.Intrinsic != nil {
		t.Mask, t.Want = t.Mask|0xffff<<calleeShift, t.Want|calleeShape(root.Intrinsic.Name)
	} else if callee != nil && callee.Form == Global && !strings.Contains(callee.Name, "llvm.") {
		t.Mask, t.Want = t.Mask|0xffff<<calleeShift, t.Want|calleeShape(callee.Name)
	} else if root.callsUnknownIntrinsic() {
		t.require(operandShift, uint8(unknownIntrinsic))
	}
	if root.Op.IsCall() && root.Intrinsic == nil || root.Op == ir.OpPhi && root.Labels != nil { // Entries match in any order.
		return t
	}
	for i, o := range root.Operands[:min(count, 3)] {
		t.require(operandShift+8*i, uint8(opcodeOf(o)))
	}
	return t
}

// opcodeOf returns the opcode that an operand of a pattern asks for, if any.
func opcodeOf(o *Operand) ir.Op {
	switch {
	case o.Def != nil && (o.Def.Op != ir.OpCall || o.Def.Intrinsic != nil):
		return o.Def.Op
	case o.Form == Integer || o.Kind() == native.Constant:
		return ir.OpConstInt
	case o.Form == Float || o.Kind() == native.Float:
		return ir.OpConstFloat
	case o.Form == Keyword && o.Keyword != ir.OpZero:
		return o.Keyword
	}
	return ir.OpInvalid
}

// commuted returns the shape with its first two operands exchanged.
func (s Shape) commuted() Shape {
	first, second, pred := s>>operandShift&0xff, s>>(operandShift+8)&0xff, ir.Pred(s>>predShift).Swapped()
	return s&^(0xffffff<<predShift) | Shape(pred)<<predShift | second<<operandShift | first<<(operandShift+8)
}
