package ssa

// This file lets the walk leap, so that many variables can be live across many blocks. A variable
// changes only where it is written and in the iterated dominance frontier of those blocks (Cytron
// and others, 1991). Anywhere else it holds what it held in the nearest of them that dominates.

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// They are variables so that a test can make every walk leap.
var stepsBeforeLeaping, stepsPerUse = 128, 8

// frontiers has each block's dominance frontier by ID, or nothing if they are too large to be of use.
type frontiers struct{ of [][]*ir.Block }

var frontiersKey = analyses.NewKey(analyses.UntilCFGChange, func(c *analyses.Cache, _ *frontiers) *frontiers {
	const perBlock = 16
	dom, of := c.Dom(), make([][]*ir.Block, len(c.Func.Blocks))
	room := perBlock * len(of)
	for _, join := range dom.Order() {
		for _, runner := range join.Preds {
			for ; dom.Reachable(runner) && runner != dom.IDom(join); runner = dom.IDom(runner) {
				list := of[runner.ID]
				if len(list) > 0 && list[len(list)-1] == join {
					break
				}
				if of[runner.ID], room = append(list, join), room-1; room < 0 {
					return new(frontiers)
				}
			}
		}
	}
	return &frontiers{of}
})

// landmarks divides a pre-order of the dominator tree into stretches that have the same nearest landmark.
type landmarks struct {
	dom       *cfg.DomTree
	stretches []stretch
}

type stretch struct {
	start    int32
	landmark *ir.Block
}

// findLandmarks also marks the joins. It returns nil if the walk cannot leap.
func (b *builder) findLandmarks(c *analyses.Cache, defs []Def) *landmarks {
	frontier := frontiersKey.Get(c).of
	if frontier == nil {
		return nil
	}
	l := &landmarks{dom: c.Dom()}
	blocks := []*ir.Block{b.fn.Entry()}
	for _, def := range defs {
		if block := def.At.Block; block != blocks[len(blocks)-1] && l.dom.Reachable(block) {
			blocks = append(blocks, block)
		}
	}
	for i := 0; i < len(blocks); i++ {
		for _, join := range frontier[blocks[i].ID] {
			if s := b.state(join); !s.isJoin {
				s.isJoin, blocks = true, append(blocks, join)
			}
		}
	}
	l.divide(blocks)
	return l
}

func (l *landmarks) divide(blocks []*ir.Block) {
	start := func(b *ir.Block) int32 { first, _ := l.dom.Interval(b); return first }
	end := func(b *ir.Block) int32 { _, end := l.dom.Interval(b); return end }
	slices.SortFunc(blocks, func(x, y *ir.Block) int { return cmp.Compare(start(x), start(y)) })
	var open []*ir.Block // each dominates the next; the entry stays to the end
	closeUpTo := func(position int32) {
		for n := len(open); n > 1 && end(open[n-1]) <= position; n-- {
			l.stretches, open = append(l.stretches, stretch{end(open[n-1]), open[n-2]}), open[:n-1]
		}
	}
	for _, block := range slices.Compact(blocks) {
		closeUpTo(start(block))
		l.stretches, open = append(l.stretches, stretch{start(block), block}), append(open, block)
	}
	closeUpTo(end(open[0]))
}

// above returns the nearest landmark that strictly dominates a reachable block other than the entry.
func (l *landmarks) above(block *ir.Block) *ir.Block {
	position, _ := l.dom.Interval(l.dom.IDom(block))
	after := sort.Search(len(l.stretches), func(i int) bool { return l.stretches[i].start > position })
	return l.stretches[after-1].landmark
}
