package symbolic

// This file is what LLVM adds to IEEE 754: fast-math flags, the choice of NaN, and denormal modes.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A Flush says when denormal numbers become zero, and whether that zero is then always positive.
type Flush struct{ When, Positive *term.Term }

// A licence is a flag that allows rewrites which change the result. It has no meaning to check.
type licence struct {
	flag ir.Flags
	when *term.Term
}

func floatOperations() map[string]func(*operation) {
	table := map[string]func(*operation){
		"fadd": arithmetic(func(_ *operation, x []Float) Float { return x[0].plus(x[1]) }),
		"fsub": arithmetic(func(_ *operation, x []Float) Float { return x[0].plus(x[1].negated()) }),
		"fmul": arithmetic(func(_ *operation, x []Float) Float { return x[0].times(x[1]) }),
		"fdiv": arithmetic(func(o *operation, x []Float) Float { return x[0].over(o.withAnyZero(x[1])) }),
		"frem": arithmetic(func(_ *operation, x []Float) Float { return x[0].modulo(x[1]) }),
		"@fma": arithmetic(func(_ *operation, x []Float) Float { return x[0].fused(x[1], x[2]) }),
		"@fmuladd": arithmetic(func(o *operation, x []Float) Float {
			return chooseFloat(o.coin("fusing"), o.flushed(x[0].times(x[1])).plus(x[2]), x[0].fused(x[1], x[2]))
		}),
		"@sqrt":  arithmetic(func(_ *operation, x []Float) Float { return x[0].root() }),
		"@floor": rounding(Down), "@ceil": rounding(Up), "@trunc": rounding(ToZero), "@round": rounding(AwayFromZero),
		"@rint": rounding(ToEven), "@nearbyint": rounding(ToEven), "@roundeven": rounding(ToEven),
		"@minnum": floatExtreme(false, quietLoses), "@maxnum": floatExtreme(true, quietLoses),
		"@minimum": floatExtreme(false, nanWins), "@maximum": floatExtreme(true, nanWins),
		"@minimumnum": floatExtreme(false, nanLoses), "@maximumnum": floatExtreme(true, nanLoses),
		"@canonicalize": canonicalize,
		"fpext":         arithmetic(converted), "fptrunc": arithmetic(converted),
		"uitofp": fromInteger(false), "sitofp": fromInteger(true),
		"fptoui": toInteger(false, false), "fptosi": toInteger(true, false),
		"@fptoui.sat": toInteger(false, true), "@fptosi.sat": toInteger(true, true),

		"fneg":              withSign(func(o *operation) *term.Term { return o.Not(o.Negative(o.x)) }),
		"@fabs":             withSign(func(o *operation) *term.Term { return o.False }),
		"@copysign":         withSign(func(o *operation) *term.Term { return o.withAnyZero(o.Float(o.from, o.y)).Negative }),
		"@arithmetic.fence": withSign(func(o *operation) *term.Term { return o.Negative(o.x) }),
		"fcmp": func(o *operation) {
			x := o.floats()
			o.Bits = o.FromBool(x[0].Satisfies(o.Instruction.Predicate, x[1]))
		},
		"@is.fpclass": func(o *operation) { o.Bits = o.FromBool(o.Float(o.from, o.x).InClasses(o.y)) },
	}
	for name := range strings.FieldsSeq("sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow") {
		table["@"+name] = arithmetic(elementary)
	}
	table["@powi"], table["@ldexp"] = withInteger, withInteger
	return table
}

// check makes the result poison if a flag rules out the number.
func (o *operation) check(f Float) {
	o.promise(ir.NoNaNs, f.IsNaN)
	o.promise(ir.NoInfs, f.isInfinite)
}

func (o *operation) operandBits() *term.Term {
	var all []*term.Term
	for _, l := range o.in {
		all = append(all, l.Bits)
	}
	return o.Join(all...)
}

// withAnyZero gives a zero either sign, under nsz.
func (o *operation) withAnyZero(f Float) Float {
	if loose := o.And(o.has(ir.NoSignedZeros), f.isZero()); !loose.IsFalse() {
		sign := o.choose(choice{origin: "sign", site: o.Site, operands: o.operandBits(), lane: o.lane}, 1, false)
		return f.with(o.If(loose, o.Is(sign, 1), f.Negative), f.Magnitude)
	}
	return f
}

func (f Float) flushedIf(when, positive *term.Term) Float {
	return chooseFloat(f.b.And(when, f.isDenormal()), f.with(f.b.And(f.Negative, f.b.Not(positive)), f.power(0)), f)
}

// flushed returns a result that the function's mode allows to be flushed.
func (o *operation) flushed(f Float) Float {
	if o.Flushing == nil {
		return f
	}
	mode, _ := o.Flushing(o.to)
	return f.flushedIf(o.And(mode.When, o.coin("flushing")), mode.Positive)
}

// floats returns the operands as arithmetic sees them.
func (o *operation) floats() (operands []Float) {
	for _, l := range o.in {
		f := o.Float(o.from, l.Bits)
		if o.check(f); o.Flushing != nil {
			_, mode := o.Flushing(o.from)
			f = f.flushedIf(mode.When, mode.Positive)
		}
		operands = append(operands, f)
	}
	return operands
}

func (f Float) payload() *term.Term { return f.b.Join(f.fraction(), f.b.FromBool(f.Negative)) }

// anyNaN returns a NaN of either sign: the preferred one, or one of the operands, quieted or not.
func (o *operation) anyNaN(like Float, operands []Float) Float {
	c := choice{kind: payload, origin: fmt.Sprint("nan", like.Format), site: o.Site, operands: o.operandBits(), lane: o.lane}
	for _, x := range operands {
		c.likely = append(c.likely, x.payload())
	}
	chosen := o.choose(c, like.Fraction+1, false)
	fraction, quiet, allowed := o.Extract(chosen, 0, like.Fraction), o.Const(ir.SignedMin(like.Fraction)), o.False
	for _, x := range operands {
		copied := o.alignFraction(x.fraction(), like.Fraction)
		allowed = o.Or(allowed, o.And(x.IsNaN(), o.Or(o.Eq(fraction, copied), o.Eq(fraction, o.Apply(term.Or, copied, quiet)))))
	}
	fraction = o.If(o.And(allowed, o.Not(o.Is(fraction, 0))), fraction, quiet)
	return like.with(o.Negative(chosen), o.Join(fraction, o.Int(like.Exponent, -1)))
}

// deliver makes the exact result of arithmetic the instruction's.
func (o *operation) deliver(result Float, operands []Float) {
	o.check(result)
	if isNaN := result.IsNaN(); !isNaN.IsFalse() {
		result = chooseFloat(isNaN, o.anyNaN(result, operands), result)
		if o.isSource() && o.Inputs != PartlyUndef && o.operandBits().Varies { // The NaN is chosen once, and not at each use.
			o.suspect(isNaN, "it depends on whether two uses of a NaN that comes of undef can differ")
		}
	}
	result = o.withAnyZero(o.flushed(result))
	o.Bits, o.nans = result.Bits(o.to), append(o.nans, result.payload())
}

func arithmetic(compute func(*operation, []Float) Float) func(*operation) {
	return func(o *operation) {
		operands := o.floats()
		o.deliver(compute(o, operands), operands)
	}
}

func rounding(mode Rounding) func(*operation) {
	return arithmetic(func(_ *operation, x []Float) Float { return x[0].Rounded(mode) })
}

func converted(o *operation, x []Float) Float { return x[0].Converted(FormatOf(o.to)) }

func canonicalize(o *operation) {
	x := o.floats()
	o.suspect(x[0].IsNaN(), "it depends on which NaN is canonical")
	o.deliver(x[0], x)
	result := o.Float(o.to, o.Bits)
	quiet := o.Const(ir.NewInt(result.Magnitude.Width, 1).Shl(result.Fraction - 1))
	o.Bits = result.with(result.Negative, o.If(x[0].IsNaN(), o.Apply(term.Or, result.Magnitude, quiet), result.Magnitude)).Bits(o.to)
}

// keepBits applies the flags to a result that is not computed, and so keeps its payload.
func (o *operation) keepBits() {
	if len(o.Flags) == 0 || !o.to.IsFloat() {
		return
	}
	f := o.Float(o.to, o.Bits)
	if o.check(f); !o.has(ir.NoSignedZeros).IsFalse() {
		o.Bits = o.Join(o.Extract(o.Bits, 0, o.width-1), o.FromBool(o.withAnyZero(f).Negative))
	}
}

func withSign(negative func(*operation) *term.Term) func(*operation) {
	return func(o *operation) {
		for _, l := range o.in {
			o.check(o.Float(o.from, l.Bits))
		}
		o.Bits = o.Join(o.Extract(o.x, 0, o.width-1), o.FromBool(negative(o)))
		o.keepBits()
	}
}

// What the minimum of a number and a NaN is.
const (
	nanWins = iota
	nanLoses
	quietLoses // a signalling one may go either way
)

func floatExtreme(greatest bool, rule int) func(*operation) {
	return arithmetic(func(o *operation, operands []Float) Float {
		x, y := operands[0], operands[1]
		result := chooseFloat(o.If(x.IsNaN(), o.True, o.And(o.Not(y.IsNaN()), o.Eq(x.below(y), o.Truth(greatest)))), y, x)
		spoils := func(f Float) *term.Term { return o.And(f.IsNaN(), o.Or(o.Truth(rule == nanWins), o.Not(f.isQuiet()))) }
		spoilt := o.And(o.Truth(rule != nanLoses), o.Or(spoils(x), spoils(y)))
		if rule == quietLoses {
			spoilt = o.And(spoilt, o.coin("signalling"))
		}
		return result.with(result.Negative, o.If(spoilt, x.nan(), result.Magnitude))
	})
}

func fromInteger(signed bool) func(*operation) {
	return func(o *operation) {
		o.promise(ir.NonNeg, func() *term.Term { return o.Negative(o.x) })
		o.Bits = o.FloatFromInt(FormatOf(o.to), o.x, signed).Bits(o.to)
	}
}

func toInteger(signed, saturates bool) func(*operation) {
	return func(o *operation) {
		x := o.Float(o.from, o.x)
		n, fits := x.Truncated(o.width, signed)
		if o.Bits = n; saturates {
			o.Bits = o.If(fits, n, o.If(x.IsNaN(), o.Int(o.width, 0), o.bound(signed, x.Negative)))
		} else {
			o.poisonIf(o.Not(fits))
		}
	}
}

// unknownFunction returns the result of a function that libraries compute in different ways.
func (o *operation) unknownFunction(like Float, args ...*term.Term) Float {
	o.suspect(o.True, "it depends on what llvm."+o.Intrinsic+" computes")
	all := o.Join(args...)
	bits := o.Call(fmt.Sprint(o.Intrinsic, like.Format, all.Width), like.Width(), all)
	return like.with(o.Negative(bits), o.Extract(bits, 0, bits.Width-1))
}

// withSignOf returns an unknown function of the arguments, negated if x is negative.
func (o *operation) withSignOf(x Float, args ...*term.Term) Float {
	result := o.unknownFunction(x, args...)
	return chooseFloat(x.Negative, result.negated(), result)
}

// argument is the same for all NaNs.
func (f Float) argument() *term.Term { return f.b.If(f.IsNaN(), f.b.Int(f.Width(), -1), f.packed()) }

func elementary(o *operation, operands []Float) Float {
	x, y := operands[0], operands[len(operands)-1]
	if o.Intrinsic == "cos" || o.Intrinsic == "cosh" {
		x = x.with(o.False, x.Magnitude)
		y = x
	}
	if len(operands) == 2 {
		x, y = o.withAnyZero(x), o.withAnyZero(y)
	}
	if slices.Contains([]string{"sin", "tan", "asin", "atan", "sinh", "tanh"}, o.Intrinsic) {
		return chooseFloat(x.IsNaN(), x, o.withSignOf(x, x.with(o.False, x.Magnitude).argument()))
	}
	result := o.unknownFunction(x, x.argument(), y.argument())
	if o.Intrinsic != "pow" {
		return chooseFloat(x.IsNaN(), x, result)
	}
	isOne := func(f Float) *term.Term { return o.And(f.isUnit(), o.Not(f.Negative)) }
	return chooseFloat(o.Or(y.isZero(), isOne(x)), x.with(o.False, x.power(x.Bias())), chooseFloat(isOne(y), x, result))
}

// withInteger is llvm.powi and llvm.ldexp.
func withInteger(o *operation) {
	o.in = o.in[:1]
	operands, n := o.floats(), o.SExt(o.y, max(o.y.Width, 2))
	x := operands[0]
	if o.Intrinsic == "ldexp" {
		size := o.unknownFunction(x, x.with(o.False, x.Magnitude).argument(), n)
		size = chooseFloat(size.IsNaN(), x, size)
		o.deliver(chooseFloat(o.Or(o.Or(o.Is(n, 0), x.isZero()), o.Or(x.IsNaN(), x.isInfinite())), x, x.with(x.Negative, size.Magnitude)), operands)
		return
	}
	base := o.withAnyZero(x)
	base = base.with(o.And(base.Negative, o.Is(o.Extract(n, 0, 1), 1)), base.Magnitude) // an even power has no use for the sign
	power := chooseFloat(o.Is(n, 1), x, o.unknownFunction(x, base.argument(), n))
	o.deliver(chooseFloat(o.Is(n, 0), x.with(o.False, x.power(x.Bias())), power), operands)
}

// FloatCompare returns the result of an fcmp with no flags.
func (m *Machine) FloatCompare(predicate *term.Term, t *ir.Type, x, y *term.Term) *term.Term {
	o := m.operate(&Instruction{Predicate: predicate}, t, ir.I1, Lane{Bits: x, Poison: m.False}, Lane{Bits: y, Poison: m.False})
	laneWise["fcmp"](o)
	return m.Is(o.Bits, 1)
}

// FlushAnyhow gives both runs a denormal mode that may be any.
func (w *World) FlushAnyhow() {
	w.Source.Flushing = func(t *ir.Type) (results, operands Flush) { return w.anyFlush("results", t), w.anyFlush("operands", t) }
	w.Target.Flushing = w.Source.Flushing
}

func (w *World) anyFlush(role string, t *ir.Type) Flush {
	return Flush{w.Var("#flushes"+role+t.Name, term.Bool), w.Var("#positive"+role+t.Name, term.Bool)}
}

// flushing reads a function's denormal modes.
func (w *World) flushing(f *ir.Function) func(*ir.Type) (results, operands Flush) {
	if !f.MayFlushDenormals() {
		return nil
	}
	return func(t *ir.Type) (results, operands Flush) {
		text, given := f.Attrs().Lookup("denormal-fp-math-f32")
		if !given || t != ir.Float {
			if text, given = f.Attrs().Lookup("denormal-fp-math"); !given && !strings.Contains(f.Attrs().String(), "denormal_fpenv") {
				text = "ieee"
			}
		}
		mode := func(word, role string) Flush {
			switch strings.TrimSpace(word) {
			case "ieee":
				return Flush{w.False, w.False}
			case "preserve-sign", "positive-zero":
				return Flush{w.True, w.Truth(strings.Contains(word, "positive"))}
			}
			return w.anyFlush(role, t)
		}
		words := strings.Split(text, ",")
		return mode(words[0], "results"), mode(words[len(words)-1], "operands")
	}
}
