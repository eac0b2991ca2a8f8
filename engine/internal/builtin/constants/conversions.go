package constants

// This file makes constants, and converts between them and ints.

import (
	"math"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func isWidth(width int) bool { return width >= 1 && width <= ir.MaxIntBits }

func conversions() []*native.Entry {
	entries := []*native.Entry{
		partial("unsigned(a)", "The unsigned value; undefined if an int cannot hold it.", "(unsigned a)", func(a ir.Int) (int, bool) {
			n, small := a.Uint64()
			return int(n), small && n <= math.MaxInt
		}),
		partial("signed(a)", "The signed value; undefined if an int cannot hold it.", "(signed a)", func(a ir.Int) (int, bool) {
			n, small := a.Int64()
			return int(n), small
		}),
		ofWidth("all_ones(width)", "The constant with every bit set.", "(wrap -1 width)", ir.AllOnes),
		ofWidth("signed_min(width)", "The least signed constant.", "(bitnot (lshr (wrap -1 width) 1))", ir.SignedMin),
		ofWidth("signed_max(width)", "The greatest signed constant.", "(lshr (wrap -1 width) 1)", ir.SignedMax),
		mask("low_mask(n, width)", "The constant with its n lowest bits set; n is from 0 to the width.", "shl", ir.LowMask),
		mask("high_mask(n, width)", "The constant with its n highest bits set; n is from 0 to the width.", "lshr",
			func(width, n int) ir.Int { return ir.LowMask(width, width-n).Not() }),
	}
	entries = append(entries, literals("n", "n", func(n int) ir.Int { return ir.NewInt(64, int64(n)) })...)
	entries = append(entries, literals("signed n", "(signed n)", func(n ir.Int) ir.Int { return n })...)
	widens, narrows := func(from, to int) bool { return from <= to }, func(from, to int) bool { return to <= from }
	entries = append(entries, casts("zext", "a widened with zeros", "(<= (width a) width)", "zext", widens, ir.Int.ZExt)...)
	entries = append(entries, casts("sext", "a widened with its sign", "(<= (width a) width)", "sext", widens, ir.Int.SExt)...)
	return append(entries, casts("trunc", "The lowest bits of a", "(<= width (width a))", "zext", narrows, ir.Int.Trunc)...)
}

func ofWidth(form, doc, meaning string, f func(width int) ir.Int) *native.Entry {
	return partial(form, doc, meaning, func(width int) (ir.Int, bool) {
		if !isWidth(width) {
			return ir.Int{}, false
		}
		return f(width), true
	})
}

func mask(form, doc, shift string, f func(width, n int) ir.Int) *native.Entry {
	meaning := "(when (and (<= 0 n) (<= n width)) (bitnot (" + shift + " (wrap -1 width) n)))"
	return partial2(form, doc, meaning, func(n, width int) (ir.Int, bool) {
		if !isWidth(width) || n < 0 || n > width {
			return ir.Int{}, false
		}
		return f(width, n), true
	})
}

// literals declares the functions that give a number a width. The number is an
// int or, for a literal too large for one, a signed constant.
func literals[N any](what, number string, signed func(N) ir.Int) []*native.Entry {
	signedFit := "(= " + number + " (signed (wrap " + number + " width)))"
	eitherFit := "(or " + signedFit + " (= " + number + " (unsigned (wrap " + number + " width))))"
	return []*native.Entry{
		partial2("constant(n, width)", "The constant with the value of "+what+"; undefined unless it fits.",
			"(when "+eitherFit+" (wrap "+number+" width))", func(n N, width int) (ir.Int, bool) {
				if v := signed(n); isWidth(width) && rule.Fits(v, width) {
					return v.SExt(width), true
				}
				return ir.Int{}, false
			}),
		partial2("fits(n, width)", "Whether that many bits hold "+what+", as a signed or an unsigned number.", eitherFit,
			func(n N, width int) (bool, bool) { return rule.Fits(signed(n), width), isWidth(width) }),
		partial2("fits_signed(n, width)", "Whether that many bits hold "+what+" as a signed number.", signedFit,
			func(n N, width int) (bool, bool) { return magnitudeBits(signed(n)) < width, isWidth(width) }),
	}
}

// magnitudeBits counts the bits of signed n that are not copies of its sign.
func magnitudeBits(n ir.Int) int {
	if n.IsNegative() {
		n = n.Not()
	}
	return n.Width() - n.LeadingZeros()
}

// casts declares a change of width, to a number of bits and to those of a type.
func casts(name, doc, condition, primitive string, allowed func(from, to int) bool, f func(ir.Int, int) ir.Int) []*native.Entry {
	meaning := "(when " + condition + " (" + primitive + " a width))"
	cast := func(a ir.Int, width int) (ir.Int, bool) {
		if !isWidth(width) || !allowed(a.Width(), width) {
			return a, false
		}
		return f(a, width), true
	}
	return []*native.Entry{
		partial2(name+"(a, width)", doc+".", meaning, cast),
		partial2(name+"(a, T)", doc+", for an integer type or a vector of one.", "(let width (width T) "+meaning+")",
			func(a ir.Int, t *ir.Type) (ir.Int, bool) {
				if !t.Scalar().IsInt() {
					return a, false
				}
				return cast(a, t.Scalar().Bits)
			}),
	}
}
