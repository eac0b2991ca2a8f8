// The keywords that qualify an instruction: flags, predicates and atomic orderings.

package ir

import (
	"slices"
	"strings"
)

// Flags is a set of instruction flags.
type Flags uint32

// The flags. An instruction with InBounds always has NUSW too.
const (
	Tail Flags = 1 << iota
	MustTail
	NoTail
	InBounds
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NonNeg
	SameSign
	Reassoc
	NoNaNs
	NoInfs
	NoSignedZeros
	AllowReciprocal
	AllowContract
	ApproxFunc
	InAlloca
	SwiftError
	Weak
	Volatile
	Cleanup

	// FastMath is every fast-math flag, spelled "fast".
	FastMath = Reassoc | NoNaNs | NoInfs | NoSignedZeros | AllowReciprocal | AllowContract | ApproxFunc
	// PoisonFlags are the flags that make a result poison when their promise is broken.
	PoisonFlags = InBounds | NUSW | NUW | NSW | Exact | Disjoint | NonNeg | SameSign | NoNaNs | NoInfs

	tailKinds = Tail | MustTail | NoTail
)

// flagNames is in printing order, with each keyword before those that it implies.
var flagNames = [...]struct {
	name  string
	flags Flags
}{
	{"tail", Tail}, {"musttail", MustTail}, {"notail", NoTail},
	{"inbounds", InBounds | NUSW}, {"nusw", NUSW}, {"nuw", NUW}, {"nsw", NSW},
	{"exact", Exact}, {"disjoint", Disjoint}, {"nneg", NonNeg}, {"samesign", SameSign},
	{"fast", FastMath}, {"reassoc", Reassoc}, {"nnan", NoNaNs}, {"ninf", NoInfs}, {"nsz", NoSignedZeros},
	{"arcp", AllowReciprocal}, {"contract", AllowContract}, {"afn", ApproxFunc},
	{"inalloca", InAlloca}, {"swifterror", SwiftError}, {"weak", Weak}, {"volatile", Volatile}, {"cleanup", Cleanup},
}

// LookupFlag returns the flags that a keyword sets: several for "fast" and "inbounds".
func LookupFlag(name string) (Flags, bool) {
	for i := range flagNames {
		if flagNames[i].name == name {
			return flagNames[i].flags, true
		}
	}
	return 0, false
}

// Has reports whether f includes all of want.
func (f Flags) Has(want Flags) bool { return f&want == want }

// String returns the flags' keywords, separated by spaces.
func (f Flags) String() string { return strings.TrimPrefix(string(f.appendTo(nil)), " ") }

// appendTo writes each keyword after a space.
func (f Flags) appendTo(b []byte) []byte {
	f = f.normalized()
	for i := 0; f != 0 && i < len(flagNames); i++ {
		if entry := &flagNames[i]; f.Has(entry.flags) {
			b = append(append(b, ' '), entry.name...)
			f &^= entry.flags
		}
	}
	return b
}

func (f Flags) normalized() Flags {
	if f&InBounds != 0 {
		return f | NUSW
	}
	return f
}

// AllowedFlags returns the flags that op can carry in LLVM 22.
// Phi, select and call take fast-math flags only with a floating-point result.
func (op Op) AllowedFlags() Flags {
	switch op {
	case OpAdd, OpSub, OpMul, OpShl, OpTrunc:
		return NUW | NSW
	case OpUDiv, OpSDiv, OpLShr, OpAShr:
		return Exact
	case OpOr:
		return Disjoint
	case OpZExt, OpUIToFP:
		return NonNeg
	case OpICmp:
		return SameSign
	case OpGEP:
		return InBounds | NUSW | NUW
	case OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFNeg, OpFCmp, OpFPTrunc, OpFPExt, OpPhi, OpSelect:
		return FastMath
	case OpCall:
		return FastMath | tailKinds
	case OpLoad, OpStore, OpAtomicRMW:
		return Volatile
	case OpCmpXchg:
		return Volatile | Weak
	case OpAlloca:
		return InAlloca | SwiftError
	case OpLandingPad:
		return Cleanup
	}
	return 0
}

// A Pred is the predicate of a comparison. Zero is none.
type Pred uint8

// The predicates of icmp.
const (
	PredEQ Pred = iota + 1
	PredNE
	PredUGT
	PredUGE
	PredULT
	PredULE
	PredSGT
	PredSGE
	PredSLT
	PredSLE
)

// The predicates of fcmp. The low four bits say which outcomes make one true:
// equal (1), greater (2), less (4) and unordered (8).
const (
	PredFFalse Pred = iota + 16
	PredFOEQ
	PredFOGT
	PredFOGE
	PredFOLT
	PredFOLE
	PredFONE
	PredFORD
	PredFUNO
	PredFUEQ
	PredFUGT
	PredFUGE
	PredFULT
	PredFULE
	PredFUNE
	PredFTrue
)

var predNames = [...]string{
	PredEQ: "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
	PredFFalse: "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
}

// LookupPred returns the predicate of OpICmp or OpFCmp that has the given keyword.
func LookupPred(op Op, name string) (Pred, bool) {
	first, last := PredEQ, PredSLE
	if op == OpFCmp {
		first, last = PredFFalse, PredFTrue
	}
	if i := slices.Index(predNames[first:last+1], name); i >= 0 {
		return first + Pred(i), true
	}
	return 0, false
}

// String returns the predicate's keyword.
func (p Pred) String() string { return predNames[p] }

// IsSigned reports whether p orders integers as signed.
func (p Pred) IsSigned() bool { return PredSGT <= p && p <= PredSLE }

// IsUnsigned reports whether p orders integers as unsigned.
func (p Pred) IsUnsigned() bool { return PredUGT <= p && p <= PredULE }

// Swapped returns the predicate that gives the same result with the operands exchanged.
func (p Pred) Swapped() Pred {
	switch {
	case p >= PredFFalse:
		return p&^6 | p&2<<1 | p&4>>1
	case p >= PredUGT:
		return PredUGT + ((p - PredUGT) ^ 2)
	}
	return p
}

// Inverse returns the predicate that gives the opposite result.
func (p Pred) Inverse() Pred {
	switch {
	case p >= PredFFalse:
		return p ^ 15
	case p >= PredUGT:
		return PredUGT + ((p - PredUGT) ^ 3)
	}
	return PredEQ + PredNE - p
}

// An Ordering is the memory ordering of an atomic instruction.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

var orderingNames = [...]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}

// String returns the ordering's keyword, which is empty for NotAtomic.
func (o Ordering) String() string { return orderingNames[o] }
