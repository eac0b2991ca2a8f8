// Package diagram decides a term by building its binary decision diagram (Bryant,
// 1986). With the bits of all variables interleaved, sums, logic and comparisons
// have small diagrams at any width, so most queries take less time than sending
// them to a solver would. Products and long shifts do not, and exhaust the budget.
package diagram

import "sync"

// A node is a Boolean function. Equal functions are the same node.
type node int32

const (
	never node = iota
	always
)

// A decision tests the bit at one level. Lower levels are tested first.
type decision struct {
	level      int32
	clear, set node
}

// A memo is one remembered result of choose.
type memo struct{ condition, yes, no, result node }

// outOfSteps is the panic that abandons a graph.
type outOfSteps struct{}

// A graph holds the nodes of one query.
type graph struct {
	decisions []decision
	// unique is a hash table of the nodes, with linear probing. memos forgets on a collision.
	// Go's maps take several times as long, and these two are all of the time.
	unique []node
	memos  []memo
	steps  int // left
}

func newGraph(steps int) *graph {
	const leaves, firstSize = 1<<31 - 1, 1 << 9
	g, _ := spares.Get().(*graph)
	if g == nil {
		g = new(graph)
	}
	g.decisions, g.steps = append(g.decisions[:0], decision{level: leaves}, decision{level: leaves}), steps
	g.resize(firstSize)
	return g
}

// spares are graphs whose memory can be used again.
var spares sync.Pool

// cleared returns so many zeros, in the old memory if they fit.
func cleared[T any](old []T, size int) []T {
	if cap(old) < size {
		return make([]T, size)
	}
	clear(old[:size])
	return old[:size]
}

func hash(a, b, c node, size int) int {
	mixed := (uint64(a)*0x9e3779b97f4a7c15 + uint64(b)*0xc2b2ae3d27d4eb4f + uint64(c)) * 0xd6e8feb86659fd93
	return int(mixed>>32) & (size - 1)
}

func (g *graph) resize(size int) {
	g.unique, g.memos = cleared(g.unique, size), cleared(g.memos, size/2)
	for n := always + 1; int(n) < len(g.decisions); n++ {
		*g.slot(g.decisions[n]) = n
	}
}

func (g *graph) memo(condition, yes, no node) *memo {
	return &g.memos[hash(condition, yes, no, len(g.memos))]
}

// slot returns the entry of the table that holds d, or else the empty one that would.
func (g *graph) slot(d decision) *node {
	i := hash(node(d.level), d.clear, d.set, len(g.unique))
	for g.unique[i] != never && g.decisions[g.unique[i]] != d {
		i = (i + 1) & (len(g.unique) - 1)
	}
	return &g.unique[i]
}

func (g *graph) decide(d decision) node {
	if d.clear == d.set {
		return d.clear
	}
	if 2*len(g.decisions) > len(g.unique) {
		g.resize(4 * len(g.unique))
	}
	n := g.slot(d)
	if *n == never {
		*n, g.decisions = node(len(g.decisions)), append(g.decisions, d)
	}
	return *n
}

// branches returns what n is when the bit at a level is clear, and when it is set.
func (g *graph) branches(n node, level int32) (clear, set node) {
	if d := g.decisions[n]; d.level == level {
		return d.clear, d.set
	}
	return n, n
}

// choose returns `condition ? yes : no`. It recurses at most once for each level.
func (g *graph) choose(condition, yes, no node) node {
	if yes == condition {
		yes = always
	}
	if no == condition {
		no = never
	}
	switch {
	case condition == always || yes == no:
		return yes
	case condition == never:
		return no
	case yes == always && no == never:
		return condition
	}
	if m := g.memo(condition, yes, no); m.condition == condition && m.yes == yes && m.no == no {
		return m.result
	}
	if g.steps--; g.steps < 0 {
		panic(outOfSteps{})
	}
	level := min(g.decisions[condition].level, g.decisions[yes].level, g.decisions[no].level)
	condition0, condition1 := g.branches(condition, level)
	yes0, yes1 := g.branches(yes, level)
	no0, no1 := g.branches(no, level)
	result := g.decide(decision{level, g.choose(condition0, yes0, no0), g.choose(condition1, yes1, no1)})
	*g.memo(condition, yes, no) = memo{condition, yes, no, result}
	return result
}

func (g *graph) not(a node) node    { return g.choose(a, never, always) }
func (g *graph) and(a, b node) node { return g.choose(min(a, b), max(a, b), never) }
func (g *graph) or(a, b node) node  { return g.choose(min(a, b), always, max(a, b)) }
func (g *graph) xor(a, b node) node { return g.choose(max(a, b), g.not(min(a, b)), min(a, b)) }
