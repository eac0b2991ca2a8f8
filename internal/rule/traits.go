package rule

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file is the second step of dispatch. The tests that many rules share are made once for
// an instruction, one bit each, and a rule is tried only if all the bits that it needs are set.

// Traits is a set of cheap facts about an instruction and what is next to it. Several facts
// may share a bit, so a bit that is set proves nothing, but one that is clear does.
type Traits uint64

// The traits of the instruction itself and of its first three operands. The lowest are those of native.Trait.
const (
	hasZero Traits = Traits(native.EndOfTraits) << iota
	hasOne
	hasOnes
	hasBool
	isPointer
	twoOperandsAlike
	firstFlag
	ownTraits = firstFlag<<flagBits - 1
)

// The traits of what its operands and successors are, which cost more to find.
const (
	operandBelowOperand  = (ownTraits + 1) << iota // as in x - (x & y)
	operandsShareOperand                           // as in (x & y) - (x | y)
	firstHashed
)

const flagBits, hashedBits = 7, 46

// The hashed bits must end where the word does.
const _ = uint(firstHashed<<(hashedBits-1)-1<<63) + uint(1<<63-firstHashed<<(hashedBits-1))

// A fact is what a hashed bit says of an operand or a successor.
type fact uint32

const (
	operandFact fact = iota << 8
	numberFact
	kindFact // its predicate or its intrinsic
	flagFact
	exitFact
	onlyPredecessorFact
	bothOnlyPredecessorFact
	emptyFact
)

func hashed(op ir.Op, f fact, detail uint8) Traits {
	const golden = 0x9e3779b1
	return firstHashed << ((uint32(op)<<12 | uint32(f) | uint32(detail)) * golden >> 16 * hashedBits >> 16)
}

// AreOfNeighbours reports whether t has only traits that NeighbourTraits gives.
func (t Traits) AreOfNeighbours() bool { return t&ownTraits == 0 }

func flagTraits(flags ir.Flags) Traits {
	return Traits((flags|flags>>flagBits|flags>>(2*flagBits))&(1<<flagBits-1)) * firstFlag
}

func numberTraits(n ir.Int) (t Traits) {
	if n.IsZero() {
		return hasZero
	}
	if n.IsOne() {
		t = hasOne
	}
	if n.IsAllOnes() {
		t |= hasOnes
	}
	return t
}

func isBool(t *ir.Type) bool { return t.Scalar() == ir.I1 }

func alike(a, b *ir.Value) bool {
	return a == b || a.Op == b.Op && !a.Op.IsInstruction() && ir.Same(a, b)
}

// OwnTraits returns the traits of v and its first three operands.
func OwnTraits(v *ir.Value) Traits {
	t, n := flagTraits(v.Flags), v.NumOperands()
	if v.NumUses() == 0 {
		t |= Traits(native.Unused)
	}
	if v.Type.IsVector() {
		t |= Traits(native.Vector)
	} else if v.Type.IsPointer() {
		t |= isPointer
	}
	if n > 3 || n > 0 && v.Operand(0).Op.IsConstant() {
		t |= Traits(native.Foldable)
	}
	for i := range min(n, 3) {
		operand := v.Operand(i)
		if operand.Op == ir.OpPoison {
			t |= Traits(native.Foldable)
		} else if operand.Op == ir.OpConstInt {
			number, _ := operand.Int()
			t |= numberTraits(number)
		}
		if isBool(operand.Type) {
			t |= hasBool
		}
		if i > 0 && alike(operand, v.Operand(0)) || i > 1 && alike(operand, v.Operand(1)) {
			t |= twoOperandsAlike
		}
	}
	return t
}

// NeighbourTraits returns the traits of the instructions that v's first three operands are, and of its successors.
func NeighbourTraits(v *ir.Value) (t Traits) {
	var below [9]*ir.Value
	n, count := min(v.NumOperands(), 3), 0
	for i := range n {
		operand := v.Operand(i)
		op := operand.Op
		if !op.IsInstruction() || op == ir.OpPhi {
			continue
		}
		if op == ir.OpCall {
			if intrinsic := operand.Intrinsic(); intrinsic != nil {
				t |= hashed(op, kindFact, intrinsicKind(intrinsic))
			}
		} else if operand.Pred != 0 {
			t |= hashed(op, kindFact, predicateKind(operand.Pred))
		}
		t |= innerFlagTraits(op, operand.Flags)
		earlier := below[:count]
		for j := range min(operand.NumOperands(), 3) {
			inner := operand.Operand(j)
			if t |= hashed(op, operandFact, uint8(inner.Op)); inner.Op == ir.OpConstInt {
				number, _ := inner.Int()
				t |= innerNumberTraits(op, numberTraits(number))
			}
			for k := range n {
				if k != i && alike(inner, v.Operand(k)) {
					t |= operandBelowOperand
				}
			}
			for _, other := range earlier {
				if alike(inner, other) {
					t |= operandsShareOperand
				}
			}
			below[count] = inner
			count++
		}
	}
	if v.Op == ir.OpBr {
		t |= successorTraits(v)
	}
	return t
}

func intrinsicKind(in *ir.Intrinsic) uint8 { return uint8(calleeShape(in.Name) >> calleeShift) }

func predicateKind(p ir.Pred) uint8 {
	return uint8(min(p, p.Swapped(), p.Inverse(), p.Inverse().Swapped()))
}

func innerFlagTraits(op ir.Op, flags ir.Flags) (t Traits) {
	for _, flag := range [...]ir.Flags{ir.NUW, ir.NSW, ir.Exact, ir.Disjoint} {
		if flags&flag != 0 {
			t |= hashed(op, flagFact, uint8(flag>>4))
		}
	}
	return t
}

func innerNumberTraits(op ir.Op, number Traits) (t Traits) {
	for ; number != 0; number &= number - 1 {
		t |= hashed(op, numberFact, uint8(number&-number))
	}
	return t
}

// exitTraits is for a successor that ends in a given way. If it is enclosed, only one block leads to it.
func exitTraits(op ir.Op, operands int, enclosed, empty bool) Traits {
	conditional := uint8(0)
	if op == ir.OpBr {
		conditional = uint8(operands)
	}
	t := hashed(op, exitFact, conditional)
	if enclosed {
		t |= hashed(op, onlyPredecessorFact, conditional)
	}
	if empty {
		t |= hashed(op, emptyFact, conditional)
	}
	return t
}

func successorTraits(branch *ir.Value) (t Traits) {
	enclosedCount := 0
	for _, b := range branch.Successors() {
		end, enclosed := b.Terminator(), b.Preds[0] == b.Preds[len(b.Preds)-1]
		t |= exitTraits(end.Op, end.NumOperands(), enclosed, end.Prev() == nil || end.Prev().Op == ir.OpDebug)
		if enclosed {
			enclosedCount++
		}
	}
	if enclosedCount == 2 {
		t |= hashed(ir.OpBr, bothOnlyPredecessorFact, 0)
	}
	return t
}
