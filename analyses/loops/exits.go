package loops

// This file lists the edges that leave a loop.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

type exits struct {
	tails []ir.End // of every exiting block, and unless current perhaps of others

	current     bool
	regroupings int // the forest's, when the rest was found
	exiting     []*ir.Block
	edges       int
}

// noteExit records an edge, which has come or gone, in the loops that it leaves.
func (f *Forest) noteExit(from, to ir.End) {
	for l := f.innermost[from]; l != nil && !from.IsHead() && !l.has(to); l = l.Parent {
		x := &l.exits
		if x.current = false; len(x.tails) == 0 || x.tails[len(x.tails)-1] != from {
			x.tails = append(x.tails, from)
		}
	}
}

func (f *Forest) noteExits(from ir.End) {
	for to := range ends.OutOf(f.fn, from) {
		f.noteExit(from, to)
	}
}

// outdateExits marks the loops that something leaves or joins when it moves from a to b. Either may be nil.
func outdateExits(a, b *Loop) {
	for a != b {
		if a == nil || b != nil && b.height < a.height {
			a, b = b, a
		}
		if a.height > a.forest.tallestCounted { // and so is every loop that is left
			return
		}
		a.exits.current, a = false, a.Parent
	}
}

func (l *Loop) currentExits() *exits {
	f, x := l.forest, &l.exits
	if x.current && x.regroupings == f.regroupings {
		return x
	}
	x.current, x.regroupings, x.exiting, x.edges = true, f.regroupings, nil, 0
	f.tallestCounted = max(f.tallestCounted, l.height)
	isRepeat := f.rejecting(func(tail ir.End) bool { return !l.has(tail) })
	x.tails = slices.DeleteFunc(x.tails, func(tail ir.End) bool {
		if isRepeat(tail) {
			return true
		}
		before := x.edges
		for to := range ends.OutOf(f.fn, tail) {
			if !l.has(to) {
				x.edges++
			}
		}
		if x.edges > before {
			x.exiting = append(x.exiting, f.fn.BlockAt(tail))
		}
		return x.edges == before
	})
	return x
}

// Exiting returns the blocks with an edge that leaves l. The caller must not change the slice.
func (l *Loop) Exiting() []*ir.Block { return l.currentExits().exiting }

// ExitEdges returns how many edges leave l.
func (l *Loop) ExitEdges() int { return l.currentExits().edges }

// Exits returns the blocks outside l that it has edges to, by ID.
func (l *Loop) Exits() (exits []*ir.Block) {
	for _, b := range l.Exiting() {
		for _, successor := range b.Successors() {
			if !l.Contains(successor) {
				exits = append(exits, successor)
			}
		}
	}
	slices.SortFunc(exits, func(a, b *ir.Block) int { return int(a.ID - b.ID) })
	return slices.Compact(exits)
}
