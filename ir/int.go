// This file holds Int, the fixed-width integer of constants, guards and analyses.

package ir

import (
	"math/big"
	"math/bits"
	"strconv"
)

// Int is an immutable two's-complement integer of any width. Arithmetic wraps, and
// allocates nothing up to 64 bits. The operands of a binary operation must have the same
// width. Compare with Eq: == is only right up to 64 bits.
type Int struct {
	width int
	word  uint64   // the unsigned value, up to 64 bits
	wide  *big.Int // the unsigned value beyond 64 bits, else nil
}

// NewInt returns v, sign-extended or wrapped to width bits.
func NewInt(width int, v int64) Int {
	if width > 64 {
		return wrapBig(width, big.NewInt(v))
	}
	return NewUint(width, uint64(v))
}

// NewUint returns v, zero-extended or wrapped to width bits.
func NewUint(width int, v uint64) Int {
	if width > 64 {
		return Int{width: width, wide: new(big.Int).SetUint64(v)}
	}
	return Int{width: width, word: v & (1<<uint(width) - 1)}
}

// IntFromBig returns v wrapped to width bits. It neither keeps nor changes v.
func IntFromBig(width int, v *big.Int) Int { return wrapBig(width, new(big.Int).Set(v)) }

// wrapBig is IntFromBig for a v that the caller gives up.
func wrapBig(width int, v *big.Int) Int {
	if v.Sign() < 0 || v.BitLen() > width {
		mask := twoTo(width)
		v.And(v, mask.Sub(mask, big.NewInt(1)))
	}
	if width <= 64 {
		return Int{width: width, word: v.Uint64()}
	}
	return Int{width: width, wide: v}
}

func twoTo(n int) *big.Int { return new(big.Int).SetBit(new(big.Int), n, 1) }

// AllOnes returns the integer with every bit set.
func AllOnes(width int) Int { return NewInt(width, -1) }

// LowMask returns the integer with its n lowest bits set.
func LowMask(width, n int) Int { return AllOnes(width).Shl(n).Not() }

// SignedMin returns the least signed integer, in which only the sign bit is set.
func SignedMin(width int) Int { return NewUint(width, 1).Shl(width - 1) }

// SignedMax returns the greatest signed integer.
func SignedMax(width int) Int { return SignedMin(width).Not() }

// Width returns the number of bits.
func (a Int) Width() int { return a.width }

// Uint64 returns the unsigned value, and whether it fits.
func (a Int) Uint64() (uint64, bool) {
	if a.wide != nil {
		return a.wide.Uint64(), a.wide.IsUint64()
	}
	return a.word, true
}

// Int64 returns the signed value, and whether it fits.
func (a Int) Int64() (int64, bool) {
	if a.wide != nil {
		v := a.SignedBig()
		return v.Int64(), v.IsInt64()
	}
	return a.signedWord(), true
}

func (a Int) signedWord() int64 {
	spare := uint(64 - a.width)
	return int64(a.word<<spare) >> spare
}

// Big returns the unsigned value, which the caller may change.
func (a Int) Big() *big.Int {
	if a.wide != nil {
		return new(big.Int).Set(a.wide)
	}
	return new(big.Int).SetUint64(a.word)
}

// SignedBig returns the signed value, which the caller may change.
func (a Int) SignedBig() *big.Int {
	v := a.Big()
	if a.IsNegative() {
		v.Sub(v, twoTo(a.width))
	}
	return v
}

// String returns the signed value in decimal.
func (a Int) String() string {
	if a.wide != nil {
		return a.SignedBig().String()
	}
	return strconv.FormatInt(a.signedWord(), 10)
}

// Eq reports whether a and b have the same width and bits.
func (a Int) Eq(b Int) bool {
	return a.width == b.width && a.word == b.word && (a.wide == nil || a.wide.Cmp(b.wide) == 0)
}

// IsZero reports whether no bit is set.
func (a Int) IsZero() bool { return a.word == 0 && (a.wide == nil || a.wide.Sign() == 0) }

// IsOne reports whether only the lowest bit is set.
func (a Int) IsOne() bool { return a.word == 1 || a.wide != nil && a.wide.BitLen() == 1 }

// IsAllOnes reports whether every bit is set.
func (a Int) IsAllOnes() bool { return a.OnesCount() == a.width }

// IsNegative reports whether the sign bit is set.
func (a Int) IsNegative() bool { return a.Bit(a.width - 1) }

// IsPowerOf2 reports whether exactly one bit is set.
func (a Int) IsPowerOf2() bool { return a.OnesCount() == 1 }

// IsSignedMin reports whether only the sign bit is set.
func (a Int) IsSignedMin() bool { return a.TrailingZeros() == a.width-1 }

// Bit reports whether bit i is set; bit 0 is the lowest.
func (a Int) Bit(i int) bool {
	if a.wide != nil {
		return i >= 0 && a.wide.Bit(i) != 0
	}
	return a.word>>uint(i)&1 != 0
}

// combine applies a math/big operation to two wide integers.
func (a Int) combine(op func(z, x, y *big.Int) *big.Int, b Int) Int {
	return wrapBig(a.width, op(new(big.Int), a.wide, b.wide))
}

// Add returns a + b.
func (a Int) Add(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Add, b)
	}
	return NewUint(a.width, a.word+b.word)
}

// Sub returns a - b.
func (a Int) Sub(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Sub, b)
	}
	return NewUint(a.width, a.word-b.word)
}

// Mul returns a * b.
func (a Int) Mul(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Mul, b)
	}
	return NewUint(a.width, a.word*b.word)
}

// Neg returns -a.
func (a Int) Neg() Int { return NewUint(a.width, 0).Sub(a) }

// Abs returns the magnitude of signed a. The least signed integer is its own.
func (a Int) Abs() Int {
	if a.IsNegative() {
		return a.Neg()
	}
	return a
}

// UDiv returns the unsigned quotient. Like every division, it panics if b is zero.
func (a Int) UDiv(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Quo, b)
	}
	return NewUint(a.width, a.word/b.word)
}

// URem returns the unsigned remainder.
func (a Int) URem(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Rem, b)
	}
	return NewUint(a.width, a.word%b.word)
}

// SDiv returns the signed quotient, rounded towards zero.
func (a Int) SDiv(b Int) Int {
	quotient := a.Abs().UDiv(b.Abs())
	if a.IsNegative() != b.IsNegative() {
		return quotient.Neg()
	}
	return quotient
}

// SRem returns the signed remainder, which has the sign of a.
func (a Int) SRem(b Int) Int {
	remainder := a.Abs().URem(b.Abs())
	if a.IsNegative() {
		return remainder.Neg()
	}
	return remainder
}

// And returns a & b.
func (a Int) And(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).And, b)
	}
	return Int{width: a.width, word: a.word & b.word}
}

// Or returns a | b.
func (a Int) Or(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Or, b)
	}
	return Int{width: a.width, word: a.word | b.word}
}

// Xor returns a ^ b.
func (a Int) Xor(b Int) Int {
	if a.wide != nil {
		return a.combine((*big.Int).Xor, b)
	}
	return Int{width: a.width, word: a.word ^ b.word}
}

// Not returns a with every bit flipped.
func (a Int) Not() Int { return a.Xor(AllOnes(a.width)) }

// shiftCount caps n at the width, at which every bit has left.
func (a Int) shiftCount(n int) uint { return min(uint(n), uint(a.width)) }

// Shl returns a shifted left. In every shift, a count that is negative or past the width
// acts as the width.
func (a Int) Shl(n int) Int {
	if a.wide != nil {
		return wrapBig(a.width, new(big.Int).Lsh(a.wide, a.shiftCount(n)))
	}
	return NewUint(a.width, a.word<<uint(n))
}

// LShr returns a shifted right, filling with zeros.
func (a Int) LShr(n int) Int {
	if a.wide != nil {
		return wrapBig(a.width, new(big.Int).Rsh(a.wide, a.shiftCount(n)))
	}
	return Int{width: a.width, word: a.word >> uint(n)}
}

// AShr returns a shifted right, filling with its sign.
func (a Int) AShr(n int) Int {
	if a.IsNegative() {
		return a.Not().LShr(n).Not()
	}
	return a.LShr(n)
}

// ULT reports whether a < b, unsigned.
func (a Int) ULT(b Int) bool {
	if a.wide != nil {
		return a.wide.Cmp(b.wide) < 0
	}
	return a.word < b.word
}

// ULE reports whether a <= b, unsigned.
func (a Int) ULE(b Int) bool { return !b.ULT(a) }

// SLT reports whether a < b, signed.
func (a Int) SLT(b Int) bool {
	if a.IsNegative() != b.IsNegative() {
		return a.IsNegative()
	}
	return a.ULT(b)
}

// SLE reports whether a <= b, signed.
func (a Int) SLE(b Int) bool { return !b.SLT(a) }

// ZExt returns a at another width, filling with zeros. A smaller width truncates.
func (a Int) ZExt(width int) Int {
	if a.wide != nil {
		return IntFromBig(width, a.wide)
	}
	return NewUint(width, a.word)
}

// SExt returns a at another width, filling with its sign. A smaller width truncates.
func (a Int) SExt(width int) Int {
	if a.wide != nil {
		return wrapBig(width, a.SignedBig())
	}
	return NewInt(width, a.signedWord())
}

// Trunc returns the lowest bits of a.
func (a Int) Trunc(width int) Int { return a.ZExt(width) }

// OnesCount returns the number of set bits.
func (a Int) OnesCount() int {
	n := bits.OnesCount64(a.word)
	if a.wide != nil {
		for _, word := range a.wide.Bits() {
			n += bits.OnesCount(uint(word))
		}
	}
	return n
}

// LeadingZeros returns the number of zeros above the highest set bit; for zero, the width.
func (a Int) LeadingZeros() int {
	if a.wide != nil {
		return a.width - a.wide.BitLen()
	}
	return a.width - bits.Len64(a.word)
}

// TrailingZeros returns the number of zeros below the lowest set bit; for zero, the width.
func (a Int) TrailingZeros() int {
	switch {
	case a.IsZero():
		return a.width
	case a.wide != nil:
		return int(a.wide.TrailingZeroBits())
	}
	return bits.TrailingZeros64(a.word)
}

// ByteSwap returns a with its bytes in the opposite order. The width is a multiple of 8.
func (a Int) ByteSwap() Int {
	if a.wide != nil {
		return a.mirror(func(b byte) byte { return b })
	}
	return Int{width: a.width, word: bits.ReverseBytes64(a.word) >> uint(64-a.width)}
}

// BitReverse returns a with its bits in the opposite order.
func (a Int) BitReverse() Int {
	if a.wide != nil {
		return a.mirror(bits.Reverse8)
	}
	return Int{width: a.width, word: bits.Reverse64(a.word) >> uint(64-a.width)}
}

// mirror reverses the bytes of a wide integer, passing each through change.
func (a Int) mirror(change func(byte) byte) Int {
	size := (a.width + 7) / 8
	mirrored := make([]byte, size)
	for i, b := range a.wide.FillBytes(make([]byte, size)) {
		mirrored[size-1-i] = change(b)
	}
	v := new(big.Int).SetBytes(mirrored)
	return wrapBig(a.width, v.Rsh(v, uint(size*8-a.width)))
}

// UAddOverflows reports whether a + b wraps, unsigned.
func (a Int) UAddOverflows(b Int) bool { return a.Add(b).ULT(a) }

// SAddOverflows reports whether a + b wraps, signed.
func (a Int) SAddOverflows(b Int) bool {
	return a.IsNegative() == b.IsNegative() && a.Add(b).IsNegative() != a.IsNegative()
}

// USubOverflows reports whether a - b wraps, unsigned.
func (a Int) USubOverflows(b Int) bool { return a.ULT(b) }

// SSubOverflows reports whether a - b wraps, signed.
func (a Int) SSubOverflows(b Int) bool {
	return a.IsNegative() != b.IsNegative() && a.Sub(b).IsNegative() != a.IsNegative()
}

// UMulOverflows reports whether a * b wraps, unsigned.
func (a Int) UMulOverflows(b Int) bool { return !b.IsZero() && !a.Mul(b).UDiv(b).Eq(a) }

// SMulOverflows reports whether a * b wraps, signed.
func (a Int) SMulOverflows(b Int) bool {
	return !b.IsZero() && (a.SDivOverflows(b) || !a.Mul(b).SDiv(b).Eq(a))
}

// SDivOverflows reports whether a / b wraps, signed: the least integer over -1.
func (a Int) SDivOverflows(b Int) bool { return a.IsSignedMin() && b.IsAllOnes() }

// UShlOverflows reports whether shifting a left by n loses a set bit.
func (a Int) UShlOverflows(n int) bool { return !a.Shl(n).LShr(n).Eq(a) }

// SShlOverflows reports whether shifting a left by n changes its signed value other than by 2^n.
func (a Int) SShlOverflows(n int) bool { return !a.Shl(n).AShr(n).Eq(a) }
