package floats

// This file finds how comparisons can come out, and reads those with constants as tests of class.

import (
	"iter"

	"github.com/rewrite/rewrite/ir"
)

// Compare returns how x and y can compare in an fcmp with the given flags, where that is not poison.
func (q Query) Compare(x, y *ir.Value, flags ir.Flags) Outcomes {
	format, ok := FormatOf(x.Type)
	if !ok {
		return q.relation(x, y)
	}
	a, b := q.Facts(x), q.Facts(y)
	a.Classes &^= excludedBy(flags)
	b.Classes &^= excludedBy(flags)
	return outcomes(q.asCompared(x.Type, format, a), q.asCompared(x.Type, format, b)) & q.relation(x, y)
}

// relation returns the outcomes that other comparisons of x with y leave, where a branch or an assumption settles them.
func (q Query) relation(x, y *ir.Value) Outcomes {
	if x == y {
		return equal | unordered
	}
	possible, seen := equal|greater|less|unordered, 0
	if x.Op.IsConstant() || y.Op.IsConstant() {
		return possible
	}
	for use := range x.Uses() {
		if seen++; seen > maxUses {
			break
		}
		other := use.User
		if other == q.at || other.Op != ir.OpFCmp || other.Type != ir.I1 || other.Operand(1-use.Index()) != y {
			continue
		}
		pred := other.Pred
		if use.Index() == 1 {
			pred = pred.Swapped()
		}
		if truth := q.integer(other); truth.One == 1 {
			possible &= Accepted(pred)
		} else if truth.Zero == 1 {
			possible &^= Accepted(pred)
		}
	}
	return possible
}

// asCompared returns the facts of what a comparison sees, which may be a zero for a subnormal number.
func (q Query) asCompared(t *ir.Type, format Format, f Facts) Facts {
	_, mode := q.modes(t)
	if f = f.flushed(mode); mode == ir.DenormalsToSignedZero || mode == ir.DenormalsToPositiveZero {
		f.Classes &^= subnormals
	}
	return format.sharpened(f)
}

// A ClassTest is a condition on one value. It depends on the class alone if no class may both pass and fail.
type ClassTest struct {
	Value            *ir.Value
	MayPass, MayFail Classes
}

// ClassTest reads an llvm.is.fpclass, an fcmp with a constant, or an icmp of a number's bits with a constant.
// It looks through fneg and llvm.fabs.
func (q Query) ClassTest(condition *ir.Value) (ClassTest, bool) {
	test := q.directTest(condition)
	if test.Value == nil {
		return test, false
	}
	for range maxDepth {
		// Under nsz, the operand does not say which zero is tested.
		if test.MayPass.seenBy(test.Value) != test.MayPass || !test.stripSign() {
			break
		}
	}
	return test, true
}

// stripSign turns a test of -x or |x| into one of x.
func (t *ClassTest) stripSign() bool {
	before, ok := signOperation(t.Value)
	if ok {
		*t = ClassTest{t.Value.Operand(0), before(t.MayPass), before(t.MayFail)}
	}
	return ok
}

// signOperation returns, for an fneg or llvm.fabs, the classes of the operand that give some classes of the result.
func signOperation(v *ir.Value) (before func(Classes) Classes, ok bool) {
	if v.IntrinsicName() == "llvm.fabs" {
		return func(c Classes) Classes { return c&^negatives | (c &^ negatives).negated() }, true
	}
	return Classes.negated, v.Op == ir.OpFNeg
}

// testOf reads a condition as a test of v. An fcmp with any other value at least says whether v can be a NaN.
func (q Query) testOf(condition, v *ir.Value) (ClassTest, bool) {
	test := q.directTest(condition)
	if test.Value == nil && condition.Op == ir.OpFCmp && (condition.Operand(0) == v || condition.Operand(1) == v) {
		onNaN := Accepted(condition.Pred)&unordered != 0
		return ClassTest{v, anyClass &^ nans.when(!onNaN), anyClass &^ nans.when(onNaN)}, true
	}
	for i := 0; test.Value != nil && test.Value != v && i < maxDepth; i++ {
		if test.Value.Flags.Has(ir.NoSignedZeros) {
			test.MayPass, test.MayFail = test.MayPass.seenBy(test.Value), test.MayFail.seenBy(test.Value)
		}
		if !test.stripSign() {
			break
		}
	}
	return test, test.Value == v
}

// directTest returns a test with no value if the condition is none.
func (q Query) directTest(condition *ir.Value) (test ClassTest) {
	switch {
	case condition.IntrinsicName() == "llvm.is.fpclass":
		if mask, ok := condition.Operand(1).Int(); ok {
			word, _ := mask.Uint64()
			test = ClassTest{condition.Operand(0), Classes(word) & anyClass, anyClass &^ Classes(word)}
		}
	case condition.Op == ir.OpFCmp && condition.Operand(1).Op == ir.OpConstFloat:
		test = q.comparisonTest(condition.Pred, condition.Operand(0), condition.Operand(1))
	case condition.Op == ir.OpFCmp && condition.Operand(0).Op == ir.OpConstFloat:
		test = q.comparisonTest(condition.Pred.Swapped(), condition.Operand(1), condition.Operand(0))
	case condition.Op == ir.OpICmp:
		test = encodingTest(condition.Pred, condition.Operand(0), condition.Operand(1))
	}
	if test.Value != nil {
		if _, ok := FormatOf(test.Value.Type); !ok {
			return ClassTest{}
		}
	}
	return test
}

func (q Query) comparisonTest(pred ir.Pred, x, constant *ir.Value) ClassTest {
	test := ClassTest{Value: x}
	format, ok := FormatOf(x.Type)
	if !ok {
		return test
	}
	bound := q.asCompared(x.Type, format, format.ofNumber(constant))
	for class := signalingNaN; class <= positiveInfinity; class <<= 1 {
		possible := outcomes(q.asCompared(x.Type, format, format.sharpened(ofClasses(class))), bound)
		test.MayPass |= class.when(possible&Accepted(pred) != 0)
		test.MayFail |= class.when(possible&^Accepted(pred) != 0)
	}
	return test
}

// encodingTest reads a comparison of the bits of a number, perhaps without its sign and its lowest bits.
func encodingTest(pred ir.Pred, n, constant *ir.Value) (test ClassTest) {
	bound, ok := constant.Int()
	if !ok || bound.Width() > 64 {
		return test
	}
	width := bound.Width()
	mask := ir.AllOnes(width)
	if n.Op == ir.OpAnd {
		if mask, ok = n.Operand(1).Int(); !ok || !mask.Or(ir.SignedMin(width)).Neg().IsPowerOf2() {
			return test
		}
		n = n.Operand(0)
	}
	if !isLaneCast(n) {
		return test
	}
	format, ok := FormatOf(n.Operand(0).Type)
	if !ok {
		return test
	}
	test.Value = n.Operand(0)
	for class, span := range format.encodings(width) { // within one sign, such a mask keeps the order
		low, high := ir.NewUint(width, span.low).And(mask), ir.NewUint(width, span.high).And(mask)
		samples := [...]ir.Int{low, high, low}
		if low.ULE(bound) && bound.ULE(high) {
			samples[2] = bound
		}
		for _, sample := range samples {
			test.MayPass |= class.when(pred.Holds(sample, bound))
			test.MayFail |= class.when(!pred.Holds(sample, bound))
		}
	}
	return test
}

// An encodingSpan is a range of the bits of numbers, which includes its ends.
type encodingSpan struct{ low, high uint64 }

// encodings yields the bits of each class, for a format of at most 64 bits. Each NaN comes once for each sign.
func (f Format) encodings(width int) iter.Seq2[Classes, encodingSpan] {
	return func(yield func(Classes, encodingSpan) bool) {
		sign, normal := uint64(1)<<(width-1), uint64(1)<<(f.Precision-1)
		infinity := sign - normal
		starts := [...]uint64{0, 1, normal, infinity, infinity + 1, infinity + normal/2, sign}
		for i, class := range [...]Classes{positiveZero, positiveSubnormal, positiveNormal, positiveInfinity, signalingNaN, quietNaN} {
			low, high := starts[i], starts[i+1]-1
			if !yield(class, encodingSpan{low, high}) || !yield(class.negated(), encodingSpan{sign | low, sign | high}) {
				return
			}
		}
	}
}

// WithoutSign looks through a bounded number of operations that change only the sign of a value.
func WithoutSign(v *ir.Value) *ir.Value {
	for range maxDepth {
		if name := v.IntrinsicName(); v.Op != ir.OpFNeg && name != "llvm.fabs" && name != "llvm.copysign" {
			break
		}
		v = v.Operand(0)
	}
	return v
}
