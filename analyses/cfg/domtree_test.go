package cfg

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

func parse(t *testing.T, body string) *ir.Function {
	t.Helper()
	return irtest.Function(t, "declare i8 @g()\ndefine void @f(i8 %x) personality ptr @g {\n"+body+"\n}")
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
			if common != parent || tree.Position(parent) >= tree.Position(b) ||
				!slices.Contains(tree.Children(parent), b) || tree.BlockDominates(b, parent) {
				t.Fatalf("%s is misplaced in\n%s", b.Ref(), f)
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

func TestTreeIsBuiltAnewWhenFollowingTakesTooLong(t *testing.T) {
	defer func(steps int) { stepsPerBlock = steps }(stepsPerBlock)
	random, rebuilt := rand.New(rand.NewPCG(6, 6)), 0
	for range 200 {
		f := randomFunction(t, random)
		tree, cursor := NewDomTree(f), Cursor{}
		tree.Changes(&cursor)
		for range 10 {
			stepsPerBlock = random.IntN(2)
			before := NewDomTree(f)
			reached := slices.Clone(before.Order())
			f.Blocks[random.IntN(len(f.Blocks))].Terminator().SetSuccessor(0, f.Blocks[1+random.IntN(len(f.Blocks)-1)])
			if _, ok := tree.Changes(&cursor); !ok {
				rebuilt++
			}
			fresh, cutOff := NewDomTree(f), tree.CutOff()
			for _, b := range f.Blocks {
				if tree.IDom(b) != fresh.IDom(b) || slices.Contains(cutOff, b) != (slices.Contains(reached, b) && !fresh.Reachable(b)) {
					t.Fatalf("%s is misplaced in\n%s", b.Ref(), f)
				}
			}
		}
	}
	if rebuilt < 100 {
		t.Errorf("the tree was built anew only %d times", rebuilt)
	}
}

func TestCutOffIsTheSameHoweverFarTheSearchGets(t *testing.T) {
	defer func(steps int) { stepsPerSearch = steps }(stepsPerSearch)
	random, cut := rand.New(rand.NewPCG(7, 7)), 0
	for range 500 {
		f := randomFunction(t, random)
		tree := NewDomTree(f)
		f.EraseBlocks(slices.DeleteFunc(slices.Clone(f.Blocks), tree.Reachable))
		for step := 0; step < 10 && len(f.Blocks) > 1; step++ {
			stepsPerSearch = random.IntN(20) - 5
			for range 1 + random.IntN(3) {
				f.Blocks[random.IntN(len(f.Blocks))].Terminator().SetSuccessor(0, f.Blocks[1+random.IntN(len(f.Blocks)-1)])
			}
			want := slices.DeleteFunc(slices.Clone(f.Blocks), NewDomTree(f).Reachable)
			slices.SortFunc(want, func(a, b *ir.Block) int { return int(a.Head() - b.Head()) })
			got := tree.CutOff()
			if cut += len(got); !slices.Equal(got, want) {
				t.Fatalf("%d blocks were cut off, not %d, in\n%s", len(got), len(want), f)
			}
			f.EraseBlocks(got)
		}
	}
	if cut < 500 {
		t.Errorf("only %d blocks were cut off", cut)
	}
}
