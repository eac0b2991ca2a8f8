package flow

// This file says what a block holds and whether it heads a cycle, and merges and erases blocks.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func blockEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("instructions(block, limit)", "What it holds besides its phis, debug records and terminator. Undefined if that is more than limit.", instructions).Means("(when (free) (instructions block))"),
		native.Field("first_instruction(block)", "The first that is no phi or debug record. It may be the terminator.", firstInstruction).Means("(first_instruction block)"),
		native.Field("previous(v)", "The instruction before v in its block, debug records aside.", previous),
		native.Func1("heads_cycle(block)", "Whether an edge leads back to it in reverse post-order, as to a loop's header. It may still hold for a while once the cycle is gone.",
			func(c *native.Context, b *ir.Block) bool { return cycleHeadsKey.Get(&c.Cache).has(&c.Cache, b) }),
		native.Func0("blocks_before_growth()", "How many blocks the function had had when this pass first asked, erased ones included.", blocksBeforeGrowth),
		native.Func0("blocks_made()", "How many have been made since.", func(c *native.Context) int { return c.Func.NumSerials() - blocksBeforeGrowth(c) }),
		native.Action1("merge_into_predecessor BLOCK", "Append a block to its only predecessor, which ends in an unconditional br. Not for a block whose address is taken.",
			mergeIntoPredecessor).Requires(native.Field("", "", (*ir.Block).CanMergeIntoPred)),
		native.Action1("erase_blocks BLOCKS", "Erase those of the blocks that no path from the entry leads to. One whose address is taken stays, empty.", eraseBlocks),
	}
}

func mergeIntoPredecessor(c *native.Context, b *ir.Block) {
	if before := c.Func.CFGVersion; !b.Erased() && b.CanMergeIntoPred() {
		b.MergeIntoPred()
		c.Merged += c.Func.CFGVersion - before
	}
}

func instructions(c *native.Context, b *ir.Block, limit int) (list []*ir.Value) {
	count := 0
	for v := previous(b.Terminator()); v != nil && v.Op != ir.OpPhi; v = previous(v) {
		if count++; count > limit {
			c.Undefined()
			return nil
		}
	}
	list = c.NewValues(count)[:count]
	for v := b.Terminator(); count > 0; count-- {
		v = previous(v)
		list[count-1] = v
	}
	return list
}

func firstInstruction(b *ir.Block) *ir.Value {
	if pad := b.Pad(); pad != nil {
		return pad
	}
	return skipDebug(b.FirstInsertionPoint())
}

func skipDebug(v *ir.Value) *ir.Value {
	for v.Op == ir.OpDebug {
		v = v.Next()
	}
	return v
}

func previous(v *ir.Value) *ir.Value {
	if v.Block == nil {
		return nil
	}
	for v = v.Prev(); v != nil && v.Op == ir.OpDebug; v = v.Prev() {
	}
	return v
}

func eraseBlocks(c *native.Context, blocks []*ir.Block) {
	c.Func.EraseBlocks(slices.DeleteFunc(slices.Clone(blocks), c.Dom().Reachable))
}

var firstBlockCount = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, _ int) int { return c.Func.NumSerials() })

func blocksBeforeGrowth(c *native.Context) int { return firstBlockCount.Get(&c.Cache) }

// cycleHeads marks a block of every cycle, irreducible ones included. The marks are on the blocks' heads,
// which splits and merges keep, so they need renewing only once the graph has changed a good deal.
type cycleHeads struct {
	marked  []bool // by ir.End
	renewAt int    // a length of the function's log of edge changes
}

const changesPerBlock = 16

var cycleHeadsKey = analyses.NewKey(analyses.UntilPassEnd, func(_ *analyses.Cache, h *cycleHeads) *cycleHeads {
	if h == nil {
		h = new(cycleHeads)
	}
	h.renewAt = 0
	return h
})

func (h *cycleHeads) has(c *analyses.Cache, b *ir.Block) bool {
	if f := c.Func; len(f.EdgeChanges()) >= h.renewAt {
		h.renewAt = len(f.EdgeChanges()) + changesPerBlock*len(f.Blocks)
		h.marked = append(h.marked[:0], make([]bool, 2*f.NumSerials())...)
		dom := c.Dom()
		for i, from := range dom.Order() {
			for _, to := range from.Successors() {
				if dom.Position(to) <= i {
					h.marked[to.Head()] = true
				}
			}
		}
	}
	return int(b.Head()) < len(h.marked) && h.marked[b.Head()]
}
