package constants

// This file computes and compares constants.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func arithmetic() []*native.Entry {
	nonZero := func(_, b ir.Int) bool { return !b.IsZero() }
	inRange := func(a, b ir.Int) bool { return !b.IsZero() && !a.SDivOverflows(b) }
	return []*native.Entry{
		binary("+(a, b)", "The sum, which wraps.", "(+ a b)", ir.Int.Add),
		binary("-(a, b)", "The difference, which wraps.", "(- a b)", ir.Int.Sub),
		binary("*(a, b)", "The product, which wraps.", "(* a b)", ir.Int.Mul),
		total("-(a)", "The negation, which wraps.", "(neg a)", ir.Int.Neg),
		total("abs(a)", "The magnitude of signed a. The least signed constant is its own.", "(if (slt a 0) (neg a) a)", ir.Int.Abs),
		binaryIf("udiv(a, b)", "The unsigned quotient.", "(when (not (= b 0)) (udiv a b))", nonZero, ir.Int.UDiv),
		binaryIf("urem(a, b)", "The unsigned remainder.", "(when (not (= b 0)) (urem a b))", nonZero, ir.Int.URem),
		binaryIf("sdiv(a, b)", "The signed quotient, rounded towards zero; undefined if it overflows.",
			"(when (not (or (= b 0) (and (= b -1) (slt a 0) (= a (neg a))))) (sdiv a b))", inRange, ir.Int.SDiv),
		binaryIf("srem(a, b)", "The signed remainder, which has the sign of a.", "(when (not (= b 0)) (srem a b))", nonZero, ir.Int.SRem),
		shift("shl", "a shifted left.", ir.Int.Shl),
		shift("lshr", "a shifted right, filling with zeros.", ir.Int.LShr),
		shift("ashr", "a shifted right, filling with its sign.", ir.Int.AShr),
		binary("rotl(a, n)", "a rotated left by n modulo its width.",
			"(bitor (shl a (urem n (width a))) (lshr a (- (width a) (urem n (width a)))))",
			func(a, n ir.Int) ir.Int { return rotateLeft(a, turns(n)) }),
		binary("rotr(a, n)", "a rotated right by n modulo its width.",
			"(bitor (lshr a (urem n (width a))) (shl a (- (width a) (urem n (width a)))))",
			func(a, n ir.Int) ir.Int { return rotateLeft(a, a.Width()-turns(n)) }),
		binary("bitand(a, b)", "The bits set in both.", "(bitand a b)", ir.Int.And),
		binary("bitor(a, b)", "The bits set in either.", "(bitor a b)", ir.Int.Or),
		binary("bitxor(a, b)", "The bits set in just one.", "(bitxor a b)", ir.Int.Xor),
		total("bitnot(a)", "a with every bit flipped.", "(bitnot a)", ir.Int.Not),
		binary("umin(a, b)", "The lesser, unsigned.", "(if (ult a b) a b)", func(a, b ir.Int) ir.Int { return pick(a.ULT(b), a, b) }),
		binary("umax(a, b)", "The greater, unsigned.", "(if (ult a b) b a)", func(a, b ir.Int) ir.Int { return pick(a.ULT(b), b, a) }),
		binary("smin(a, b)", "The lesser, signed.", "(if (slt a b) a b)", func(a, b ir.Int) ir.Int { return pick(a.SLT(b), a, b) }),
		binary("smax(a, b)", "The greater, signed.", "(if (slt a b) b a)", func(a, b ir.Int) ir.Int { return pick(a.SLT(b), b, a) }),
	}
}

func comparisons() []*native.Entry {
	primitive := func(name, doc string, f func(a, b ir.Int) bool) *native.Entry {
		return binary(name+"(a, b)", doc, "("+name+" a b)", f)
	}
	mirrored := func(name, doc, other string, f func(a, b ir.Int) bool) *native.Entry {
		return binary(name+"(a, b)", doc, "("+other+" b a)", func(a, b ir.Int) bool { return f(b, a) })
	}
	return []*native.Entry{
		binary("==(a, b)", "Whether they have the same bits.", "(= a b)", ir.Int.Eq),
		primitive("ult", "a < b, unsigned.", ir.Int.ULT),
		primitive("ule", "a <= b, unsigned.", ir.Int.ULE),
		mirrored("ugt", "a > b, unsigned.", "ult", ir.Int.ULT),
		mirrored("uge", "a >= b, unsigned.", "ule", ir.Int.ULE),
		primitive("slt", "a < b, signed.", ir.Int.SLT),
		primitive("sle", "a <= b, signed.", ir.Int.SLE),
		mirrored("sgt", "a > b, signed.", "slt", ir.Int.SLT),
		mirrored("sge", "a >= b, signed.", "sle", ir.Int.SLE),
		primitive("uadd_overflows", "Whether a + b wraps, unsigned.", ir.Int.UAddOverflows),
		primitive("sadd_overflows", "Whether a + b wraps, signed.", ir.Int.SAddOverflows),
		primitive("usub_overflows", "Whether a - b wraps, unsigned.", ir.Int.USubOverflows),
		primitive("ssub_overflows", "Whether a - b wraps, signed.", ir.Int.SSubOverflows),
		primitive("umul_overflows", "Whether a * b wraps, unsigned.", ir.Int.UMulOverflows),
		primitive("smul_overflows", "Whether a * b wraps, signed.", ir.Int.SMulOverflows),
		binaryIf("ushl_overflows(a, n)", "Whether shl(a, n) loses a set bit.",
			"(when (ult n (width a)) (not (= (lshr (shl a n) n) a)))", shiftsWithin,
			func(a, n ir.Int) bool { return a.UShlOverflows(count(n)) }),
		binaryIf("sshl_overflows(a, n)", "Whether shl(a, n) wraps, signed.",
			"(when (ult n (width a)) (not (= (ashr (shl a n) n) a)))", shiftsWithin,
			func(a, n ir.Int) bool { return a.SShlOverflows(count(n)) }),
	}
}

func shift(name, doc string, f func(ir.Int, int) ir.Int) *native.Entry {
	return binaryIf(name+"(a, n)", doc, "(when (ult n (width a)) ("+name+" a n))", shiftsWithin,
		func(a, n ir.Int) ir.Int { return f(a, count(n)) })
}

func shiftsWithin(a, n ir.Int) bool {
	amount, small := n.Uint64()
	return small && amount < uint64(a.Width())
}

// count returns a constant that is known to be less than a width.
func count(n ir.Int) int {
	amount, _ := n.Uint64()
	return int(amount)
}

// turns returns n modulo its width.
func turns(n ir.Int) int { return count(n.URem(ir.NewInt(n.Width(), int64(n.Width())))) }

func rotateLeft(a ir.Int, n int) ir.Int { return a.Shl(n).Or(a.LShr(a.Width() - n)) }

func pick(first bool, a, b ir.Int) ir.Int {
	if first {
		return a
	}
	return b
}
