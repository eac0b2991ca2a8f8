// This file finds iterated dominance frontiers: the blocks where SSA form needs phis.
//
// The frontier of b is the set of targets of those edges that leave b's subtree for a block
// no deeper than b (Sreedhar and Gao, 1995). With the edges sorted by their source's place
// in the tree, a subtree's edges are a range, and a tree of minima finds the shallow ones.
// Whole frontiers, which can be quadratic in size, are never stored.

package cfg

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// joinEdges are the edges whose source is not the immediate dominator of their target.
type joinEdges struct {
	first      []int32     // by pre-order number: the first edge from that block or a later one
	target     []*ir.Block // by edge
	shallowest []int32     // node i covers nodes 2i and 2i+1; edge e is node len(target)+e
	found      []bool      // by block ID; all false between queries
	taken      []int32     // the edges that the current query has removed from shallowest
	stack      []int32
}

func (t *DomTree) newJoinEdges() *joinEdges {
	j := &joinEdges{first: make([]int32, len(t.order)+1), found: make([]bool, len(t.blocks))}
	preorder := make([]*ir.Block, len(t.order))
	for _, b := range t.order {
		preorder[t.tree.Enter[b.ID]] = b
	}
	for i, b := range preorder {
		for _, successor := range b.Successors() {
			if t.Reachable(successor) && t.IDom(successor) != b {
				j.target = append(j.target, successor)
			}
		}
		j.first[i+1] = int32(len(j.target))
	}
	n := len(j.target)
	j.shallowest = make([]int32, 2*n)
	for e, b := range j.target {
		j.shallowest[n+e] = t.depth[b.ID]
	}
	for i := n - 1; i > 0; i-- {
		j.shallowest[i] = min(j.shallowest[2*i], j.shallowest[2*i+1])
	}
	return j
}

func (j *joinEdges) setDepth(edge, depth int32) {
	i := len(j.target) + int(edge)
	for j.shallowest[i] = depth; i > 1; i /= 2 {
		least := min(j.shallowest[i], j.shallowest[i^1])
		if j.shallowest[i/2] == least {
			break
		}
		j.shallowest[i/2] = least
	}
}

// take removes the edges from lo up to hi whose target is no deeper than depth, and adds them to taken.
func (j *joinEdges) take(lo, hi, depth int32) {
	n := int32(len(j.target))
	stack := j.stack[:0]
	for lo, hi = lo+n, hi+n; lo < hi; lo, hi = (lo+1)/2, hi/2 {
		if lo%2 == 1 {
			stack = append(stack, lo)
		}
		if hi%2 == 1 {
			stack = append(stack, hi-1)
		}
	}
	for len(stack) > 0 {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case j.shallowest[node] > depth:
		case node < n:
			stack = append(stack, 2*node, 2*node+1)
		default:
			j.taken = append(j.taken, node-n)
			j.setDepth(node-n, math.MaxInt32)
		}
	}
	j.stack = stack
}

// IteratedFrontier appends to result the blocks where definitions in the blocks defs meet, as they
// come in Order. If wanted is not nil, a block that it rejects is neither listed nor followed.
// The cost is logarithmic for each of defs and each edge into the frontier.
func (t *DomTree) IteratedFrontier(result, defs []*ir.Block, wanted func(*ir.Block) bool) []*ir.Block {
	if t.renumbered().joins == nil {
		t.joins = t.newJoinEdges()
	}
	j, start := t.joins, len(result)
	leave := func(b *ir.Block) {
		first, end := t.Interval(b)
		j.take(j.first[first], j.first[end], t.depth[b.ID])
	}
	for _, b := range defs {
		if t.Reachable(b) {
			leave(b)
		}
	}
	for i := 0; i < len(j.taken); i++ {
		if b := j.target[j.taken[i]]; !j.found[b.ID] {
			j.found[b.ID] = true
			if wanted == nil || wanted(b) {
				result = append(result, b)
				leave(b)
			}
		}
	}
	for _, edge := range j.taken {
		b := j.target[edge]
		j.found[b.ID] = false
		j.setDepth(edge, t.depth[b.ID])
	}
	j.taken = j.taken[:0]
	slices.SortFunc(result[start:], func(a, b *ir.Block) int { return t.Position(a) - t.Position(b) })
	return result
}
