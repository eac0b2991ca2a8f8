package loops

// This file moves single instructions out of loops.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/internal/native"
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

func moveEntries() []*native.Entry {
	return []*native.Entry{
		native.Record[place]("place", "Somewhere to move an instruction. Its blocks are made when they are first needed."),
		native.Func1("preheader(loop)", "The place that runs once, just before the loop.",
			func(_ *native.Context, l *loops.Loop) place { return place{l, false} }),
		native.Func1("exits(loop)", "The place that runs once, just after the loop: each exit that needs the instruction gets a copy.",
			func(_ *native.Context, l *loops.Loop) place { return place{l, true} }),
		native.Func1("is_movable(v)", "Instruction v neither writes memory nor throws, and is not tied to its block as a phi, an alloca or a convergent call is.",
			func(c *native.Context, v *ir.Value) bool {
				return !pinned(v) && !v.MayWriteMemory() && !v.MayThrow() || c.Because("%s has an effect or is tied to its block", native.Place{Value: v})
			}).Implies(native.Ordinary),
		native.Action2("move VALUE to PLACE", "Move an instruction out of a loop. One that may not have run loses the promises that held only where it was. Whether memory allows the move is for the guard to say.", move).
			Requires(native.Func2("movable_to(v, place)", "", canMove)),
	}
}

func pinned(v *ir.Value) bool {
	if v.Op == ir.OpCall {
		return v.Type == ir.TokenType || v.HasBundles() || v.Flags&ir.MustTail != 0 ||
			v.HasAttr(ir.AttrConvergent|ir.AttrReturnsTwice|ir.AttrNoAlias|ir.AttrNoDuplicate|ir.AttrStrictFP)
	}
	return v.Block == nil || v.Op == ir.OpPhi || v.Op == ir.OpAlloca || v.Op.IsTerminator() || v.Op.IsPad()
}

func canMove(c *native.Context, v *ir.Value, to place) bool {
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
	if v.Op == ir.OpCall && l.HasFunclet {
		return c.Because("an exit may lie in a funclet, where a call needs an operand bundle")
	}
	exits := l.Exits()
	blocked := func(exit *ir.Block) bool { return follows(c, exit, v, l) && !l.CanDedicate(exit) }
	for use := range v.Uses() {
		if from := leavingBlock(use, l); from != nil {
			if !passesOn(use.User, l) && !loops.CanSplitEdge(from, use.User.Block) {
				return c.Because("the edge to %s cannot be split", native.Place{Value: use.User})
			}
		} else if exitBefore(c, use, l, exits) == nil && slices.ContainsFunc(exits, blocked) {
			return c.Because("an exit before %s cannot be split", native.Place{Value: use.User})
		}
	}
	return true
}

func move(c *native.Context, v *ir.Value, to place) {
	alias.Of(&c.Cache).Across(to.loop).Lasting(alias.TagsOf(v)).Attach(v)
	v.DropLine()
	if to.after {
		sink(c, v, to.loop)
		return
	}
	if !to.loop.MustExecute(v) {
		v.DropUndefinedBehaviorFacts()
	}
	v.MoveBefore(to.loop.MakePreheader().Terminator())
}
