package cfg

// This file repairs the dominator tree of a function's ends after edges have changed.
//
// A tree is the dominator tree exactly when the parent of each edge's target is an ancestor of its
// source, and no node dominates a sibling (Georgiadis and Tarjan, "Dominator Tree Certification and
// Divergent Spanning Trees", 2016). A new edge can break only the first property, which is restored
// by raising nodes. After that, and after an edge has gone, the second is restored by sinking them.
// Either way a subtree moves as a whole, and only the edges that leave it are looked at.

import (
	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/analyses/internal/linkcut"
	"github.com/rewrite/rewrite/ir"
)

const none = linkcut.None

// A follower holds the tree. An unreachable end has neither parent nor children.
type follower struct {
	f    *ir.Function
	tree linkcut.Forest
	// changes are for other analyses: see DomTree.Changes.
	changes []ir.EdgeChange
	// doubtful has every head that may have become unreachable, or been made so.
	doubtful []ir.End

	budget  int      // steps left before building anew would be cheaper
	added   []edge   // not yet known to have the first property
	loose   []ir.End // may be dominated by a sibling
	marks   []mark   // by end
	leaving []edge   // scratch, like the next two
	group   []ir.End
	queue   []ir.End
}

type edge struct{ from, to ir.End }

type mark uint8

const (
	isLoose mark = 1 << iota
	inGroup
)

func (d *follower) reaches(e ir.End) bool { return e == 0 || d.tree.Parent(e) != none }

// follow brings the tree up to date. It fails, and leaves the tree unusable, if that takes too long.
func (d *follower) follow(batch []ir.EdgeChange, budget int) bool {
	d.tree.Grow(2 * d.f.NumSerials())
	d.marks = ends.Cover(d.marks, d.f)
	d.budget, d.added, d.loose = budget, d.added[:0], d.loose[:0]
	d.changes = append(d.changes, batch...)
	for _, change := range batch {
		if !change.Added {
			d.loosen(change.To)
			continue
		}
		if d.added = append(d.added, edge{change.From, change.To}); change.From.IsHead() {
			d.doubtful = append(d.doubtful, change.From)
		}
	}
	for i := 0; i < len(d.added) && d.budget >= 0; i++ {
		d.insert(d.added[i])
	}
	for i := 0; i < len(d.loose) && d.budget >= 0; i++ {
		if v := d.loose[i]; d.marks[v]&isLoose != 0 {
			d.marks[v] &^= isLoose
			d.sink(v)
		}
	}
	return d.budget >= 0
}

func (d *follower) loosen(v ir.End) {
	if d.marks[v]&isLoose == 0 {
		d.marks[v] |= isLoose
		d.loose = append(d.loose, v)
	}
}

// insert makes the parent of e's target an ancestor of its source.
func (d *follower) insert(e edge) {
	if d.budget--; !d.reaches(e.from) || !ends.HasEdge(d.f, e.from, e.to) {
		return
	}
	if !d.reaches(e.to) {
		d.tree.SetParent(e.to, e.from)
		for next := range ends.OutOf(d.f, e.to) {
			d.added = append(d.added, edge{e.to, next})
			d.changes = append(d.changes, ir.EdgeChange{From: e.to, To: next, Added: true})
		}
		return
	}
	if common := d.tree.Common(e.from, e.to); common != e.to && common != d.tree.Parent(e.to) {
		d.leaving = d.leaving[:0]
		d.findLeaving(e.to, common)
		d.added = append(d.added, d.leaving...)
		d.tree.SetParent(e.to, common)
		d.loosen(e.to)
	}
}

// sink finds the right places for v and for the siblings that it leads to. Those with an edge from
// their parent are in the right place already. The others are taken off the tree and put back by
// the iteration of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001).
func (d *follower) sink(v ir.End) {
	top := d.tree.Parent(v)
	if top == none || ends.HasEdge(d.f, top, v) {
		return
	}
	d.group, d.leaving = append(d.group[:0], v), d.leaving[:0]
	d.marks[v] = inGroup
	for i := 0; i < len(d.group) && d.budget >= 0; i++ {
		first := len(d.leaving)
		d.findLeaving(d.group[i], d.tree.Parent(top))
		for _, e := range d.leaving[first:] {
			if d.marks[e.to]&inGroup == 0 && d.tree.Parent(e.to) == top && !ends.HasEdge(d.f, top, e.to) {
				d.marks[e.to], d.group = inGroup, append(d.group, e.to)
			}
		}
	}
	for _, w := range d.group {
		d.marks[w] = 0
		d.tree.SetParent(w, none)
	}
	for changed := true; changed && d.budget >= 0; {
		changed = false
		for _, w := range d.group {
			if parent := d.commonSource(w, top); parent != d.tree.Parent(w) {
				d.tree.SetParent(w, parent)
				changed = len(d.group) > 1
			}
		}
	}
	for _, w := range d.group {
		if d.tree.Parent(w) == none {
			d.discard(w)
		}
	}
	d.noteBackEdges(top)
}

// noteBackEdges tells other analyses of each node that sinking has made the header of a loop.
func (d *follower) noteBackEdges(top ir.End) {
	last := none
	for _, e := range d.leaving {
		if e.to != last && d.tree.IsAncestor(e.to, e.from) && !d.tree.IsAncestor(e.to, top) {
			last = e.to
			for source := range ends.Into(d.f, e.to) {
				d.budget--
				d.changes = append(d.changes, ir.EdgeChange{From: source, To: e.to, Added: true})
			}
		}
	}
}

// discard takes apart a subtree that is no longer reached.
func (d *follower) discard(root ir.End) {
	d.queue = append(d.queue[:0], root)
	for i := 0; i < len(d.queue); i++ {
		v := d.queue[i]
		for child := d.tree.FirstChild(v); child != none; child = d.tree.FirstChild(v) {
			d.tree.SetParent(child, none)
			d.queue = append(d.queue, child)
		}
		if v.IsHead() {
			d.doubtful = append(d.doubtful, v)
		}
		for next := range ends.OutOf(d.f, v) {
			d.changes = append(d.changes, ir.EdgeChange{From: v, To: next})
			d.loosen(next)
		}
	}
}
