package memssa_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

// randomFunction has arbitrary edges, so some cycles are not loops and some blocks cannot be reached.
func randomFunction(t *testing.T, r *rand.Rand) *ir.Function {
	var text strings.Builder
	text.WriteString("define void @f(ptr %p, i1 %c) {\n")
	n := 2 + r.IntN(10)
	for i := range n {
		fmt.Fprintf(&text, "b%d:\n", i)
		for j := range r.IntN(3) {
			if r.IntN(3) == 0 {
				text.WriteString("  store i8 0, ptr %p\n")
			} else {
				fmt.Fprintf(&text, "  %%v%d.%d = load i8, ptr %%p\n", i, j)
			}
		}
		fmt.Fprintf(&text, "  br i1 %%c, label %%b%d, label %%b%d\n", min(n, i+1+r.IntN(5)/4), 1+r.IntN(n))
	}
	fmt.Fprintf(&text, "b%d:\n  ret void\n}\n", n)
	return irtest.Function(t, text.String())
}

// relay passes changes on to the analyses, as the driver does.
type relay struct{ *analyses.Cache }

func (r relay) each(tell func(ir.Observer)) {
	for _, o := range r.Observers() {
		tell(o)
	}
}

func (r relay) Inserted(v *ir.Value) { r.each(func(o ir.Observer) { o.Inserted(v) }) }
func (r relay) Removing(v *ir.Value) { r.each(func(o ir.Observer) { o.Removing(v) }) }
func (r relay) Moved(v *ir.Value)    { r.each(func(o ir.Observer) { o.Moved(v) }) }
func (r relay) Changed(v *ir.Value)  { r.each(func(o ir.Observer) { o.Changed(v) }) }
func (r relay) OperandChanged(user, old *ir.Value) {
	r.each(func(o ir.Observer) { o.OperandChanged(user, old) })
}

// edit makes one of the changes that actions make.
func edit(c *analyses.Cache, r *rand.Rand) {
	all := slices.Collect(c.Func.Instructions())
	v, at := all[r.IntN(len(all))], all[r.IntN(len(all))]
	l := loops.Of(c).Innermost(v.Block)
	p := c.Func.Params[0]
	switch n := r.IntN(9); {
	case n == 0:
		c.Func.NewInstruction(ir.OpStore, ir.Void, ir.Zero(ir.I8), p).InsertBefore(at)
	case n == 1:
		c.Func.NewInstruction(ir.OpLoad, ir.I8, p).InsertBefore(at)
	case n == 2 && l != nil:
		l.MakePreheader()
	case n == 3 && l != nil && l.ExitEdges() > 0:
		l.MakeDedicated(l.Exits()[r.IntN(len(l.Exits()))])
	case n == 4 && l != nil && !l.Contains(v.Block.Successors()[0]):
		l.SplitEdge(v.Block, v.Block.Successors()[0])
	case v.Op.IsTerminator():
	case n == 5:
		v.Erase()
	case n == 6:
		v.SetFlags(v.Flags ^ ir.Volatile)
	default:
		v.MoveBefore(at)
	}
}

// reaching lists the writes behind a state, looking through phis: an updated graph may have spare ones.
func reaching(c *analyses.Cache, start memssa.State) map[memssa.State]bool {
	found, visited := map[memssa.State]bool{}, map[memssa.State]bool{}
	for pending := []memssa.State{start}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if s.Write != nil || s.Block.ID == 0 {
			found[s] = true
		} else if !visited[s] {
			visited[s] = true
			for _, pred := range s.Block.Preds {
				if c.Dom().Reachable(pred) {
					pending = append(pending, memssa.Of(c).After(pred.Terminator()))
				}
			}
		}
	}
	return found
}

func TestUpdatesAgreeWithAFreshBuild(t *testing.T) {
	splits := 0
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := randomFunction(t, r)
		var kept, fresh analyses.Cache
		kept.Start(f)
		f.Observer = relay{&kept}
		memssa.Of(&kept)
		dom, blocks := kept.Dom(), len(f.Blocks)
		for step := range 25 {
			edit(&kept, r)
			fresh.Start(f)
			if difference := compare(&kept, &fresh); difference != "" {
				t.Fatalf("seed %d, step %d: %s in\n%s", seed, step, difference, f)
			}
		}
		if kept.Dom() != dom {
			t.Fatalf("seed %d: the dominator tree was built again", seed)
		}
		splits += len(f.Blocks) - blocks
	}
	if splits < 500 {
		t.Errorf("only %d edges were split", splits)
	}
}

func compare(kept, fresh *analyses.Cache) string {
	for _, b := range fresh.Dom().Order() {
		if kept.Dom().IDom(b) != fresh.Dom().IDom(b) {
			return "another immediate dominator of " + b.Ref()
		}
		for _, other := range fresh.Func.Blocks {
			if kept.Dom().BlockDominates(b, other) != fresh.Dom().BlockDominates(b, other) {
				return "another answer to whether " + b.Ref() + " dominates " + other.Ref()
			}
		}
		if describeLoop(kept, b) != describeLoop(fresh, b) {
			return describeLoop(kept, b) + ", not " + describeLoop(fresh, b)
		}
		for v := range b.Instructions() {
			state := memssa.Of(kept).Before(v)
			if !fresh.Dom().BlockDominates(state.Block, b) {
				return "a state that does not dominate " + v.String()
			}
			if !maps.Equal(reaching(kept, state), reaching(fresh, memssa.Of(fresh).Before(v))) {
				return "other writes reach " + v.String()
			}
		}
	}
	return ""
}

func describeLoop(c *analyses.Cache, b *ir.Block) string {
	l := loops.Of(c).Innermost(b)
	if l == nil {
		return "no loop"
	}
	accesses, _ := l.Accesses(ir.ReadWriteAccess, 1000)
	return fmt.Sprint(l, l.Depth(), l.ExitEdges(), len(l.Exiting()), len(l.Exits()), len(accesses), l.Stopper() == nil)
}
