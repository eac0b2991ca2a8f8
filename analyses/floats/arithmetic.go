package floats

// This file derives the facts of arithmetic from those of its operands.

import (
	"math"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// arithmetic returns the facts of a result before the function may flush it.
func (q Query) arithmetic(v *ir.Value, format Format) Facts {
	switch v.Op {
	case ir.OpFPExt:
		return extended(q.operand(v, 0), v.Operand(0).Type.Scalar(), v.Type.Scalar())
	case ir.OpFPTrunc:
		x := q.operand(v, 0)
		return Facts{rescaled(x), x.Whole, math.Inf(-1), math.Inf(1)}
	case ir.OpFAdd:
		return format.sum(q.operand(v, 0), q.operand(v, 1))
	case ir.OpFSub:
		return format.sum(q.operand(v, 0), q.operand(v, 1).negated())
	case ir.OpFMul:
		return q.product(v, format)
	case ir.OpFDiv:
		return q.quotient(v)
	case ir.OpFRem:
		x, y := q.operand(v, 0), q.operand(v, 1)
		invalid := x.may(nans|infinities) || y.may(nans|zeros)
		return Facts{bySign(x)&finite | nans.when(invalid), x.Whole && y.Whole, min(x.low, 0), max(x.high, 0)}
	case ir.OpCall:
		if v.Intrinsic() != nil && v.NumArgs() > 0 && v.Operand(0).Type == v.Type && !v.HasAttr(ir.AttrStrictFP) {
			return q.call(v, format)
		}
	}
	return ofClasses(anyClass)
}

func (f Facts) magnitude() Facts {
	return Facts{f.Classes.magnitudes(), f.Whole, max(0, f.low, -f.high), max(-f.low, f.high)}
}

// bySign returns every class that has a sign which x may have.
func bySign(x Facts) Classes {
	return nans.when(x.may(nans)) | negatives.when(x.may(negatives)) | positives.when(x.may(positives))
}

// rescaled returns the classes of x once its finite numbers may have overflowed or underflowed.
func rescaled(x Facts) Classes {
	return bySign(ofClasses(x.Classes&^(zeros|infinities))) | x.Classes&(zeros|infinities)
}

func extended(x Facts, from, to *ir.Type) Facts {
	promoted := x.Classes&positiveSubnormal<<1 | x.Classes&negativeSubnormal>>1
	if x.Classes |= promoted | nans.when(x.may(nans)); from != ir.BFloat && from != ir.X86FP80 {
		x.Classes &^= subnormals
	}
	if to.Bits > 64 {
		x.low, x.high = math.Inf(-1), math.Inf(1)
	}
	return x
}

// bounded gives a result the bounds that were computed for it in float64, moved out to powers of two so that no
// rounding passes them. It leaves out those that are not moderate, which may not mean what they say for a wide format.
func (f Format) bounded(result Facts, low, high float64) Facts {
	above := func(x float64) float64 {
		_, exponent := math.Frexp(x)
		switch limit := min(f.MaxExponent, wideExponent); {
		case math.IsNaN(x) || math.IsInf(x, 0) || exponent > limit:
			return math.Inf(1)
		case x < 0 && exponent > 4-limit:
			return -math.Ldexp(1, exponent-2)
		}
		return math.Ldexp(1, max(exponent, 0))
	}
	result.low, result.high = -above(-low), above(high)
	return result
}

// isModerate reports whether the bounds are those of the numbers themselves, whatever the format.
func (f Facts) isModerate() bool { return max(-f.low, f.high) < 1<<64 }

func (f Format) sum(x, y Facts) Facts {
	const below, above = negatives &^ zeros, positives &^ zeros
	opposed := x.Classes.negated() & y.Classes
	result := ofClasses(nans.when(x.may(nans) || y.may(nans) || opposed&infinities != 0) |
		below.when(x.may(below) || y.may(below)) | above.when(x.may(above) || y.may(above)) |
		positiveZero.when(opposed&finite != 0 || x.Classes&y.Classes&positiveZero != 0) | x.Classes&y.Classes&negativeZero)
	// Only two normal numbers of one sign can overflow.
	overflows := x.Classes & y.Classes & normals
	result.Classes &^= infinities &^ (x.Classes | y.Classes | overflows&positiveNormal<<1 | overflows&negativeNormal>>1)
	if !x.may(finite) || !y.may(finite) {
		result.Classes &= nans | infinities&(x.Classes&y.Classes|x.Classes.when(y.may(finite))|y.Classes.when(x.may(finite)))
	}
	if result.Whole = x.Whole && y.Whole; x.isModerate() && y.isModerate() {
		return f.bounded(result, x.low+y.low, x.high+y.high)
	}
	return result
}

// signs returns the classes of the numbers whose sign is that of the product of v's first two operands.
func (q Query) signs(v *ir.Value, x, y Facts) Classes {
	square := v.Operand(0) == v.Operand(1) && q.readsAlike(v.Operand(0))
	if square && v.Op == ir.OpFDiv && v.Flags.Has(ir.NoSignedZeros) {
		square = false
	}
	return negatives.when(!square && (x.may(negatives) && y.may(positives) || x.may(positives) && y.may(negatives))) |
		positives.when(x.may(negatives) && y.may(negatives) || x.may(positives) && y.may(positives))
}

func (q Query) product(v *ir.Value, format Format) Facts {
	x, y := q.operand(v, 0), q.operand(v, 1)
	c, a, b := q.signs(v, x, y), x.magnitude(), y.magnitude()
	invalid := x.may(zeros) && y.may(infinities) || x.may(infinities) && y.may(zeros)
	if v.Operand(0) == v.Operand(1) && q.readsAlike(v.Operand(0)) {
		invalid = false
	}
	switch {
	case !x.may(^(zeros | nans)) || !y.may(^(zeros | nans)):
		c &= zeros
	case !x.may(finite) || !y.may(finite):
		c &= infinities
	case a.low >= 1 && !y.may(zeros) || b.low >= 1 && !x.may(zeros):
		c &^= zeros
	}
	if a.high <= 1 && !y.may(infinities) || b.high <= 1 && !x.may(infinities) {
		c &^= infinities
	}
	result := ofClasses(c | nans.when(x.may(nans) || y.may(nans) || invalid))
	if result.Whole = x.Whole && y.Whole; x.isModerate() && y.isModerate() && a.high >= 0 && b.high >= 0 {
		return format.bounded(result, -a.high*b.high, a.high*b.high)
	}
	return result
}

func (q Query) quotient(v *ir.Value) Facts {
	x, y := q.operand(v, 0), q.operand(v, 1)
	c := q.signs(v, x, y)
	switch {
	case v.Operand(0) == v.Operand(1) && q.readsAlike(v.Operand(0)):
		c = positiveNormal
	case !x.may(^(zeros | nans)) || !y.may(finite):
		c &= zeros
	case !y.may(^(zeros | nans)) || !x.may(finite):
		c &= infinities
	case y.magnitude().low >= 1 && !x.may(infinities):
		c &^= infinities
	}
	invalid := x.Classes.magnitudes()&y.Classes.magnitudes()&(zeros|infinities) != 0
	return ofClasses(c | nans.when(x.may(nans) || y.may(nans) || invalid))
}

func (q Query) call(v *ir.Value, format Format) Facts {
	x := q.operand(v, 0)
	nan, belowZero := nans.when(x.may(nans)), x.may(negatives&^zeros)
	switch name := strings.TrimPrefix(v.IntrinsicName(), "llvm."); name {
	case "canonicalize":
		x.Classes = x.Classes&^nans | quietNaN.when(x.may(nans))
		return x
	case "sqrt":
		f := ofClasses(nans.when(x.may(nans) || belowZero) | x.Classes&(zeros|positiveInfinity) |
			positiveNormal.when(x.may(positiveSubnormal|positiveNormal)))
		if v.Flags.Has(ir.ApproxFunc) { // an estimate of the reciprocal root may fail on what is not normal
			f.Classes |= (nans | positives).when(x.may(zeros|subnormals|infinities)) | negatives.when(x.may(negativeSubnormal))
		}
		return f
	case "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint":
		return Facts{bySign(x)&^subnormals&^infinities | x.Classes&infinities, true, math.Floor(x.low), math.Ceil(x.high)}
	case "exp", "exp2", "exp10", "cosh":
		return ofClasses(nan | positives)
	case "log", "log2", "log10":
		if !v.Flags.Has(ir.ApproxFunc) {
			return ofClasses(nans.when(x.may(nans) || belowZero) | finite&^negativeZero | x.Classes&positiveInfinity | negativeInfinity.when(x.may(zeros)))
		}
	case "sin", "cos":
		return ofClasses(nans.when(x.may(nans|infinities)) | finite)
	case "asin", "acos":
		return ofClasses(nans | finite)
	case "atan", "tanh":
		return ofClasses(nan | finite)
	case "pow":
		if !x.may(negatives) {
			return ofClasses(nans | positives)
		}
	case "powi":
		if n := q.integer(v.Operand(1)); !x.may(negatives) || n.Zero&1 != 0 {
			return ofClasses(nans | positives)
		}
	case "ldexp":
		c, n := rescaled(x), q.integer(v.Operand(1))
		c &^= (infinities &^ x.Classes).when(n.Width != 0 && n.SMax <= 0) | (zeros &^ x.Classes).when(n.Width != 0 && n.SMin >= 0)
		return ofClasses(c)
	case "fma", "fmuladd":
		// The product may not be rounded, so all that counts is its sign.
		p := q.product(v, format)
		z := q.operand(v, 2)
		return ofClasses(bySign(format.sum(ofClasses(bySign(p)), z)))
	case "minnum", "minimum", "minimumnum":
		return greatest(x.negated(), q.operand(v, 1).negated(), name, q.mayQuiet(v)).negated()
	case "maxnum", "maximum", "maximumnum":
		return greatest(x, q.operand(v, 1), name, q.mayQuiet(v))
	}
	return ofClasses(anyClass)
}

// mayQuiet reports whether v may be taken to treat a signalling NaN as a quiet one. Arithmetic may do
// that, but no other user must be left to see that it did not.
func (q Query) mayQuiet(v *ir.Value) bool {
	return q.oneReading && v.NumUses() == 1 && v.FirstUse().User == q.at
}

// greatest returns the facts of a maximum. The name says which NaNs it skips: none, the quiet ones, or all.
func greatest(x, y Facts, name string, quiets bool) Facts {
	f, skipsNaN := either(x, y), strings.HasSuffix(name, "num")
	if f.may(nans) {
		f.Classes |= nans
	}
	skipsBoth := strings.HasSuffix(name, "mumnum") || skipsNaN && (quiets || !x.may(signalingNaN) && !y.may(signalingNaN))
	if skipsBoth && (!x.may(nans) || !y.may(nans)) {
		f.Classes &^= nans
	}
	for _, operand := range [...]Facts{x, y} {
		if !skipsNaN || !operand.may(nans) {
			f.low = max(f.low, operand.low)
			f.Classes &^= negativeZero.when(!skipsNaN && !operand.may(negatives))
		}
	}
	return f
}
