package peephole

// This file computes with literal vectors, whose lanes may differ.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// laneOperations are the opcodes that lanewise knows.
var laneOperations = map[string]ir.Op{
	"add": ir.OpAdd, "sub": ir.OpSub, "mul": ir.OpMul, "and": ir.OpAnd, "or": ir.OpOr, "xor": ir.OpXor,
	"shl": ir.OpShl, "lshr": ir.OpLShr, "ashr": ir.OpAShr,
}

func literalVectors() []*native.Entry {
	return []*native.Entry{
		native.Field("has_mixed_lanes(v)", "Whether v is a literal vector that is no splat, so that an upper-case name does not match it; see is_literal.",
			func(v *ir.Value) bool { return v.Op == ir.OpAggregate && isLiteral(v) }).Means("(not_undef v)").Implies(native.Vector),
		native.Func3("every_lane(P, a, b)", "Whether a and b are integer literals, and `icmp P a, b` is true in each lane in which neither is poison.", everyLane).
			Means("(and (not_undef a) (and (not_undef b) (known (compare P a b))))"),
		native.Func3("lanewise(op, a, b)", `The literal that "add", "sub", "mul", "and", "or", "xor", "shl", "lshr" or "ashr" gives for two integer literals; undefined if a lane shifts too far.`, lanewise).
			Means(`(value (type a) (= result (if (= op "add") (+ a b) (if (= op "sub") (- a b) (if (= op "mul") (* a b)
				(if (= op "and") (bitand a b) (if (= op "or") (bitor a b) (if (= op "xor") (bitxor a b)
				(if (= op "shl") (shl a b) (if (= op "lshr") (lshr a b) (ashr a b)))))))))))`),
	}
}

func areIntegerLiterals(a, b *ir.Value) bool {
	return a.Type == b.Type && a.Type.Scalar().IsInt() && isLiteralOrPoison(a) && isLiteralOrPoison(b)
}

func isLiteralOrPoison(v *ir.Value) bool { return v.Op == ir.OpPoison || isLiteral(v) }

func everyLane(_ *native.Context, pred ir.Pred, a, b *ir.Value) bool {
	if pred >= ir.PredFFalse || !areIntegerLiterals(a, b) {
		return false
	}
	holds := func(a, b *ir.Value) bool {
		x, isX := a.Int()
		y, isY := b.Int()
		return !isX || !isY || pred.Holds(x, y)
	}
	if a.Op != ir.OpAggregate && b.Op != ir.OpAggregate {
		return holds(a, b)
	}
	for i := range int(a.Type.Len) {
		if !holds(a.Element(i), b.Element(i)) {
			return false
		}
	}
	return true
}

func lanewise(c *native.Context, name string, a, b *ir.Value) *ir.Value {
	op, known := laneOperations[name]
	if !known || !areIntegerLiterals(a, b) {
		return nil
	}
	shifts := op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr
	if shifts && !everyLane(c, ir.PredULT, b, ir.ConstInt64(b.Type, int64(b.Type.Scalar().Bits))) {
		return nil
	}
	return c.Func.FoldOperation(op, a.Type, a, b)
}
