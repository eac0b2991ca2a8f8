package rule

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file is what dispatch looks at: an instruction's opcode, predicate and intrinsic,
// and the opcodes of its first operands.

// An OpSet is a set of opcodes.
type OpSet [(ir.NumOps + 63) / 64]uint64

// Add puts op in the set.
func (s *OpSet) Add(op ir.Op) { s[op/64] |= 1 << (op % 64) }

// Has reports whether op is in the set.
func (s *OpSet) Has(op ir.Op) bool { return s[op/64]&(1<<(op%64)) != 0 }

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

// A Shape sums up an instruction. In a RootTest, a part that is zero stands for anything.
type Shape struct {
	Op        ir.Op
	Pred      ir.Pred
	Operands  [3]ir.Op
	Intrinsic *ir.Intrinsic
}

// plainCall stands, among a shape's operands, for a call of anything but an intrinsic.
// No real operand has this opcode.
const plainCall = ir.OpStore

// ShapeOf sums up an instruction. The arguments of a plain call are left out, so that there are few shapes.
func ShapeOf(v *ir.Value) Shape {
	s, n := Shape{Op: v.Op, Pred: v.Pred}, v.NumOperands()
	if v.Op.IsCall() {
		if s.Intrinsic, n = v.Intrinsic(), v.NumArgs(); s.Intrinsic == nil {
			return s
		}
	}
	for i := range min(n, len(s.Operands)) {
		operand := v.Operand(i)
		if s.Operands[i] = operand.Op; operand.Op == ir.OpCall && operand.Intrinsic() == nil {
			s.Operands[i] = plainCall
		}
	}
	return s
}

// A RootTest is the shape that the root of a pattern asks for.
type RootTest struct {
	Shape    Shape
	Commutes bool
}

func rootTestOf(root *Instruction) RootTest {
	f := RootTest{Shape{Op: root.Op, Intrinsic: root.Intrinsic}, root.Commutes()}
	if root.Predicate != nil {
		f.Shape.Pred = root.Predicate.Predicate
	}
	if root.Op.IsCall() && root.Intrinsic == nil || root.Op == ir.OpPhi && root.Labels != nil { // Entries match in any order.
		return f
	}
	for i, o := range root.Operands[:min(len(root.Operands)-root.NumBundled(), len(f.Shape.Operands))] {
		switch {
		case o.Def != nil && (o.Def.Op != ir.OpCall || o.Def.Intrinsic != nil):
			f.Shape.Operands[i] = o.Def.Op
		case o.Form == Integer || o.Kind() == native.Constant:
			f.Shape.Operands[i] = ir.OpConstInt
		case o.Form == Float || o.Kind() == native.Float:
			f.Shape.Operands[i] = ir.OpConstFloat
		case o.Form == Keyword && o.Keyword != ir.OpZero:
			f.Shape.Operands[i] = o.Keyword
		}
	}
	return f
}

// Admits reports whether an instruction of shape s could match.
func (f *RootTest) Admits(s *Shape) bool {
	want := &f.Shape
	if !allows(want.Op, s.Op) || !allows(want.Intrinsic, s.Intrinsic) || !allows(want.Operands[2], s.Operands[2]) {
		return false
	}
	fits := func(first, second ir.Op, pred ir.Pred) bool {
		return allows(want.Operands[0], first) && allows(want.Operands[1], second) && allows(want.Pred, pred)
	}
	return fits(s.Operands[0], s.Operands[1], s.Pred) || f.Commutes && fits(s.Operands[1], s.Operands[0], s.Pred.Swapped())
}

func allows[T comparable](want, got T) bool {
	var anything T
	return want == anything || want == got
}
