// Exact conversion between doubles, which is how LLVM spells most floating-point
// constants, and the bits of the other formats. NaN payloads are kept.

package ir

import (
	"math/big"
	"math/bits"
)

const (
	doubleFraction = 52
	doubleBias     = 1023
	doubleSpecial  = 0x7ff // the exponent of infinities and NaNs
)

// fractionBits returns how many bits follow the binary point in format t.
func fractionBits(t *Type) int {
	switch t {
	case Half:
		return 10
	case BFloat:
		return 7
	case Float:
		return 23
	case X86FP80:
		return 63
	case FP128:
		return 112
	}
	return doubleFraction
}

// floatToDouble widens a value of a format no wider than double.
func floatToDouble(t *Type, x uint64) uint64 {
	if t == Double {
		return x
	}
	width := fractionBits(t)
	special := 1<<(t.Bits-1-width) - 1
	sign, exponent, fraction := x>>(t.Bits-1)<<63, int(x>>width)&special, x&(1<<width-1)
	switch {
	case exponent == special:
		exponent = doubleSpecial
	case exponent != 0:
		exponent += doubleBias - special/2
	case fraction != 0:
		shift := width + 1 - bits.Len64(fraction)
		exponent, fraction = doubleBias-special/2+1-shift, fraction<<shift&(1<<width-1)
	}
	return sign | uint64(exponent)<<doubleFraction | fraction<<(doubleFraction-width)
}

// floatFromDouble converts the bits of a double to format t, and reports whether nothing was lost.
func floatFromDouble(t *Type, x uint64) (Int, bool) {
	if t == Double || t == PPCFP128 { // the latter is a pair of doubles, the larger in the low bits
		return NewUint(t.Bits, x), true
	}
	if t.Bits > 64 {
		return widenDouble(t, x), true
	}
	width := fractionBits(t)
	special := 1<<(t.Bits-1-width) - 1
	exponent, fraction := int(x>>doubleFraction)&doubleSpecial, x&(1<<doubleFraction-1)
	if exponent == doubleSpecial {
		exponent = special
	} else if exponent += special/2 - doubleBias; exponent <= 0 {
		exponent, fraction = 0, (fraction|1<<doubleFraction)>>(1-exponent)
	}
	narrow := x>>63<<(t.Bits-1) | uint64(exponent&special)<<width | fraction>>(doubleFraction-width)
	return NewUint(t.Bits, narrow), floatToDouble(t, narrow) == x
}

// widenDouble converts to x86_fp80 or fp128, which both have 15 bits of exponent.
func widenDouble(t *Type, x uint64) Int {
	const special, bias = 0x7fff, 0x3fff
	exponent, fraction := int(x>>doubleFraction)&doubleSpecial, x&(1<<doubleFraction-1)
	switch {
	case exponent == doubleSpecial:
		exponent = special
	case exponent != 0:
		exponent += bias - doubleBias
	case fraction != 0:
		shift := doubleFraction + 1 - bits.Len64(fraction)
		exponent, fraction = bias-doubleBias+1-shift, fraction<<shift&(1<<doubleFraction-1)
	}
	if t == X86FP80 && exponent != 0 {
		fraction |= 1 << doubleFraction // this format stores the leading one
	}
	high := new(big.Int).Lsh(big.NewInt(int64(x>>63<<15)|int64(exponent)), uint(t.Bits-16))
	low := new(big.Int).Lsh(big.NewInt(int64(fraction)), uint(fractionBits(t)-doubleFraction))
	return IntFromBig(t.Bits, high.Or(high, low))
}

// The functions below work on a float's magnitude: its exponent field and then its fraction,
// without the sign or the leading one that x86_fp80 stores. They do not take ppc_fp128.

func exponentBits(t *Type) int {
	if t == X86FP80 {
		return 15
	}
	return t.Bits - 1 - fractionBits(t)
}

// infiniteMagnitude is the magnitude of infinity. Any greater one is a NaN's.
func infiniteMagnitude(t *Type) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1<<exponentBits(t)-1), uint(fractionBits(t)))
}

// nearestMagnitude rounds x, which is not negative, to format t. Ties go to even.
func nearestMagnitude(t *Type, x *big.Rat) *big.Int {
	if x.Sign() == 0 {
		return new(big.Int)
	}
	least := 2 - 1<<(exponentBits(t)-1)
	exponent := max(new(big.Float).SetMode(big.ToZero).SetPrec(2).SetRat(x).MantExp(nil)-1, least)
	// Count x in units of its last place.
	shift := fractionBits(t) - exponent
	top, bottom := new(big.Int).Lsh(x.Num(), uint(max(shift, 0))), new(big.Int).Lsh(x.Denom(), uint(max(-shift, 0)))
	units, rest := top.QuoRem(top, bottom, new(big.Int))
	if order := rest.Lsh(rest, 1).Cmp(bottom); order > 0 || order == 0 && units.Bit(0) == 1 {
		units.Add(units, big.NewInt(1))
	}
	// The leading one, if there is one, adds 1 to the exponent field.
	field := big.NewInt(int64(exponent - least))
	return field.Add(field.Lsh(field, uint(fractionBits(t))), units)
}

// encodeFloat returns the bits of the float that has a sign and a magnitude, which it may change.
func encodeFloat(t *Type, negative bool, magnitude *big.Int) *big.Int {
	if point := fractionBits(t); t == X86FP80 && magnitude.BitLen() > point {
		exponent := new(big.Int).Rsh(magnitude, uint(point))
		magnitude.Add(magnitude, exponent.Lsh(exponent, uint(point))) // move the exponent up by one bit
		magnitude.SetBit(magnitude, point, 1)
	}
	if negative {
		magnitude.SetBit(magnitude, t.Bits-1, 1)
	}
	return magnitude
}
