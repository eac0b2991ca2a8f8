package loops

// This file finds what is sure to run once a loop is entered.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// MustExecute reports whether v is in l and runs whenever l is entered, before it goes round again.
func (l *Loop) MustExecute(v *ir.Value) bool {
	frontier := l.Frontier()
	if v.Block == frontier.Block {
		return !frontier.Before(v)
	}
	return l.Contains(v.Block) && l.forest.dom.BlockDominates(v.Block, frontier.Block)
}

// Frontier returns the last instruction that the first trip is sure to reach. The instructions
// of l that dominate it are those that must execute.
func (l *Loop) Frontier() *ir.Value {
	s := l.current()
	if s.frontier == nil || s.frontier.Block != s.frontierBlock {
		s.frontier = l.findFrontier()
		s.frontierBlock = s.frontier.Block
	}
	return s.frontier
}

// findFrontier takes the blocks in topological order, counting the edges that control may be on.
// A block that all of them lead to is sure to run. The first way out, round or to a halt ends the search.
func (l *Loop) findFrontier() (frontier *ir.Value) {
	f := l.forest
	f.arrivals = append(f.arrivals, make([]int32, max(0, len(f.fn.Blocks)-len(f.arrivals)))...)
	ready, touched := []*ir.Block{l.Header}, []*ir.Block(nil)
	defer func() {
		for _, b := range touched {
			f.arrivals[b.ID] = 0
		}
	}()
	for open := int32(0); len(ready) > 0; {
		b := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		stop := firstStop(b)
		if open -= f.arrivals[b.ID]; open == 0 {
			frontier = stop
		}
		if MayStop(stop) {
			break
		}
		for _, successor := range b.Successors() {
			switch {
			case !l.Contains(successor):
				if !l.avoidedAtFirst(stop, successor) {
					return frontier
				}
			case f.dom.BlockDominates(successor, b):
				if successor == l.Header || !f.Innermost(successor).ends(stop) {
					return frontier
				}
			default:
				open, touched = open+1, append(touched, successor)
				if f.arrivals[successor.ID]++; int(f.arrivals[successor.ID]) < f.forwardEdges(successor) {
					continue
				}
				ready = append(ready, successor)
				// An inner loop is finished before what follows it.
				if n := len(ready); n > 1 && f.Innermost(ready[n-2]).Depth() > f.Innermost(successor).Depth() {
					ready[n-2], ready[n-1] = successor, ready[n-2]
				}
			}
		}
	}
	return frontier
}

// firstStop returns the first instruction of b that MayStop, or else its terminator.
func firstStop(b *ir.Block) *ir.Value {
	v := b.First()
	for v.Next() != nil && !MayStop(v) {
		v = v.Next()
	}
	return v
}

// forwardEdges counts the edges into b other than those that close a loop.
func (f *Forest) forwardEdges(b *ir.Block) int {
	n := len(b.Preds)
	if l := f.Innermost(b); l.Header == b {
		for _, pred := range b.Preds {
			if l.Contains(pred) {
				n--
			}
		}
	}
	return n
}

// avoidedAtFirst reports whether the first trip cannot take the branch to exit, as in
// "for (i = 0; i < 8; i++)", whose test comes before the body.
func (l *Loop) avoidedAtFirst(branch *ir.Value, exit *ir.Block) bool {
	if branch.Op != ir.OpBr || branch.NumOperands() == 0 || branch.Operand(0).Op != ir.OpICmp {
		return false
	}
	test := branch.Operand(0)
	x, knownX := l.initial(test.Operand(0))
	y, knownY := l.initial(test.Operand(1))
	return knownX && knownY && test.Pred.Holds(x, y) == (branch.Successors()[1] == exit)
}

// initial returns the constant that v is on the first trip.
func (l *Loop) initial(v *ir.Value) (ir.Int, bool) {
	if v.Op != ir.OpPhi || v.Block != l.Header {
		return v.Int()
	}
	var start *ir.Value
	for i := range v.NumOperands() {
		if !l.Contains(v.IncomingBlock(i)) {
			if start != nil && !ir.Same(start, v.Operand(i)) {
				return ir.Int{}, false
			}
			start = v.Operand(i)
		}
	}
	return start.Int()
}

// ends reports whether l, of which latch closes a trip, cannot run for ever: the
// language may forbid that of a loop that does nothing observable.
func (l *Loop) ends(latch *ir.Value) bool {
	const maxAccesses = 64 // bounds the search for an observable access
	if !l.Header.Func.Attrs().Has(ir.AttrMustProgress) && !hasProperty(latch, "llvm.loop.mustprogress") || l.ExitEdges() == 0 {
		return false
	}
	accesses, listed := l.Accesses(ir.ReadWriteAccess, maxAccesses)
	return listed && !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return !v.IsSimpleAccess() })
}

// PrecedesEveryExit reports whether v is in l and no path leaves l without having run it.
func (l *Loop) PrecedesEveryExit(v *ir.Value) bool {
	return l.Contains(v.Block) &&
		!slices.ContainsFunc(l.Exiting(), func(b *ir.Block) bool { return !l.forest.dom.BlockDominates(v.Block, b) })
}
