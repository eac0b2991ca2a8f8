package peephole

// This file offers the known-bits analysis to guards. Its answers hold at the rule's root.

import (
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func factsOf(c *native.Context, v *ir.Value) bits.Facts { return bits.For(&c.Cache).At(v, c.Root) }

// bound declares a function from an integer value to a constant of its width. Past the
// widths that have facts, it gives exact(n) for the constant n, and goes by the known bits of other values.
func bound(form, doc, condition string, fact func(bits.Facts) uint64, exact func(ir.Int) ir.Int, wide func(zero, one ir.Int) ir.Int) *native.Entry {
	return native.Func1(form, doc, func(c *native.Context, v *ir.Value) ir.Int {
		t := v.Type.Scalar()
		if n, ok := v.Int(); ok {
			return exact(n)
		}
		switch {
		case !t.IsInt():
			c.Undefined()
			return ir.Int{}
		case t.Bits > bits.MaxWidth:
			return wide(bits.Wide(v))
		}
		return ir.NewUint(t.Bits, fact(factsOf(c, v)))
	}).Means("(some (width v) " + condition + ")")
}

// property declares a fact that a value may be known to have.
func property(form, doc, condition string, holds func(bits.Facts) bool, exact func(ir.Int) bool) *native.Entry {
	return native.Func1(form, doc, func(c *native.Context, v *ir.Value) bool {
		if n, ok := v.Int(); ok {
			return exact(n)
		}
		f := factsOf(c, v)
		return f.Width != 0 && holds(f)
	}).Means("(known " + condition + ")")
}

func knownBits() []*native.Entry {
	same := func(n ir.Int) ir.Int { return n }
	zeros := func(zero, _ ir.Int) ir.Int { return zero }
	ones := func(_, one ir.Int) ir.Int { return one }
	possible := func(zero, _ ir.Int) ir.Int { return zero.Not() }
	least := func(zero, one ir.Int) ir.Int { return one.Or(ir.SignedMin(one.Width()).And(zero.Not())) }
	most := func(zero, one ir.Int) ir.Int { return least(one, zero).Not() }
	return []*native.Entry{
		bound("known_zeros(v)", "The bits that are sure to be clear in v.", "(= (bitand result v) 0)",
			func(f bits.Facts) uint64 { return f.Zero }, ir.Int.Not, zeros),
		bound("known_ones(v)", "The bits that are sure to be set in v.", "(= (bitand result v) result)",
			func(f bits.Facts) uint64 { return f.One }, same, ones),
		bound("umin_of(v)", "A lower bound of v, unsigned.", "(ule result v)",
			func(f bits.Facts) uint64 { return f.UMin }, same, ones),
		bound("umax_of(v)", "An upper bound of v, unsigned.", "(ule v result)",
			func(f bits.Facts) uint64 { return f.UMax }, same, possible),
		bound("smin_of(v)", "A lower bound of v, signed.", "(sle result v)",
			func(f bits.Facts) uint64 { return uint64(f.SMin) }, same, least),
		bound("smax_of(v)", "An upper bound of v, signed.", "(sle v result)",
			func(f bits.Facts) uint64 { return uint64(f.SMax) }, same, most),
		native.Func1("sign_bits(v)", "How many of v's highest bits are sure to equal its sign bit: at least 1.", signBits).
			Means("(some int (and (<= 1 result) (<= result (clz (if (slt v 0) (bitnot v) v)))))"),
		property("is_non_negative(v)", "Whether v's sign bit is sure to be clear.", "(sle 0 v)",
			func(f bits.Facts) bool { return f.SMin >= 0 }, func(n ir.Int) bool { return !n.IsNegative() }),
		property("is_negative(v)", "Whether v's sign bit is sure to be set.", "(slt v 0)",
			func(f bits.Facts) bool { return f.SMax < 0 }, ir.Int.IsNegative),
		property("is_non_zero(v)", "Whether an integer is sure not to be 0, or a pointer not null.", "(not (= v 0))",
			func(f bits.Facts) bool { return f.UMin > 0 }, func(n ir.Int) bool { return !n.IsZero() }),
		native.Func1("is_pow2(v)", "Whether v is sure to have exactly one bit set.", powerOfTwo(false)).
			Means("(known (and (not (= v 0)) (= (bitand v (- v 1)) 0)))"),
		native.Func1("is_pow2_or_zero(v)", "Whether v is sure to have at most one bit set.", powerOfTwo(true)).
			Means("(known (= (bitand v (- v 1)) 0))"),
		native.Func2("no_common_bits(a, b)", "Whether no bit can be set in both values.", noCommonBits).
			Means("(known (= (bitand a b) 0))"),
		native.Func2("reversal_of(v, unit)", "The value whose groups of unit bits v holds in the opposite order, by shifts, masks and ors.",
			func(_ *native.Context, v *ir.Value, unit int) *ir.Value { return bits.Reversed(v, max(unit, 1)) }).Means("(value (type v) (= (reverse result (if (< unit 1) 1 unit)) v))"),
	}
}

func signBits(c *native.Context, v *ir.Value) int {
	if f := factsOf(c, v); f.Width != 0 {
		return f.SignBits()
	} else if v.Type.Scalar().IsInt() {
		return bits.WideSignBits(v)
	}
	return 1
}

func powerOfTwo(orZero bool) func(*native.Context, *ir.Value) bool {
	return func(c *native.Context, v *ir.Value) bool { return bits.For(&c.Cache).PowerOfTwo(v, c.Root, orZero) }
}

func noCommonBits(c *native.Context, a, b *ir.Value) bool {
	if a.Type != b.Type {
		return false
	}
	if bits.Apart(a, b) {
		return true
	}
	x, y := factsOf(c, a), factsOf(c, b)
	return x.Width != 0 && ^(x.Zero|y.Zero)<<(64-x.Width) == 0
}

func conditions() []*native.Entry {
	implication := func(form, doc, condition string, aHolds, bHolds bool) *native.Entry {
		return native.Func2(form, doc, func(c *native.Context, a, b *ir.Value) bool {
			return bits.For(&c.Cache).Implies(a, aHolds, b, bHolds)
		}).Means("(known " + condition + ")")
	}
	return []*native.Entry{
		native.Func3("always(P, a, b)", "Whether `icmp P a, b` is sure to be true, by bits, ranges and the conditions that hold at the root.",
			func(c *native.Context, pred ir.Pred, a, b *ir.Value) bool {
				return bits.For(&c.Cache).Always(pred, a, b, c.Root)
			}).Means("(known (compare P a b))"),
		implication("implies(a, b)", "Whether the i1 b is sure to be true when a is. An undef that both read counts as one value.",
			"(ule a b)", true, true),
		implication("never_both(a, b)", "Whether two i1 values cannot both be true; see implies.", "(= (bitand a b) 0)", true, false),
		implication("always_either(a, b)", "Whether two i1 values cannot both be false; see implies.", "(not (= (bitor a b) 0))", false, true),
	}
}

func definedness() []*native.Entry {
	return []*native.Entry{
		native.Field("is_not_undef(v)", "Whether every use of v is sure to see the same value, which may be poison.", bits.NotUndef).
			Means("(not_undef v)"),
		native.Field("is_not_poison(v)", "Whether v is sure not to be poison.", bits.NotPoison).Means("(not_poison v)"),
		native.Field("is_well_defined(v)", "Whether v is sure to be neither undef nor poison.",
			func(v *ir.Value) bool { return bits.NotUndef(v) && bits.NotPoison(v) }).Means("(and (not_poison v) (not_undef v))"),
		native.Func2("poison_implies(a, b)", "Whether b is sure to be poison whenever a is.",
			func(_ *native.Context, a, b *ir.Value) bool { return bits.PoisonImplies(a, b) }).Means("(surely (or (not (is_poison a)) (is_poison b)))"),
	}
}
