package sroa

// This file promotes a slot: it replaces the slot's loads and stores by SSA values and phis.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A promotion holds the uses of the slot last asked about, so that the guard and the action share
// one walk.
type promotion struct {
	slot     *ir.Value
	possible bool
	uses     slots.WholeUses
	defs     []ssa.Def
	homes    []home
}

var promotions = analyses.NewKey(analyses.UntilChange, func(_ *analyses.Cache, stale *promotion) *promotion {
	if stale == nil {
		return new(promotion)
	}
	stale.slot = nil
	return stale
})

func promotionOf(c *analyses.Cache, slot *ir.Value) *promotion {
	p := promotions.Get(c)
	if p.slot != slot {
		p.slot, p.possible = slot, p.uses.Find(c.Layout, slot)
	}
	return p
}

func isPromotable(c *native.Context, slot *ir.Value) bool {
	switch p := promotionOf(&c.Cache, slot); {
	case p.possible:
		return true
	case p.uses.Obstacle == nil:
		return c.Because("it is not an alloca of constant size in the entry block")
	default:
		return c.Because("%s is not a plain load or store of the whole slot, as its own type", native.Place{Value: p.uses.Obstacle})
	}
}

func promote(c *native.Context, slot *ir.Value) {
	p := promotionOf(&c.Cache, slot)
	p.homes = takeHomes(p.homes[:0], &p.uses)
	p.defs = slices.Grow(p.defs[:0], len(p.uses.Stores))
	for _, store := range p.uses.Stores {
		p.defs = append(p.defs, ssa.Def{At: store, Value: store.Operand(0)})
		describe(p.homes, store.Operand(0), store)
	}
	for _, phi := range ssa.ReplaceLoads(&c.Cache, slot.Name, p.uses.Loads, p.defs) {
		if len(p.homes) > 0 {
			describe(p.homes, phi, phi.Block.FirstInsertionPoint())
		}
	}
	for _, store := range p.uses.Stores {
		revisitSlot(c, store.Operand(0)) // an address that was kept here escapes no longer
		store.Erase()
	}
	retire(p.uses.Markers, p.uses.Addresses)
}

// retire erases what is left of a slot once its accesses are gone.
func retire(markers []*ir.Value, addresses []slots.Address) {
	for _, marker := range markers {
		if marker.Erased() {
			continue
		}
		if !slots.IsLifetimeMarker(marker) && marker.Operand(0).Op != ir.OpConstInt {
			// The condition of an assumption outlives its operand bundles.
			ir.NewBuilder(marker).Call(marker.Callee(), marker.Operand(0))
		}
		marker.Erase()
	}
	for _, address := range slices.Backward(addresses) {
		address.Value.Erase()
	}
}

// discard erases accesses whose effect does not matter.
func discard(c *native.Context, accesses []*ir.Value) {
	for _, v := range accesses {
		if v.Erased() {
			continue
		}
		if v.Op == ir.OpCall {
			revisitSlot(c, v.Operand(1)) // the source of a copy has one reader fewer
		}
		if v.Op == ir.OpLoad {
			var empty *ir.Value
			if c.Layout.StoreSize(v.Type) == 0 {
				empty = ir.Zero(v.Type)
			}
			v.ReplaceAllUsesWith(cmp.Or(empty, ir.Undef(v.Type)))
		}
		v.Erase()
	}
}
