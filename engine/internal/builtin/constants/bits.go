package constants

// This file counts, classifies and rearranges the bits of one constant.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func bitFunctions() []*native.Entry {
	return []*native.Entry{
		total("width(a)", "The number of bits in a constant.", "(width a)", ir.Int.Width),
		total("ctpop(a)", "The number of set bits.", "(ctpop a)", ir.Int.OnesCount),
		total("clz(a)", "The number of zeros above the highest set bit; for 0, the width.", "(clz a)", ir.Int.LeadingZeros),
		total("ctz(a)", "The number of zeros below the lowest set bit; for 0, the width.", "(ctz a)", ir.Int.TrailingZeros),
		partial("log2(a)", "The position of the highest set bit; undefined for 0.",
			"(when (not (= a 0)) (- (- (width a) 1) (clz a)))",
			func(a ir.Int) (int, bool) { return a.Width() - 1 - a.LeadingZeros(), !a.IsZero() }),
		total("is_pow2(a)", "Whether exactly one bit is set.", "(is_pow2 a)", ir.Int.IsPowerOf2),
		total("is_negative(a)", "Whether a constant's sign bit is set.", "(slt a 0)", ir.Int.IsNegative),
		total("is_signed_min(a)", "Whether only the sign bit is set.", "(= a (shl 1 (wrap (- (width a) 1) (width a))))", ir.Int.IsSignedMin),
		total("is_signed_max(a)", "Whether all but the sign bit are set.", "(= a (lshr (wrap -1 (width a)) 1))",
			func(a ir.Int) bool { return a.Not().IsSignedMin() }),
		total("is_mask(a)", "Whether the set bits are one run, not empty, that starts at bit 0.",
			"(and (not (= a 0)) (= (bitand a (+ a 1)) 0))",
			func(a ir.Int) bool { return a.Bit(0) && isRun(a) }),
		total("is_shifted_mask(a)", "Whether the set bits are one run, not empty.",
			"(and (not (= a 0)) (= (bitand a (+ (bitor a (- a 1)) 1)) 0))", isRun),
		partial("bswap(a)", "a with its bytes reversed; undefined unless they are an even number.",
			"(when (= (% (width a) 16) 0) (bswap a))", func(a ir.Int) (ir.Int, bool) {
				if a.Width()%16 != 0 {
					return a, false
				}
				return a.ByteSwap(), true
			}),
		total("bitreverse(a)", "a with its bits reversed.", "(bitreverse a)", ir.Int.BitReverse),
	}
}

func isRun(a ir.Int) bool { return a.LeadingZeros()+a.OnesCount()+a.TrailingZeros() == a.Width() }
