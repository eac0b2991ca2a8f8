package peephole

// This file finds the lanes of a vector that its users need, and the vectors that a shuffle can sink into.

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func laneDemand() []*native.Entry {
	return []*native.Entry{
		native.Func1("used_lanes(v)", "The lanes of the fixed vector v that can affect what the function does. The others may be anything, even poison.", usedLanes),
		native.Func2("absorbs_shuffle(v, mask)", "Whether v is made of constants by inserts and lane-wise operations that have no other use, "+
			"so that as many instructions can make its lanes in the order of this mask.",
			func(_ *native.Context, v, mask *ir.Value) bool {
				budget := maxChain
				return isTraced(v.Type) && isTraced(mask.Type) && mask.Element(0) != nil && absorbsShuffle(v, mask, &budget)
			}),
	}
}

// A laneSet has bit i set for lane i.
type laneSet uint64

func allLanes(t *ir.Type) laneSet { return 1<<t.Len - 1 }

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

func (s laneSet) each(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

// isTraced reports whether t is a vector whose lanes fit a laneSet.
func isTraced(t *ir.Type) bool { return t.IsVector() && !t.Scalable && t.Len <= maxTracedLanes }

func usedLanes(c *native.Context, v *ir.Value) []int {
	if !v.Op.IsInstruction() || !isTraced(v.Type) {
		c.Undefined()
		return nil
	}
	budget := maxChain
	return slices.Collect((demandOn(v, &budget) & allLanes(v.Type)).each)
}

// demandOn returns the lanes of v that its users need. Each use that it looks at costs one of the budget.
func demandOn(v *ir.Value, budget *int) (used laneSet) {
	all := allLanes(v.Type)
	for use := range v.Uses() {
		if *budget--; *budget < 0 {
			return all
		}
		if used |= demandBy(use.User, use.Index(), budget); used == all {
			break
		}
	}
	return used
}

// demandBy returns the lanes of its operand i that user needs.
func demandBy(user *ir.Value, i int, budget *int) (used laneSet) {
	t := user.Operand(i).Type
	if user.Op == ir.OpExtractElement {
		if lane, ok := user.Operand(1).IntBelow(t.Len); ok {
			return 1 << lane
		}
	}
	if user.Op == ir.OpCall && user.Intrinsic() == nil {
		return demandByMasked(user, i)
	} else if !isTraced(user.Type) {
		return allLanes(t)
	}
	n := int(t.Len)
	switch {
	case user.Op == ir.OpInsertElement:
		if lane, ok := user.Operand(2).IntBelow(t.Len); ok {
			return demandOn(user, budget) &^ (1 << lane)
		}
		return demandOn(user, budget)
	case user.Op == ir.OpShuffleVector:
		wanted := demandOn(user, budget)
		for to, from := range user.Mask() {
			if wanted.has(to) && from >= 0 && from/n == i {
				used |= 1 << (from % n)
			}
		}
		return used
	case user.Op == ir.OpBitCast:
		wanted, m := demandOn(user, budget), int(user.Type.Len)
		for to := range m {
			for from := to * n / m; wanted.has(to) && from*m < (to+1)*n; from++ {
				used |= 1 << from
			}
		}
		return used
	case user.Op == ir.OpSelect && i > 0 && user.Operand(0).Op == ir.OpAggregate:
		used = demandOn(user, budget)
		for lane := range n {
			if choice, ok := user.Operand(0).Element(lane).Int(); ok && choice.IsZero() == (i == 1) {
				used &^= 1 << lane
			}
		}
		return used
	case isLaneWise(user) && !isDivision(user.Op), user.Op == ir.OpGEP, user.Op == ir.OpFreeze:
		return demandOn(user, budget)
	case user.Op == ir.OpCall && user.Intrinsic() != nil && user.Intrinsic().LaneWise:
		if !user.HasBundles() && !promisesDefined(user, i) {
			return demandOn(user, budget)
		}
	}
	return allLanes(t)
}

// demandByMasked is demandBy for a call, which needs every lane unless it is a masked access with a constant mask.
func demandByMasked(call *ir.Value, i int) laneSet {
	t, last := call.Operand(i).Type, call.NumArgs()-1
	used, callee := allLanes(t), call.CalledFunction()
	if callee == nil || last < 2 || i > last || promisesDefined(call, i) {
		return used
	}
	access, _, _ := strings.Cut(strings.TrimPrefix(call.Callee().Name, "llvm.masked."), ".")
	var mask *ir.Value
	whenOff := false // the operand is needed where the mask is false, not where it is true
	switch {
	case !strings.HasPrefix(call.Callee().Name, "llvm.masked."):
	case access == "load" || access == "gather":
		mask, whenOff = call.Operand(last-1), i == last
	case access == "store" || access == "scatter":
		mask = call.Operand(last)
	}
	for lane := 0; mask != nil && mask.Op.IsConstant() && lane < int(t.Len); lane++ {
		if bit := mask.Element(lane); bit != nil && bit.Op == ir.OpConstInt && bit.IsZero() != whenOff {
			used &^= 1 << lane
		}
	}
	return used
}

// promisesDefined reports whether poison in argument i of a call, or in its result, is undefined behaviour.
func promisesDefined(call *ir.Value, i int) bool {
	return call.ArgHasAttr(i, ir.AttrNoUndef) || call.HasAttr(ir.AttrNoUndef) || !call.Metadata("noundef").IsNone()
}

func isDivision(op ir.Op) bool {
	return op == ir.OpUDiv || op == ir.OpSDiv || op == ir.OpURem || op == ir.OpSRem
}

// isLaneWise reports whether v is arithmetic, a comparison, a select or a cast other than a bitcast.
func isLaneWise(v *ir.Value) bool {
	op := v.Op
	return op.IsBinary() || op.IsCast() && op != ir.OpBitCast || op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpFNeg || op == ir.OpSelect
}

// sinkingOps are the opcodes, other than those of two operands, that absorbs_shuffle looks through.
var sinkingOps = []ir.Op{ir.OpICmp, ir.OpFCmp, ir.OpZExt, ir.OpSExt, ir.OpTrunc, ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI}

func absorbsShuffle(v, mask *ir.Value, budget *int) bool {
	if *budget--; *budget < 0 || !v.Op.IsConstant() && (!v.Op.IsInstruction() || v.NumUses() != 1) {
		return false
	}
	var taken, repeated laneSet
	gaps := false
	for i := range int(mask.Type.Len) {
		if from, ok := mask.Element(i).IntBelow(v.Type.Len); ok {
			taken, repeated = taken|1<<from, repeated|taken&(1<<from)
		} else {
			gaps = true
		}
	}
	switch {
	case v.Op.IsConstant(): // Two copies of an undef lane could differ.
		for i := range int(v.Type.Len) {
			if lane := v.Element(i); lane == nil || lane.Op == ir.OpUndef && repeated.has(i) {
				return false
			}
		}
		return true
	case v.Op == ir.OpInsertElement:
		written, ok := v.Operand(2).IntBelow(v.Type.Len)
		return ok && !repeated.has(int(written)) && absorbsShuffle(v.Operand(0), mask, budget)
	case !v.Op.IsBinary() && !slices.Contains(sinkingOps, v.Op), isDivision(v.Op) && gaps:
		return false
	case v.Type.Elem.IsFloat() && repeated != 0: // Two copies of an operation may give different NaNs.
		return false
	}
	for i := range v.NumOperands() {
		if !absorbsShuffle(v.Operand(i), mask, budget) {
			return false
		}
	}
	return true
}
