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
