package cfg

// This file holds the two searches that following a change needs. Each can be made along edges or
// along the tree, and either way may be as long as the function, so each tries both ways in turn.

import (
	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

// firstEffort is how many steps a search takes one way before it tries the other.
const firstEffort = 8

// findLeaving appends to d.leaving edges that leave the subtree of v. There is at least one for each
// target whose parent is a proper ancestor of v and lies below limit, which may be none.
func (d *follower) findLeaving(v, limit ir.End) {
	found := len(d.leaving)
	for effort := firstEffort; d.budget >= 0; effort *= 4 {
		if d.leavingByTargets(v, limit, effort) {
			return
		}
		if d.leaving = d.leaving[:found]; d.leavingBySources(v, effort) {
			return
		}
		d.leaving, d.budget = d.leaving[:found], d.budget-2*effort
	}
}

// leavingByTargets looks at the edges into each possible target. It fails after effort steps.
func (d *follower) leavingByTargets(v, limit ir.End, effort int) bool {
	for parent := d.tree.Parent(v); parent != limit; parent = d.tree.Parent(parent) {
		for target := d.tree.FirstChild(parent); target != none; target = d.tree.NextSibling(target) {
			if effort--; effort < 0 {
				return false
			} else if target == v {
				continue
			}
			for source := range ends.Into(d.f, target) {
				if effort--; effort < 0 {
					return false
				} else if d.tree.IsAncestor(v, source) {
					d.leaving = append(d.leaving, edge{source, target})
					break
				}
			}
		}
	}
	return true
}

// leavingBySources looks at the edges out of each node of the subtree. It fails after effort steps.
func (d *follower) leavingBySources(v ir.End, effort int) bool {
	d.queue = append(d.queue[:0], v)
	for i := 0; i < len(d.queue); i++ {
		source := d.queue[i]
		d.enqueueAfter(source, v)
		for target := range ends.OutOf(d.f, source) {
			if effort--; effort < 0 {
				return false
			} else if d.tree.Parent(target) != source && d.reaches(target) && !d.tree.IsAncestor(v, target) {
				d.leaving = append(d.leaving, edge{source, target})
			}
		}
		if effort--; effort < 0 {
			return false
		}
	}
	return true
}

// enqueueAfter continues a walk over the subtree of root by one constant step.
func (d *follower) enqueueAfter(v, root ir.End) {
	if child := d.tree.FirstChild(v); child != none {
		d.queue = append(d.queue, child)
	}
	if sibling := d.tree.NextSibling(v); sibling != none && v != root {
		d.queue = append(d.queue, sibling)
	}
}

// commonSource returns the common ancestor of v's parent, if it has one, and those sources of
// edges into v that are in the subtree of top. It returns none if there is no such node.
func (d *follower) commonSource(v, top ir.End) ir.End {
	common := d.tree.Parent(v)
	meet := func(source ir.End) {
		if !d.tree.IsAncestor(top, source) {
			return
		} else if common == none {
			common = source
		}
		common = d.tree.Common(common, source)
	}
	// The other way to be sure is to walk down from top, and find no source that is not below common.
	d.queue = append(d.queue[:0], top)
	steps := -firstEffort
	for source := range ends.Into(d.f, v) {
		d.budget--
		if meet(source); common == top || steps == len(d.queue) {
			break
		}
		if steps++; steps <= 0 {
			continue
		}
		w := d.queue[steps-1]
		if ends.HasEdge(d.f, w, v) {
			meet(w)
		}
		if common == none || !d.tree.IsAncestor(common, w) {
			d.enqueueAfter(w, top)
		} else if sibling := d.tree.NextSibling(w); sibling != none && w != top {
			d.queue = append(d.queue, sibling)
		}
	}
	return common
}
