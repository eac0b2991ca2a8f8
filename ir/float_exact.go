// This file computes with floating-point numbers of any format, before they are rounded.

package ir

import (
	"math"
	"math/big"
)

const (
	quietNaN = 0x7ff8 << 48 // the double that any operation may give when its result is a NaN

	exactDigits  = 256 // hold a product of two significands of any format
	payloadWidth = 112 // the widest fraction
)

// An exactFloat is a number, an infinity or a NaN. Its operations take no NaN, and change no operand.
type exactFloat struct {
	*big.Float     // nil for a NaN
	payload    Int // the fraction of a NaN, aligned at the top
	negative   bool
}

func preferredNaN() exactFloat { return exactFloat{payload: SignedMin(payloadWidth)} }

func signedZero(negative bool) exactFloat {
	return exactFloat{Float: withSign(new(big.Float), negative)}
}

func withSign(x *big.Float, negative bool) *big.Float {
	if x.Signbit() != negative {
		x.Neg(x)
	}
	return x
}

func whole(n int) *big.Float { return new(big.Float).SetInt64(int64(n)) }

func scaled(x *big.Float, exponent int) *big.Float { return new(big.Float).SetMantExp(x, exponent) }

// leastExponent returns the power of two of the least normal number of format t.
func leastExponent(t *Type) int {
	if t == PPCFP128 {
		t = Double
	}
	return 2 - 1<<(exponentBits(t)-1)
}

func (x exactFloat) isNaN() bool       { return x.Float == nil }
func (x exactFloat) isSignaling() bool { return x.isNaN() && !x.payload.IsNegative() }

func (x exactFloat) isDenormalIn(t *Type) bool {
	return !x.isNaN() && !x.IsInf() && x.Sign() != 0 && x.MantExp(nil) <= leastExponent(t)
}

// decodeFloat fails for an unusual ppc_fp128, and for an x86_fp80 with the wrong leading bit.
func decodeFloat(v *Value) (exactFloat, bool) {
	t := v.Type.Scalar()
	bits, _ := v.FloatBits()
	if t == PPCFP128 {
		return decodePair(ConstFloatBits(Double, bits.Trunc(64)), ConstFloatBits(Double, bits.LShr(64).Trunc(64)))
	}
	point := fractionBits(t)
	field := int(bits.Shl(1).LShr(t.Bits - exponentBits(t)).Trunc(16).word)
	fraction := bits.Trunc(point)
	switch {
	case t == X86FP80 && bits.Bit(point) != (field != 0):
		return exactFloat{}, false
	case field < 1<<exponentBits(t)-1:
		units := fraction.Big()
		units = new(big.Int).SetBit(units, point, uint(min(field, 1)))
		size := scaled(new(big.Float).SetInt(units), max(field, 1)-1+leastExponent(t)-point)
		return exactFloat{Float: withSign(size, bits.IsNegative())}, true
	case fraction.IsZero():
		return exactFloat{Float: new(big.Float).SetInf(bits.IsNegative())}, true
	}
	return exactFloat{payload: fraction.ZExt(payloadWidth).Shl(payloadWidth - point), negative: bits.IsNegative()}, true
}

// decodePair reads a ppc_fp128. It fails unless the second double only adds a few digits to the first.
func decodePair(first, second *Value) (exactFloat, bool) {
	high, _ := decodeFloat(first)
	low, _ := decodeFloat(second)
	if low.isNaN() || high.isNaN() || low.IsInf() || low.Sign() == 0 {
		return high, !low.isNaN() && low.Sign() == 0
	}
	sum := high.plus(low)
	return sum, !high.IsInf() && sum.MinPrec() <= exactDigits/2 && sum.roundedTo(Double).Cmp(high.Float) == 0
}

// roundedTo returns the number of format t that is nearest to x, ties to even. It does not round to ppc_fp128.
func (x exactFloat) roundedTo(t *Type) exactFloat { return x.roundedBy(t, "roundeven") }

// roundedBy rounds in the direction of the intrinsic of that name. Any overflow gives an infinity.
func (x exactFloat) roundedBy(t *Type, name string) exactFloat {
	if x.isNaN() || x.IsInf() || t == PPCFP128 {
		return x
	}
	last := max(x.MantExp(nil)-1, leastExponent(t)) - fractionBits(t) // the weight of the last bit kept
	nearest := scaled(roundToWhole(scaled(x.Float, -last), name), last)
	if nearest.MantExp(nil) > 2-leastExponent(t) {
		nearest.SetInf(x.Signbit())
	}
	return exactFloat{Float: nearest}
}

// constant encodes a number of format t. It returns nil for a ppc_fp128 that is no double.
func (x exactFloat) constant(t *Type) *Value {
	if t == PPCFP128 {
		if x.isNaN() {
			return nil
		}
		nearest, accuracy := x.Float64()
		if accuracy != big.Exact {
			return nil
		}
		return ConstFloatBits(t, NewUint(t.Bits, math.Float64bits(nearest)))
	}
	magnitude, negative := infiniteMagnitude(t), x.negative
	if x.isNaN() {
		magnitude.Or(magnitude, x.payload.LShr(payloadWidth-fractionBits(t)).Big())
	} else if negative = x.Signbit(); !x.IsInf() {
		size, _ := x.Rat(nil)
		magnitude = nearestMagnitude(t, size.Abs(size))
	}
	return ConstFloatBits(t, IntFromBig(t.Bits, encodeFloat(t, negative, magnitude)))
}

// roundToWhole rounds x as the intrinsic of that name does.
func roundToWhole(x *big.Float, name string) *big.Float {
	if x.IsInf() || x.IsInt() {
		return x
	}
	n, _ := x.Int(nil)
	rest := new(big.Float).Sub(x, new(big.Float).SetInt(n))
	order := rest.Abs(rest).Cmp(big.NewFloat(0.5))
	away := order > 0 || order == 0 && (name == "round" || n.Bit(0) == 1)
	switch name {
	case "floor", "ceil", "trunc":
		away = name == "floor" && x.Signbit() || name == "ceil" && !x.Signbit()
	}
	if n.Abs(n); away {
		n.Add(n, big.NewInt(1))
	}
	return withSign(new(big.Float).SetInt(n), x.Signbit())
}

func truncating() *big.Float { return new(big.Float).SetPrec(exactDigits).SetMode(big.ToZero) }

// sticky appends a set bit to a result that was cut short, so that it rounds as the exact one would.
func sticky(x *big.Float, exact bool) exactFloat {
	if !exact {
		x.SetPrec(x.Prec()+1).Add(x, scaled(whole(x.Sign()), x.MantExp(nil)-int(x.Prec())))
	}
	return exactFloat{Float: x}
}

func (x exactFloat) plus(y exactFloat) exactFloat {
	if x.IsInf() && y.IsInf() && x.Signbit() != y.Signbit() {
		return preferredNaN()
	}
	sum := truncating().Add(x.Float, y.Float)
	return sticky(sum, sum.Acc() == big.Exact)
}

func (x exactFloat) times(y exactFloat) exactFloat {
	if x.IsInf() && y.Sign() == 0 || x.Sign() == 0 && y.IsInf() {
		return preferredNaN()
	}
	return exactFloat{Float: truncating().Mul(x.Float, y.Float)}
}

func (x exactFloat) over(y exactFloat) exactFloat {
	if x.IsInf() && y.IsInf() || x.Sign() == 0 && y.Sign() == 0 {
		return preferredNaN()
	}
	quotient := truncating().Quo(x.Float, y.Float)
	return sticky(quotient, quotient.Acc() == big.Exact)
}

func (x exactFloat) modulo(y exactFloat) exactFloat {
	if x.IsInf() || y.Sign() == 0 {
		return preferredNaN()
	} else if y.IsInf() {
		return x
	}
	unit := min(x.MantExp(nil), y.MantExp(nil)) - exactDigits
	top, _ := scaled(x.Float, -unit).Int(nil)
	bottom, _ := scaled(y.Float, -unit).Int(nil)
	return exactFloat{Float: withSign(scaled(new(big.Float).SetInt(top.Rem(top, bottom)), unit), x.Signbit())}
}

func (x exactFloat) root() exactFloat {
	if x.Sign() < 0 {
		return preferredNaN()
	} else if x.Sign() == 0 || x.IsInf() {
		return x
	}
	unit := x.MantExp(nil)/2 - exactDigits
	square, _ := scaled(x.Float, -2*unit).Int(nil)
	root := new(big.Int).Sqrt(square)
	return sticky(scaled(new(big.Float).SetInt(root), unit), new(big.Int).Mul(root, root).Cmp(square) == 0)
}
