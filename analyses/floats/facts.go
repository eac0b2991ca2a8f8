// Package floats finds the classes (NaN, infinity, zero, subnormal or normal, with their signs) and
// the range that a floating-point value can have, and from those how a comparison can come out.
// For example, given
//
//	%f = uitofp i8 %x to float
//
// it finds that %f is a whole number from 0 to 255, so that fcmp olt %f, 0.0 is false.
//
// Start with [At], and ask about a value with [Query.Facts]. For a vector, a fact holds in every lane
// that is not poison. Nothing is known of a ppc_fp128, which is a pair of doubles.
package floats

import (
	"math"

	"github.com/rewrite/rewrite/ir"
)

// Classes is a set of floating-point classes, numbered as llvm.is.fpclass numbers them.
type Classes uint16

// The classes. Those of numbers are in rising order.
const (
	signalingNaN Classes = 1 << iota
	quietNaN
	negativeInfinity
	negativeNormal
	negativeSubnormal
	negativeZero
	positiveZero
	positiveSubnormal
	positiveNormal
	positiveInfinity

	nans       = signalingNaN | quietNaN
	infinities = negativeInfinity | positiveInfinity
	zeros      = negativeZero | positiveZero
	subnormals = negativeSubnormal | positiveSubnormal
	normals    = negativeNormal | positiveNormal
	negatives  = negativeInfinity | negativeNormal | negativeSubnormal | negativeZero
	positives  = positiveZero | positiveSubnormal | positiveNormal | positiveInfinity
	finite     = zeros | subnormals | normals
	anyClass   = nans | infinities | finite
)

func (c Classes) negated() Classes {
	result := c & nans
	for i := 2; i < 10; i++ {
		result |= c >> i & 1 << (11 - i)
	}
	return result
}

func (c Classes) magnitudes() Classes { return (c | c.negated()) &^ negatives }

// when returns c if the condition holds, and otherwise no class.
func (c Classes) when(condition bool) Classes {
	if condition {
		return c
	}
	return 0
}

// Facts describe a floating-point value.
type Facts struct {
	Classes   Classes
	Whole     bool    // if finite, it has no fraction
	low, high float64 // bounds on it, unless it is a NaN
}

// noValue describes poison.
func noValue() Facts { return Facts{0, true, math.Inf(1), math.Inf(-1)} }

func ofClasses(c Classes) Facts { return Facts{Classes: c, low: math.Inf(-1), high: math.Inf(1)} }

func (f Facts) may(c Classes) bool { return f.Classes&c != 0 }

// Only returns the number that a value of these classes is sure to be, if that is one zero or one infinity.
func (c Classes) Only() (float64, bool) {
	sign := 1.0
	if c&negatives != 0 {
		c, sign = c.negated(), -1
	}
	if c == positiveZero {
		return math.Copysign(0, sign), true
	}
	return math.Inf(int(sign)), c == positiveInfinity
}

// flushed returns the facts of the value once a mode may have made its subnormal numbers zeros.
func (f Facts) flushed(mode ir.DenormalMode) Facts {
	if mode == ir.DenormalsKept || !f.may(subnormals) {
		return f
	}
	f.Classes |= negativeZero.when(f.may(negativeSubnormal) && mode != ir.DenormalsToPositiveZero) |
		positiveZero.when(f.may(positiveSubnormal) || mode != ir.DenormalsToSignedZero)
	f.low, f.high = min(f.low, 0), max(f.high, 0)
	return f
}

func (f Facts) negated() Facts { return Facts{f.Classes.negated(), f.Whole, -f.high, -f.low} }

func either(a, b Facts) Facts {
	return Facts{a.Classes | b.Classes, a.Whole && b.Whole, min(a.low, b.low), max(a.high, b.high)}
}

// A Format gives the limits of a floating-point type. x86_fp80 and fp128 are given those of double:
// think of their numbers beyond 2^±wideExponent as squeezed, in order, into the same class of double.
type Format struct {
	Precision   int // bits of the significand
	MaxExponent int
}

const wideExponent = 900

// FormatOf returns the format of a floating-point type or vector, and false for ppc_fp128 and all other types.
func FormatOf(t *ir.Type) (Format, bool) {
	switch t.Scalar() {
	case ir.Half:
		return Format{11, 15}, true
	case ir.BFloat:
		return Format{8, 127}, true
	case ir.Float:
		return Format{24, 127}, true
	case ir.Double, ir.X86FP80, ir.FP128:
		return Format{53, 1023}, true
	}
	return Format{}, false
}

// span returns the least and the greatest number of one class.
func (f Format) span(class Classes) (low, high float64) {
	normal, step := twoTo(1-f.MaxExponent), twoTo(2-f.MaxExponent-f.Precision)
	switch class.magnitudes() {
	case positiveSubnormal:
		low, high = step, normal-step
	case positiveNormal:
		low, high = normal, (2-twoTo(1-f.Precision))*twoTo(f.MaxExponent)
	case positiveInfinity:
		low, high = math.Inf(1), math.Inf(1)
	}
	if class&negatives != 0 {
		return -high, -low
	}
	return low, high
}

// ofNumber returns the facts of a scalar or splat constant.
func (f Format) ofNumber(v *ir.Value) Facts {
	if x, isNarrow := v.Float(); isNarrow && !math.IsNaN(x) {
		class := positiveZero
		for _, high := f.span(class); math.Abs(x) > high; _, high = f.span(class) {
			class <<= 1
		}
		if math.Signbit(x) {
			class = class.negated()
		}
		return Facts{class, x == math.Trunc(x), x, x}
	}
	bit, ok := v.FloatClass()
	if !ok {
		return ofClasses(anyClass)
	}
	class := Classes(1) << bit
	x, exact := v.AsDouble()
	if _, exponent := math.Frexp(x); exact && class&nans == 0 && max(exponent, -exponent) < wideExponent {
		return Facts{class, x == math.Trunc(x), x, x}
	}
	return f.sharpened(ofClasses(class))
}

// sharpened makes the classes and the bounds agree.
func (f Format) sharpened(facts Facts) Facts {
	least, greatest := math.Inf(1), math.Inf(-1)
	for class := negativeInfinity; class <= positiveInfinity; class <<= 1 {
		if !facts.may(class) {
			continue
		}
		if low, high := f.span(class); low > facts.high || high < facts.low {
			facts.Classes &^= class
		} else {
			least, greatest = min(least, low), max(greatest, high)
		}
	}
	facts.low, facts.high = max(facts.low, least), min(facts.high, greatest)
	return facts
}

// Outcomes is a set of the results of a comparison, numbered as the predicates of fcmp number them.
type Outcomes uint8

const (
	equal Outcomes = 1 << iota
	greater
	less
	unordered
)

// Accepted returns the outcomes of which the fcmp predicate p is true.
func Accepted(p ir.Pred) Outcomes { return Outcomes(p - ir.PredFFalse) }

// outcomes needs sharpened facts.
func outcomes(a, b Facts) (possible Outcomes) {
	if a.may(nans) || b.may(nans) {
		possible = unordered
	}
	if !a.may(^nans) || !b.may(^nans) {
		return possible
	}
	if a.low < b.high {
		possible |= less
	}
	if a.high > b.low {
		possible |= greater
	}
	misses := func(a, b Facts) bool { return a.Whole && b.low == b.high && b.low != math.Trunc(b.low) }
	if a.low <= b.high && b.low <= a.high && (a.may(b.Classes&^nans) || a.may(zeros) && b.may(zeros)) && !misses(a, b) && !misses(b, a) {
		possible |= equal
	}
	return possible
}

// twoTo is math.Ldexp(1, n), which is slow.
func twoTo(n int) float64 {
	const bias, fraction = 1023, 52
	switch {
	case -bias < n && n <= bias:
		return math.Float64frombits(uint64(n+bias) << fraction)
	case 1-bias-fraction <= n && n < 0:
		return math.Float64frombits(1 << (n + bias + fraction - 1))
	}
	return math.Ldexp(1, n)
}
