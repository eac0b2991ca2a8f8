package ssa

// This file restores SSA form after a block has been copied.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// Repair gives each use of a copied block's values, outside that block, the original, its copy or
// a phi of the two. Call it once the edges are final. A debug record never causes a phi: where it
// would need one of its own, it gets poison.
func Repair(c *analyses.Cache, copied *ir.BlockCopy) {
	b := builders.Get(c)
	for _, v := range copied.Originals {
		b.repair(c, v, copied)
	}
	for _, standIn := range copied.StandIns {
		standIn.ReplaceAllUsesWith(standIn.Operand(0))
		standIn.Erase()
	}
}

func (b *builder) repair(c *analyses.Cache, v *ir.Value, copied *ir.BlockCopy) {
	isInside := func(use *ir.Use) bool { block, _ := placeOf(use); return block == copied.From }
	b.uses = slices.DeleteFunc(slices.AppendSeq(b.uses[:0], v.Uses()), isInside)
	real := len(b.uses)
	b.uses = slices.DeleteFunc(slices.AppendSeq(b.uses, v.DebugUses()), isInside)
	if len(b.uses) == 0 {
		return
	}
	b.start(c.Func, v.Type, nil)
	b.state(copied.From).last, b.state(copied.To).last = v, copied.Of(v)
	b.extendRegion(c.Dom(), copied, b.uses[:real])
	needed := len(b.region.blocks)
	b.extendRegion(c.Dom(), copied, b.uses[real:])
	b.placePhis(v.Name, needed)
	for _, use := range b.uses {
		if block, atEnd := placeOf(use); atEnd {
			use.User.SetOperand(use.Index(), b.onExit(block))
		} else {
			use.User.SetOperand(use.Index(), b.onEntry(block))
		}
	}
}

// placeOf returns the block in which an operand is read. A phi reads it at the end of a predecessor.
func placeOf(use *ir.Use) (block *ir.Block, atEnd bool) {
	if use.User.Op == ir.OpPhi {
		return use.User.IncomingBlock(use.Index()), true
	}
	return use.User.Block, false
}

// extendRegion adds the blocks where the value is live because of these uses.
func (b *builder) extendRegion(dom *cfg.DomTree, copied *ir.BlockCopy, uses []*ir.Use) {
	r := &b.region
	done := len(r.blocks)
	for _, use := range uses {
		if block, atEnd := placeOf(use); !atEnd || b.state(block).last == nil {
			b.liveNode(block)
		}
	}
	for to := done; to < len(r.blocks); to++ {
		block := r.blocks[to]
		if top := highestWithout(dom, block, copied.From, copied.To); top != block {
			b.addEdges(int32(to), []*ir.Block{top})
		} else {
			b.addEdges(int32(to), block.Preds)
		}
	}
}

// highestWithout returns the highest dominator of block that dominates none of defs, or else block.
// Every path from a definition to block passes through it, so the walk back may leap there.
func highestWithout(dom *cfg.DomTree, block *ir.Block, defs ...*ir.Block) *ir.Block {
	if !dom.Reachable(block) {
		return block
	}
	lowest := block.Func.Entry()
	for _, def := range defs {
		if dom.Reachable(def) {
			if common := dom.CommonDominator(block, def); dom.BlockDominates(lowest, common) {
				lowest = common
			}
		}
	}
	if lowest == block {
		return block
	}
	return dom.ChildToward(lowest, block)
}
