package memory

// This file lets rules find work that has been done before, and reuse it.

import (
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/repeats"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func reuseEntries() []*native.Entry {
	return native.Topic("Repeated work",
		native.Func2("earlier_equal(v, limit)", "The nearest dominating instruction with v's operation and operands, in either order if it commutes, whatever its flags; or a GEP that adds the same constant. Not for loads and stores. It compares up to limit.",
			func(c *native.Context, v *ir.Value, limit int) *ir.Value {
				if v.Block == nil || v.Op == ir.OpLoad || v.Op == ir.OpStore {
					return nil
				}
				return repeats.Of(&c.Cache).Earlier(v, limit)
			}).Implies(native.HasResult|native.Ordinary),
		native.Func2("earlier_access(v, limit)", "The nearest dominating plain load or store with the address and type of the plain load or store v. It compares up to limit.",
			func(c *native.Context, v *ir.Value, limit int) *ir.Value {
				if !alias.IsPlain(v) {
					return nil
				}
				return repeats.Of(&c.Cache).Earlier(v, limit)
			}),
		native.Func2("decided(condition, limit)", "The constant that a dominating branch or assumption makes this i1 at the root. It looks at up to limit uses.", decided).Means("(value (type condition) (same result condition))").
			Implies(native.UsedElsewhere),
		native.Action2("merge VALUE into VALUE", "Replace an instruction by an equal one that dominates it, which keeps only the flags and promises that both had.", merge).
			Requires(native.Func2("mergeable(v, earlier)", "", func(c *native.Context, v, earlier *ir.Value) bool {
				return v.Block != nil && v.Op == earlier.Op && v.Type == earlier.Type && !v.Op.IsTerminator() && !v.Op.IsPad() && c.Dom().Dominates(earlier, v)
			})),
		native.Action3("substitute VALUE for VALUE in VALUE", "Make one instruction use a constant in place of an operand.", substitute).
			Requires(native.Func3("substitutable(constant, old, user)", "", func(_ *native.Context, constant, old, user *ir.Value) bool {
				return constant.Op.IsConstant() && !old.Op.IsConstant() && constant.Type == old.Type && user.Block != nil
			})),
	)
}

func decided(c *native.Context, condition *ir.Value, limit int) *ir.Value {
	// A phi reads its operands in other blocks than its own.
	if condition.Type != ir.I1 || condition.NumUses() < 2 || c.Root.Op == ir.OpPhi {
		return nil
	}
	if truth, known := repeats.Decided(c.Dom(), condition, c.Root, limit); known {
		return ir.ConstBool(truth)
	}
	return nil
}

func merge(_ *native.Context, v, earlier *ir.Value) {
	earlier.SetFlags(earlier.Flags &^ ((ir.PoisonFlags | ir.FastMath) &^ v.Flags))
	// With !noundef a broken promise is undefined behaviour, which has then already happened.
	enforced := !earlier.Metadata("noundef").IsNone()
	for _, a := range earlier.Attachments() {
		switch a.Kind {
		case "range", "nonnull", "align", "nofpclass", "noalias.addrspace", "fpmath":
			if a.Node != v.Metadata(a.Kind) && !enforced {
				earlier.SetMetadata(a.Kind, ir.Metadata{})
			}
		}
	}
	v.ReplaceAllUsesWith(earlier)
	v.Erase()
}

func substitute(_ *native.Context, constant, old, user *ir.Value) {
	for i := range user.NumOperands() {
		if user.Operand(i) == old {
			user.SetOperand(i, constant)
		}
	}
}
