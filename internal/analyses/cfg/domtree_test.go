package cfg

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func parse(t *testing.T, body string) *ir.Function {
	t.Helper()
	m, err := ir.Parse("in.ll", []byte("declare i8 @g()\ndefine void @f(i8 %x) personality ptr @g {\n"+body+"\n}"))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func randomFunction(t *testing.T, random *rand.Rand) *ir.Function {
	var body strings.Builder
	n := 2 + random.IntN(12)
	for b := range n {
		fmt.Fprintf(&body, "b%d: switch i8 %%x, label %%b%d [", b, min(b+1+random.IntN(2), n-1))
		for i := range random.IntN(3) {
			fmt.Fprintf(&body, " i8 %d, label %%b%d", i, 1+random.IntN(n-1))
		}
		body.WriteString(" ]\n")
	}
	return parse(t, body.String())
}

func TestTreeIsConsistent(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 300 {
		f := randomFunction(t, random)
		tree := NewDomTree(f)
		for _, b := range tree.Order()[1:] {
			parent := tree.IDom(b)
			common := parent
			for _, pred := range b.Preds {
				if tree.Reachable(pred) {
					common = tree.CommonDominator(common, pred)
				}
			}
			if common != parent || tree.Position(parent) >= tree.Position(b) || tree.Depth(b) != tree.Depth(parent)+1 ||
				!slices.Contains(tree.Children(parent), b) || tree.BlockDominates(b, parent) {
				t.Fatalf("%s is misplaced in\n%s", b.Ref(), f)
			}
		}
	}
}

func TestIteratedFrontierAgainstTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		f := randomFunction(t, random)
		tree := NewDomTree(f)
		for range 3 {
			defs := []*ir.Block{f.Blocks[random.IntN(len(f.Blocks))], f.Blocks[random.IntN(len(f.Blocks))]}
			var want []*ir.Block
			for work := slices.Clone(defs); len(work) > 0; work = work[1:] {
				for _, b := range tree.Order() {
					entered := slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return tree.BlockDominates(work[0], pred) })
					if entered && (b == work[0] || !tree.BlockDominates(work[0], b)) && !slices.Contains(want, b) {
						want, work = append(want, b), append(work, b)
					}
				}
			}
			slices.SortFunc(want, func(a, b *ir.Block) int { return tree.Position(a) - tree.Position(b) })
			if got := tree.IteratedFrontier(nil, defs, nil); !slices.Equal(got, want) {
				t.Fatalf("the frontier of %s and %s has %d blocks, want %d, in\n%s", defs[0].Ref(), defs[1].Ref(), len(got), len(want), f)
			}
		}
	}
}

func TestInvokeResultExistsOnlyOnTheNormalEdge(t *testing.T) {
	for padEnd, want := range map[string]bool{"ret void": true, "br label %ok": false} {
		f := parse(t, "%v = invoke i8 @g() to label %ok unwind label %pad\nok: ret void\npad: landingpad i8 cleanup\n"+padEnd)
		tree, invoke := NewDomTree(f), f.Entry().First()
		if tree.Dominates(invoke, f.Blocks[1].First()) != want || tree.Dominates(invoke, f.Blocks[2].First()) {
			t.Errorf("wrong dominance in\n%s", f)
		}
	}
}
