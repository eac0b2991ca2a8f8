package driver

// This file says which shapes of instruction a checked pattern could match.

import (
	"math/bits"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// An opSet is a set of opcodes.
type opSet [(ir.NumOps + 63) / 64]uint64

func (s *opSet) add(op ir.Op)      { s[op/64] |= 1 << (op % 64) }
func (s *opSet) has(op ir.Op) bool { return s[op/64]&(1<<(op%64)) != 0 }

func (s *opSet) all(yield func(ir.Op) bool) {
	for i, word := range s {
		for ; word != 0 && yield(ir.Op(i*64+bits.TrailingZeros64(word))); word &= word - 1 {
		}
		if word != 0 {
			return
		}
	}
}

func (s *opSet) addAll(other *opSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s *opSet) meets(other *opSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func opsNamed(words []string) (set opSet) {
	for _, word := range words {
		if op, ok := ir.LookupOp(word); ok {
			set.add(op)
		} else if word == rule.AnyOpcode {
			for op := range ir.OpDebug {
				set.add(op)
			}
		}
	}
	return set
}

// A shape is what dispatch looks at.
type shape struct {
	op       ir.Op
	pred     ir.Pred
	operands [shapeOperands]ir.Op
	more     bool // there are further operands
	_        [2]byte
	callee   *ir.Intrinsic
}

const shapeOperands = 3

// Among a shape's operands, two opcodes that never give a value stand for other things.
const (
	plainCall        = ir.OpStore // a call of anything but an intrinsic
	otherInstruction = ir.OpFence // one that no rule for this root names
)

// shapeOf tells only the named opcodes apart among the operands, so that there are few shapes.
func shapeOf(v *ir.Value, named *opSet) shape {
	s, n := shape{op: v.Op, pred: v.Pred}, v.NumOperands()
	if v.Op.IsCall() {
		s.callee, n = v.Intrinsic(), v.NumArgs()
		if s.callee == nil {
			s.more = true // which spares the cache a shape for each way of calling a function
			return s
		}
	}
	for i := range min(n, shapeOperands) {
		operand := v.Operand(i)
		switch op := operand.Op; {
		case op.IsInstruction() && !named.has(op):
			s.operands[i] = otherInstruction
		case op == ir.OpCall && operand.Intrinsic() == nil:
			s.operands[i] = plainCall
		default:
			s.operands[i] = op
		}
	}
	s.more = n > shapeOperands
	return s
}

func (s *shape) hash() uint64 {
	return uint64(s.op) | uint64(s.pred)<<8 | uint64(s.operands[0])<<16 | uint64(s.operands[1])<<24 | uint64(s.operands[2])<<32
}

// admits reports whether the pattern's root can match an instruction of this shape.
func (m *matcher) admits(s *shape) bool {
	root := m.variant.Root()
	if root.Any {
		return true
	}
	if root.Op != s.op || root.Intrinsic != nil && root.Intrinsic != s.callee {
		return false
	}
	fits := func(operands [shapeOperands]ir.Op, pred ir.Pred) bool {
		for i, o := range root.Operands[:min(len(root.Operands), shapeOperands)] {
			if absent := operands[i] == ir.OpInvalid; absent && !s.more || !absent && !canBe(o, operands[i]) {
				return false
			}
		}
		return root.Predicate == nil || root.Predicate.Form != rule.FixedPredicate || root.Predicate.Predicate == pred
	}
	return fits(s.operands, s.pred) ||
		commutes(root) && fits([...]ir.Op{s.operands[1], s.operands[0], s.operands[2]}, swapped(s.pred))
}

func canBe(o *rule.Operand, op ir.Op) bool {
	switch {
	case o.Def != nil:
		return o.Def.Op == op || o.Def.Any && op.IsInstruction() || op == plainCall && o.Def.Op == ir.OpCall && o.Def.Intrinsic == nil
	case o.Form == rule.Integer || o.Kind() == native.Constant:
		return op == ir.OpConstInt
	case o.Form == rule.Float:
		return op == ir.OpConstFloat
	case o.Form == rule.Keyword && o.Keyword != ir.OpZero:
		return op == o.Keyword
	case o.Form == rule.Keyword || o.Form == rule.Global:
		return op.IsConstant()
	}
	return true
}
