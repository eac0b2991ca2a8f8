// The parsing of floating-point constants.
//
// Every LLVM reads decimals, the bits of a double (0x3FF0000000000000) and the bits of another
// format after its letter (0xH3C00). LLVM 23 adds the bits of any format (f0x3C00), hexadecimal
// fractions (0x1.8p3), +inf, +qnan, +nan(0x1) and +snan(0x1), and rounds a decimal to its type.

package ir

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// floatLetters gives the letter after 0x that marks a constant as written in a type's own format.
var floatLetters = map[*Type]byte{Half: 'H', BFloat: 'R', X86FP80: 'K', FP128: 'L', PPCFP128: 'M'}

const hexDigits = "0123456789abcdefABCDEF"

func isHex(s string) bool { return s != "" && strings.Trim(s, hexDigits) == "" }

func (p *parser) floatLiteral(t *Type) *Value {
	if t.IsFloat() {
		if bits, ok := classicFloatBits(t, p.text); ok {
			if t.Bits == 16 && isFraction(p.text) { // only LLVM 23 prints these as decimals
				return spelledFloat(t, bits, p.text)
			}
			return ConstFloatBits(t, bits)
		}
		if bits, ok := newerFloatBits(t, p.text); ok {
			return spelledFloat(t, bits, p.text)
		}
		if t == PPCFP128 && isFraction(p.text) { // a sum of two doubles, which no analysis looks into
			return opaqueConstant(t, p.text)
		}
	}
	if digits, ok := strings.CutPrefix(p.text, "0x"); ok && digits != "" && !strings.ContainsAny(digits[:1], hexDigits+"HRKLM") {
		p.unknownAt(p.start, "unknown kind of constant %q", p.text[:len("0x")+1])
	}
	p.failAt(p.start, "this is not a valid constant of type %s", t)
	return nil
}

// IsFloatLiteral reports whether text starts as a floating-point number does, in any LLVM's spelling or as inf or nan.
func IsFloatLiteral(text string) bool {
	text = strings.TrimLeft(text, "+-")
	name, _, _ := strings.Cut(text, "(")
	return text != "" && isDigit(text[0]) || strings.HasPrefix(text, "f0x") || slices.Contains([]string{"inf", "nan", "qnan", "snan"}, name)
}

// roundedFloatBits reads any spelling, and rounds a decimal to t. It refuses one that would become infinite or zero.
func roundedFloatBits(t *Type, text string) (Int, bool) {
	switch unsigned := strings.TrimLeft(text, "+-"); {
	case unsigned == "nan":
		return newerFloatBits(t, strings.Replace(text, "nan", "qnan", 1))
	case strings.HasPrefix(text, "0x") && !isFraction(text):
		if bits, exact := classicFloatBits(Double, text); exact && t.Bits > 64 {
			return floatFromDouble(t, bits.word)
		}
		return classicFloatBits(t, text)
	case !isDigit(unsigned[0]):
		return newerFloatBits(t, text)
	case t != PPCFP128:
		magnitude := fractionFloat(t, unsigned)
		significand, _, _ := strings.Cut(strings.ToLower(unsigned), "e")
		if magnitude != nil && (magnitude.Sign() != 0 || !strings.ContainsAny(significand, "123456789")) {
			return IntFromBig(t.Bits, encodeFloat(t, text[0] == '-', magnitude)), true
		}
	default: // A number that needs the second double of the pair is left alone.
		if x, _, err := big.ParseFloat(text, 0, doubleFraction+1, big.ToNearestEven); err == nil && x.Acc() == big.Exact {
			double, accuracy := x.Float64()
			return NewUint(t.Bits, math.Float64bits(double)), accuracy == big.Exact
		}
	}
	return Int{}, false
}

// spelledFloat returns a constant that is printed as it was read.
func spelledFloat(t *Type, bits Int, text string) *Value {
	v := ConstFloatBits(t, bits)
	v.extra.text = text
	return v
}

// classicFloatBits reads the forms that every LLVM has.
func classicFloatBits(t *Type, text string) (Int, bool) {
	digits, hex := strings.CutPrefix(text, "0x")
	switch {
	case hex && digits != "" && digits[0] == floatLetters[t]:
		return nativeFloatBits(t, digits[1:])
	case t.Bits > 64, !hex && (!isFraction(text) || strings.Contains(text, "x")):
		return Int{}, false
	}
	double, err := strconv.ParseUint(digits, 16, 64)
	if !hex {
		var x float64
		if x, err = strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
			err = nil
		}
		double = math.Float64bits(x)
	}
	bits, exact := floatFromDouble(t, double)
	return bits, exact && err == nil
}

func isFraction(text string) bool { return strings.Contains(text, ".") }

// nativeFloatBits reads the digits after 0xH, 0xR, 0xK, 0xL or 0xM.
func nativeFloatBits(t *Type, digits string) (Int, bool) {
	word := func(hex string) (Int, bool) {
		n, err := strconv.ParseUint("0"+hex, 16, 64)
		return NewUint(t.Bits, n), err == nil
	}
	low, high := digits, ""
	switch {
	case t == X86FP80:
		split := min(len(digits), 4)
		high, low = digits[:split], digits[split:]
	case t.Bits == 128 && len(digits) >= 16: // the low word comes first
		low, high = digits[:16], digits[16:]
	case t.Bits == 128:
		low, high = "", digits
	}
	lowBits, lowOK := word(low)
	highBits, highOK := word(high)
	return highBits.Shl(64).Or(lowBits), lowOK && highOK
}

// newerFloatBits reads the forms that LLVM 23 added.
func newerFloatBits(t *Type, text string) (Int, bool) {
	if digits, ok := strings.CutPrefix(text, "f0x"); ok {
		if len(digits) != t.Bits/4 || !isHex(digits) {
			return Int{}, false
		}
		return IntFromBig(t.Bits, hexNumber(digits)), true
	}
	format := t
	if t == PPCFP128 { // the other double of the pair is zero
		format = Double
	}
	var magnitude *big.Int
	if unsigned := strings.TrimLeft(text, "+-"); !isFraction(text) {
		magnitude = specialFloat(format, unsigned)
	} else if t != PPCFP128 {
		magnitude = fractionFloat(t, unsigned)
	}
	if magnitude == nil {
		return Int{}, false
	}
	return IntFromBig(t.Bits, encodeFloat(format, text[0] == '-', magnitude)), true
}

// specialFloat returns the magnitude, as encodeFloat takes it, of an infinity or a NaN, or nil.
func specialFloat(t *Type, text string) *big.Int {
	quiet := fractionBits(t) - 1
	name, argument, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	payload := new(big.Int)
	if name == "nan" || name == "snan" {
		digits, ok := strings.CutPrefix(argument, "0x")
		if !ok || !isHex(digits) {
			return nil
		}
		if payload = hexNumber(digits); payload.BitLen() > quiet || name == "snan" && payload.Sign() == 0 {
			return nil
		}
	}
	switch name {
	case "nan", "qnan":
		payload.SetBit(payload, quiet, 1)
	case "inf", "snan":
	default:
		return nil
	}
	return payload.Or(payload, infiniteMagnitude(t))
}

// fractionFloat returns the magnitude nearest to a decimal or hexadecimal fraction, or nil if that is infinite.
func fractionFloat(t *Type, text string) *big.Int {
	const mostDigits, mostExponentDigits = 20_000, 5 // enough for any fp128; they bound the work
	mark := "eE"
	if strings.HasPrefix(text, "0x") {
		mark = "pP"
	}
	if i := strings.IndexAny(text, mark); len(text) > mostDigits || i >= 0 && len(strings.TrimLeft(text[i+1:], "+-0")) > mostExponentDigits {
		return nil
	}
	x, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil
	}
	if magnitude := nearestMagnitude(t, x); magnitude.Cmp(infiniteMagnitude(t)) < 0 {
		return magnitude
	}
	return nil
}
