package flow

// This file sends the edges into an empty block on to its successor.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func bypassEntries() []*native.Entry {
	return []*native.Entry{
		native.Action1("bypass BLOCK", "Send the edges into a block of only phis and an unconditional br on to its successor. "+
			"An edge stays if a phi there would take two values from one block, or if a loop would lose its !llvm.loop or gain another's.", bypass).
			Requires(native.Func1("", "", canBypass)),
	}
}

func canBypass(c *native.Context, b *ir.Block) bool {
	branch := b.Terminator()
	if branch.Op != ir.OpBr || branch.NumOperands() > 0 || firstInstruction(b) != branch || branch.Successors()[0] == b {
		return c.Because("the block does more than lead to another")
	}
	next := branch.Successors()[0]
	for phi := range b.Phis() {
		for use := range phi.Uses() {
			if user := use.User; user.Op != ir.OpPhi || user.Block != next || user.IncomingBlock(use.Index()) != b {
				return c.Because("%s is used by %s", native.Ref{Value: phi}, native.Place{Value: user})
			}
		}
	}
	return slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return canGoRound(c, pred, b) }) ||
		c.Because("no edge can go round the block")
}

// through returns what a phi of b's successor takes when control comes to b from pred.
func through(phi *ir.Value, pred, b *ir.Block) *ir.Value {
	v := phi.IncomingFor(b)
	if v.Block == b {
		return v.IncomingFor(pred)
	}
	return v
}

func canGoRound(c *native.Context, pred, b *ir.Block) bool {
	next := b.Successors()[0]
	if !pred.CanRedirect() {
		return false
	}
	if next.HasPred(pred) {
		for phi := range next.Phis() {
			if !ir.Same(phi.IncomingFor(pred), through(phi, pred, b)) {
				return false
			}
		}
	}
	return CanShareBranch(c, pred, b) && (loopMetadata(b).IsNone() || pred.Terminator().Op == ir.OpBr)
}

func loopMetadata(b *ir.Block) ir.Metadata { return b.Terminator().Metadata("llvm.loop") }

func closesLoop(c *native.Context, b *ir.Block) bool {
	return slices.ContainsFunc(b.Successors(), func(to *ir.Block) bool { return c.Dom().BlockDominates(to, b) })
}

// CanShareBranch reports whether one terminator may have the edges of both blocks. Its !llvm.loop
// speaks of every loop that it closes, so an endless outer loop could gain an inner one's mustprogress.
func CanShareBranch(c *native.Context, a, b *ir.Block) bool {
	return loopMetadata(a) == loopMetadata(b) || !closesLoop(c, a) || !closesLoop(c, b)
}

func bypass(c *native.Context, b *ir.Block) {
	if b.Erased() || !canBypass(c, b) {
		return
	}
	next, loop := b.Successors()[0], loopMetadata(b)
	// The phis will not dominate what follows the block.
	for phi := range b.Phis() {
		for _, use := range slices.Collect(phi.DebugUses()) {
			if use.User.Block != b {
				use.User.SetOperand(use.Index(), ir.Poison(phi.Type))
			}
		}
	}
	for _, pred := range append(make([]*ir.Block, 0, 8), b.Preds...) {
		if b.HasPred(pred) && canGoRound(c, pred, b) {
			if loop != loopMetadata(pred) && closesLoop(c, b) {
				pred.Terminator().SetMetadata("llvm.loop", loop)
			}
			pred.Terminator().RedirectAll(b, next, func(phi *ir.Value) *ir.Value { return through(phi, pred, b) })
		}
	}
}
