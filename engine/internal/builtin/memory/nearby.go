package memory

// This file looks at the few instructions before one, which needs no analysis of the whole function.

import (
	"iter"
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func nearbyEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("effects_before(v, limit)", "Those of the limit instructions before v in its block that access memory, allocate a slot or may stop, the nearest first.", effectsBefore),
		native.Func3("previous_access(p, v, limit)", "The nearest load or store at p, or memset at a constant offset from p, among the limit instructions before v in its block. It may have any size, and be volatile or atomic.", previousAccess),
		native.Func2("reinterpreted(v, T)", "What a load of type T gives where the constant v was stored; undefined if it needs more bytes.",
			func(c *native.Context, v *ir.Value, t *ir.Type) *ir.Value {
				if !v.Op.IsConstant() || !c.Layout.HasFixedSize(t) {
					return nil
				}
				return c.Layout.ReadConstant(v, 0, t)
			}),
		native.Func1("ordering_of(v)", `The memory ordering of an instruction, such as "acquire"; "" if it is not atomic.`,
			func(_ *native.Context, v *ir.Value) string { return v.Ordering.String() }),
		native.Func2("same_sync_scope(a, b)", "The two atomic instructions have the same syncscope.",
			func(_ *native.Context, a, b *ir.Value) bool { return a.SyncScope() == b.SyncScope() }),
	}
}

// before yields up to limit instructions before v, the nearest first. Debug records do not count.
func before(v *ir.Value, limit int) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		if v.Block == nil {
			return
		}
		for w := v.Prev(); w != nil && limit > 0; w = w.Prev() {
			if w.Op == ir.OpDebug {
				continue
			}
			if limit--; !yield(w) {
				return
			}
		}
	}
}

func effectsBefore(c *native.Context, v *ir.Value, limit int) []*ir.Value {
	return slices.DeleteFunc(slices.AppendSeq(c.NewValues(16), before(v, limit)), func(w *ir.Value) bool {
		return w.MemoryAccess() == ir.NoAccess && alias.AccessOf(w) == ir.NoAccess && !loops.MayStop(w) && w.Op != ir.OpAlloca
	})
}

func previousAccess(c *native.Context, p, v *ir.Value, limit int) *ir.Value {
	for w := range before(v, limit) {
		switch {
		case w.Op == ir.OpLoad || w.Op == ir.OpStore:
			if sameAddress(c.Layout, p, w.Operand(w.NumOperands()-1)) {
				return w
			}
		case w.Op == ir.OpCall && w.IntrinsicName() == "llvm.memset":
			base, _, _ := c.Layout.StripOffsets(p)
			if filled, _, _ := c.Layout.StripOffsets(w.Operand(0)); base == filled {
				return w
			}
		}
	}
	return nil
}

// sameAddress reports whether p and q are one value, or GEPs of one pointer that plainly add the same.
func sameAddress(layout *ir.Layout, p, q *ir.Value) bool {
	switch {
	case p == q:
		return true
	case p.ExprOp() != ir.OpGEP || q.ExprOp() != ir.OpGEP || p.Operand(0) != q.Operand(0):
		return false
	case p.Elem != q.Elem || p.NumOperands() != q.NumOperands():
		a, constantP := layout.ConstantOffset(p)
		b, constantQ := layout.ConstantOffset(q)
		return constantP && constantQ && a == b
	}
	for i := range p.NumOperands() {
		if !ir.Same(p.Operand(i), q.Operand(i)) {
			return false
		}
	}
	return true
}
