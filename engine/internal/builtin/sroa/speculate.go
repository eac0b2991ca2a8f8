package sroa

// This file moves a load or GEP of a phi into the phi's predecessors. A load of phi(%a, %b) becomes
// phi(load %a, load %b), after which the slots %a and %b can be promoted.

import (
	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxLookBack bounds the search for a write between a phi and a load.
const maxLookBack = 64

func canLoad(c *native.Context, ptr, like *ir.Value) bool {
	return like.Op == ir.OpLoad && safeAt(c, ptr, like, like)
}

func safeAt(c *native.Context, ptr, load, at *ir.Value) bool {
	if c.Func.Attrs().Has(ir.AttrSanitize) {
		return c.Because("a sanitizer would report the added load")
	}
	return c.Layout.HasFixedSize(load.Type) && deref.SafeToLoad(&c.Cache, ptr, c.Layout.StoreSize(load.Type), load.Align(), at) ||
		c.Because("%s may not be readable before %s", native.Ref{Value: ptr}, native.Place{Value: at})
}

func canDistribute(c *native.Context, v *ir.Value) bool {
	_, constant := c.Layout.ConstantOffset(v)
	if isLoad := v.Op == ir.OpLoad && v.IsSimpleAccess(); !isLoad && (v.Op != ir.OpGEP || !constant) || v.Operand(0).Op != ir.OpPhi {
		return c.Because("it is neither a plain load nor a constant GEP of a phi")
	}
	phi, certain := v.Operand(0), true
	if v.Op == ir.OpLoad {
		var unchanged bool
		if unchanged, certain = leadUp(phi.Block, v); !unchanged {
			return c.Because("memory may change between the phi and the load")
		}
	}
	for i := range phi.NumOperands() {
		exit := phi.IncomingBlock(i).Terminator()
		if exit.Op != ir.OpBr && exit.Op != ir.OpSwitch {
			return c.Because("nothing can be put on the edge from %s", native.Place{Value: exit})
		}
		if v.Op == ir.OpLoad && (!certain || len(exit.Successors()) > 1) && !safeAt(c, phi.Operand(i), v, exit) {
			return false
		}
	}
	return true
}

// leadUp reports whether load is in block with nothing before it that writes memory, and whether
// it is certain to run once the block is entered.
func leadUp(block *ir.Block, load *ir.Value) (unchanged, certain bool) {
	certain = true
	for v, steps := load.Prev(), 0; v != nil && v.Op != ir.OpPhi; v = v.Prev() {
		if v.Op == ir.OpDebug {
			continue
		}
		if steps++; steps > maxLookBack || v.MayWriteMemory() {
			return false, false
		}
		certain = certain && !v.HasSideEffects()
	}
	return load.Block == block, certain
}

func distribute(_ *native.Context, v *ir.Value) {
	phi := v.Operand(0)
	merged := ir.NewBuilder(phi).Phi(v.Type)
	copies := make(map[*ir.Block]*ir.Value, phi.NumOperands())
	for i := range phi.NumOperands() {
		pred := phi.IncomingBlock(i)
		if copies[pred] == nil {
			added := v.Clone()
			added.SetOperand(0, phi.Operand(i))
			added.DropUndefinedBehaviorFacts()
			added.InsertBefore(pred.Terminator())
			copies[pred] = added
		}
		merged.AddIncoming(copies[pred], pred)
	}
	merged.TakeName(v)
	v.ReplaceAllUsesWith(merged)
	v.Erase()
}
