package peephole

// This file holds the guard functions of the rules on comparisons and selects.

import (
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func comparisonsAndSelects() []*native.Entry {
	const zero, least = "(- C C)", "(bitnot (lshr (bitnot (- C C)) 1))"
	return []*native.Entry{
		native.Func2("range_start(P, C)", "The first x, counting upwards and wrapping, of those for which `icmp P x, C` holds.", rangeStart).
			Means("(case P eq C ne (+ C 1) ugt (+ C 1) uge C ult " + zero + " ule " + zero + " sgt (+ C 1) sge C slt " + least + " sle " + least + ")"),
		native.Func2("range_end(P, C)", "The x that follows the last of them. It is range_start if the comparison holds of all or none.",
			func(c *native.Context, p ir.Pred, n ir.Int) ir.Int { return rangeStart(c, p.Inverse(), n) }).
			Means("(case P ne C eq (+ C 1) ule (+ C 1) ult C uge " + zero + " ugt " + zero + " sle (+ C 1) slt C sge " + least + " sgt " + least + ")"),
		native.Field("is_low_mask(v)", "Whether v is sure to be 2^k - 1 for some k, which may be 0.", bits.LowMask).
			Means("(known (= (bitand v (+ v 1)) 0))"),
		native.Field("is_high_mask(v)", "Whether v is sure to be -2^k for some k, or 0.", bits.HighMask).
			Means("(known (= (bitand (bitnot v) (+ (bitnot v) 1)) 0))"),
		native.Field("is_undef(v)", "Whether v is the constant undef or the constant poison.",
			func(v *ir.Value) bool { return v.Op == ir.OpUndef || v.Op == ir.OpPoison }).Means("(is_undef v)"),
		native.Field("is_comparison(v)", "Whether v is an icmp or an fcmp.",
			func(v *ir.Value) bool { return v.Op == ir.OpICmp || v.Op == ir.OpFCmp }).Means("(free)"),
		native.Field("has_weights(v)", "Whether a select says which way it usually goes, or that it is unpredictable.",
			func(v *ir.Value) bool { return !v.Metadata("prof").IsNone() || !v.Metadata("unpredictable").IsNone() }).Means("(free)"),
		native.Func4("agree_if_equal(a, b, x, y)", "Whether b is sure to be a, unless a is poison, wherever the integers x and y are equal.", agreeIfEqual).
			Means("(surely (or (is_poison x) (is_poison y) (not (= x y)) (is_poison a) (same a b)))"),
		native.Func3("pointer_order(P, p, q)", "The result of `icmp P p, q`, if they are constant offsets from one base.", pointerOrder).
			Means("(let holds (some bool true) (when (known (= holds (compare P p q))) holds))"),
		native.Func1("is_null_valid(p)", "Whether an object may lie at null in the address space of p.",
			func(c *native.Context, p *ir.Value) bool {
				return p.Type.Scalar() != ir.Ptr || c.Func.Attrs().Has(ir.AttrNullPointerIsValid)
			}).Means("(null_is_valid)"),
	}
}

func rangeStart(c *native.Context, p ir.Pred, n ir.Int) ir.Int {
	switch p {
	case ir.PredEQ, ir.PredUGE, ir.PredSGE:
		return n
	case ir.PredNE, ir.PredUGT, ir.PredSGT:
		return n.Add(ir.NewInt(n.Width(), 1))
	case ir.PredULT, ir.PredULE:
		return ir.NewInt(n.Width(), 0)
	case ir.PredSLT, ir.PredSLE:
		return ir.SignedMin(n.Width())
	}
	c.Undefined()
	return n
}

func pointerOrder(c *native.Context, pred ir.Pred, p, q *ir.Value) bool {
	pBase, pOffset, pInBounds := c.Layout.StripOffsets(p)
	qBase, qOffset, qInBounds := c.Layout.StripOffsets(q)
	if pred.IsUnsigned() && pInBounds && qInBounds { // no object wraps round, so the offsets order as signed
		pred += ir.PredSGT - ir.PredUGT
	} else if pred != ir.PredEQ && pred != ir.PredNE {
		c.Undefined()
	}
	if pBase != qBase {
		c.Undefined()
	}
	return pred.Holds(ir.NewInt(64, pOffset), ir.NewInt(64, qOffset))
}
