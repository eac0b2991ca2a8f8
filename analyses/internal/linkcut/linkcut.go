// Package linkcut holds a forest of ends in which a subtree can be moved, and a common ancestor
// found, in amortized logarithmic time. It follows Sleator and Tarjan, "Self-Adjusting Binary
// Search Trees" (1985): the forest is cut into paths, and each path is a splay tree by depth.
//
// Most questions are about nodes that lie close together, for which climbing from parent to parent is
// several times as fast. So the splay trees are made only once climbing has taken too long.
package linkcut

import "github.com/rewrite/rewrite/ir"

// None stands for a missing node.
const None ir.End = -1

// A Forest has the nodes from 0 up to what Grow was given.
type Forest struct {
	nodes []node
	// isLinked says whether the splay trees are kept. Until they are, climbed counts the steps that questions have taken beyond their allowance.
	isLinked bool
	climbed  int
	question uint32
}

// stepsPerQuestion is the allowance. It is a variable for the sake of tests.
var stepsPerQuestion = 64

type node struct {
	parent, firstChild, prevSibling, nextSibling ir.End

	up   ir.End    // in the splay tree or, from its root, to the parent of the path's top
	side [2]ir.End // in the splay tree: what is shallower, and what is deeper

	seen uint32 // by the question of this number
}

const shallower, deeper = 0, 1

// Clear removes every node.
func (f *Forest) Clear() { *f = Forest{nodes: f.nodes[:0]} }

// Len returns the number of nodes.
func (f *Forest) Len() int { return len(f.nodes) }

// Grow adds lone nodes until there are n.
func (f *Forest) Grow(n int) {
	for len(f.nodes) < n {
		f.nodes = append(f.nodes, node{None, None, None, None, None, [2]ir.End{None, None}, 0})
	}
}

// Parent returns the parent of v, or None.
func (f *Forest) Parent(v ir.End) ir.End { return f.nodes[v].parent }

// FirstChild returns a child of v, or None. NextSibling leads from it to the others.
func (f *Forest) FirstChild(v ir.End) ir.End { return f.nodes[v].firstChild }

// NextSibling returns the next child of v's parent, or None.
func (f *Forest) NextSibling(v ir.End) ir.End { return f.nodes[v].nextSibling }

// SetParent moves v and its subtree under a node outside that subtree, or with None makes it a root.
func (f *Forest) SetParent(v, parent ir.End) {
	n := &f.nodes[v]
	if n.parent != None {
		if f.isLinked {
			f.expose(v)
			f.nodes[n.side[shallower]].up, n.side[shallower] = None, None
		}
		if n.nextSibling != None {
			f.nodes[n.nextSibling].prevSibling = n.prevSibling
		}
		if n.prevSibling != None {
			f.nodes[n.prevSibling].nextSibling = n.nextSibling
		} else {
			f.nodes[n.parent].firstChild = n.nextSibling
		}
	}
	if f.isLinked {
		f.splay(v)
	}
	n.parent, n.up, n.prevSibling, n.nextSibling = parent, parent, None, None
	if parent == None {
		return
	}
	if n.nextSibling = f.nodes[parent].firstChild; n.nextSibling != None {
		f.nodes[n.nextSibling].prevSibling = v
	}
	f.nodes[parent].firstChild = v
}

// Common returns the deepest common ancestor of a and b, or None if they are in different trees.
// A node is its own ancestor.
func (f *Forest) Common(a, b ir.End) ir.End {
	switch {
	case a == b || f.nodes[b].parent == a:
		return a
	case f.nodes[a].parent == b:
		return b
	case f.climbs():
		return f.climbToCommon(a, b)
	}
	f.expose(a)
	common := f.expose(b)
	if f.nodes[a].up == None {
		return None
	}
	return common
}

// climbs starts a question, and reports whether to answer it by climbing. Linking takes no
// work: until then each node is a path of its own.
func (f *Forest) climbs() bool {
	f.question++
	f.isLinked = f.isLinked || f.climbed > 4*len(f.nodes) || f.question == 0
	f.climbed -= stepsPerQuestion
	return !f.isLinked
}

// climbToCommon goes up from a and b in turn, until one comes to where the other has been.
func (f *Forest) climbToCommon(a, b ir.End) ir.End {
	for ; a != None || b != None; a, b = b, a {
		if a == None {
			continue
		}
		n := &f.nodes[a]
		if n.seen == f.question {
			return a
		}
		n.seen, a = f.question, n.parent
		f.climbed++
	}
	return None
}

// IsAncestor reports whether b is a or lies below it.
func (f *Forest) IsAncestor(a, b ir.End) bool { return f.Common(a, b) == a }

// ChildToward returns the child of a that is an ancestor of b, which lies below a.
func (f *Forest) ChildToward(a, b ir.End) ir.End {
	if f.climbs() {
		for ; f.nodes[b].parent != a; f.climbed++ {
			b = f.nodes[b].parent
		}
		return b
	}
	f.expose(b)
	f.splay(a)
	child := f.nodes[a].side[deeper]
	for f.nodes[child].side[shallower] != None {
		child = f.nodes[child].side[shallower]
	}
	f.splay(child)
	return child
}

// expose makes the way from the root to v one path, with v at the root of its splay tree.
// It returns the node at which that way leaves the path that the root was on before.
func (f *Forest) expose(v ir.End) ir.End {
	below := None
	for w := v; w != None; w = f.nodes[w].up {
		f.splay(w)
		f.nodes[w].side[deeper], below = below, w
	}
	f.splay(v)
	return below
}

// sideOf returns which child v is in its splay tree, or -1 for the root.
func (f *Forest) sideOf(v ir.End) int {
	if up := f.nodes[v].up; up != None {
		if sides := &f.nodes[up].side; sides[shallower] == v {
			return shallower
		} else if sides[deeper] == v {
			return deeper
		}
	}
	return -1
}

func (f *Forest) splay(v ir.End) {
	for side := f.sideOf(v); side >= 0; side = f.sideOf(v) {
		if up := f.nodes[v].up; f.sideOf(up) == side {
			f.rotate(up, side)
		} else if f.sideOf(up) >= 0 {
			f.rotate(v, side)
			side = 1 - side
		}
		f.rotate(v, side)
	}
}

// rotate lifts v over its parent in the splay tree, on whose given side it is.
func (f *Forest) rotate(v ir.End, side int) {
	n := &f.nodes[v]
	up := n.up
	p := &f.nodes[up]
	if outer := f.sideOf(up); outer >= 0 {
		f.nodes[p.up].side[outer] = v
	}
	if p.side[side] = n.side[1-side]; p.side[side] != None {
		f.nodes[p.side[side]].up = up
	}
	n.side[1-side], n.up, p.up = up, p.up, v
}
