package dominators

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// reachedWithout marks the nodes that a path from node 0 reaches while avoiding removed.
func reachedWithout(g Graph, removed int32) []bool {
	reached := make([]bool, len(g.Start)-1)
	for work := []int32{0}; len(work) > 0; work = work[1:] {
		if n := work[0]; n != removed && !reached[n] {
			reached[n] = true
			work = append(work, g.Edges[g.Start[n]:g.Start[n+1]]...)
		}
	}
	return reached
}

func TestAgainstTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		n := 1 + random.Int32N(14)
		g := Graph{Start: []int32{0}}
		for range n {
			for range random.IntN(4) {
				g.Edges = append(g.Edges, random.Int32N(n))
			}
			g.Start = append(g.Start, int32(len(g.Edges)))
		}
		tree, reachable := New(g, 0), reachedWithout(g, None)
		for a := range n {
			if tree.Reachable(a) != reachable[a] || slices.Contains(tree.Order, a) != reachable[a] {
				t.Fatalf("%v: reachability of %d is wrong", g, a)
			}
			for b, reached := range reachedWithout(g, a) {
				if want := reachable[b] && !reached; tree.Dominates(a, int32(b)) != want {
					t.Fatalf("%v: Dominates(%d, %d) should be %v", g, a, b, want)
				}
			}
		}
	}
}

// In a ladder each step of a chain has its own exit, which the chain's end reaches too.
// Algorithms that walk up the tree take quadratic time on it.
func TestLadder(t *testing.T) {
	const steps = 200_000
	g := Graph{Start: []int32{0}}
	for n := range int32(2*steps + 1) {
		if n < steps {
			g.Edges = append(g.Edges, n+1, steps+1+n)
		} else if n == steps {
			for exit := range int32(steps) {
				g.Edges = append(g.Edges, steps+1+exit)
			}
		}
		g.Start = append(g.Start, int32(len(g.Edges)))
	}
	for step, parent := range New(g, 0).Parent[steps+1:] {
		if int(parent) != step {
			t.Fatalf("exit %d is dominated by %d", step, parent)
		}
	}
}
