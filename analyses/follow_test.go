// Analyses that have followed random changes are compared with fresh ones.

package analyses_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

// wildEdits may leave values that do not dominate their uses, which these analyses do not mind.
var wildEdits = []func(editor){
	editor.split, editor.merge, editor.merge, editor.splitEdge, editor.splitPreds, editor.bypass, editor.diamond,
	editor.dropEdges, editor.redirect, editor.addEdge, editor.addEdge, editor.copyBlock, editor.moveStore, editor.fanIn,
}

func poison(phi *ir.Value) *ir.Value { return ir.Poison(phi.Type) }

func (e editor) redirect() {
	if b, to := e.block(), e.block(); len(b.Successors()) > 0 && to.ID != 0 {
		b.Terminator().Redirect(e.random.IntN(len(b.Successors())), to, poison)
	}
}

func (e editor) addEdge() {
	if b, to := e.block(), e.block(); len(b.Successors()) < 2 && to.ID != 0 {
		targets := append(slices.Clone(b.Successors()), to, to)
		b.SetTerminator(e.Func.NewCondBranch(ir.ConstBool(true), targets[0], targets[1]), poison)
	}
}

// fanIn gives one block many predecessors, or one block many successors.
func (e editor) fanIn() {
	hub, f := e.block(), e.Func
	if hub.ID == 0 || e.random.IntN(4) > 0 {
		return
	}
	var cases []*ir.Value
	var targets []*ir.Block
	inwards := e.random.IntN(2) == 0
	for i := range int64(16) {
		if b := e.block(); inwards && len(b.Successors()) == 1 {
			b.SetTerminator(f.NewCondBranch(ir.ConstBool(true), b.Successors()[0], hub), poison)
		} else if b.ID != 0 {
			cases, targets = append(cases, ir.ConstInt64(ir.I32, i)), append(targets, b)
		}
	}
	if !inwards {
		hub.SetTerminator(f.NewSwitch(f.Params[0], hub, cases, targets), poison)
	}
}

func (e editor) copyBlock() {
	if b := e.block(); len(b.Preds) > 0 {
		if pred := pick(e, b.Preds); pred != b {
			b.CloneInto(pred, pred, nil)
		}
	}
}

func (e editor) moveStore() {
	switch v, at := e.instruction(), e.instruction(); {
	case at.Op == ir.OpPhi:
	case v.Op != ir.OpStore:
		ir.NewBuilder(at).Store(e.Func.Params[0], e.Func.Params[1+e.random.IntN(2)], 0)
	case e.random.IntN(2) == 0:
		v.MoveBefore(at)
	default:
		v.Erase()
	}
}

func TestFollowedAnalysesAgreeWithFreshOnes(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		f := irtest.Function(t, randomModule(random, 2+random.IntN(30)))
		e := editor{newCache(f), random}
		dead := unreachable(e.Cache)
		for step := range 30 {
			for range 1 + random.IntN(1+int(seed%5)) {
				pick(e, wildEdits)(e)
			}
			fresh := new(analyses.Cache)
			fresh.Start(f)
			check := func(what string, describe func(*analyses.Cache, *ir.Block) string) {
				for _, b := range f.Blocks {
					if got, want := describe(e.Cache, b), describe(fresh, b); got != want {
						t.Fatalf("seed %d, step %d: the %s of %s: got %s, want %s, in\n%s", seed, step, what, b.Ref(), got, want, f)
					}
				}
			}
			check("dominators", describeDominators)
			// These two are sometimes left to catch up with several of the tree's updates.
			if random.IntN(3) > 0 {
				check("loop", describeLoop)
			}
			if random.IntN(3) > 0 {
				check("memory", describeMemory)
			}
			now, cutOff := unreachable(fresh), e.CutOff()
			want := slices.DeleteFunc(slices.Clone(now), func(head ir.End) bool { return slices.Contains(dead, head) })
			if !slices.EqualFunc(cutOff, want, func(b *ir.Block, head ir.End) bool { return b.Head() == head }) {
				t.Fatalf("seed %d, step %d: %d blocks were cut off, not %d, in\n%s", seed, step, len(cutOff), len(want), f)
			}
			if dead = now; random.IntN(3) == 0 {
				f.EraseBlocks(cutOff)
			}
		}
	}
}

func unreachable(c *analyses.Cache) (heads []ir.End) {
	for _, b := range c.Func.Blocks {
		if !c.Dom().Reachable(b) {
			heads = append(heads, b.Head())
		}
	}
	slices.Sort(heads)
	return heads
}

func ids(blocks ...*ir.Block) (list []int32) {
	for _, b := range blocks {
		if b != nil {
			list = append(list, b.ID)
		}
	}
	slices.Sort(list)
	return list
}

func describeDominators(c *analyses.Cache, b *ir.Block) string {
	dom, other := c.Dom(), c.Func.Blocks[int(b.ID*7+3)%len(c.Func.Blocks)]
	return fmt.Sprint(dom.Reachable(b), ids(dom.IDom(b)), dom.BlockDominates(other, b))
}

func describeLoop(c *analyses.Cache, b *ir.Block) string {
	l := loops.Of(c).Innermost(b)
	if l == nil {
		return fmt.Sprint("no loop ", loops.Of(c).Empty())
	} else if l.Header != b {
		return fmt.Sprint("within ", l.Header.ID)
	}
	accesses, _ := l.Accesses(ir.ReadWriteAccess, 1000)
	var headers []*ir.Block
	for _, outer := range loops.Of(c).Around(b) {
		headers = append(headers, outer.Header)
	}
	return fmt.Sprint(l.Depth(), ids(headers...), l.ExitEdges(), ids(l.Exiting()...), ids(l.Preheader()), len(accesses), l.Frontier().ID)
}

// describeMemory lists the writes that reach each load, looking through phis, of which there may be spare ones.
func describeMemory(c *analyses.Cache, b *ir.Block) (text string) {
	g, dom := memssa.Of(c), c.Dom()
	for v := range b.Instructions() {
		if !dom.Reachable(b) || v.Op != ir.OpLoad && v != b.Terminator() {
			continue
		}
		writes, seen := map[int32]bool{}, map[memssa.State]bool{}
		for pending := []memssa.State{g.Before(v)}; len(pending) > 0; pending = pending[1:] {
			switch s := pending[0]; {
			case s.Write != nil:
				writes[s.Write.ID] = s.Write.Block == s.Block
			case s.Block == c.Func.Entry():
				writes[-1] = true
			case !seen[s]:
				seen[s] = true
				for _, pred := range s.Block.Preds {
					if dom.Reachable(pred) {
						pending = append(pending, g.After(pred.Terminator()))
					}
				}
			}
		}
		text += fmt.Sprint(dom.BlockDominates(g.Before(v).Block, b), slices.Sorted(maps.Keys(writes)), slices.Contains(slices.Collect(maps.Values(writes)), false))
	}
	return text
}
