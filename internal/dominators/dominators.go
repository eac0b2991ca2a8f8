// Package dominators computes the dominator tree of a graph of integers, for the verifier
// and the control-flow analyses. It follows Lengauer and Tarjan, "A Fast Algorithm for
// Finding Dominators in a Flowgraph" (1979), in its simple O(E log N) form, without recursion.
package dominators

// None stands for a missing node.
const None = -1

// Graph is a directed graph. The successors of node n are Edges[Start[n]:Start[n+1]].
type Graph struct {
	Start []int32
	Edges []int32
}

// Tree is the dominator tree of the nodes reachable from a root. Slices other than Order
// are indexed by node.
type Tree struct {
	Order  []int32 // the reachable nodes in reverse post-order of the graph
	Parent []int32 // the immediate dominator; None for the root and unreachable nodes
	Enter  []int32 // the position in a pre-order of the tree; None if unreachable
	Size   []int32 // the number of nodes dominated, the node included; 0 if unreachable

	memory []int32 // of those, and of the solver
	solver solver
}

// Reachable reports whether a path leads from the root to n.
func (t *Tree) Reachable(n int32) bool { return t.solver.number[n] > 0 }

// Dominates reports whether a and b are reachable and every path to b passes through a.
func (t *Tree) Dominates(a, b int32) bool {
	return uint32(t.Enter[b]-t.Enter[a]) < uint32(t.Size[a])
}

// New returns the dominator tree of g, which has at least the node root.
func New(g Graph, root int32) (t Tree) {
	t.Compute(g, root)
	return t
}

// Compute is New in the memory that t has.
func (t *Tree) Compute(g Graph, root int32) {
	t.Search(g, root)
	t.Solve()
}

// Search is the first half of Compute. It gives only Order and Reachable.
func (t *Tree) Search(g Graph, root int32) {
	n := len(g.Start) - 1
	t.memory = append(t.memory[:0], make([]int32, 4*n+11*(n+1)+2*(len(g.Edges)+1))...)
	slab := t.memory
	t.Order, t.Parent, t.Enter, t.Size = carve(&slab, n), carve(&slab, n), carve(&slab, n), carve(&slab, n)
	t.solver.start(g, slab)
	t.Order = t.solver.search(g, root, t.Order)
}

// Solve is the second half. It must be called once.
func (t *Tree) Solve() {
	s, root := &t.solver, t.Order[0]
	for i := range t.Parent {
		t.Parent[i], t.Enter[i] = None, None
	}
	s.solve()

	// A dominator precedes what it dominates in the search, so two sweeps number the tree.
	for w := s.count; w >= 1; w-- {
		node := s.node[w]
		t.Size[node]++
		if w > 1 {
			t.Parent[node] = s.node[s.idom[w]]
			t.Size[t.Parent[node]] += t.Size[node]
		}
	}
	nextFree := s.number // It stays above zero for just the reachable nodes.
	t.Enter[root], nextFree[root] = 0, 1
	for _, node := range t.Order[1:] {
		parent := t.Parent[node]
		t.Enter[node] = nextFree[parent]
		nextFree[parent] += t.Size[node]
		nextFree[node] = t.Enter[node] + 1
	}
}

func carve(slab *[]int32, n int) []int32 {
	part := (*slab)[:n:n]
	*slab = (*slab)[n:]
	return part
}

// solver names nodes by their depth-first number, from 1; 0 ends a list.
type solver struct {
	count              int32
	number, node       []int32 // node to number, and back
	parent             []int32 // in the depth-first tree
	semi, idom         []int32
	ancestor, best     []int32 // the forest of linked nodes, and the least semi on a compressed path
	bucket, nextBucket []int32 // the nodes whose semidominator is this one
	firstIn            []int32 // the first incoming edge, from 1
	nextIn, source     []int32 // by edge
	stack              []int32
}

func (s *solver) start(g Graph, slab []int32) {
	n, edges := len(g.Start), len(g.Edges)+1
	for _, field := range [...]*[]int32{&s.number, &s.node, &s.parent, &s.semi, &s.idom,
		&s.ancestor, &s.best, &s.bucket, &s.nextBucket, &s.firstIn, &s.stack} {
		*field = carve(&slab, n)
	}
	s.nextIn, s.source = carve(&slab, edges), carve(&slab, edges)
}

// search numbers the nodes depth first, lists their incoming edges, and returns the reverse
// post-order, which it writes at the end of order.
func (s *solver) search(g Graph, root int32, order []int32) []int32 {
	number, nodes, parents, nextEdge, firstIn, nextIn, source := s.number, s.node, s.parent, s.stack, s.firstIn, s.nextIn, s.source
	count, unfinished := int32(1), len(order)
	number[root], nodes[1], nextEdge[1] = 1, root, g.Start[root]
	for v := int32(1); v != 0; {
		edge := nextEdge[v]
		if node := nodes[v]; edge == g.Start[node+1] {
			unfinished--
			order[unfinished], v = node, parents[v]
			continue
		}
		nextEdge[v], source[edge+1] = edge+1, v
		target := g.Edges[edge]
		w := number[target]
		if w == 0 {
			count++
			w = count
			number[target], nodes[w], parents[w], nextEdge[w], s.best[w], v = w, target, v, g.Start[target], w, w
		}
		nextIn[edge+1], firstIn[w] = firstIn[w], edge+1
	}
	s.count = count
	return order[unfinished:]
}

func (s *solver) solve() {
	for w := s.count; w > 1; w-- {
		parent, semi := s.parent[w], w
		for edge := s.firstIn[w]; edge != 0; edge = s.nextIn[edge] {
			if source := s.source[edge]; source <= w { // It is not linked yet.
				semi = min(semi, source)
			} else {
				semi = min(semi, s.semi[s.eval(source)])
			}
		}
		if s.semi[w], s.ancestor[w] = semi, parent; semi == parent { // Most nodes need no bucket.
			s.idom[w] = parent
		} else {
			s.nextBucket[w], s.bucket[semi] = s.bucket[semi], w
		}
		for v := s.bucket[parent]; v != 0; v = s.nextBucket[v] {
			s.idom[v] = parent
			if u := s.eval(v); s.semi[u] < s.semi[v] {
				s.idom[v] = u
			}
		}
		s.bucket[parent] = 0
	}
	for w := int32(2); w <= s.count; w++ {
		if s.idom[w] != s.semi[w] {
			s.idom[w] = s.idom[s.idom[w]]
		}
	}
}

// eval returns the node of least semidominator on the linked path above v, and shortens the path.
func (s *solver) eval(v int32) int32 {
	path := s.stack[:0]
	for u := v; s.ancestor[s.ancestor[u]] != 0; u = s.ancestor[u] {
		path = append(path, u)
	}
	for i := len(path) - 1; i >= 0; i-- {
		u := path[i]
		above := s.ancestor[u]
		if s.semi[s.best[above]] < s.semi[s.best[u]] {
			s.best[u] = s.best[above]
		}
		s.ancestor[u] = s.ancestor[above]
	}
	return s.best[v]
}
