package loops

// This file puts blocks on a loop's edges.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxSharing bounds the edges into an exit that is split, since each split looks at them all.
const maxSharing = 1024

func (l *Loop) excludes(b *ir.Block) bool { return !l.Contains(b) }

// Preheader returns the block whose only successor is l's header and that is the only way in, or nil.
func (l *Loop) Preheader() (only *ir.Block) {
	if l.entry == 0 {
		for _, pred := range l.Header.Preds {
			if l.excludes(pred) {
				if only != nil {
					return nil
				}
				only = pred
			}
		}
		l.entry = only.Tail()
	}
	only = l.forest.fn.BlockAt(l.entry)
	if end := only.Terminator(); end.Op != ir.OpBr || end.NumOperands() > 0 {
		return nil
	}
	return only
}

// CanHavePreheader reports whether MakePreheader may be called.
func (l *Loop) CanHavePreheader() bool { return l.Preheader() != nil || canSplit(l.Header, l.excludes) }

// MakePreheader returns l's preheader, which it adds if there is none.
func (l *Loop) MakePreheader() *ir.Block {
	if b := l.Preheader(); b != nil {
		return b
	}
	return l.split(l.Header, l.excludes, "preheader", l.Parent)
}

// IsDedicated reports whether only l has edges to its exit.
func (l *Loop) IsDedicated(exit *ir.Block) bool { return !slices.ContainsFunc(exit.Preds, l.excludes) }

// CanDedicate reports whether MakeDedicated may be called.
func (l *Loop) CanDedicate(exit *ir.Block) bool {
	if l.IsDedicated(exit) {
		return exit.Pad() == nil || exit.Pad().Op == ir.OpLandingPad
	}
	return len(exit.Preds) <= maxSharing && canSplit(exit, l.Contains)
}

// MakeDedicated returns a block that all l's edges to exit, and no others, lead to.
func (l *Loop) MakeDedicated(exit *ir.Block) *ir.Block {
	if l.IsDedicated(exit) {
		return exit
	}
	return l.splitExit(exit, l.Contains)
}

// CanSplitEdge reports whether SplitEdge may be called.
func CanSplitEdge(from, to *ir.Block) bool {
	return len(to.Preds) <= maxSharing && from.CanRedirect() && to.Pad() == nil
}

// SplitEdge puts a block on the edges from a block of l to its exit.
func (l *Loop) SplitEdge(from, exit *ir.Block) *ir.Block {
	return l.splitExit(exit, func(b *ir.Block) bool { return b == from })
}

func (l *Loop) splitExit(exit *ir.Block, moves func(*ir.Block) bool) *ir.Block {
	home := l.Parent
	for home != nil && home.excludes(exit) {
		home = home.Parent
	}
	return l.split(exit, moves, "exit", home)
}

func canSplit(to *ir.Block, moves func(*ir.Block) bool) bool {
	return to.Pad() == nil && !slices.ContainsFunc(to.Preds, func(b *ir.Block) bool { return moves(b) && !b.CanRedirect() })
}

// split sends the edges into to from the blocks that moves accepts through a new block.
// That will belong to the loop home, which may be nil.
func (l *Loop) split(to *ir.Block, moves func(*ir.Block) bool, role string, home *Loop) *ir.Block {
	forest, f := l.forest, to.Func
	forest.update()
	preds := slices.DeleteFunc(slices.Clone(to.Preds), func(b *ir.Block) bool { return !moves(b) })
	after := to.Prev()
	if home == l { // a new latch
		after = preds[len(preds)-1]
	} else if f.NumSerials() == len(f.Blocks) { // IDs still tell the input's blocks from those added here
		after = f.Blocks[to.ID-1]
	}
	b := to.SplitPreds(preds, l.blockName(role), after)
	if home != nil && home.Header == to { // the new block closes a trip in place of preds
		b.Terminator().SetMetadata("llvm.loop", commonProperties(preds))
	}
	forest.keepSummaries = home != l
	forest.update()
	forest.keepSummaries = false
	return b
}

// commonProperties returns the !llvm.loop that all these latches have, if they agree.
func commonProperties(latches []*ir.Block) ir.Metadata {
	properties := latches[0].Terminator().Metadata("llvm.loop")
	if slices.ContainsFunc(latches, func(b *ir.Block) bool { return b.Terminator().Metadata("llvm.loop") != properties }) {
		return ir.Metadata{}
	}
	return properties
}

func (l *Loop) blockName(role string) string {
	if name := l.Header.Name; name != "" && name[0] != '"' {
		return name + "." + role
	}
	return role
}
