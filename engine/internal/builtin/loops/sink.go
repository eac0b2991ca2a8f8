package loops

// This file copies an instruction to the exits of a loop.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// leavingBlock returns the block of l from which a phi takes the operand use, or nil.
func leavingBlock(use *ir.Use, l *loops.Loop) *ir.Block {
	if phi := use.User; phi.Op == ir.OpPhi && l.Contains(phi.IncomingBlock(use.Index())) {
		return phi.IncomingBlock(use.Index())
	}
	return nil
}

// passesOn reports whether phi does no more than carry one value out of l.
func passesOn(phi *ir.Value, l *loops.Loop) bool {
	for i := range phi.NumOperands() {
		if phi.Operand(i) != phi.Operand(0) {
			return false
		}
	}
	return l.IsDedicated(phi.Block) && l.CanDedicate(phi.Block)
}

// readAt returns the instruction before which the operand use must be available.
func readAt(use *ir.Use) *ir.Value {
	if use.User.Op == ir.OpPhi {
		return use.User.IncomingBlock(use.Index()).Terminator()
	}
	return use.User
}

// follows reports whether l cannot be left for exit before v has run.
func follows(c *native.Context, exit *ir.Block, v *ir.Value, l *loops.Loop) bool {
	return !slices.ContainsFunc(exit.Preds, func(pred *ir.Block) bool { return l.Contains(pred) && !c.Dom().BlockDominates(v.Block, pred) })
}

// exitBefore returns the exit through which every path to use last leaves l, if that can take instructions.
func exitBefore(c *native.Context, use *ir.Use, l *loops.Loop, exits []*ir.Block) *ir.Block {
	dom, at := c.Dom(), readAt(use).Block
	for _, exit := range exits {
		bypasses := func(pred *ir.Block) bool { return !l.Contains(pred) && !dom.BlockDominates(exit, pred) }
		if dom.BlockDominates(exit, at) && !slices.ContainsFunc(exit.Preds, bypasses) && l.CanDedicate(exit) {
			return exit
		}
	}
	return nil
}

// nextToSink returns a use of v, leaving for last those that need an edge of their own:
// an exit with such an edge no longer leads to the uses beyond it.
func nextToSink(v *ir.Value, l *loops.Loop) *ir.Use {
	for use := range v.Uses() {
		if leavingBlock(use, l) == nil || passesOn(use.User, l) {
			return use
		}
	}
	return v.FirstUse()
}

func sink(c *native.Context, v *ir.Value, l *loops.Loop) {
	var copies []*ir.Value
	copyIn := func(b *ir.Block) *ir.Value {
		if i := slices.IndexFunc(copies, func(w *ir.Value) bool { return w.Block == b }); i >= 0 {
			return copies[i]
		}
		w := v.Clone()
		w.InsertBefore(b.FirstInsertionPoint())
		copies = append(copies, w)
		return w
	}
	sinkToJoins(c, v, l, copyIn)
	// Splitting an edge changes the uses and the exits, so both are read afresh each time.
	for use := nextToSink(v, l); use != nil; use = nextToSink(v, l) {
		user := use.User
		switch from := leavingBlock(use, l); {
		case from != nil && passesOn(user, l):
			user.ReplaceAllUsesWith(copyIn(user.Block))
			user.Erase()
		case from != nil:
			l.SplitEdge(from, user.Block)
		default:
			if exit := exitBefore(c, use, l, l.Exits()); l.IsDedicated(exit) {
				user.SetOperand(use.Index(), copyIn(exit))
			} else {
				l.MakeDedicated(exit)
			}
		}
	}
	copies = slices.DeleteFunc(copies, eraseIfUnused)
	for use := range v.DebugUses() {
		if i := slices.IndexFunc(copies, func(w *ir.Value) bool { return c.Dom().Dominates(w, use.User) }); i >= 0 {
			use.User.SetOperand(use.Index(), copies[i])
		}
	}
	if len(copies) > 0 { // else only unreachable code used it
		copies[0].TakeName(v)
	}
	v.Erase()
}

// sinkToJoins serves the uses of v that several exits lead to, by a copy in each exit and phis where they meet.
func sinkToJoins(c *native.Context, v *ir.Value, l *loops.Loop, copyIn func(*ir.Block) *ir.Value) {
	exits := l.Exits()
	var joined []*ir.Use
	for use := range v.Uses() {
		if leavingBlock(use, l) == nil && exitBefore(c, use, l, exits) == nil {
			joined = append(joined, use)
		}
	}
	if len(joined) == 0 {
		return
	}
	var standIns []*ir.Value
	for _, use := range joined {
		standIn := c.Func.NewInstruction(ir.OpFreeze, v.Type, ir.Poison(v.Type))
		standIn.InsertBefore(readAt(use))
		use.User.SetOperand(use.Index(), standIn)
		standIns = append(standIns, standIn)
	}
	var defs []ssa.Def
	for _, exit := range exits {
		if follows(c, exit, v, l) {
			w := copyIn(l.MakeDedicated(exit))
			defs = append(defs, ssa.Def{At: w, Value: w})
		}
	}
	ssa.ReplaceLoads(&c.Cache, v.Name, standIns, defs)
}

func eraseIfUnused(v *ir.Value) bool {
	unused := v.NumUses() == 0
	if unused {
		v.Erase()
	}
	return unused
}
