package loops

// This file moves single instructions out of loops.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/analyses/alias"
	"github.com/rewrite/rewrite/internal/analyses/loops"
	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/ir"
)

// A place is one side of a loop. Its blocks need not exist until something is moved there.
type place struct {
	loop  *loops.Loop
	after bool
}

func (p place) String() string {
	if p.after {
		return "the exits of " + p.loop.String()
	}
	return "the preheader of " + p.loop.String()
}

func moveEntries() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Record[place]("place", "Somewhere to move an instruction. Its blocks are made when they are first needed."),
		hatch.Func1("preheader(loop)", "The place that runs once, just before the loop.",
			func(_ *hatch.Context, l *loops.Loop) place { return place{l, false} }),
		hatch.Func1("exits(loop)", "The place that runs once, just after the loop: each exit that needs the instruction gets a copy.",
			func(_ *hatch.Context, l *loops.Loop) place { return place{l, true} }),
		hatch.Func1("is_movable(v)", "Instruction v neither writes memory nor throws, and is not tied to its block as a phi, an alloca or a convergent call is.",
			func(c *hatch.Context, v *ir.Value) bool {
				return !pinned(v) && !v.MayWriteMemory() && !v.MayThrow() || c.Because("%s has an effect or is tied to its block", hatch.Place{Value: v})
			}),
		hatch.Action2("move VALUE to PLACE", "Move an instruction out of a loop. One that may not have run loses the promises that held only where it was. Whether memory allows the move is for the guard to say.", move).
			Requires(hatch.Func2("movable_to(v, place)", "", canMove)),
	}
}

func pinned(v *ir.Value) bool {
	if v.Op == ir.OpCall {
		return v.Type == ir.TokenType || v.HasBundles() || v.Flags&ir.MustTail != 0 ||
			v.HasAttr(ir.AttrConvergent|ir.AttrReturnsTwice|ir.AttrNoAlias|ir.AttrNoDuplicate)
	}
	return v.Block == nil || v.Op == ir.OpPhi || v.Op == ir.OpAlloca || v.Op.IsTerminator() || v.Op.IsPad()
}

func canMove(c *hatch.Context, v *ir.Value, to place) bool {
	l := to.loop
	if pinned(v) || !l.Contains(v.Block) {
		return false
	}
	if !to.after {
		return operandsInvariant(c, v, l) && (l.CanHavePreheader() || c.Because("%s cannot be given a preheader", l))
	}
	// Two copies of a freeze may differ.
	if !onlyUsedAfter(c, v, l) || v.Op == ir.OpFreeze && v.NumUses() > 1 {
		return false
	}
	exits := l.Exits()
	for use := range v.Uses() {
		if from := leavingBlock(use, l); from != nil {
			if !passesOn(use.User, l) && !loops.CanSplitEdge(from, use.User.Block) {
				return c.Because("the edge to %s cannot be split", hatch.Place{Value: use.User})
			}
		} else if exitBefore(c, use, l, exits) == nil {
			return c.Because("no one exit leads to %s", hatch.Place{Value: use.User})
		}
	}
	return true
}

func move(c *hatch.Context, v *ir.Value, to place) {
	alias.Of(&c.Cache).Across(to.loop).Lasting(alias.TagsOf(v)).Attach(v)
	dropLine(v)
	if to.after {
		sink(c, v, to.loop)
		return
	}
	if !to.loop.MustExecute(v) {
		v.DropUndefinedBehaviorFacts()
	}
	v.MoveBefore(to.loop.MakePreheader().Terminator())
}

// dropLine keeps a debugger from stepping into the loop's body from outside it.
// A call needs a scope all the same, in case it is inlined.
func dropLine(v *ir.Value) {
	location := v.Metadata("dbg")
	if v.Op == ir.OpCall && !location.IsNone() {
		v.SetMetadata("dbg", v.Func().NewLocation(0, 0, location.Field("scope"), location.Field("inlinedAt")))
	} else {
		v.SetMetadata("dbg", ir.Metadata{})
	}
}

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

// exitBefore returns the exit through which every path to use last leaves l, if that can take instructions.
func exitBefore(c *hatch.Context, use *ir.Use, l *loops.Loop, exits []*ir.Block) *ir.Block {
	dom, at := c.Dom(), use.User.Block
	if use.User.Op == ir.OpPhi {
		at = use.User.IncomingBlock(use.Index())
	}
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

func sink(c *hatch.Context, v *ir.Value, l *loops.Loop) {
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
	for use := range v.DebugUses() {
		if i := slices.IndexFunc(copies, func(w *ir.Value) bool { return c.Dom().Dominates(w, use.User) }); i >= 0 {
			use.User.SetOperand(use.Index(), copies[i])
		}
	}
	copies[0].TakeName(v)
	v.Erase()
}
