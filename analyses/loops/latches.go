package loops

// This file finds a loop's back edges, and makes one of them.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// Latches returns the source of each edge from l to its header.
func (l *Loop) Latches() []*ir.Block {
	return slices.DeleteFunc(slices.Clone(l.Header.Preds), l.excludes)
}

// Latch returns the source of l's only back edge, or nil if it has several.
func (l *Loop) Latch() (only *ir.Block) {
	for _, pred := range l.Header.Preds {
		if l.Contains(pred) {
			if only != nil {
				return nil
			}
			only = pred
		}
	}
	return only
}

// CanJoinLatches reports whether JoinLatches may be called. Latches that differ in their
// !llvm.loop close different loops of the source, and what one promises need not hold for another.
func (l *Loop) CanJoinLatches() bool {
	latches := l.Latches()
	return canSplit(l.Header, l.Contains) && (!commonProperties(latches).IsNone() ||
		!slices.ContainsFunc(latches, func(b *ir.Block) bool { return !b.Terminator().Metadata("llvm.loop").IsNone() }))
}

// JoinLatches sends all l's back edges through a new block, which takes over their !llvm.loop.
func (l *Loop) JoinLatches() {
	latches := l.Latches()
	l.split(l.Header, l.Contains, "latch", l)
	for _, b := range latches {
		closesTrip := func(to *ir.Block) bool { return l.forest.dom.BlockDominates(to, b) }
		if end := b.Terminator(); !end.Metadata("llvm.loop").IsNone() && !slices.ContainsFunc(end.Successors(), closesTrip) {
			end.SetMetadata("llvm.loop", ir.Metadata{})
		}
	}
}
