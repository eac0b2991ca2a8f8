package floats

// This file finds how comparisons can come out, and reads those with constants as tests of class.

import (
	"math"

	"github.com/rewrite/rewrite/ir"
)

// Compare returns how x and y can compare in an fcmp with the given flags, where that is not poison.
func (q Query) Compare(x, y *ir.Value, flags ir.Flags) Outcomes {
	format, ok := FormatOf(x.Type)
	if !ok {
		return equal | greater | less | unordered
	}
	a, b := q.Facts(x), q.Facts(y)
	a.Classes &^= excludedBy(flags)
	b.Classes &^= excludedBy(flags)
	possible := outcomes(q.asCompared(format, a), q.asCompared(format, b))
	if x == y {
		possible &= equal | unordered
	}
	return possible
}

// asCompared returns the facts of what a comparison sees, which may be a zero for a subnormal number.
func (q Query) asCompared(format Format, f Facts) Facts {
	if q.flushes && f.may(subnormals) {
		f = Facts{f.Classes | zeros, false, min(f.low, 0), max(f.high, 0)}
	}
	return format.sharpened(f)
}

// A ClassTest is a condition on one value. It depends on the class alone if no class may both pass and fail.
type ClassTest struct {
	Value            *ir.Value
	MayPass, MayFail Classes
}

// ClassTest reads an llvm.is.fpclass, or an fcmp with a constant, looking through fneg and llvm.fabs.
func (q Query) ClassTest(condition *ir.Value) (ClassTest, bool) {
	var test ClassTest
	switch {
	case condition.IntrinsicName() == "llvm.is.fpclass":
		mask, ok := condition.Operand(1).Int()
		if !ok {
			return test, false
		}
		word, _ := mask.Uint64()
		test = ClassTest{condition.Operand(0), Classes(word) & anyClass, anyClass &^ Classes(word)}
	case condition.Op == ir.OpFCmp && condition.Operand(1).Op == ir.OpConstFloat:
		test = q.comparisonTest(condition.Pred, condition.Operand(0), condition.Operand(1))
	case condition.Op == ir.OpFCmp && condition.Operand(0).Op == ir.OpConstFloat:
		test = q.comparisonTest(condition.Pred.Swapped(), condition.Operand(1), condition.Operand(0))
	default:
		return test, false
	}
	if _, ok := FormatOf(test.Value.Type); !ok {
		return test, false
	}
	for range maxDepth {
		before := Classes.negated
		if test.Value.IntrinsicName() == "llvm.fabs" {
			before = func(c Classes) Classes { return c&^negatives | (c &^ negatives).negated() }
		} else if test.Value.Op != ir.OpFNeg {
			break
		}
		test = ClassTest{test.Value.Operand(0), before(test.MayPass), before(test.MayFail)}
	}
	return test, true
}

func (q Query) comparisonTest(pred ir.Pred, x, constant *ir.Value) ClassTest {
	test := ClassTest{Value: x}
	format, ok := FormatOf(x.Type)
	if !ok {
		return test
	}
	bound := q.asCompared(format, format.ofNumber(constant))
	for class := signalingNaN; class <= positiveInfinity; class <<= 1 {
		possible := outcomes(q.asCompared(format, Facts{class, false, math.Inf(-1), math.Inf(1)}), bound)
		test.MayPass |= class.when(possible&Accepted(pred) != 0)
		test.MayFail |= class.when(possible&^Accepted(pred) != 0)
	}
	return test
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
