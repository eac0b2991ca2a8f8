// Package cfg holds facts about a function's control flow: reachability, block order and dominance.
// They stay right while instructions come, go and move, until ir.Function.CFGVersion changes.
package cfg

import (
	"github.com/rewrite/rewrite/internal/dominators"
	"github.com/rewrite/rewrite/ir"
)

// A DomTree is the dominator tree of a function. An unreachable block, or one added since the
// tree was built other than by AddSplit, neither dominates nor is dominated.
type DomTree struct {
	blocks   []*ir.Block
	tree     dominators.Tree
	order    []*ir.Block
	position []int32 // in order, by block ID
	splits   []split // the blocks after those in blocks

	// Built on first use.
	children   []*ir.Block
	firstChild []int32
}

// NewDomTree returns the dominator tree of f.
func NewDomTree(f *ir.Function) *DomTree {
	n, edges := len(f.Blocks), 0
	for _, b := range f.Blocks {
		edges += len(b.Preds)
	}
	slab := make([]int32, 2*n+1+edges)
	t := &DomTree{blocks: f.Blocks, position: slab[:n]}
	g := dominators.Graph{Start: slab[n : 2*n+1], Edges: slab[2*n+1:][:0]}
	for i, b := range f.Blocks {
		for _, successor := range b.Successors() {
			g.Edges = append(g.Edges, successor.ID)
		}
		g.Start[i+1] = int32(len(g.Edges))
	}
	t.tree = dominators.New(g, 0)
	t.order = make([]*ir.Block, len(t.tree.Order))
	for i, id := range t.tree.Order {
		t.order[i], t.position[id] = f.Blocks[id], int32(i)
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
	first = t.renumbered().tree.Enter[b.ID]
	return first, first + t.tree.Size[b.ID]
}

// Reachable reports whether a path leads from the entry to b.
func (t *DomTree) Reachable(b *ir.Block) bool {
	if int(b.ID) >= len(t.blocks) {
		return t.splitOf(b) != nil
	}
	return t.tree.Reachable(b.ID)
}

// IDom returns the immediate dominator of b, or nil for the entry and unreachable blocks.
func (t *DomTree) IDom(b *ir.Block) *ir.Block {
	if b.ID == 0 || !t.Reachable(b) {
		return nil
	}
	if s := t.splitOf(b); s != nil {
		return s.idom
	}
	return b.Func.Blocks[t.tree.Parent[b.ID]]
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
	t.firstChild, t.children = make([]int32, len(t.blocks)+1), make([]*ir.Block, len(t.order)-1)
	for _, b := range t.order[1:] {
		t.firstChild[t.tree.Parent[b.ID]]++
	}
	for i := range t.blocks {
		t.firstChild[i+1] += t.firstChild[i]
	}
	for i := len(t.order) - 1; i > 0; i-- {
		parent := t.tree.Parent[t.order[i].ID]
		t.firstChild[parent]--
		t.children[t.firstChild[parent]] = t.order[i]
	}
}

// BlockDominates reports whether every path to b passes through a. A reachable block dominates itself.
func (t *DomTree) BlockDominates(a, b *ir.Block) bool {
	if int(max(a.ID, b.ID)) >= len(t.blocks) {
		return t.dominatesWithSplits(a, b)
	}
	return t.tree.Dominates(a.ID, b.ID)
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
// Its cost is twice the distance from the shallower of them to the result.
func (t *DomTree) CommonDominator(a, b *ir.Block) *ir.Block {
	for !t.BlockDominates(a, b) {
		a, b = b, t.IDom(a)
	}
	return a
}

// ChildToward returns the child of a that dominates b. a must dominate b, and differ from it.
func (t *DomTree) ChildToward(a, b *ir.Block) *ir.Block {
	for t.IDom(b) != a {
		b = t.IDom(b)
	}
	return b
}
