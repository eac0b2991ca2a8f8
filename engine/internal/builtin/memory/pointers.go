package memory

// This file says what is known of one pointer.

import (
	"math/bits"

	known "github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxAlignSteps bounds the GEPs and masks under a pointer whose alignment is asked for.
	maxAlignSteps = 4
	// maxAlignBits is the logarithm of the greatest alignment.
	maxAlignBits = 32
	// maxPointerUses bounds the search for an access through a pointer.
	maxPointerUses = 12
)

func pointerEntries() []*native.Entry {
	return native.Topic("Pointers",
		native.Func1("alignment_mask(p)", "The low bits that are sure to be clear in the address, as a constant of the pointer's width.", alignmentMask).
			Means("(some (width p) (and (= (bitand result (+ result 1)) 0) (= (bitand result p) 0)))"),
		native.Func1("has_pointee(p)", "Whether p is sure to point to memory where null cannot: it is dereferenceable, or an access through it dominates the root.", hasPointee).
			Means("(known (not (= p 0)))"),
		native.Func1("returned_argument(call)", "The argument that has the attribute `returned`, and the call's type.", returnedArgument),
		native.Field("declares_idle_scope(call)", "It declares an alias scope that the function lacks in !alias.scope or in !noalias.", (*ir.Value).DeclaresIdleScope),
	)
}

func alignmentMask(c *native.Context, p *ir.Value) ir.Int {
	if !p.Type.IsPointer() {
		c.Undefined()
		return ir.Int{}
	}
	return ir.LowMask(int(c.Layout.Bits(p.Type)), min(clearBits(c, p, maxAlignSteps), maxAlignBits, c.Layout.IndexBits(p.Type)))
}

// clearBits returns how many low bits of a pointer or an integer are sure to be clear.
func clearBits(c *native.Context, v *ir.Value, depth int) int {
	own := bits.TrailingZeros64(^known.For(&c.Cache).At(v, c.Root).Zero)
	switch {
	case depth == 0:
	case v.IntrinsicName() == "llvm.ptrmask":
		return max(own, clearBits(c, v.Operand(0), depth-1), clearBits(c, v.Operand(1), 0))
	case v.ExprOp() == ir.OpGEP:
		n := clearBits(c, v.Operand(0), depth-1)
		for step := range c.Layout.GEPSteps(v) {
			switch {
			case step.Stride == ir.UnknownSize || step.Offset == ir.UnknownSize:
				return own
			case step.Field:
				n = min(n, bits.TrailingZeros64(uint64(step.Offset)))
			default:
				n = min(n, bits.TrailingZeros64(uint64(step.Stride))+clearBits(c, step.Index, 0))
			}
		}
		return max(own, n)
	}
	return own
}

func hasPointee(c *native.Context, p *ir.Value) bool {
	if p.Type != ir.Ptr || c.Func.Attrs().Has(ir.AttrNullPointerIsValid) {
		return false
	}
	if deref.Dereferenceable(&c.Cache, p, 1, 1) {
		return true
	}
	if p.NumUses() < 2 || p.NumUses() > maxPointerUses {
		return false
	}
	for use := range p.Uses() {
		user := use.User
		accesses := user.Op == ir.OpLoad && isSizeable(user.Type) || user.Op == ir.OpStore && use.Index() == 1 && isSizeable(user.Operand(0).Type)
		if accesses && !user.IsVolatile() && user != c.Root && c.Dom().Dominates(user, c.Root) {
			return true
		}
	}
	return false
}

// isSizeable reports whether an access of the type surely touches a byte.
func isSizeable(t *ir.Type) bool { return t.IsInt() || t.IsFloat() || t.IsPointer() || t.IsVector() }

func returnedArgument(_ *native.Context, call *ir.Value) *ir.Value {
	if call.Op != ir.OpCall || call.Flags.Has(ir.MustTail) {
		return nil
	}
	for i := range call.NumArgs() {
		if arg := call.Operand(i); arg.Type == call.Type && call.ArgHasAttr(i, ir.AttrReturned) && !call.ArgHasAttr(i, ir.AttrByVal) {
			return arg
		}
	}
	return nil
}
