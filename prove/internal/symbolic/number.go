package symbolic

// This file computes with floating-point numbers as IEEE 754 does. Signs, infinities, zeros and the
// like are plain logic, which is cheap at any width; only rounded arithmetic is left to the solver.

import (
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A Float is a floating-point number. The magnitudes of numbers are ordered as their bits are.
type Float struct {
	b *term.Builder
	term.Format
	Negative, Magnitude *term.Term
}

// FormatOf returns the format of a floating-point type. That of x86_fp80 leaves out the leading one.
func FormatOf(t *ir.Type) term.Format {
	switch t.Scalar() {
	case ir.Half:
		return term.Format{Exponent: 5, Fraction: 10}
	case ir.BFloat:
		return term.Format{Exponent: 8, Fraction: 7}
	case ir.Float:
		return term.Format{Exponent: 8, Fraction: 23}
	case ir.Double:
		return term.Format{Exponent: 11, Fraction: 52}
	case ir.X86FP80:
		return term.Format{Exponent: 15, Fraction: 63}
	case ir.FP128:
		return term.Format{Exponent: 15, Fraction: 112}
	}
	notCovered("arithmetic on %s", t)
	return term.Format{}
}

// Float reads the bits of a lane of type t.
func (w *World) Float(t *ir.Type, bits *term.Term) Float {
	f := Float{w.Builder, FormatOf(t), w.Negative(bits), w.Extract(bits, 0, bits.Width-1)}
	if t.Scalar() == ir.X86FP80 {
		f.Magnitude = w.Join(w.Extract(bits, 0, f.Fraction), w.Extract(bits, f.Fraction+1, f.Exponent))
	}
	return f
}

// Bits returns the number's encoding in type t.
func (f Float) Bits(t *ir.Type) *term.Term {
	if t.Scalar() == ir.X86FP80 {
		return f.b.Join(f.fraction(), f.b.FromBool(f.b.Not(f.b.Is(f.ExponentField(), 0))), f.ExponentField(), f.b.FromBool(f.Negative))
	}
	return f.packed()
}

func (f Float) packed() *term.Term   { return f.b.Join(f.Magnitude, f.b.FromBool(f.Negative)) }
func (f Float) unsigned() *term.Term { return f.b.ZExt(f.Magnitude, f.Width()) }
func (f Float) fraction() *term.Term { return f.b.Extract(f.Magnitude, 0, f.Fraction) }

// ExponentField returns the biased exponent.
func (f Float) ExponentField() *term.Term { return f.b.Extract(f.Magnitude, f.Fraction, f.Exponent) }

func (f Float) with(negative, magnitude *term.Term) Float {
	return Float{f.b, f.Format, negative, magnitude}
}

func (f Float) negated() Float { return f.with(f.b.Not(f.Negative), f.Magnitude) }

// power returns the magnitude with this exponent field and no fraction.
func (f Float) power(field int) *term.Term {
	return f.b.Const(ir.NewInt(f.Width()-1, int64(field)).Shl(f.Fraction))
}

func (f Float) infinity() *term.Term { return f.power(1<<f.Exponent - 1) }
func (f Float) nan() *term.Term      { return f.b.Int(f.Width()-1, -1) }

// IsNaN returns whether f is not a number.
func (f Float) IsNaN() *term.Term { return f.b.Apply(term.ULT, f.infinity(), f.Magnitude) }

func (f Float) isInfinite() *term.Term { return f.b.Eq(f.Magnitude, f.infinity()) }
func (f Float) isZero() *term.Term     { return f.b.Is(f.Magnitude, 0) }
func (f Float) isUnit() *term.Term     { return f.b.Eq(f.Magnitude, f.power(f.Bias())) }
func (f Float) isQuiet() *term.Term    { return f.b.Bit(f.Magnitude, f.Fraction-1) }

func (f Float) isDenormal() *term.Term {
	return f.b.And(f.b.Is(f.ExponentField(), 0), f.b.Not(f.isZero()))
}

// Class returns ten bits, of which the one is set that llvm.is.fpclass has for f.
func (f Float) Class() *term.Term {
	b := f.b
	bit := func(n int) *term.Term { return b.Int(10, 1<<n) }
	signed := func(n int) *term.Term { return b.If(f.Negative, bit(5-n), bit(6+n)) }
	return b.If(f.IsNaN(), b.If(f.isQuiet(), bit(1), bit(0)),
		b.If(f.isInfinite(), signed(3), b.If(f.isZero(), signed(0), b.If(f.isDenormal(), signed(1), signed(2)))))
}

// InClasses returns whether f is in one of the classes of a mask.
func (f Float) InClasses(mask *term.Term) *term.Term {
	return f.b.Not(f.b.Is(f.b.Apply(term.And, f.Class(), f.b.ZExt(mask, 10)), 0))
}

// below orders numbers, with -0.0 below 0.0.
func (f Float) below(g Float) *term.Term {
	b := f.b
	return b.If(f.Negative, b.Or(b.Not(g.Negative), b.Apply(term.ULT, g.Magnitude, f.Magnitude)),
		b.And(b.Not(g.Negative), b.Apply(term.ULT, f.Magnitude, g.Magnitude)))
}

// Satisfies returns the result of fcmp. The predicate's low bits stand for equal, greater, less and unordered.
func (f Float) Satisfies(predicate *term.Term, g Float) *term.Term {
	b := f.b
	equal := b.And(b.Eq(f.Magnitude, g.Magnitude), b.Or(f.isZero(), b.Eq(f.Negative, g.Negative)))
	return b.If(b.Or(f.IsNaN(), g.IsNaN()), b.Bit(predicate, 3), b.If(equal, b.Bit(predicate, 0), b.If(f.below(g), b.Bit(predicate, 2), b.Bit(predicate, 1))))
}

func chooseFloat(condition *term.Term, yes, no Float) Float {
	return yes.with(yes.b.If(condition, yes.Negative, no.Negative), yes.b.If(condition, yes.Magnitude, no.Magnitude))
}

// cases returns the value that follows the first condition that holds, or else the last value.
func (f Float) cases(list ...*term.Term) *term.Term {
	if len(list) == 1 {
		return list[0]
	}
	return f.b.If(list[0], list[1], f.cases(list[2:]...))
}

// magnitudeOf takes the result of arithmetic, and says again that it is a number: the solver may not look inside.
func (f Float) magnitudeOf(result *term.Term) *term.Term {
	magnitude := f.b.Extract(result, 0, f.Width()-1)
	return f.b.If(f.b.Apply(term.ULT, magnitude, f.infinity()), magnitude, f.infinity())
}

// ordered returns the greater and the lesser in magnitude, so that an operation's commutativity is plain.
func ordered(f, g Float) (Float, Float) {
	if g.Magnitude.ID < f.Magnitude.ID {
		f, g = g, f
	}
	less := f.b.Apply(term.ULT, f.Magnitude, g.Magnitude)
	return chooseFloat(less, g, f), chooseFloat(less, f, g)
}

func (f Float) plus(g Float) Float {
	b := f.b
	large, small := ordered(f, g)
	opposed := b.Differ(f.Negative, g.Negative)
	cancels := b.And(opposed, b.Eq(f.Magnitude, g.Magnitude))
	sum := f.magnitudeOf(b.Arithmetic(term.FAdd, f.Format, large.unsigned(), small.with(opposed, small.Magnitude).packed()))
	return f.with(b.And(large.Negative, b.Not(cancels)), f.cases(
		b.Or(large.IsNaN(), b.And(cancels, large.isInfinite())), f.nan(),
		b.Or(large.isInfinite(), small.isZero()), large.Magnitude,
		cancels, f.power(0),
		b.Is(sum, 0), b.Int(sum.Width, 1), // Only numbers that cancel give zero, so this too is for the solver.
		sum))
}

func (f Float) times(g Float) Float {
	b := f.b
	large, small := ordered(f, g)
	return f.with(b.Differ(f.Negative, g.Negative), f.cases(
		b.Or(large.IsNaN(), b.And(large.isInfinite(), small.isZero())), f.nan(),
		b.Or(large.isInfinite(), small.isUnit()), large.Magnitude,
		b.Or(small.isZero(), large.isUnit()), small.Magnitude,
		f.magnitudeOf(b.Arithmetic(term.FMul, f.Format, large.unsigned(), small.unsigned()))))
}

func (f Float) over(g Float) Float {
	b := f.b
	same := b.Eq(f.Magnitude, g.Magnitude)
	return f.with(b.Differ(f.Negative, g.Negative), f.cases(
		b.Or(f.IsNaN(), g.IsNaN(), b.And(same, b.Or(f.isZero(), f.isInfinite()))), f.nan(),
		b.Or(f.isInfinite(), g.isZero()), f.infinity(),
		b.Or(f.isZero(), g.isInfinite()), f.power(0),
		g.isUnit(), f.Magnitude,
		same, f.power(f.Bias()),
		f.magnitudeOf(b.Arithmetic(term.FDiv, f.Format, f.unsigned(), g.unsigned()))))
}

func (f Float) modulo(g Float) Float {
	b := f.b
	return f.with(f.Negative, f.cases(
		b.Or(f.IsNaN(), g.IsNaN(), f.isInfinite(), g.isZero()), f.nan(),
		b.Apply(term.ULT, f.Magnitude, g.Magnitude), f.Magnitude,
		b.Eq(f.Magnitude, g.Magnitude), f.power(0),
		f.magnitudeOf(b.Arithmetic(term.FRem, f.Format, f.unsigned(), g.unsigned()))))
}

// fused returns f * g + h, rounded once.
func (f Float) fused(g, h Float) Float {
	b := f.b
	large, small := ordered(f, g)
	product := f.times(g)
	exact := b.Or(large.IsNaN(), large.isInfinite(), small.isZero(), large.isUnit(), small.isUnit())
	bits := b.Arithmetic(term.FMA, f.Format, large.with(product.Negative, large.Magnitude).packed(), small.unsigned(), h.packed())
	general := f.with(b.Negative(bits), f.magnitudeOf(bits))
	return chooseFloat(exact, product.plus(h), chooseFloat(b.Or(h.IsNaN(), h.isInfinite()), h, chooseFloat(h.isZero(), product, general)))
}

func (f Float) root() Float {
	b := f.b
	root := f.magnitudeOf(b.Arithmetic(term.FSqrt, f.Format, f.unsigned()))
	return f.with(f.Negative, f.cases(
		f.isZero(), f.Magnitude,
		b.Or(f.IsNaN(), f.Negative), f.nan(),
		f.isInfinite(), f.Magnitude,
		b.Is(root, 0), b.Int(root.Width, 1),
		root))
}

// belowPoint returns a mask of the bits of the magnitude that are worth less than 1, if f is at least 1.
func (f Float) belowPoint() *term.Term {
	b, width := f.b, f.Width()-1
	return b.Apply(term.LShr, b.Const(ir.LowMask(width, f.Fraction)), b.Apply(term.Sub, b.ZExt(f.ExponentField(), width), b.Int(width, f.Bias())))
}

// A Rounding says which integer Rounded takes.
type Rounding int

// The roundings.
const (
	ToEven Rounding = iota
	AwayFromZero
	Up
	Down
	ToZero
)

// Rounded returns a whole number.
func (f Float) Rounded(mode Rounding) Float {
	b, one, half := f.b, f.power(f.Bias()), f.power(f.Bias()-1)
	small, mask := b.Apply(term.ULT, f.Magnitude, one), f.belowPoint()
	unit := b.Apply(term.Add, mask, b.Int(mask.Width, 1))
	down := b.If(small, f.power(0), b.Apply(term.And, f.Magnitude, b.Not(mask)))
	rest := b.Apply(term.Xor, f.Magnitude, down)
	middle := b.If(small, half, b.Apply(term.LShr, unit, b.Int(mask.Width, 1)))
	var up *term.Term
	switch mode {
	case ToEven:
		odd := b.Not(b.Is(b.Apply(term.And, down, unit), 0))
		up = b.Or(b.Apply(term.ULT, middle, rest), b.And(b.Eq(middle, rest), odd))
	case AwayFromZero:
		up = b.AtMost(middle, rest)
	case Up:
		up = b.Not(f.Negative)
	case Down:
		up = f.Negative
	default:
		up = b.False
	}
	return f.with(f.Negative, b.If(b.And(up, b.Not(b.Is(rest, 0))), b.If(small, one, b.Apply(term.Add, down, unit)), down))
}

// Converted returns the nearest number of another format.
func (f Float) Converted(to term.Format) Float {
	b, g := f.b, Float{b: f.b, Format: to}
	if to == f.Format {
		return f
	}
	return g.with(f.Negative, f.cases(f.IsNaN(), g.nan(), f.isInfinite(), g.infinity(), f.isZero(), g.power(0),
		g.magnitudeOf(b.Convert(f.Format, to, f.unsigned()))))
}

// Extended is Converted that keeps a NaN's payload.
func (w *World) Extended(f Float, to term.Format) Float {
	g := f.Converted(to)
	return g.with(f.Negative, w.If(f.IsNaN(), w.Join(w.alignFraction(f.fraction(), to.Fraction), w.Int(to.Exponent, -1)), g.Magnitude))
}

// FloatFromInt returns the number that is nearest to an integer.
func (w *World) FloatFromInt(to term.Format, n *term.Term, signed bool) Float {
	f := Float{b: w.Builder, Format: to, Negative: w.False}
	if signed {
		f.Negative, n = w.Negative(n), w.Abs(n)
	}
	return f.with(f.Negative, f.magnitudeOf(w.FromInt(to, n)))
}

// Truncated returns f as an integer, rounded towards zero, and whether that fits.
func (f Float) Truncated(width int, signed bool) (n, fits *term.Term) {
	b, wide := f.b, max(width+1, f.Width())
	exponent := b.Apply(term.Sub, b.ZExt(f.ExponentField(), wide), b.Int(wide, f.Bias()))
	mantissa, point := b.ZExt(b.Join(f.fraction(), b.Int(1, 1)), wide), b.Int(wide, f.Fraction)
	n = b.If(b.Apply(term.SLT, exponent, point),
		b.Apply(term.LShr, mantissa, b.Apply(term.Sub, point, exponent)), b.Apply(term.Shl, mantissa, b.Apply(term.Sub, exponent, point)))
	n = b.If(f.Negative, b.Neg(n), n)
	fits = b.And(b.Apply(term.ULT, f.Magnitude, f.infinity()), b.Apply(term.SLT, exponent, b.Int(wide, width)), b.Fits(n, width, signed))
	return b.Extract(n, 0, width), fits
}

// alignFraction cuts or pads a NaN's fraction at its low end.
func (w *World) alignFraction(fraction *term.Term, width int) *term.Term {
	if width <= fraction.Width {
		return w.Extract(fraction, fraction.Width-width, width)
	}
	return w.Join(w.Int(width-fraction.Width, 0), fraction)
}
