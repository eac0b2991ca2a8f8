// Tests of mutation, and of the text that is written for it.

package ir_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func clangIdent(version int) string {
	return fmt.Sprintf("!llvm.ident = !{!0}\n!0 = !{!\"clang version %d.0.0\"}\n", version)
}

func wantEdit(t *testing.T, src, want string, edit func(*ir.Function)) {
	t.Helper()
	wantText(t, mustTransform(t, src, ir.TransformOptions{}, edit), want)
	crlf := strings.NewReplacer("\n", "\r\n")
	wantText(t, mustTransform(t, crlf.Replace(src), ir.TransformOptions{}, edit), crlf.Replace(want))
}

// bypass replaces v with its first operand.
func bypass(v *ir.Value) {
	v.ReplaceAllUsesWith(v.Operand(0))
	v.Erase()
}

func TestCommentsAndSpacingSurvive(t *testing.T) {
	wantEdit(t, `define i32 @f(i32 %x) { ; header
; about a
	%a = add i32 %x,0 ; goes with a

	%b = mul   i32 %x,2 %c = sub i32 %a,%b ; stays with c
	ret i32   %c
; last words
}`, `define i32 @f(i32 %x) { ; header
; about a

	%b = mul   i32 %x,2 %c = sub i32 %x, %b ; stays with c
	ret i32   %c
; last words
}`, func(f *ir.Function) { bypass(f.Entry().First()) })
}

func TestCarriageReturnEndsAComment(t *testing.T) {
	const start = "define i32 @f(i32 %x, ptr %p) {\n  ; first\r  store i32 1, ptr %p"
	wantEdit(t, start+"\n  %a = add i32 %x, 0 ; second\r  store i32 %a, ptr %p\n  ret i32 %a\n}\n",
		start+"\r  store i32 %x, ptr %p, align 4\n  ret i32 %x\n}\n",
		func(f *ir.Function) { bypass(f.Entry().First().Next()) })
}

func TestOnlyItsOwnBraceEndsAFunction(t *testing.T) {
	for _, src := range []string{
		"define void @f() {\n/*\n}\n*/\n  ret void\n}\ndefine void @g() {\n  ret void\n}\n",
		"define void @f() {\n  ; {\n  ret void }\ndefine void @g() {\n  ; }\n  ret void\n}\n",
		"define void @f() {\n  call void @h() ; {\n  ret void\n }\ndeclare void @h()\ndefine void @g() {\n  ret void ; }\n}\n",
		"define void @f() prefix { i32 } {\n  i32 1\n} {\n  ret void\n}\ndefine void @g({\n} %x) { ret void }",
		"define { i32 } @f() {\n  ret { i32 } { ; }\n  i32 1\n}\n}\ndefine void @g()\n{\n  ret void\n}\n",
		"define void @f() {\n  call void asm \"\n};\", \"\"() ; \"\n  ret void\n} define void @g() {\n  ret void /*/ } */\n}\n",
		"define void @f() {\n  /* **/ ret void } /* ***/\n  ret void /**/}\ndefine void @g() {\n  ret void\n}\n",
		"define void @f() {\r  ret void ;" + strings.Repeat(" }", 1000) + "\r}\rdefine void @g() {\r  ret void\r}\r",
	} {
		var names []string
		wantText(t, mustTransform(t, src, ir.TransformOptions{Jobs: 1}, func(f *ir.Function) { names = append(names, f.Name) }), src)
		wantText(t, strings.Join(names, " "), "f g")
	}
}

func TestCommentsAndStringsCanLookLikeMetadata(t *testing.T) {
	for _, src := range []string{
		"!0 = !{ ; }\n!1 }\n!1 = !{}\n",
		"!0 = !{} /* }\n!1 = !{}\n!2 */\n!1 = !{!0}\n",
		"!0 = !{!\"}\n!1 = !{}\n!2\"}\n!1 = !{}\n",
	} {
		wantText(t, mustTransform(t, src, ir.TransformOptions{}, func(*ir.Function) {}), src)
	}
}

func TestBlockAddressesFollowTheirBlocksWhereverTheyStand(t *testing.T) {
	_, function, _ := strings.Cut(numbered, "\n")
	for _, holder := range []string{
		"define void @g() prefix ptr blockaddress(@f, %3) {\n  ret void\n}\n",
		"define void @g() prologue { ptr } { ptr blockaddress(@f, %3) } {\n  ret void\n}\n",
		"define ptr @g() {\n  ret ptr ptrauth (ptr blockaddress(@f, %3), i32 0)\n}\n",
		"!1 = !{ptr blockaddress(@f, %3)}\n",
	} {
		got := mustTransform(t, holder+function+clangIdent(16), ir.TransformOptions{}, func(f *ir.Function) {
			if f.Name == "f" {
				hoistAndBypass(f)
			}
		})
		wantText(t, got[:len(holder)], strings.Replace(holder, "%3", "%4", 1))
	}
}

const numbered = `@to = global ptr blockaddress(@f, %3)
define i32 @f(i32 %0) {
  %2 = add i32 %0, 0
  br label %3

3:                                                ; preds = %3, %1
  %4 = add i32 %2, 1
  %5 = mul i32 %0, 3
  %6 = xor i32 %4, %5
  br label %3
}
`

func hoistAndBypass(f *ir.Function) {
	instructionWith(f, "mul").MoveBefore(f.Entry().First())
	bypass(instructionWith(f, "add"))
	f.NewInstruction(ir.OpFreeze, ir.I32, f.Params[0]).InsertBefore(f.Entry().Terminator())
}

func TestNumbersAreClosedUpForOldReaders(t *testing.T) {
	wantEdit(t, numbered+clangIdent(16), `@to = global ptr blockaddress(@f, %4)
define i32 @f(i32 %0) {
  %2 = mul i32 %0, 3
  %3 = freeze i32 %0
  br label %4

4:                                                ; preds = %4, %1
  %5 = add i32 %0, 1
  %6 = xor i32 %5, %2
  br label %4
}
`+clangIdent(16), hoistAndBypass)
}

func TestNumbersAreKeptForNewReaders(t *testing.T) {
	wantEdit(t, numbered+clangIdent(19), `@to = global ptr blockaddress(@f, %3)
define i32 @f(i32 %0) {
  %v5 = mul i32 %0, 3
  %t = freeze i32 %0
  br label %3

3:                                                ; preds = %3, %1
  %4 = add i32 %0, 1
  %6 = xor i32 %4, %v5
  br label %3
}
`+clangIdent(19), hoistAndBypass)
}

func TestHintsBecomeValidUniqueNames(t *testing.T) {
	wantEdit(t, "define void @f(i8 %a) {\na.1:\n  ret void\n}", `define void @f(i8 %a) {
a.1:
  %a.2 = freeze i8 %a
  %a.3 = freeze i8 %a
  %"7" = freeze i8 %a
  %"x y.part" = freeze i8 %a
  %"\0A}" = freeze i8 %a
  ret void
}`, func(f *ir.Function) {
		for _, hint := range []string{"a", "a", "7", `"x y".part`, "\n}"} {
			v := f.NewInstruction(ir.OpFreeze, ir.I8, f.Params[0])
			v.Name = hint
			v.InsertBefore(f.Entry().Terminator())
		}
	})
}

func TestSplittingAnEdge(t *testing.T) {
	wantEdit(t, `define i8 @f() {
a:
  br label %b
b:  ; preds = %a
  %i = phi i8 [ 1, %a ]
  ret i8 %i
  uselistorder i8 1, { 1, 0 }
}`, `define i8 @f() {
a:
  br label %edge

edge:                                             ; preds = %a
  br label %b
b:                                                ; preds = %edge
  %i = phi i8 [ 1, %edge ]
  ret i8 %i
`+"  \n}", func(f *ir.Function) {
		a, b := f.Blocks[0], f.Blocks[1]
		edge := f.NewBlock("edge", a)
		edge.Append(f.NewBranch(b))
		a.Terminator().SetSuccessor(0, edge)
		b.First().AddIncoming(b.First().Operand(0), edge)
		b.First().RemoveIncoming(0)
	})
}

func TestNewCodeSuitsTheReader(t *testing.T) {
	const body = "define void @f(<2 x i8> %%x) !dbg !1 {\n%s  ret void\n}\n!1 = !{}\n"
	edit := func(f *ir.Function) {
		x, ret, scope := f.Params[0], f.Entry().Terminator(), f.Global.Subprogram()
		or := f.NewInstruction(ir.OpOr, x.Type, x, ir.ConstInt64(x.Type, 1))
		or.Flags, or.Name = ir.Disjoint, "r"
		or.InsertBefore(ret)
		d := ir.Debug{Variable: scope, Expression: ir.Expression{}.Metadata()}
		f.NewDebug(d, f.NewLocation(1, 2, scope, ir.Metadata{}), or).InsertBefore(ret)
	}
	const location = "!2 = !DILocation(line: 1, column: 2, scope: !1)\n"
	wantEdit(t, fmt.Sprintf(body, "")+clangIdent(15), fmt.Sprintf(body, `  %r = or <2 x i8> %x, <i8 1, i8 1>
  call void @llvm.dbg.value(metadata <2 x i8> %r, metadata !1, metadata !DIExpression()), !dbg !2
`)+clangIdent(15)+location+"\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n", edit)
	wantEdit(t, fmt.Sprintf(body, "")+clangIdent(22), fmt.Sprintf(body, `  %r = or disjoint <2 x i8> %x, splat (i8 1)
    #dbg_value(<2 x i8> %r, !1, !DIExpression(), !2)
`)+clangIdent(22)+location, edit)
}

func TestUnusedAdditionsAreNotWritten(t *testing.T) {
	const src = "define void @f() {\n  ret void\n}"
	wantEdit(t, src, src, func(f *ir.Function) {
		call := f.NewCall(f.Declare("helper", ir.FuncType(ir.Void, nil, false)))
		call.SetMetadata("note", f.NewTuple())
		call.InsertBefore(f.Entry().First())
		call.Erase()
	})
}

func TestUseOfADetachedInstructionIsAnError(t *testing.T) {
	m := loadFunction(t, "define i8 @f(i8 %x) { ret i8 %x }", "f").Module
	err := m.Transform(io.Discard, ir.TransformOptions{}, func(_ int, f *ir.Function) error {
		f.Entry().First().SetOperand(0, f.NewInstruction(ir.OpFreeze, ir.I8, f.Params[0]))
		return nil
	})
	wantText(t, firstLine(err), "in.ll:1:1: internal error: cannot write @f: ir: an instruction uses %new.2 = freeze i8 %x, which is in no block")
}

type eventLog []string

func (l *eventLog) add(event string, v *ir.Value) { *l = append(*l, event+" "+v.Op.String()) }
func (l *eventLog) Inserted(v *ir.Value)          { l.add("inserted", v) }
func (l *eventLog) Removing(v *ir.Value)          { l.add("removing", v) }
func (l *eventLog) Moved(v *ir.Value)             { l.add("moved", v) }
func (l *eventLog) Changed(v *ir.Value)           { l.add("changed", v) }
func (l *eventLog) OperandChanged(v, _ *ir.Value) { l.add("operand", v) }

func TestObserverAndDebugUses(t *testing.T) {
	f := loadFunction(t, readTestdata(t, "syntax.ll"), "debug")
	var log eventLog
	f.Observer = &log
	add, record := instructionWith(f, "add i32"), instructionWith(f, "DIArgList")
	add.SetFlags(ir.NSW)
	add.SetFlags(ir.NSW)
	add.MoveBefore(record)
	add.Clone().InsertAfter(add)
	add.Erase()
	wantFacts(t, "[changed add moved add inserted add removing add operand debug] i32 poison 1 0", log, record.Operand(1), f.Params[0].NumUses(), f.CFGVersion)
}

func TestOrderSurvivesHeavyInsertion(t *testing.T) {
	f := loadFunction(t, "define void @f(i8 %x) { freeze i8 %x ret void }", "f")
	random := rand.New(rand.NewPCG(1, 2))
	at := f.Entry().Terminator()
	for range 100_000 {
		v := f.NewInstruction(ir.OpFreeze, ir.I8, f.Params[0])
		v.InsertBefore(at)
		if !v.Before(at) || v.Prev() != nil && !v.Prev().Before(v) {
			t.Fatalf("instruction %d is out of order", v.ID)
		}
		if random.IntN(2) == 0 {
			at = v
		}
	}
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
}

func TestIntegersOfEveryLength(t *testing.T) {
	for n := int64(0); n < 1e10; n += n/1000 + 1 {
		wantText(t, ir.ConstInt64(ir.I64, n).Ref(), strconv.FormatInt(n, 10))
	}
	for n := int64(1); n < 1e10; n *= 10 {
		wantText(t, ir.ConstInt64(ir.I64, n-1).Ref()+ir.ConstInt64(ir.I64, n).Ref(), strconv.FormatInt(n-1, 10)+strconv.FormatInt(n, 10))
	}
}
