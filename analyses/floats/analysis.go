package floats

// This file walks from a value to its operands, gathering facts.

import (
	"math"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// These bounds only limit the search, so that a question takes constant time. Past one, less is known.
const (
	maxDepth = 4  // levels of operands
	maxUses  = 8  // uses of a value that are searched for conditions on it
	maxLanes = 64 // lanes of a constant vector
)

// A Query asks about values as they are just before one instruction.
type Query struct {
	cache   *analyses.Cache
	at      *ir.Value
	flushes bool // the function may treat subnormal numbers as zeros
	depth   int
}

// At returns the query for the point just before the instruction at.
func At(cache *analyses.Cache, at *ir.Value) Query {
	return Query{cache: cache, at: at, flushes: cache.Func.MayFlushDenormals()}
}

// Facts returns what is known of v, which may have any type.
func (q Query) Facts(v *ir.Value) Facts {
	format, ok := FormatOf(v.Type)
	if !ok {
		return ofClasses(anyClass)
	}
	f := ofClasses(anyClass)
	switch {
	case v.Op == ir.OpConstFloat:
		return format.ofNumber(v)
	case v.Op == ir.OpAggregate && v.NumOperands() <= maxLanes:
		f = Facts{0, true, math.Inf(1), math.Inf(-1)}
		for i := range v.NumOperands() {
			if lane := v.Operand(i); lane.Op != ir.OpPoison {
				f = either(f, q.Facts(lane))
			}
		}
		return f
	case v.Op.IsInstruction() && q.depth < maxDepth:
		deeper := q
		deeper.depth++
		if f = deeper.result(v, format); q.flushes {
			f = Facts{f.Classes | finite, f.Whole, math.Inf(-1), math.Inf(1)}
		}
	}
	f.Classes = f.Classes.seenBy(v)
	f.Classes &^= excludedBy(v.Flags) | excludedByAttribute(v.Attrs())
	if q.depth <= 1 {
		f.Classes &= q.allowedByConditions(v)
	}
	return format.sharpened(f)
}

// operand returns the facts of operand i as the instruction v sees it.
func (q Query) operand(v *ir.Value, i int) Facts {
	f := q.Facts(v.Operand(i))
	f.Classes = f.Classes.seenBy(v)
	return f
}

// seenBy adds the other zero if v has nsz, which lets it take either zero for the other.
// For example, fdiv nsz 1.0, 0.0 may be either infinity.
func (c Classes) seenBy(v *ir.Value) Classes {
	return c | zeros.when(c&zeros != 0 && v.Flags.Has(ir.NoSignedZeros))
}

// excludedBy returns the classes that an instruction's flags make poison, in its result and its operands.
func excludedBy(flags ir.Flags) Classes {
	return nans.when(flags.Has(ir.NoNaNs)) | infinities.when(flags.Has(ir.NoInfs))
}

var classesByName = map[string]Classes{
	"all": anyClass, "nan": nans, "snan": signalingNaN, "qnan": quietNaN,
	"inf": infinities, "ninf": negativeInfinity, "pinf": positiveInfinity,
	"norm": normals, "nnorm": negativeNormal, "pnorm": positiveNormal,
	"sub": subnormals, "nsub": negativeSubnormal, "psub": positiveSubnormal,
	"zero": zeros, "nzero": negativeZero, "pzero": positiveZero,
}

func excludedByAttribute(attrs *ir.Attrs) (excluded Classes) {
	if !attrs.Has(ir.AttrNoFPClass) {
		return 0
	}
	_, names, _ := strings.Cut(attrs.String(), "nofpclass(")
	names, _, _ = strings.Cut(names, ")")
	for name := range strings.FieldsSeq(names) {
		number, _ := strconv.ParseUint(name, 10, 10)
		excluded |= classesByName[name] | Classes(number)
	}
	return excluded
}

// allowedByConditions returns the classes that the tests of v leave, where a branch or an assumption settles them.
func (q Query) allowedByConditions(v *ir.Value) Classes {
	allowed, seen := anyClass, 0
	for use := range v.Uses() {
		if seen++; seen > maxUses {
			break
		}
		user := use.User
		if WithoutSign(user) == v && user.NumUses() == 1 {
			user = user.FirstUse().User
		}
		if user == q.at || user.Type != ir.I1 {
			continue
		}
		if test, ok := q.ClassTest(user); ok && test.Value == v {
			if truth := bits.For(q.cache).At(user, q.at); truth.One == 1 {
				allowed &= test.MayPass.seenBy(use.User)
			} else if truth.Zero == 1 {
				allowed &= test.MayFail.seenBy(use.User)
			}
		}
	}
	return allowed
}

// result derives the facts of an instruction from its operands.
func (q Query) result(v *ir.Value, format Format) Facts {
	switch v.Op {
	case ir.OpFNeg:
		return q.operand(v, 0).negated()
	case ir.OpSelect:
		return either(q.operand(v, 1), q.operand(v, 2))
	case ir.OpSIToFP, ir.OpUIToFP:
		return q.converted(v, format)
	case ir.OpFPExt:
		x := q.operand(v, 0)
		f := ofClasses(x.Classes | x.Classes&positiveSubnormal<<1 | x.Classes&negativeSubnormal>>1 | nans.when(x.may(nans)))
		f.Whole = x.Whole
		return f
	case ir.OpFPTrunc:
		return ofClasses(bySign(q.operand(v, 0)))
	case ir.OpFAdd:
		return sum(q.operand(v, 0), q.operand(v, 1))
	case ir.OpFSub:
		return sum(q.operand(v, 0), q.operand(v, 1).negated())
	case ir.OpFMul, ir.OpFDiv:
		return q.product(v)
	case ir.OpCall:
		if v.Intrinsic() != nil && v.NumArgs() > 0 && v.Operand(0).Type == v.Type && !v.HasAttr(ir.AttrStrictFP) {
			return q.call(v)
		}
	}
	return ofClasses(anyClass)
}

// bySign returns every class that has a sign which x may have.
func bySign(x Facts) Classes {
	return nans.when(x.may(nans)) | negatives.when(x.may(negatives)) | positives.when(x.may(positives))
}

func (q Query) converted(v *ir.Value, format Format) Facts {
	source, signed := v.Operand(0), v.Op == ir.OpSIToFP
	limit := math.Inf(1) // rounding never passes a power of two
	if width := source.Type.Scalar().Bits; width <= format.MaxExponent {
		limit = math.Ldexp(1, width)
	} else if signed && width-1 == format.MaxExponent {
		limit = math.Ldexp(1, width-1)
	}
	f := Facts{normals | infinities | positiveZero, true, 0, limit}
	n := bits.For(q.cache).At(source, q.at)
	if signed && (n.Width == 0 || n.SMin < 0) {
		f.low = -limit
	}
	if exact := int64(1) << format.Precision; n.Width != 0 && signed && -exact <= n.SMin && n.SMax <= exact {
		f.low, f.high = float64(n.SMin), float64(n.SMax)
	} else if n.Width != 0 && !signed && n.UMax <= uint64(exact) {
		f.low, f.high = float64(n.UMin), float64(n.UMax)
	}
	return f
}

func sum(x, y Facts) Facts {
	opposed := x.Classes.negated()&y.Classes&infinities != 0
	f := ofClasses(positiveZero | nans.when(x.may(nans) || y.may(nans) || opposed) |
		(negatives &^ zeros).when(x.may(negatives&^zeros) || y.may(negatives&^zeros)) |
		positives.when(x.may(positives&^zeros) || y.may(positives&^zeros)) |
		negativeZero.when(x.may(negativeZero) && y.may(negativeZero)))
	f.Whole = x.Whole && y.Whole
	return f
}

func (q Query) product(v *ir.Value) Facts {
	x, y := q.operand(v, 0), q.operand(v, 1)
	if q.flushes {
		return ofClasses(anyClass)
	}
	crossed := zeros | infinities
	invalid := x.may(zeros) && y.may(infinities) || x.may(infinities) && y.may(zeros)
	if v.Op == ir.OpFDiv {
		invalid = x.Classes.magnitudes()&y.Classes.magnitudes()&crossed != 0
	}
	square := v.Operand(0) == v.Operand(1) && bits.NotUndef(v.Operand(0))
	c := negatives.when(!square && (x.may(negatives) && y.may(positives) || x.may(positives) && y.may(negatives))) |
		positives.when(x.may(negatives) && y.may(negatives) || x.may(positives) && y.may(positives))
	if !x.may(^zeros) || v.Op == ir.OpFMul && !y.may(^zeros) {
		c &= zeros
	}
	return ofClasses(c | nans.when(x.may(nans) || y.may(nans) || invalid))
}

func (q Query) call(v *ir.Value) Facts {
	x := q.operand(v, 0)
	nan := nans.when(x.may(nans))
	switch name := strings.TrimPrefix(v.IntrinsicName(), "llvm."); name {
	case "fabs":
		return Facts{x.Classes.magnitudes(), x.Whole, 0, max(-x.low, x.high)}
	case "copysign":
		sign, size := q.operand(v, 1), x.Classes.magnitudes()
		f := ofClasses(size.when(sign.may(positives|nans)) | size.negated().when(sign.may(negatives|nans)))
		f.Whole = x.Whole
		return f
	case "canonicalize":
		x.Classes |= nan
		return x
	case "sqrt":
		if v.Flags.Has(ir.ApproxFunc) {
			break
		}
		return ofClasses(nans.when(x.may(nans|negatives&^zeros)) | x.Classes&(zeros|positiveInfinity) |
			positiveNormal.when(x.may(positiveSubnormal|positiveNormal)))
	case "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint":
		return Facts{bySign(x)&^subnormals&^infinities | x.Classes&infinities, true, math.Floor(x.low), math.Ceil(x.high)}
	case "exp", "exp2", "exp10":
		return ofClasses(nan | positives)
	case "sin", "cos":
		return ofClasses(nans.when(x.may(nans|infinities)) | finite)
	case "minnum", "minimum", "minimumnum":
		return greatest(x.negated(), q.operand(v, 1).negated(), name != "minimum").negated()
	case "maxnum", "maximum", "maximumnum":
		return greatest(x, q.operand(v, 1), name != "maximum")
	}
	return ofClasses(anyClass)
}

// greatest returns the facts of a maximum, which either skips a quiet NaN or gives it.
func greatest(x, y Facts, skipsNaN bool) Facts {
	f := either(x, y)
	if f.may(nans) {
		f.Classes |= nans
	}
	if skipsNaN && !x.may(signalingNaN) && !y.may(signalingNaN) && (!x.may(nans) || !y.may(nans)) {
		f.Classes &^= nans
	}
	for _, operand := range [...]Facts{x, y} {
		if !skipsNaN || !operand.may(nans) {
			f.low = max(f.low, operand.low)
		}
	}
	return f
}
