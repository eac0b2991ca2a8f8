// Package bits is the known-bits and value-range analysis for integers and pointers. It also finds
// whether a value may be undef or poison. For example, given
//
//	%wide = zext i8 %x to i32
//	%r = shl i32 %wide, 2
//
// it finds that the two lowest bits of %r are clear, and that %r is at most 1020.
//
// Get a function's analysis with [For], and ask about a value with [Analysis.At]. A fact says nothing
// about a value that is poison. For a vector, it holds in every lane that is not poison.
//
// Every question looks at a bounded number of instructions and allocates nothing.
package bits

import (
	"math/bits"
)

// MaxWidth is the widest value that has Facts.
const MaxWidth = 64

// Facts describes the values that an integer may have in three ways: by its known bits, by an unsigned
// range and by a signed range. The ranges include their ends. A Width of 0 means that nothing is known.
type Facts struct {
	Width      int
	Zero, One  uint64 // the bits that are clear, and set, in all of them
	UMin, UMax uint64
	SMin, SMax int64
}

func lowMask(n int) uint64 { return 1<<uint(n) - 1 }

func unknown(width int) Facts {
	mask := lowMask(width)
	return Facts{Width: width, UMax: mask, SMin: ^int64(mask >> 1), SMax: int64(mask >> 1)}
}

func exactly(width int, n uint64) Facts {
	f := Facts{Width: width}
	n &= f.mask()
	f.Zero, f.One, f.UMin, f.UMax, f.SMin, f.SMax = f.mask()&^n, n, n, n, f.signed(n), f.signed(n)
	return f
}

func (f *Facts) mask() uint64    { return lowMask(f.Width) }
func (f *Facts) signBit() uint64 { return 1 << uint(f.Width-1) }

// signed reads the low bits of n as a signed number.
func (f *Facts) signed(n uint64) int64 {
	spare := uint(64 - f.Width)
	return int64(n<<spare) >> spare
}

// isConstant reports whether only one value is possible.
func (f *Facts) isConstant() bool { return f.UMin == f.UMax }

// SignBits returns how many of the highest bits, at least, equal the sign bit.
func (f *Facts) SignBits() int {
	return f.Width - bits.Len64(uint64(f.SMin^f.SMin>>63)|uint64(f.SMax^f.SMax>>63))
}

func (f *Facts) trailingZeros() int { return bits.TrailingZeros64(^f.Zero) }

// sharpened passes what each description knows on to the others. Facts that contradict
// each other describe poison or code that never runs, for which any constant will do.
func (f Facts) sharpened() Facts {
	f.sharpen()
	return f
}

func (f *Facts) isUnknown() bool {
	return f.Zero|f.One|f.UMin == 0 && f.UMax == f.mask() && f.SMax == int64(f.UMax>>1) && f.SMin == ^f.SMax
}

func (f *Facts) sharpen() {
	if f.isUnknown() {
		return
	}
	mask, sign := f.mask(), f.signBit()
	f.Zero, f.One = f.Zero&mask, f.One&mask
	possible := mask &^ f.Zero
	f.boundUnsigned(f.One, possible)
	f.boundSigned(f.signed(f.One|possible&sign), f.signed(possible&^sign|f.One&sign))
	if (f.UMin^f.UMax)&sign == 0 {
		f.boundSigned(f.signed(f.UMin), f.signed(f.UMax))
	}
	if f.SMin^f.SMax >= 0 {
		f.boundUnsigned(uint64(f.SMin)&mask, uint64(f.SMax)&mask)
		f.boundSigned(f.signed(f.UMin), f.signed(f.UMax))
	}
	shared := mask &^ lowMask(bits.Len64(f.UMin^f.UMax))
	f.Zero, f.One = f.Zero|shared&^f.UMin, f.One|shared&f.UMin
	switch {
	case f.Zero&f.One != 0 || f.UMin > f.UMax || f.SMin > f.SMax:
		*f = exactly(f.Width, 0)
	case f.Zero|f.One == mask:
		*f = exactly(f.Width, f.One)
	}
}

func (f *Facts) boundUnsigned(least, most uint64) {
	f.UMin, f.UMax = max(f.UMin, least), min(f.UMax, most)
}

func (f *Facts) boundSigned(least, most int64) {
	f.SMin, f.SMax = max(f.SMin, least), min(f.SMax, most)
}

// boundWrapped keeps the values from first up to last, counting past the greatest if need be.
func (f *Facts) boundWrapped(first, last uint64) {
	first, last = first&f.mask(), last&f.mask()
	switch {
	case first <= last:
		f.boundUnsigned(first, last)
	case f.UMin > last:
		f.UMin = max(f.UMin, first)
	case f.UMax < first:
		f.UMax = min(f.UMax, last)
	}
	switch first, last := f.signed(first), f.signed(last); {
	case first <= last:
		f.boundSigned(first, last)
	case f.SMin > last:
		f.SMin = max(f.SMin, first)
	case f.SMax < first:
		f.SMax = min(f.SMax, last)
	}
}

func (f *Facts) boundSignBits(n int) {
	if n > 1 {
		most := int64(lowMask(f.Width - min(n, f.Width)))
		f.boundSigned(^most, most)
	}
}

// excludeZero records that the value is not zero, if sure.
func (f *Facts) excludeZero(sure bool) {
	if sure {
		f.boundWrapped(1, f.mask())
	}
}

// either describes a value that a or b describes.
func either(a, b Facts) Facts {
	return Facts{
		Width: a.Width, Zero: a.Zero & b.Zero, One: a.One & b.One,
		UMin: min(a.UMin, b.UMin), UMax: max(a.UMax, b.UMax),
		SMin: min(a.SMin, b.SMin), SMax: max(a.SMax, b.SMax),
	}
}
