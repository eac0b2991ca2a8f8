package loops

// This file puts blocks on a loop's edges. The dominator tree, the loops and memory SSA
// are updated in place, at a cost that does not depend on the size of the function.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/ir"
)

// maxSharing bounds the edges into an exit that is split, since each split looks at them all.
const maxSharing = 1024

func (l *Loop) excludes(b *ir.Block) bool { return !l.Contains(b) }

// Preheader returns the block whose only successor is l's header and that is the only way in, or nil.
func (l *Loop) Preheader() (only *ir.Block) {
	if l.preheader != nil {
		return l.preheader
	}
	for _, pred := range l.Header.Preds {
		if l.excludes(pred) {
			if end := pred.Terminator(); only != nil || end.Op != ir.OpBr || end.NumOperands() > 0 {
				return nil
			}
			only = pred
		}
	}
	l.preheader = only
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
		return pad(exit) == nil || pad(exit).Op == ir.OpLandingPad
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
	return len(to.Preds) <= maxSharing && canRedirect(from) && pad(to) == nil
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

// pad returns the exception pad that b starts with, or nil.
func pad(b *ir.Block) *ir.Value {
	v := b.First()
	for v.Op == ir.OpPhi || v.Op == ir.OpDebug {
		v = v.Next()
	}
	if v.Op.IsPad() {
		return v
	}
	return nil
}

func canRedirect(b *ir.Block) bool {
	op := b.Terminator().Op
	return op == ir.OpBr || op == ir.OpSwitch || op == ir.OpInvoke
}

func canSplit(to *ir.Block, moves func(*ir.Block) bool) bool {
	return pad(to) == nil && !slices.ContainsFunc(to.Preds, func(b *ir.Block) bool { return moves(b) && !canRedirect(b) })
}

// split sends the edges into to from the blocks that moves accepts through a new block.
// That belongs to the loop home, which may be nil.
func (l *Loop) split(to *ir.Block, moves func(*ir.Block) bool, role string, home *Loop) *ir.Block {
	forest, f := l.forest, to.Func
	since := f.CFGVersion
	preds := slices.DeleteFunc(slices.Clone(to.Preds), func(b *ir.Block) bool { return !moves(b) })
	b := f.NewBlock(l.blockName(role), f.Blocks[to.ID-1])
	branch := f.NewBranch(to)
	branch.SetMetadata("dbg", preds[0].Terminator().Metadata("dbg"))
	if home != nil && home.Header == to { // the new block closes a trip in place of preds
		branch.SetMetadata("llvm.loop", commonProperties(preds))
	}
	b.Append(branch)
	for v := to.First(); v.Op == ir.OpPhi || v.Op == ir.OpDebug; v = v.Next() {
		if v.Op == ir.OpPhi {
			splitPhi(v, branch, moves)
		}
	}
	for _, pred := range slices.Compact(preds) {
		for i, successor := range pred.Successors() {
			if successor == to {
				pred.Terminator().SetSuccessor(i, b)
			}
		}
	}

	forest.dom.AddSplit(b)
	forest.cache.KeepDom()
	forest.innermost = append(forest.innermost, home)
	if home != nil {
		home.blocks = append(home.blocks, b)
	}
	key.Keep(forest.cache)
	memssa.NoteSplit(forest.cache, b, since)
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

// splitPhi gives phi one entry for the block of branch, in place of those that moves accepts.
func splitPhi(phi, branch *ir.Value, moves func(*ir.Block) bool) {
	merged := phi.Block.Func.NewInstruction(ir.OpPhi, phi.Type)
	merged.Name = phi.Name
	differ := false
	for i := range phi.NumOperands() {
		if moves(phi.IncomingBlock(i)) {
			merged.AddIncoming(phi.Operand(i), phi.IncomingBlock(i))
			differ = differ || !ir.Same(phi.Operand(i), merged.Operand(0))
		}
	}
	if differ {
		merged.InsertBefore(branch)
	} else {
		merged = merged.Operand(0)
	}
	phi.AddIncoming(merged, branch.Block)
	for i := phi.NumOperands() - 2; i >= 0; i-- {
		if moves(phi.IncomingBlock(i)) {
			phi.RemoveIncoming(i)
		}
	}
}
