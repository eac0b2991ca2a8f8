// Package cfg holds facts about a function's control flow: reachability, block order and dominance.
// They stay right as the function changes.
package cfg

import (
	"github.com/rewrite/rewrite/internal/dominators"
	"github.com/rewrite/rewrite/ir"
)

// A DomTree is the dominator tree of a function. An unreachable block neither dominates nor is dominated.
//
// It has two forms. The numbered one answers in constant time, and lasts until an edge changes.
// The follower's is then repaired, and answers in logarithmic time. Order, Position, Interval and
// Children need numbers, so the first call of one of them after a change takes linear time.
type DomTree struct {
	numbering
	follower
	reachSearch
	followed    int    // how many of the function's EdgeChanges the follower has read
	slowAnswers int    // given since then
	builds      uint64 // of the follower's tree
	reported    []bool // by end: CutOff has told of this head, or never will
}

type numbering struct {
	version  uint64 // the function's CFGVersion
	numbered dominators.Tree
	isSolved bool // or else numbered has only its order
	order    []*ir.Block
	position []int32 // in order, by block ID
	// The ends that each block had, by ID, for the follower's tree to start from.
	heads, tails []int32
	memory       []int32

	// Built on first use.
	children   []*ir.Block
	firstChild []int32
}

// NewDomTree returns the dominator tree of f.
func NewDomTree(f *ir.Function) *DomTree {
	t := new(DomTree)
	t.Reset(f)
	t.solved()
	return t
}

func (t *DomTree) number() {
	f := t.f
	n, edges := len(f.Blocks), 0
	for _, b := range f.Blocks {
		edges += len(b.Preds)
	}
	slab := append(t.memory[:0], make([]int32, 4*n+1+edges)...)
	t.version, t.memory, t.children, t.firstChild = f.CFGVersion, slab, nil, nil
	t.position, t.heads, t.tails = slab[:n], slab[n:2*n], slab[2*n:3*n]
	g := dominators.Graph{Start: slab[3*n : 4*n+1], Edges: slab[4*n+1:][:0]}
	for i, b := range f.Blocks {
		t.heads[i], t.tails[i] = int32(b.Head()), int32(b.Tail())
		for _, successor := range b.Successors() {
			g.Edges = append(g.Edges, successor.ID)
		}
		g.Start[i+1] = int32(len(g.Edges))
	}
	t.numbered.Search(g, 0)
	t.isSolved = false
	// A caller may still hold the old order, so the new one goes after it.
	t.order = append(t.order[len(t.order):], make([]*ir.Block, len(t.numbered.Order))...)
	for i, id := range t.numbered.Order {
		t.order[i], t.position[id] = f.Blocks[id], int32(i)
	}
}

// solved returns the numbered tree with its dominators. Most passes ask only for the order.
func (t *DomTree) solved() *dominators.Tree {
	if !t.isSolved {
		t.isSolved = true
		t.numbered.Solve()
	}
	return &t.numbered
}

func (t *DomTree) isNumbered() bool { return t.version == t.f.CFGVersion }

// answersByNumber brings one form up to date, and reports whether the numbered one is.
func (t *DomTree) answersByNumber() bool {
	if !t.isNumbered() {
		t.catchUp()
	}
	return t.isNumbered()
}

func (t *DomTree) renumbered() *DomTree {
	if t.isNumbered() {
		return t
	}
	if t.followed < len(t.f.EdgeChanges()) { // To follow the changes first would only add to the cost.
		t.rebuild()
		t.findUnreachable()
	} else {
		t.number()
	}
	return t
}

// Order returns the reachable blocks in reverse post-order: each after its dominators, and
// after its predecessors but for back edges. The caller must not change the slice.
func (t *DomTree) Order() []*ir.Block { return t.renumbered().order }

// Position returns the index in Order of a reachable block.
func (t *DomTree) Position(b *ir.Block) int { return int(t.renumbered().position[b.ID]) }

// Interval returns where the reachable block b and those that it dominates lie in a pre-order of the tree.
func (t *DomTree) Interval(b *ir.Block) (first, end int32) {
	first = t.renumbered().solved().Enter[b.ID]
	return first, first + t.solved().Size[b.ID]
}

// Reachable reports whether a path leads from the entry to b, which may have been erased.
func (t *DomTree) Reachable(b *ir.Block) bool {
	if t.answersByNumber() {
		return !b.Erased() && t.numbered.Reachable(b.ID)
	}
	return t.reaches(b.Head())
}

// IDom returns the immediate dominator of b, or nil for the entry and unreachable blocks.
func (t *DomTree) IDom(b *ir.Block) *ir.Block {
	switch {
	case b.ID == 0 || !t.Reachable(b):
		return nil
	case t.isNumbered():
		return t.f.Blocks[t.solved().Parent[b.ID]]
	}
	return t.f.BlockAt(t.tree.Parent(b.Head()))
}

// Children returns the blocks whose immediate dominator is b, as they come in Order.
func (t *DomTree) Children(b *ir.Block) []*ir.Block {
	if !t.Reachable(b) {
		return nil
	}
	if t.renumbered().firstChild == nil {
		t.listChildren()
	}
	return t.children[t.firstChild[b.ID]:t.firstChild[b.ID+1]]
}

func (t *DomTree) listChildren() {
	t.firstChild, t.children = make([]int32, len(t.f.Blocks)+1), make([]*ir.Block, len(t.order)-1)
	for _, b := range t.order[1:] {
		t.firstChild[t.solved().Parent[b.ID]]++
	}
	for i := range t.f.Blocks {
		t.firstChild[i+1] += t.firstChild[i]
	}
	for i := len(t.order) - 1; i > 0; i-- {
		parent := t.solved().Parent[t.order[i].ID]
		t.firstChild[parent]--
		t.children[t.firstChild[parent]] = t.order[i]
	}
}

// BlockDominates reports whether every path to b passes through a. A reachable block dominates itself.
func (t *DomTree) BlockDominates(a, b *ir.Block) bool {
	if t.answersByNumber() {
		return !a.Erased() && !b.Erased() && t.solved().Dominates(a.ID, b.ID)
	}
	if t.slowAnswers++; t.slowAnswers > 2*len(t.f.Blocks)+16 { // the changes seem to be over
		t.number()
	}
	return t.reaches(a.Head()) && t.reaches(b.Head()) && (a == b || t.tree.IsAncestor(a.Tail(), b.Head()))
}

// EdgeDominates reports whether every path to b takes the one edge that leads from from to to.
func (t *DomTree) EdgeDominates(from, to, b *ir.Block) bool {
	if !t.BlockDominates(to, b) {
		return false
	}
	entries := 0
	for _, pred := range to.Preds {
		if !t.BlockDominates(to, pred) && t.Reachable(pred) {
			if entries++; pred != from || entries > 1 {
				return false
			}
		}
	}
	return entries == 1
}

// Dominates reports whether the value def is available just before the instruction at.
// Constants and arguments always are; an instruction is not available before itself.
func (t *DomTree) Dominates(def, at *ir.Value) bool {
	switch {
	case !def.Op.IsInstruction():
		return true
	case def.Block == nil:
		return false
	case def.Op == ir.OpInvoke || def.Op == ir.OpCallBr: // the result exists only on the normal edge
		return t.EdgeDominates(def.Block, def.Successors()[0], at.Block)
	case def.Block == at.Block:
		return def.Before(at) && t.Reachable(at.Block)
	}
	return t.BlockDominates(def.Block, at.Block)
}

// DominatesUse reports whether def may be the operand u. A phi uses its operand on the incoming edge.
func (t *DomTree) DominatesUse(def *ir.Value, u *ir.Use) bool {
	if u.User.Op != ir.OpPhi {
		return t.Dominates(def, u.User)
	}
	edge := u.User.IncomingBlock(u.Index()).Terminator()
	if def == edge {
		return def.Successors()[0] == u.User.Block
	}
	return t.Dominates(def, edge)
}

// CommonDominator returns the deepest block that dominates the reachable blocks a and b.
func (t *DomTree) CommonDominator(a, b *ir.Block) *ir.Block {
	t.update()
	return t.f.BlockAt(t.tree.Common(a.Tail(), b.Tail()))
}

// ChildToward returns the child of a that dominates b. a must dominate b, and differ from it.
func (t *DomTree) ChildToward(a, b *ir.Block) *ir.Block {
	t.update()
	return t.f.BlockAt(t.tree.ChildToward(a.Tail(), b.Head()))
}
