package peephole

// This file holds the guard functions that follow operands or uses further than a pattern can.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func trees() []*native.Entry {
	return []*native.Entry{
		native.Func2("casts_to_narrow(v, T)", "How many more casts it takes to compute v at the narrower type T instead: at most 1, and negative if some go.",
			func(_ *native.Context, v *ir.Value, t *ir.Type) int { return castPrices{1, 1}.narrowingCost(v, t, 0) }).Means("(some int true)"),
		native.Func4("narrowing_cost(v, T, price, saving)", "The least that it costs to compute v at the narrower type T instead, given the price of a new cast and the saving for one that goes.",
			func(_ *native.Context, v *ir.Value, t *ir.Type, price, saving int) int {
				return castPrices{price, saving}.narrowingCost(v, t, 0)
			}).Means("(some int true)"),
		native.Func1("is_only_written(slot)", "The stores, fills, copies, lifetime markers and GEPs that use a slot, users first; undefined if it has any other use.",
			func(c *native.Context, slot *ir.Value) []*ir.Value {
				writes, ok := appendWrites(nil, slot, 0)
				if !ok || slot.Op != ir.OpAlloca || slot.Flags != 0 {
					c.Undefined()
				}
				return writes
			}),
	}
}

// castPrices say what a new cast costs, and what the removal of one saves.
type castPrices struct{ added, removed int }

// narrowingCost returns the cost of the cheapest way to have v at type t: by truncating v, or by
// doing its operation on narrowed operands.
func (p castPrices) narrowingCost(v *ir.Value, t *ir.Type, depth int) int {
	operand := func(i int) int { return p.narrowingCost(v.Operand(i), t, depth+1) }
	switch {
	case isLiteral(v):
		return 0
	case v.Op == ir.OpZExt || v.Op == ir.OpSExt || v.Op == ir.OpTrunc:
		cost := 0
		if v.Operand(0).Type != t {
			cost += p.added
		}
		if v.NumUses() == 1 {
			cost -= p.removed
		}
		return cost
	case v.NumUses() != 1 || depth == maxTreeDepth:
		return p.added
	}
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return min(operand(0)+operand(1), p.added)
	case ir.OpSelect:
		return min(operand(1)+operand(2), p.added)
	case ir.OpShl, ir.OpLShr:
		_, inRange := v.Operand(1).IntBelow(int64(t.Scalar().Bits))
		source := v.Operand(0)
		fits := v.Op == ir.OpShl || source.Op == ir.OpZExt && source.Operand(0).Type.Scalar().Bits <= t.Scalar().Bits
		if inRange && fits {
			return operand(0)
		}
	}
	return p.added
}

func appendWrites(writes []*ir.Value, address *ir.Value, depth int) (_ []*ir.Value, ok bool) {
	// Most slots are read: find that out before building a list.
	for use := range address.Uses() {
		if !isWrite(use) && (use.User.Op != ir.OpGEP || depth == maxTreeDepth) {
			return nil, false
		}
	}
	for use := range address.Uses() {
		if use.User.Op == ir.OpGEP {
			if writes, ok = appendWrites(writes, use.User, depth+1); !ok {
				return nil, false
			}
		}
		writes = append(writes, use.User)
	}
	return writes, true
}

// isWrite reports whether a use of an address only writes there, or marks its lifetime.
func isWrite(use *ir.Use) bool {
	user := use.User
	if user.Op == ir.OpStore {
		return use.Index() == 1 && user.IsSimpleAccess()
	}
	if user.Op != ir.OpCall || user.HasBundles() {
		return false
	}
	switch user.IntrinsicName() {
	case "llvm.lifetime.start", "llvm.lifetime.end":
		return true
	case "llvm.memset", "llvm.memcpy", "llvm.memmove":
		return use.Index() == 0 && !user.IsVolatile()
	}
	return false
}
