package bits

// This file derives the facts of a result from those of its operands.
// The results are not sharpened.

import (
	"math"
	"math/bits"

	"github.com/rewrite/rewrite/ir"
)

func binary(op ir.Op, flags ir.Flags, a, b Facts) Facts {
	switch op {
	case ir.OpAdd:
		return add(flags, a, b)
	case ir.OpSub:
		return subtract(flags, a, b)
	case ir.OpMul:
		return multiply(flags, a, b)
	case ir.OpUDiv, ir.OpSDiv:
		return divide(op, flags, a, b)
	case ir.OpURem, ir.OpSRem:
		return remainder(op, a, b)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return shift(op, flags, a, b)
	}
	return logic(op, a, b)
}

func logic(op ir.Op, a, b Facts) Facts {
	f := unknown(a.Width)
	f.boundSignBits(min(a.SignBits(), b.SignBits()))
	switch {
	case op == ir.OpAnd:
		f.Zero, f.One, f.UMax = a.Zero|b.Zero, a.One&b.One, min(a.UMax, b.UMax)
	case op == ir.OpOr:
		f.Zero, f.One, f.UMin = a.Zero&b.Zero, a.One|b.One, max(a.UMin, b.UMin)
	case b.One == b.signBit() && b.isConstant():
		return sum(a, b, 0)
	case b.One == b.mask():
		return complement(a)
	default:
		f.Zero, f.One = a.Zero&b.Zero|a.One&b.One, a.Zero&b.One|a.One&b.Zero
	}
	return f
}

func complement(a Facts) Facts {
	return Facts{a.Width, a.One, a.Zero, a.mask() - a.UMax, a.mask() - a.UMin, ^a.SMax, ^a.SMin}
}

// sum describes a + b + carry, which wraps.
func sum(a, b Facts, carry uint64) Facts {
	f := unknown(a.Width)
	// A carry is known where the least and the greatest sum agree on it.
	least, most := a.One+b.One+carry, ^a.Zero+^b.Zero+carry
	carries := (least ^ a.One ^ b.One) | ^(most ^ a.Zero ^ b.Zero)
	known := (a.Zero | a.One) & (b.Zero | b.One) & carries
	f.Zero, f.One = known&^least, known&least
	if a.UMax-a.UMin < f.mask()-(b.UMax-b.UMin) {
		f.boundWrapped(a.UMin+b.UMin+carry, a.UMax+b.UMax+carry)
	}
	if uint64(a.SMax-a.SMin) < f.mask()-uint64(b.SMax-b.SMin) {
		f.boundWrapped(uint64(a.SMin+b.SMin)+carry, uint64(a.SMax+b.SMax)+carry)
	}
	return f
}

func add(flags ir.Flags, a, b Facts) Facts {
	f := sum(a, b, 0)
	if flags&ir.NUW != 0 {
		f.boundUnsigned(unsignedSum(a.UMin, b.UMin), unsignedSum(a.UMax, b.UMax))
	}
	f.excludeZero(a.SMax < 0 && b.SMax < 0 && max(a.SMin, b.SMin) > ^int64(a.mask()>>1))
	if flags&ir.NSW != 0 {
		f.boundSigned(signedSum(a.SMin, b.SMin), signedSum(a.SMax, b.SMax))
	}
	return f
}

func subtract(flags ir.Flags, a, b Facts) Facts {
	f := sum(a, complement(b), 1)
	if flags&ir.NUW != 0 {
		f.boundUnsigned(a.UMin-min(a.UMin, b.UMax), a.UMax-min(a.UMax, b.UMin))
	}
	if flags&ir.NSW != 0 {
		f.boundSigned(signedDifference(a.SMin, b.SMax), signedDifference(a.SMax, b.SMin))
	}
	return f
}

func multiply(flags ir.Flags, a, b Facts) Facts {
	f := unknown(a.Width)
	low := lowMask(bits.TrailingZeros64(^((a.Zero | a.One) & (b.Zero | b.One))))
	f.One = a.One * b.One & low
	f.Zero = low&^f.One | lowMask(a.trailingZeros()+b.trailingZeros())
	if most := unsignedProduct(a.UMax, b.UMax); most < f.mask() || flags&ir.NUW != 0 {
		f.boundUnsigned(unsignedProduct(a.UMin, b.UMin), most)
	}
	p, q := signedProduct(a.SMin, b.SMin), signedProduct(a.SMin, b.SMax)
	r, s := signedProduct(a.SMax, b.SMin), signedProduct(a.SMax, b.SMax)
	if least, most := min(p, q, r, s), max(p, q, r, s); f.SMin < least && most < f.SMax || flags&ir.NSW != 0 {
		f.boundSigned(least, most)
	}
	f.excludeZero(a.UMin > 0 && b.UMin > 0 && (flags&(ir.NUW|ir.NSW) != 0 || (a.One|b.One)&1 != 0))
	return f
}

func divide(op ir.Op, flags ir.Flags, a, b Facts) Facts {
	f := unknown(a.Width)
	switch {
	case op == ir.OpUDiv || a.SMin >= 0 && b.SMin >= 0:
		f.boundUnsigned(a.UMin/max(b.UMax, 1), a.UMax/max(b.UMin, 1))
	case b.SMin >= 0 || b.SMax < -1:
		near, far := b.SMin, b.SMax
		if b.SMin >= 0 {
			near, far = max(near, 1), max(far, 1)
		}
		p, q, r, s := a.SMin/near, a.SMin/far, a.SMax/near, a.SMax/far
		f.boundSigned(min(p, q, r, s), max(p, q, r, s))
	case b.SMax < 0 && a.SMax <= 0:
		f.SMin = 0
	case b.SMax < 0 && a.SMin >= 0:
		f.boundSigned(-a.SMax, 0)
	}
	if flags&ir.Exact != 0 {
		f.excludeZero(a.UMin > 0)
		f.Zero = lowMask(max(a.trailingZeros()-bits.TrailingZeros64(b.One), 0))
		f.One = a.One & 1
	}
	return f
}

func remainder(op ir.Op, a, b Facts) Facts {
	f := unknown(a.Width)
	kept := lowMask(b.trailingZeros())
	f.Zero, f.One = a.Zero&kept, a.One&kept
	if op == ir.OpURem {
		f.UMax = min(a.UMax, b.UMax-1)
		return f
	}
	most := max(^b.SMin, max(b.SMax, 1)-1) // the divisor's greatest magnitude, less one
	f.boundSigned(max(min(a.SMin, 0), -most), min(max(a.SMax, 0), most))
	return f
}

func shift(op ir.Op, flags ir.Flags, a, amount Facts) Facts {
	if amount.UMin >= uint64(a.Width) {
		return exactly(a.Width, 0)
	}
	f := unknown(a.Width)
	least, most := int(amount.UMin), int(min(amount.UMax, uint64(a.Width-1)))
	f.Zero, f.One = f.mask(), f.mask()
	for n := least; n <= most && f.Zero|f.One != 0; n++ {
		if uint64(n)&amount.Zero == 0 && amount.One&^uint64(n) == 0 {
			zero, one := shiftBits(op, &a, n)
			f.Zero, f.One = f.Zero&zero, f.One&one
		}
	}
	switch op {
	case ir.OpLShr:
		f.boundUnsigned(a.UMin>>most, a.UMax>>least)
	case ir.OpAShr:
		f.boundSigned(min(a.SMin>>least, a.SMin>>most), max(a.SMax>>least, a.SMax>>most))
	default:
		if flags&ir.NUW != 0 || bits.Len64(a.UMax)+most <= a.Width {
			f.boundUnsigned(unsignedProduct(a.UMin, 1<<least), unsignedProduct(a.UMax, 1<<most))
		}
		if flags&ir.NSW != 0 || most < a.SignBits() {
			f.boundSigned(min(signedShift(a.SMin, least), signedShift(a.SMin, most)),
				max(signedShift(a.SMax, least), signedShift(a.SMax, most)))
		}
	}
	f.excludeZero(op != ir.OpShl && a.One>>most != 0)
	f.excludeZero(a.UMin > 0 && flags&(ir.NUW|ir.NSW|ir.Exact) != 0 || op == ir.OpShl && a.One<<most&a.mask() != 0)
	return f
}

func shiftBits(op ir.Op, a *Facts, n int) (zero, one uint64) {
	switch op {
	case ir.OpShl:
		return a.Zero<<n | lowMask(n), a.One << n
	case ir.OpLShr:
		return a.Zero>>n | ^(a.mask() >> n), a.One >> n
	}
	return uint64(a.signed(a.Zero) >> n), uint64(a.signed(a.One) >> n)
}

func zeroExtend(a Facts, width int) Facts {
	f := unknown(width)
	f.Zero, f.One, f.UMin, f.UMax = a.Zero, a.One, a.UMin, a.UMax
	return f
}

func signExtend(a Facts, width int) Facts {
	f := unknown(width)
	f.Zero, f.One, f.SMin, f.SMax = uint64(a.signed(a.Zero)), uint64(a.signed(a.One)), a.SMin, a.SMax
	f.boundUnsigned(uint64(a.signed(a.UMin))&f.mask(), uint64(a.signed(a.UMax))&f.mask())
	return f
}

func truncate(flags ir.Flags, a Facts, width int) Facts {
	f := unknown(width)
	f.Zero, f.One = a.Zero, a.One
	if flags&ir.NUW != 0 {
		f.boundUnsigned(a.UMin, a.UMax)
	} else if a.UMax-a.UMin < f.mask() {
		f.boundWrapped(a.UMin, a.UMax)
	}
	if flags&ir.NSW != 0 {
		f.boundSigned(a.SMin, a.SMax)
		f.excludeZero(a.UMin > 0)
	} else if uint64(a.SMax-a.SMin) < f.mask() {
		f.boundWrapped(uint64(a.SMin), uint64(a.SMax))
	}
	return f
}

// unaryIntrinsic describes a call on one integer. strict is the flag that makes one input poison.
func unaryIntrinsic(name string, a Facts, strict bool) Facts {
	f := unknown(a.Width)
	spare, possible := 64-a.Width, a.mask()&^a.Zero
	if name == "llvm.ctlz" || name == "llvm.cttz" {
		if f.UMax = uint64(a.Width); strict || a.UMin > 0 {
			f.UMax--
		}
	}
	switch name {
	case "llvm.ctlz":
		f.boundUnsigned(uint64(a.Width-bits.Len64(a.UMax)), uint64(a.Width-bits.Len64(a.UMin)))
		return f
	case "llvm.cttz":
		f.boundUnsigned(uint64(a.trailingZeros()), uint64(bits.TrailingZeros64(a.One)))
		return f
	case "llvm.ctpop":
		f.boundUnsigned(uint64(bits.OnesCount64(a.One)), uint64(bits.OnesCount64(possible)))
	case "llvm.bswap":
		f.Zero, f.One = bits.ReverseBytes64(a.Zero)>>spare, bits.ReverseBytes64(a.One)>>spare
	case "llvm.bitreverse":
		f.Zero, f.One = bits.Reverse64(a.Zero)>>spare, bits.Reverse64(a.One)>>spare
	case "llvm.abs":
		f.Zero, f.One = lowMask(a.trailingZeros()), a.One&(1<<a.trailingZeros())
		f.UMax = max(magnitude(a.SMin), magnitude(a.SMax))
		if a.SMin^a.SMax >= 0 {
			f.UMin = min(magnitude(a.SMin), magnitude(a.SMax))
		}
		if strict {
			f.SMin = 0
		}
	}
	f.excludeZero(a.UMin > 0)
	return f
}

// binaryIntrinsic describes a minimum, a maximum or a saturating sum or difference.
func binaryIntrinsic(name string, a, b Facts) Facts {
	f := unknown(a.Width)
	clamp := func(n int64) int64 { return min(max(n, f.SMin), f.SMax) }
	switch name {
	case "llvm.uadd.sat":
		f.boundUnsigned(min(unsignedSum(a.UMin, b.UMin), f.mask()), unsignedSum(a.UMax, b.UMax))
	case "llvm.usub.sat":
		f.boundUnsigned(a.UMin-min(a.UMin, b.UMax), a.UMax-min(a.UMax, b.UMin))
	case "llvm.sadd.sat":
		f.boundSigned(clamp(signedSum(a.SMin, b.SMin)), clamp(signedSum(a.SMax, b.SMax)))
	case "llvm.ssub.sat":
		f.boundSigned(clamp(signedDifference(a.SMin, b.SMax)), clamp(signedDifference(a.SMax, b.SMin)))
	case "llvm.umin":
		f = either(a, b)
		f.UMax = min(a.UMax, b.UMax)
	case "llvm.umax":
		f = either(a, b)
		f.UMin = max(a.UMin, b.UMin)
	case "llvm.smin":
		f = either(a, b)
		f.SMax = min(a.SMax, b.SMax)
	case "llvm.smax":
		f = either(a, b)
		f.SMin = max(a.SMin, b.SMin)
	}
	return f
}

// funnel describes the high half of a:b shifted left by n, which is at most the width.
func funnel(a, b Facts, n int) Facts {
	f := unknown(a.Width)
	f.Zero, f.One = a.Zero<<n|b.Zero>>(a.Width-n), a.One<<n|b.One>>(a.Width-n)
	return f
}

// The arithmetic below saturates at the ends of a word.

func unsignedSum(a, b uint64) uint64 { return a + min(b, math.MaxUint64-a) }

func unsignedProduct(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

func signedSum(a, b int64) int64 {
	if s := a + b; (s > a) == (b > 0) {
		return s
	}
	return math.MaxInt64 ^ b>>63
}

func signedDifference(a, b int64) int64 { return ^signedSum(^a, b) }

func magnitude(a int64) uint64 { return uint64(a ^ a>>63 - a>>63) }

// withSign gives size the sign of like.
func withSign(size uint64, like int64) int64 {
	if like < 0 {
		return -int64(min(size, 1<<63))
	}
	return int64(min(size, math.MaxInt64))
}

func signedProduct(a, b int64) int64 {
	return withSign(unsignedProduct(magnitude(a), magnitude(b)), a^b)
}

func signedShift(a int64, n int) int64 { return withSign(unsignedProduct(magnitude(a), 1<<n), a) }
