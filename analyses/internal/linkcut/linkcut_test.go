package linkcut

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func ancestors(f *Forest, v ir.End) (path []ir.End) {
	for ; v != None; v = f.Parent(v) {
		path = append(path, v)
	}
	return path
}

// The forest starts by climbing, and links itself in the middle of each round.
func TestAnswersAreTheSameBeforeAndAfterLinking(t *testing.T) {
	defer func(steps int) { stepsPerQuestion = steps }(stepsPerQuestion)
	stepsPerQuestion = 0
	const nodes = 40
	random, f := rand.New(rand.NewPCG(1, 1)), new(Forest)
	answers := map[bool]int{}
	for range 200 {
		f.Clear()
		f.Grow(nodes)
		for range 200 {
			a, b := ir.End(random.IntN(nodes)), ir.End(random.IntN(nodes))
			above := ancestors(f, b)
			want := None
			if i := slices.IndexFunc(above, func(v ir.End) bool { return slices.Contains(ancestors(f, a), v) }); i >= 0 {
				want = above[i]
			}
			if got := f.Common(a, b); got != want {
				t.Fatalf("the common ancestor of %d and %d is %d, not %d", a, b, want, got)
			}
			answers[f.isLinked]++
			switch i := slices.Index(above, a); {
			case i > 0 && f.ChildToward(a, b) != above[i-1]:
				t.Fatalf("the way from %d to %d does not start at %d", a, b, above[i-1])
			case i < 0:
				f.SetParent(a, b)
			case random.IntN(4) == 0:
				f.SetParent(b, None)
			}
		}
	}
	if answers[false] < 1000 || answers[true] < 1000 {
		t.Errorf("%d answers were found by climbing, and %d by links", answers[false], answers[true])
	}
}
