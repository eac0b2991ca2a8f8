// Tests of changes to blocks and edges. Package analyses tries random sequences of them.

package ir_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

func named(f *ir.Function, name string) *ir.Value {
	for v := range f.Instructions() {
		if v.Name == name {
			return v
		}
	}
	return nil
}

func TestWhereABlockCanBeSplit(t *testing.T) {
	const declarations = `declare i8 @g()
declare void @llvm.localescape(...)
declare i8 @llvm.experimental.deoptimize.i8(...)
`
	// Each instruction has a y if the block can be split before it.
	for body, want := range map[string]string{
		"br label %b\nb: phi i8 [0, %0]\nphi i8 [1, %0]\nret i8 0":                                    "y--y",
		"invoke i8 @g() to label %a unwind label %b\na: ret i8 0\nb: landingpad i8 cleanup\nret i8 0": "yy-y",
		"%r = musttail call i8 @g()\n%s = bitcast i8 %r to i8\nret i8 %s":                             "y--",
		"%r = call i8 (...) @llvm.experimental.deoptimize.i8() [ \"deopt\"() ]\nret i8 %r":            "y-",
		"%a = alloca i8\ncall i8 @g()\ncall void (...) @llvm.localescape(ptr %a)\nret i8 0":           "---y",
	} {
		got := ""
		for v := range irtest.Function(t, declarations+"define i8 @f() personality ptr @g {\n"+body+"\n}").Instructions() {
			got += map[bool]string{true: "y", false: "-"}[v.CanSplitBefore()]
		}
		if got != want {
			t.Errorf("got %s, want %s, for\n%s", got, want, body)
		}
	}
}

func TestStaticAllocasStayInTheEntry(t *testing.T) {
	wantEdit(t, `define void @f(i8 %n) {
entry:
  %x = add i8 %n, 1
  %a = alloca i8
  %dynamic = alloca i8, i8 %n
  %b = alloca i8, i8 4 ; stays with b
  ret void
}`, `define void @f(i8 %n) {
entry:
  %a = alloca i8
  %b = alloca i8, i8 4 ; stays with b
  br label %rest

rest:                                             ; preds = %entry
  %x = add i8 %n, 1
  %dynamic = alloca i8, i8 %n
  ret void
}`, func(f *ir.Function) { named(f, "x").SplitBefore("rest") })
}

func TestNewTerminators(t *testing.T) {
	wantEdit(t, `declare i8 @g(i8)
define i8 @f(i8 %x) personality ptr @g {
entry:
  %r = invoke i8 @g(i8 0) to label %next unwind label %pad, !prof !0
next:
  br label %end, !dbg !1
pad:
  %l = landingpad i8 cleanup
  br label %end
end:
  %p = phi i8 [ %r, %next ], [ 0, %pad ]
  unreachable
}
!0 = !{!"branch_weights", i32 1, i32 2}
!1 = !{}`, `declare i8 @g(i8)
define i8 @f(i8 %x) personality ptr @g {
entry:
  %t = invoke i8 @g(i8 %x)
          to label %next unwind label %pad
next:
  switch i8 %x, label %end [
    i8 7, label %end
  ], !dbg !1
pad:
  %l = landingpad i8 cleanup
  unreachable
end:
  %p = phi i8 [ %t, %next ], [ %t, %next ]
  ret i8 %p
}
!0 = !{!"branch_weights", i32 1, i32 2}
!1 = !{}`, func(f *ir.Function) {
		entry, next, pad, end := f.Blocks[0], f.Blocks[1], f.Blocks[2], f.Blocks[3]
		if got, want := entry.Terminator().CloneAsCall().String(), "%r = call i8 @g(i8 0)"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		invoke := f.NewCall(entry.Terminator().Callee(), f.Params[0]).CloneAsInvoke(next, pad)
		invoke.Name = "t"
		entry.SetTerminator(invoke, nil)
		next.SetTerminator(f.NewSwitch(f.Params[0], end, []*ir.Value{ir.ConstInt64(ir.I8, 7)}, []*ir.Block{end}), nil)
		pad.SetTerminator(f.NewUnreachable(), nil)
		end.SetTerminator(f.NewInstruction(ir.OpRet, ir.Void, end.First()), nil)
	})
}

func TestErasedBlocksLeavePoisonAndAddresses(t *testing.T) {
	wantEdit(t, `@a = global ptr blockaddress(@"f", %taken)
define i8 @f(i8 %x) {
  ret i8 0
before:
  br label %dead
dead:
  %y = add i8 %x, 1
  br label %taken
taken: ; preds = %dead
  ret i8 1
other:
  ret i8 %y
}`, `@a = global ptr blockaddress(@"f", %taken)
define i8 @f(i8 %x) {
  ret i8 0
taken:
  unreachable
other:
  ret i8 poison
}`, func(f *ir.Function) {
		dead, taken := f.Blocks[2], f.Blocks[3]
		f.EraseBlocks([]*ir.Block{taken})
		version := f.Version
		if f.EraseBlocks([]*ir.Block{taken, dead}); !dead.Erased() || taken.Erased() || f.Version != version {
			t.Error("the wrong blocks are erased, or erasing them again is a change")
		}
	})
}

const scopes = `declare void @llvm.experimental.noalias.scope.decl(metadata)
declare token @token()
declare void @use(token)
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
`

func TestWhatCanBeCloned(t *testing.T) {
	const declare = "call void @llvm.experimental.noalias.scope.decl(metadata !2)\n"
	const scoped = "store i8 0, ptr %p, !noalias !2\n"
	for _, c := range []struct {
		inside, after string
		want          bool
	}{
		{"%t = call token @token()\ncall void @use(token %t)", "", true},
		{"%t = call token @token()", "call void @use(token %t)", false},
		{"call void %p() convergent", "", false},
		{"call void %p() noduplicate", "", false},
		{"%a = alloca i8", "", false},
		{declare + scoped, "", true},
		{declare, scoped, false},
		{scoped, scoped, true},
	} {
		f := irtest.Function(t, scopes+"define void @f(ptr %p) {\nbr label %b\nb:\n"+c.inside+"\nbr label %c\nc:\n"+c.after+"\nret void\n}")
		if got := f.Blocks[1].CanClone(nil); got != c.want {
			t.Errorf("got %t for\n%s", got, f)
		}
	}
}

func TestACopyGetsItsOwnScopes(t *testing.T) {
	const body = `b:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  store i8 0, ptr %p, align 1, !noalias !2
  ret void
}
`
	wantEdit(t, scopes+"define void @f(ptr %p) {\n  br label %b\n"+body, scopes+`define void @f(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i8 0, ptr %p, align 1, !noalias !3
  ret void
`+body+`!3 = !{!4}
!4 = distinct !{!"f: copy 5.0", !0}
`, func(f *ir.Function) { f.Blocks[1].CloneInto(f.Entry(), f.Entry(), nil) })
}

func TestLongListsOfEdges(t *testing.T) {
	const n = 1500
	var cases, blocks, entries strings.Builder
	for i := range n {
		fmt.Fprintf(&cases, "i32 %d, label %%b%d i32 %d, label %%b%d\n", i, i, n+i, i)
		fmt.Fprintf(&blocks, "b%d: br i1 true, label %%join, label %%join\n", i)
		fmt.Fprintf(&entries, ", [%d, %%b%d], [%d, %%b%d]", i, i, i, i)
	}
	f := irtest.Function(t, fmt.Sprintf("define i32 @f(i32 %%x) {\nentry: switch i32 %%x, label %%join [%s]\n%s"+
		"join: %%p = phi i32 [-1, %%entry]%s\nret i32 %%p\n}", &cases, &blocks, &entries))
	random, phi := rand.New(rand.NewPCG(7, 7)), named(f, "p")
	ends := slices.Collect(f.Instructions())[1 : n+1]
	for step, i := range random.Perm(n) {
		switch b, join := ends[i].Block, phi.Block; random.IntN(5) {
		case 0:
			ends[i].SplitBefore("")
		case 1:
			_, lower := ends[i].SplitBefore("")
			lower.MergeIntoPred()
		case 2:
			ends[i] = join.SplitPreds([]*ir.Block{b}, "", nil).Terminator()
		case 3:
			b.SetTerminator(f.NewUnreachable(), nil)
			ends[i] = f.NewBranch(join)
			b.SetTerminator(ends[i], func(*ir.Value) *ir.Value { return ir.ConstInt64(ir.I32, int64(i)) })
		case 4:
			f.Entry().Terminator().RedirectAll(b, join, nil)
			f.EraseBlocks([]*ir.Block{b})
		}
		if step%100 == 99 {
			if err := ir.Verify(f); err != nil {
				t.Fatal(err)
			}
		}
	}
	for i, end := range ends {
		if !end.Erased() && !ir.Same(phi.IncomingFor(end.Block), ir.ConstInt64(ir.I32, int64(i))) {
			t.Fatalf("the phi has lost its value %d", i)
		}
	}
}
