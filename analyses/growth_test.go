// How the cost of a change to the control flow grows with the function, when every analysis is
// asked between any two changes. The time for each change should hardly depend on the size.

package analyses_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

// A shape is a piece of a function that is repeated, and the change that is made to each piece.
// In the text, # is the piece's number and $ the next. The change starts from the load %v#.
type shape struct {
	name, piece string
	change      func(c *analyses.Cache, v *ir.Value)
}

const (
	load     = "%v# = load i32, ptr %p\n"
	chain    = load + "store i32 %v#, ptr %q\n"
	diamond  = load + "br i1 %c, label %t#, label %e#\nt#: br label %b$\ne#: br label %b$\nb$: phi i32 [1, %t#], [2, %e#]\n"
	sideExit = load + "br i1 %c, label %t#, label %b$\nt#: br label %out\nb$:\n"
	loop     = "br label %h#\nh#:\n" + load + "br i1 %c, label %t#, label %b$\nt#: store i32 %v#, ptr %q\nbr label %h#\nb$:\n"
	threads  = "br i1 %c, label %t#, label %m#\nt#: br label %m#\nm#:\n" + load + "br i1 %c, label %e#, label %b$\ne#: br label %b$\nb$:\n"
)

var shapes = []shape{
	{"split", chain, func(_ *analyses.Cache, v *ir.Value) { v.SplitBefore("") }},
	{"merge", "br label %b$\nb$:\n" + chain, func(_ *analyses.Cache, v *ir.Value) { v.Block.MergeIntoPred() }},
	{"make-triangle", load, func(c *analyses.Cache, v *ir.Value) { insertBlock(c, v, false) }},
	{"make-loop", load, func(c *analyses.Cache, v *ir.Value) { insertBlock(c, v, true) }},
	{"fold-diamond", diamond, func(c *analyses.Cache, v *ir.Value) {
		join := v.Block.Successors()[0].Successors()[0]
		v.Block.SetTerminator(c.Func.NewBranch(join), poison)
		c.Func.EraseBlocks(c.CutOff())
		join.MergeIntoPred()
	}},
	{"drop-exit", sideExit, dropFirstEdge},
	{"bypass-to-exit", sideExit, func(_ *analyses.Cache, v *ir.Value) {
		empty := v.Block.Successors()[0]
		v.Block.Terminator().Redirect(0, empty.Successors()[0], func(phi *ir.Value) *ir.Value { return phi.IncomingFor(empty) })
	}},
	{"drop-loop", loop, dropFirstEdge},
	{"rotate", loop, copyIntoFirstPred},
	{"thread", threads, func(c *analyses.Cache, v *ir.Value) {
		b := v.Block
		pred := b.Preds[1]
		copied := b.CloneInto(pred, pred, b.Terminator())
		pred.Terminator().Redirect(0, b.Successors()[0], nil)
		ssa.Repair(c, copied)
	}},
}

func insertBlock(c *analyses.Cache, v *ir.Value, repeats bool) {
	f := c.Func
	upper, lower := v.SplitBefore("")
	b := f.NewBlock("", upper)
	if repeats {
		upper.SetTerminator(f.NewBranch(b), nil)
		b.SetTerminator(f.NewCondBranch(f.Params[2], b, lower), nil)
	} else {
		upper.SetTerminator(f.NewCondBranch(f.Params[2], b, lower), nil)
		b.SetTerminator(f.NewBranch(lower), nil)
	}
	ir.NewBuilder(b.Terminator()).Store(ir.Zero(ir.I32), f.Params[1], 0)
}

func dropFirstEdge(c *analyses.Cache, v *ir.Value) {
	v.Block.SetTerminator(c.Func.NewBranch(v.Block.Successors()[1]), nil)
}

func copyIntoFirstPred(c *analyses.Cache, v *ir.Value) {
	pred := v.Block.Preds[0]
	ssa.Repair(c, v.Block.CloneInto(pred, pred, nil))
}

// text puts n pieces in one loop, or in none, and then uses each load far from where it is.
func (s shape) text(n int, looping bool) string {
	var text, uses strings.Builder
	entries := []string{"[0, %last]"}
	text.WriteString("define i32 @f(ptr noalias %p, ptr noalias %q, i1 %c) {\nbr label %b0\nb0:\n")
	for i := range n {
		number := strconv.Itoa(i)
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.piece, "#", number), "$", strconv.Itoa(i+1)))
		uses.WriteString("store i32 %v" + number + ", ptr %q\n")
		if s.piece == sideExit {
			entries = append(entries, "[%v"+number+", %t"+number+"]")
		}
	}
	fmt.Fprintf(&text, "br label %%last\nlast:\n%sbr %slabel %%out\nout: %%r = phi i32 %s\nret i32 %%r\n}",
		&uses, map[bool]string{true: "i1 %c, label %b0, "}[looping], strings.Join(entries, ", "))
	return text.String()
}

func askEverything(c *analyses.Cache, v *ir.Value) {
	c.Dom().BlockDominates(c.Func.Blocks[len(c.Func.Blocks)/2], v.Block)
	for _, l := range loops.Of(c).Around(v.Block) {
		l.Contains(v.Block)
	}
	bits.For(c).At(c.Func.Params[2], v)
	memssa.Of(c).Clobber(v, 8)
}

// run makes all the changes in the given order, and calls after with each one's load.
func (s shape) run(b *testing.B, n int, looping bool, order string, after func(*analyses.Cache, *ir.Value)) {
	text := s.text(n, looping)
	c := new(analyses.Cache)
	for range b.N {
		b.StopTimer()
		f := irtest.Function(b, text)
		loads := slices.DeleteFunc(slices.Collect(f.Instructions()), func(v *ir.Value) bool { return v.Op != ir.OpLoad })
		if order == "backward" {
			slices.Reverse(loads)
		} else if order == "shuffled" {
			rand.New(rand.NewPCG(1, 1)).Shuffle(n, func(i, j int) { loads[i], loads[j] = loads[j], loads[i] })
		}
		b.StartTimer()
		c.Start(f)
		c.Dom()
		f.Observer = observer{c}
		for _, v := range loads {
			s.change(c, v)
			f.EraseBlocks(c.CutOff())
			after(c, v)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/change")
}

func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		for _, order := range []string{"forward", "backward", "shuffled"} {
			for _, looping := range []bool{false, true} {
				for _, n := range []int{10_000, 100_000} {
					b.Run(fmt.Sprintf("%s/%s/in-loop=%t/%d", s.name, order, looping, n), func(b *testing.B) {
						s.run(b, n, looping, order, askEverything)
					})
				}
			}
		}
	}
}

// BenchmarkSmallFunctions shows what a change costs when the dominator tree follows it, and
// how much more when the tree is also built anew.
func BenchmarkSmallFunctions(b *testing.B) {
	s := shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.name == "fold-diamond" })]
	for _, n := range []int{2, 8, 32} {
		b.Run(fmt.Sprint("follow/", n), func(b *testing.B) {
			s.run(b, n, false, "forward", func(c *analyses.Cache, v *ir.Value) { c.Dom().Reachable(v.Block) })
		})
		b.Run(fmt.Sprint("rebuild/", n), func(b *testing.B) {
			s.run(b, n, false, "forward", func(c *analyses.Cache, _ *ir.Value) { cfg.NewDomTree(c.Func) })
		})
	}
}
