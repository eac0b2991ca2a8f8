// Random changes to the blocks and edges of random functions.

package analyses_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

type editor struct {
	*analyses.Cache
	random *rand.Rand
}

func pick[T any](e editor, list []T) T { return list[e.random.IntN(len(list))] }

func (e editor) block() *ir.Block { return pick(e, e.Func.Blocks) }

func (e editor) instruction() *ir.Value { return pick(e, slices.Collect(e.block().Instructions())) }

// neutralEdits leave what the function computes as it is.
var neutralEdits = []func(editor){
	editor.split, editor.merge, editor.merge, editor.splitEdge, editor.splitPreds,
	editor.bypass, editor.thread, editor.diamond, editor.eraseDead,
}

func (e editor) split() {
	if v := e.instruction(); v.CanSplitBefore() {
		v.SplitBefore("")
	}
}

func (e editor) merge() {
	if b := e.block(); b.CanMergeIntoPred() {
		b.MergeIntoPred()
	}
}

func (e editor) splitEdge() {
	if b := e.block(); len(b.Successors()) > 0 {
		b.Terminator().SplitEdge(e.random.IntN(len(b.Successors())), "edge")
	}
}

func (e editor) splitPreds() {
	b := e.block()
	if preds := slices.DeleteFunc(slices.Clone(b.Preds), func(*ir.Block) bool { return e.random.IntN(3) == 0 }); len(preds) > 0 {
		b.SplitPreds(preds, "", b.Prev())
	}
}

// bypass sends a predecessor of an empty block straight on.
func (e editor) bypass() {
	b := e.block()
	if b.First() != b.Terminator() || len(b.Successors()) != 1 || len(b.Preds) == 0 {
		return
	}
	if pred, to := pick(e, b.Preds), b.Successors()[0]; !to.HasPred(pred) {
		pred.Terminator().RedirectAll(b, to, func(phi *ir.Value) *ir.Value { return phi.IncomingFor(b) })
	}
}

// thread gives one predecessor a copy of a block, at its own end if it has no other successor.
func (e editor) thread() {
	b := e.block()
	if len(b.Preds) == 0 || !b.CanClone(nil) {
		return
	}
	pred := pick(e, b.Preds)
	if pred != b && len(pred.Successors()) == 1 {
		ssa.Repair(e.Cache, b.CloneInto(pred, pred, nil))
		return
	}
	to := e.Func.NewBlock("copy", pred)
	copied := b.CloneInto(to, pred, nil)
	pred.Terminator().RedirectAll(b, to, nil)
	ssa.Repair(e.Cache, copied)
}

func (e editor) condition(before *ir.Value) *ir.Value {
	return ir.NewBuilder(before).Cast(ir.OpTrunc, 0, e.Func.Params[0], ir.I1)
}

func (e editor) diamond() {
	v, f := e.instruction(), e.Func
	if !v.CanSplitBefore() {
		return
	}
	upper, lower := v.SplitBefore("join")
	left, right := f.NewBlock("left", upper), f.NewBlock("right", upper)
	upper.SetTerminator(f.NewCondBranch(e.condition(upper.Terminator()), left, right), nil)
	left.SetTerminator(f.NewBranch(lower), nil)
	right.SetTerminator(f.NewBranch(lower), nil)
}

func (e editor) eraseDead() { e.Func.EraseBlocks(e.CutOff()) }

// dropEdges keeps one of a block's successors, or none.
func (e editor) dropEdges() {
	if b := e.block(); len(b.Successors()) > 1 {
		b.SetTerminator(e.Func.NewBranch(pick(e, b.Successors())), nil)
	} else if e.random.IntN(8) == 0 {
		b.SetTerminator(e.Func.NewInstruction(ir.OpRet, ir.Void, e.Func.Params[0]), nil)
	}
}

// observer passes a function's changes on to the analyses, as the engine does.
type observer struct{ *analyses.Cache }

func (o observer) each(tell func(ir.Observer)) {
	for _, analysis := range o.Observers() {
		tell(analysis)
	}
}
func (o observer) Inserted(v *ir.Value) { o.each(func(a ir.Observer) { a.Inserted(v) }) }
func (o observer) Removing(v *ir.Value) { o.each(func(a ir.Observer) { a.Removing(v) }) }
func (o observer) Moved(v *ir.Value)    { o.each(func(a ir.Observer) { a.Moved(v) }) }
func (o observer) Changed(v *ir.Value)  { o.each(func(a ir.Observer) { a.Changed(v) }) }
func (o observer) OperandChanged(v, old *ir.Value) {
	o.each(func(a ir.Observer) { a.OperandChanged(v, old) })
}

func newCache(f *ir.Function) *analyses.Cache {
	c := new(analyses.Cache)
	c.Start(f)
	c.Dom()
	f.Observer = observer{c}
	return c
}

func traces(f *ir.Function) string {
	return fmt.Sprint(run(f, 0), run(f, 1), run(f, 6))
}

// editModule makes random edits, each of which must leave the function valid, and returns the new text.
func editModule(t *testing.T, seed uint64) (text, wantTraces string) {
	random := rand.New(rand.NewPCG(seed, 1))
	source := randomModule(random, 2+random.IntN(10))
	m, err := ir.Parse("random.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	err = m.Transform(&out, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error {
		e := editor{newCache(f), random}
		wantTraces = traces(f)
		for range random.IntN(40) {
			before := f.String()
			if random.IntN(12) == 0 {
				e.dropEdges()
				wantTraces = traces(f)
			} else {
				pick(e, neutralEdits)(e)
			}
			if err := ir.Verify(f); err != nil || traces(f) != wantTraces {
				return fmt.Errorf("invalid (%v) or computes something else:\n%s\nbecame\n%s", err, before, f)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	if got, want := strings.Count(out.String(), "; comment"), strings.Count(source, "; comment"); got != want {
		t.Fatalf("seed %d: %d of %d comments are left in\n%s", seed, got, want, &out)
	}
	return out.String(), wantTraces
}

func TestEditedFunctionsReadBackAndComputeTheSame(t *testing.T) {
	for seed := range uint64(400) {
		text, want := editModule(t, seed)
		f := irtest.Function(t, text)
		if err := ir.Verify(f); err != nil || traces(f) != want {
			t.Fatalf("seed %d: invalid (%v) or computes something else:\n%s", seed, err, text)
		}
		for _, b := range f.Blocks {
			_, rest, _ := strings.Cut(text, "\n"+b.Ref()[1:]+":")
			line, _, _ := strings.Cut(rest, "\n")
			_, comment, found := strings.Cut(line, "; preds = ")
			listed, preds := strings.Fields(strings.ReplaceAll(comment, ",", "")), []string(nil)
			for _, pred := range b.Preds {
				preds = append(preds, pred.Ref())
			}
			slices.Sort(listed)
			if slices.Sort(preds); (found || len(preds) > 0) && !slices.Equal(listed, preds) {
				t.Fatalf("seed %d: the comment on %s is wrong in\n%s", seed, b.Ref(), text)
			}
		}
	}
}

func TestLLVMAcceptsEditedFunctions(t *testing.T) {
	for seed := range uint64(20) {
		text, _ := editModule(t, seed)
		opt := exec.Command(testenv.LLVM(t, "opt"), "-passes=verify", "-disable-output")
		opt.Stdin = strings.NewReader(text)
		if message, err := opt.CombinedOutput(); err != nil {
			t.Fatalf("seed %d: %v: %s\n%s", seed, err, message, text)
		}
	}
}

func TestDebugRecordsCauseNoPhi(t *testing.T) {
	f := irtest.Function(t, `define void @f(i32 %x, i1 %c) {
  br i1 %c, label %left, label %shared
left:
  br label %shared
shared:
  %used = add i32 %x, 1
  %idle = add i32 %x, 2
  br label %end
end:
  #dbg_value(i32 %used, !0, !DIExpression(), !0)
  #dbg_value(i32 %idle, !0, !DIExpression(), !0)
  %sum = add i32 %used, 3
  ret void
}
!0 = !{}`)
	left, end := f.Blocks[1], f.Blocks[3]
	ssa.Repair(newCache(f), f.Blocks[2].CloneInto(left, left, nil))
	phis := slices.Collect(end.Phis())
	if record := end.FirstInsertionPoint(); len(phis) != 1 || record.Operand(0) != phis[0] || record.Next().Operand(0).Op != ir.OpPoison {
		t.Errorf("got\n%s", f)
	}
}
