package rule

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file is the second step of dispatch. The tests that many rules share are made once for
// an instruction, one bit each, and a rule is tried only if all the bits that it needs are set.

// Traits is a set of cheap facts about an instruction and its first three operands. Several facts
// may share a bit, so a bit that is set proves nothing, but one that is clear does.
type Traits uint64

// The lowest traits are those of native.Trait.
const (
	hasZero Traits = Traits(native.EndOfTraits) << iota
	hasOne
	hasOnes
	hasBool
	hasPointer
	hasVector
	hasCall
	startsWithConstant
	twoOperandsAlike
	twoTargetsAlike
	isAtomic
	firstFlag
)

// ofOperands are those that only an operand can give.
const ofOperands = hasZero | hasOne | hasOnes | hasBool | hasPointer | hasVector | hasCall | startsWithConstant | twoOperandsAlike | Traits(native.Foldable|native.UsedElsewhere)

const ofPredicates = Traits(native.Equality | native.NoEquality | native.Signed | native.Unsigned)

// Neighbours is the same for what its operands and successors are, which costs more to find.
type Neighbours uint64

const (
	operandBelowOperand  Neighbours = 1 << iota // as in x - (x & y)
	operandsShareOperand                        // as in (x & y) - (x | y)
	firstHashed
)

const flagBits, hashedBits = 11, 62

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

func hashed(op ir.Op, f fact, detail uint8) Neighbours {
	const golden = 0x9e3779b1
	return firstHashed << ((uint32(op)<<12 | uint32(f) | uint32(detail)) * golden >> 16 * hashedBits >> 16)
}

func flagTraits(flags ir.Flags) Traits {
	return Traits((flags|flags>>flagBits)&(1<<flagBits-1)) * firstFlag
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

func predicateTraits(p ir.Pred) Traits {
	if p == ir.PredEQ || p == ir.PredNE {
		return Traits(native.Equality)
	}
	return Traits(native.NoEquality) | when(p.IsSigned(), Traits(native.Signed)) | when(p.IsUnsigned(), Traits(native.Unsigned))
}

func isBool(t *ir.Type) bool { return t.Scalar() == ir.I1 }

func alike(a, b *ir.Value) bool {
	return a == b || a.Op == b.Op && !a.Op.IsInstruction() && ir.Same(a, b)
}

func when(holds bool, t Traits) Traits {
	if holds {
		return t
	}
	return 0
}

// opcodeTraits returns the traits that every instruction with an opcode has, and those that none has.
func opcodeTraits(op ir.Op) (always, never Traits) {
	const ordinary, result = Traits(native.Ordinary), Traits(native.HasResult)
	switch {
	case op == ir.OpBr || op == ir.OpSwitch || op == ir.OpRet || op == ir.OpResume || op == ir.OpUnreachable:
		return Traits(native.Unused), ordinary | result | Traits(native.Used|native.Removable)
	case op == ir.OpStore:
		return Traits(native.Unused), ordinary | result | Traits(native.Used)
	case op.IsTerminator() || op == ir.OpAlloca:
		return 0, ordinary
	}
	return ordinary | when(op != ir.OpCall && op != ir.OpFence, result), 0
}

// TraitsOf returns at least those of the wanted traits that v has, Surroundings aside.
func TraitsOf(v *ir.Value, wanted Traits) Traits {
	t := flagTraits(v.Flags) | when(v.Ordering != ir.NotAtomic, isAtomic) | when(v.Type != ir.Void, Traits(native.HasResult))
	if v.NumUses() > 0 {
		t |= Traits(native.Used | native.Removable)
	} else {
		t |= Traits(native.Unused) | when(wanted&Traits(native.Removable) != 0 && v.Removable(), Traits(native.Removable))
	}
	if v.Pred != 0 {
		t |= predicateTraits(v.Pred)
	}
	if wanted &^= t | ofPredicates | Traits(native.Used|native.Unused|native.Removable|native.HasResult) | flagTraits(^ir.Flags(0)) | isAtomic | Surroundings; wanted == 0 {
		return t
	}
	if targets := v.Successors(); len(targets) > 1 {
		t |= when(targets[0] == targets[1], twoTargetsAlike)
	}
	return t | when(v.Type.IsVector(), Traits(native.Vector)) | when(v.Type.IsPointer(), Traits(native.Pointer)) | operandTraits(v)
}

func operandTraits(v *ir.Value) (t Traits) {
	n := v.NumOperands()
	for i := range min(n, 3) {
		operand := v.Operand(i)
		if operand.Op == ir.OpConstInt {
			number, _ := operand.Int()
			t |= numberTraits(number)
		}
		t |= when(operand.Op == ir.OpPoison, Traits(native.Foldable)) | when(operand.NumUses() != 1, Traits(native.UsedElsewhere)) | when(operand.Op == ir.OpCall, hasCall) |
			when(isBool(operand.Type), hasBool) | when(operand.Type.IsPointer(), hasPointer) | when(operand.Type.IsVector(), hasVector)
		if i == 0 {
			t |= when(operand.Op.IsConstant(), startsWithConstant|Traits(native.Foldable))
		} else if alike(operand, v.Operand(0)) || i > 1 && alike(operand, v.Operand(1)) {
			t |= twoOperandsAlike
		}
	}
	for i := 1; v.Op == ir.OpGEP && i < n; i++ {
		t |= when(!v.Operand(i).Op.IsConstant(), Traits(native.Indexed))
	}
	return t | when(t&Traits(native.Indexed) == 0, Traits(native.ConstantOffset)) | when(n > 3 && (v.Op == ir.OpGEP || v.Op == ir.OpCall && v.Intrinsic() != nil), Traits(native.Foldable))
}

// NeighboursOf returns the traits of the instructions that v's first three operands are, and of its successors.
func NeighboursOf(v *ir.Value) (t Neighbours) {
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

func innerFlagTraits(op ir.Op, flags ir.Flags) (t Neighbours) {
	for _, flag := range [...]ir.Flags{ir.NUW, ir.NSW, ir.Exact, ir.Disjoint} {
		if flags&flag != 0 {
			t |= hashed(op, flagFact, uint8(flag>>4))
		}
	}
	return t
}

func innerNumberTraits(op ir.Op, number Traits) (t Neighbours) {
	for ; number != 0; number &= number - 1 {
		t |= hashed(op, numberFact, uint8((number&-number)/hasZero))
	}
	return t
}

// exitTraits is for a successor that ends in a given way. If it is enclosed, only one block leads to it.
func exitTraits(op ir.Op, operands int, enclosed, empty bool) Neighbours {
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

func successorTraits(branch *ir.Value) (t Neighbours) {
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
