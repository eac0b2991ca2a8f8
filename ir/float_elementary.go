// This file computes exp, log, sin and their like by series, for formats no wider than double.
// A library may be a last digit away from these results, which are correctly rounded.

package ir

import (
	"math"
	"math/big"
	"sync"
)

const (
	seriesDigits  = 384 // are computed
	trustedDigits = 224 // are kept, which makes a result such as log2(8) exact
	maxAngle      = 1 << 64
	maxLogarithm  = 1 << 11 // e to this power overflows a double
)

func precise() *big.Float { return new(big.Float).SetPrec(seriesDigits) }

func sumOf(x, y *big.Float) *big.Float        { return precise().Add(x, y) }
func differenceOf(x, y *big.Float) *big.Float { return precise().Sub(x, y) }
func productOf(x, y *big.Float) *big.Float    { return precise().Mul(x, y) }
func quotientOf(x, y *big.Float) *big.Float   { return precise().Quo(x, y) }

var (
	logOfTwo  = sync.OnceValue(func() *big.Float { return scaled(inverseTangentSeries(quotientOf(whole(1), whole(3)), 1), 1) })
	logOfTen  = sync.OnceValue(func() *big.Float { return logarithm(whole(10)) })
	rightTurn = sync.OnceValue(func() *big.Float { return scaled(arctangent(whole(1)), 1) })
)

// An elementaryFunction is given twice. The host's is asked only for what IEEE 754 fixes: the results
// for zeros and infinities, and whether there is a result.
type elementaryFunction struct {
	host   func(x, y float64) float64
	series func(x, y *big.Float) *big.Float
}

var elementaryFunctions = sync.OnceValue(func() map[string]elementaryFunction {
	unary := func(host func(float64) float64, series func(*big.Float) *big.Float) elementaryFunction {
		return elementaryFunction{func(x, _ float64) float64 { return host(x) }, func(x, _ *big.Float) *big.Float { return series(x) }}
	}
	cosine := func(x *big.Float) *big.Float { return sine(sumOf(x, rightTurn())) }
	otherSide := func(x *big.Float) *big.Float { return precise().Sqrt(differenceOf(whole(1), productOf(x, x))) }
	coshOf := func(x *big.Float) *big.Float { return scaled(sumOf(exponential(x), exponential(precise().Neg(x))), -1) }
	return map[string]elementaryFunction{
		"exp":   unary(math.Exp, exponential),
		"exp2":  unary(math.Exp2, func(x *big.Float) *big.Float { return exponential(productOf(x, logOfTwo())) }),
		"exp10": unary(math.Exp, func(x *big.Float) *big.Float { return exponential(productOf(x, logOfTen())) }),
		"log":   unary(math.Log, logarithm),
		"log2":  unary(math.Log, func(x *big.Float) *big.Float { return quotientOf(logarithm(x), logOfTwo()) }),
		"log10": unary(math.Log, func(x *big.Float) *big.Float { return quotientOf(logarithm(x), logOfTen()) }),
		"sin":   unary(math.Sin, sine),
		"cos":   unary(math.Cos, cosine),
		"tan":   unary(math.Tan, func(x *big.Float) *big.Float { return quotientOf(sine(x), cosine(x)) }),
		"asin":  unary(math.Asin, func(x *big.Float) *big.Float { return angle(x, otherSide(x)) }),
		"acos":  unary(math.Acos, func(x *big.Float) *big.Float { return angle(otherSide(x), x) }),
		"atan":  unary(math.Atan, arctangent),
		"sinh":  unary(math.Sinh, hyperbolicSine),
		"cosh":  unary(math.Cosh, coshOf),
		"tanh":  unary(math.Tanh, func(x *big.Float) *big.Float { return quotientOf(hyperbolicSine(x), coshOf(x)) }),
		"atan2": {math.Atan2, angle},
		"pow":   {math.Pow, power},
	}
})

// elementary computes the intrinsic of that name. For one with a single argument, y is x.
func elementary(name string, x, y *big.Float) (exactFloat, bool) {
	function, ok := elementaryFunctions()[name]
	if !ok {
		return exactFloat{}, false
	}
	a, _ := x.Float64()
	b, _ := y.Float64()
	switch special := function.host(a, b); {
	case math.IsNaN(special):
		return preferredNaN(), true
	case a == 0 || b == 0 || x.IsInf() || y.IsInf():
		return exactFloat{Float: big.NewFloat(special)}, true
	case math.Abs(a) > maxAngle && (name == "sin" || name == "cos" || name == "tan"):
		return exactFloat{}, false
	}
	return exactFloat{Float: new(big.Float).SetPrec(trustedDigits).Set(function.series(x, y))}, true
}

// series adds terms until they no longer count. Term n is the one before times ratio * top / bottom.
func series(first, ratio *big.Float, factor func(n int) (top, bottom int)) *big.Float {
	sum, term := precise().Set(first), precise().Set(first)
	for n := 1; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-seriesDigits; n++ {
		top, bottom := factor(n)
		term.Quo(term.Mul(term.Mul(term, ratio), whole(top)), whole(bottom))
		sum.Add(sum, term)
	}
	return sum
}

// sineSeries gives sin(x) for the sign -1, and sinh(x) for 1.
func sineSeries(x *big.Float, sign int) *big.Float {
	return series(x, productOf(x, x), func(n int) (int, int) { return sign, 2 * n * (2*n + 1) })
}

// inverseTangentSeries gives atan(x) for the sign -1, and atanh(x) for 1. It needs a small x.
func inverseTangentSeries(x *big.Float, sign int) *big.Float {
	return series(x, productOf(x, x), func(n int) (int, int) { return sign * (2*n - 1), 2*n + 1 })
}

// reduced returns the multiple of the period that is nearest to x, and what remains.
func reduced(x, period *big.Float) (*big.Int, *big.Float) {
	count := roundToWhole(quotientOf(x, period), "round")
	n, _ := count.Int(nil)
	return n, differenceOf(x, productOf(count, period))
}

func exponential(x *big.Float) *big.Float {
	if precise().Abs(x).Cmp(whole(maxLogarithm)) > 0 {
		x = whole(x.Sign() * maxLogarithm)
	}
	n, rest := reduced(x, logOfTwo())
	return scaled(series(whole(1), rest, func(n int) (int, int) { return 1, n }), int(n.Int64()))
}

func logarithm(x *big.Float) *big.Float {
	exponent := productOf(x, big.NewFloat(0.75)).MantExp(nil)
	rest := scaled(x, -exponent) // from 2/3 to 4/3
	half := inverseTangentSeries(quotientOf(differenceOf(rest, whole(1)), sumOf(rest, whole(1))), 1)
	return sumOf(scaled(half, 1), productOf(whole(exponent), logOfTwo()))
}

// power needs a whole y if x is negative.
func power(x, y *big.Float) *big.Float {
	size := exponential(productOf(y, logarithm(precise().Abs(x))))
	return withSign(size, x.Signbit() && !scaled(y, -1).IsInt())
}

func sine(x *big.Float) *big.Float {
	n, rest := reduced(x, scaled(rightTurn(), 1))
	if n.Bit(0) == 1 {
		rest.Neg(rest)
	}
	return sineSeries(rest, -1)
}

func hyperbolicSine(x *big.Float) *big.Float {
	if x.MantExp(nil) <= 0 {
		return sineSeries(x, 1)
	}
	return scaled(differenceOf(exponential(x), exponential(precise().Neg(x))), -1)
}

func arctangent(x *big.Float) *big.Float {
	const halvings = 4
	for range halvings {
		x = quotientOf(x, sumOf(whole(1), precise().Sqrt(sumOf(whole(1), productOf(x, x)))))
	}
	return scaled(inverseTangentSeries(x, -1), halvings)
}

// angle is atan2, for a point that is not the origin.
func angle(y, x *big.Float) *big.Float {
	if x.Sign() == 0 {
		return withSign(precise().Set(rightTurn()), y.Signbit())
	} else if x.Sign() > 0 {
		return arctangent(quotientOf(y, x))
	}
	return sumOf(arctangent(quotientOf(y, x)), withSign(scaled(rightTurn(), 1), y.Signbit()))
}
