package alias_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/internal/irtest"
	"github.com/rewrite/rewrite/ir"
)

const module = `
@g = global [4 x i32] zeroinitializer
@h = global i32 0
@g1 = alias i32, getelementptr (i32, ptr @g, i64 1)
@absolute = external global i32, !absolute_symbol !{i64 -1, i64 -1}
@weak = weak alias i32, ptr @g
declare void @any(ptr)
declare void @borrow(ptr nocapture)
declare void @borrow_new(ptr captures(none))
declare void @old(ptr, ptr readonly) nosync argmemonly
declare void @new(ptr) nosync memory(argmem: write, inaccessiblemem: readwrite)
declare void @signal(ptr) memory(argmem: readwrite)
declare void @poll(ptr) memory(argmem: read)
declare ptr @llvm.ptrmask.p0.i32(ptr, i32)
declare i32 @setjmp(ptr) returns_twice
declare noalias ptr @malloc(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @f(ptr %p, ptr %q, ptr noalias %only, i64 %i, i64 %j, i32 %k, i1 %c) {
  %s = alloca [4 x i32]
  BODY
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"int", !1, i64 0}
!6 = !{!"outer", !3, i64 0, !4, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!5, !5, i64 0}
!16 = !{!6, !2, i64 8}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = distinct !{!22, !20}
!23 = !{!21}
!24 = !{!21, !22}
`

type everything struct{}

func (everything) Contains(*ir.Block) bool { return true }

// What the last instruction but one may do to what the last one accesses.
const (
	apart          = "apart"
	apartInOneTrip = "apart in one trip"
	writes         = "writes"
)

func TestMayWrite(t *testing.T) {
	for _, test := range [][2]string{
		{writes, "store i8 0, ptr %p; load i8, ptr %q"},
		{apart, "store i8 0, ptr %only; load i8, ptr %q"},
		{apart, "store i8 0, ptr @h; load i8, ptr @g"},
		{apart, "store i32 0, ptr @g1; load i32, ptr @g"},
		{writes, "store i32 0, ptr @g1; load i64, ptr @g"},
		{writes, "store i32 0, ptr @weak; load i32, ptr @h"},
		{writes, "store i32 0, ptr @absolute; load i32, ptr @h"},
		{apart, "store i32 0, ptr @absolute; load i32, ptr %s"},
		{writes, "%a = call ptr @llvm.ptrmask.p0.i32(ptr %s, i32 -1); store i8 0, ptr %a; load i8, ptr %s"},
		{apart, "%a = select i1 %c, ptr %s, ptr @h; store i8 0, ptr %a; load i8, ptr @g"},
		{writes, "%a = select i1 %c, ptr %s, ptr %p; store i8 0, ptr %a; load i8, ptr @g"},
		{writes, "%a = gep i8, ptr %p, i64 64; store <vscale x 4 x i32> poison, ptr %p; load i8, ptr %a"},
		{apart, "%a = gep i8, ptr %p, i64 -1; store <vscale x 4 x i32> poison, ptr %p; load i8, ptr %a"},

		// Variable indices.
		{apartInOneTrip, "%n = add i64 %i, %j; %m = add i64 %n, 1; %a = gep i32, ptr %p, i64 %n; %b = gep i32, ptr %p, i64 %m; store i32 0, ptr %a; load i32, ptr %b"},
		{apart, "%m = add nsw i32 %k, 1; %a = gep i32, ptr %p, i32 %k; %b = gep i32, ptr %p, i32 %m; store i32 0, ptr %a; load i32, ptr %b"},
		{writes, "%m = add i32 %k, 1; %a = gep i32, ptr %p, i32 %k; %b = gep i32, ptr %p, i32 %m; store i32 0, ptr %a; load i32, ptr %b"},
		{apart, "%a = gep inbounds [3 x i32], ptr %p, i64 %i, i64 0; %b = gep inbounds [3 x i32], ptr %p, i64 %j, i64 1; store i32 0, ptr %a; load i32, ptr %b"},
		{writes, "%a = gep [3 x i32], ptr %p, i64 %i, i64 0; %b = gep [3 x i32], ptr %p, i64 %j, i64 1; store i32 0, ptr %a; load i32, ptr %b"},
		{apart, "%z = zext i32 %k to i64; %a = gep inbounds { i32, [9 x i32] }, ptr %p, i64 0, i32 1, i64 %z; store i32 0, ptr %a; load i32, ptr %p"},
		{writes, "%a = gep inbounds { i32, [9 x i32] }, ptr %p, i64 0, i32 1, i32 %k; store i32 0, ptr %a; load i32, ptr %p"},

		// Escapes and calls.
		{apart, "call void @any(ptr %p); load i8, ptr %s"},
		{writes, "call void @any(ptr %s); call void @any(ptr %p); load i8, ptr %s"},
		{apart, "call void @borrow(ptr %s); call void @borrow_new(ptr %s); call void @any(ptr %p); load i8, ptr %s"},
		{writes, "call void @borrow(ptr %s); load i8, ptr %s"},
		{writes, "store ptr %s, ptr %p; %a = load ptr, ptr %q; store i8 0, ptr %a; load i8, ptr %s"},
		{writes, "%n = ptrtoint ptr %s to i64; %a = inttoptr i64 %n to ptr; store i8 0, ptr %a; load i8, ptr %s"},
		{apart, "%a = call ptr @malloc(i64 4); call void @any(ptr %p); load i8, ptr %a"},
		{apart, "call void @old(ptr @h, ptr @g); load i8, ptr @g"},
		{writes, "%a = gep i8, ptr %s, i64 8; call void @new(ptr %a); load i8, ptr %s"},
		{apart, "call void @new(ptr @h); load i8, ptr @g"},
		{apart, "call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 4, i1 false); load i8, ptr @g1"},
		{writes, "call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 %i, i1 false); load i8, ptr @g1"},
		{writes, "%r = call i32 @setjmp(ptr %p); call void @any(ptr %p); load i8, ptr %s"},

		// Other threads.
		{writes, "call void @signal(ptr @h); load i8, ptr @g"},
		{writes, "call void @poll(ptr @h); load i8, ptr @g"},
		{writes, "call void @signal(ptr @h), !noalias !23; load i8, ptr @g, !alias.scope !23"},
		{apart, "call void @signal(ptr @h); load i8, ptr %only"},
		{writes, "call void @signal(ptr @h); store i8 0, ptr %only"},
		{apart, "call void @signal(ptr @h); store i8 0, ptr %s"},
		{writes, "fence acquire; load i8, ptr @g"},
		{apart, "fence acquire; load i8, ptr %s"},
		{writes, "%a = load atomic i32, ptr @h acquire, align 4; load i8, ptr @g"},
		{apart, "%a = atomicrmw add ptr @h, i32 1 monotonic; load i8, ptr @g"},
		{writes, "store i8 0, ptr @h; load volatile i8, ptr @g"},

		// Metadata.
		{apart, "store i32 0, ptr %p, !tbaa !12; load i32, ptr %q, !tbaa !11"},
		{writes, "store i32 0, ptr %p, !tbaa !12; store i32 0, ptr %q, !tbaa !11"},
		{writes, "store i32 0, ptr %p, !tbaa !12; load i32, ptr %p, !tbaa !11"},
		{writes, "store i32 0, ptr %p, !tbaa !10; load i32, ptr %q, !tbaa !14"},
		{writes, "store i32 0, ptr %p, !tbaa !11; load i32, ptr %q, !tbaa !14"},
		{apart, "store i32 0, ptr %p, !tbaa !13; load i32, ptr %q, !tbaa !14"},
		{writes, "store i32 0, ptr %p, !tbaa !16; load i32, ptr %q, !tbaa !14"},
		{apart, "store i32 0, ptr %p, !tbaa !16; load i32, ptr %q, !tbaa !13"},
		{writes, "store i32 0, ptr %p, !tbaa !15; load i32, ptr %q, !tbaa !11"},
		{apart, "store i8 0, ptr %p, !noalias !24; load i8, ptr %q, !alias.scope !23"},
		{writes, "store i8 0, ptr %p, !noalias !23; load i8, ptr %q, !alias.scope !24"},
		{apartInOneTrip, "call void @llvm.experimental.noalias.scope.decl(metadata !23); store i8 0, ptr %p, !noalias !23; load i8, ptr %q, !alias.scope !23"},
	} {
		if got := judge(t, test[1]); got != test[0] {
			t.Errorf("%s: got %q, want %q", test[1], got, test[0])
		}
	}
}

func judge(t *testing.T, body string) string {
	body = strings.NewReplacer("; ", "\n  ", "gep", "getelementptr").Replace(body)
	f := irtest.Function(t, strings.Replace(module, "BODY", body, 1))
	var c analyses.Cache
	c.Start(f)
	oracle, load := alias.Of(&c), f.Entry().Terminator().Prev()
	subject := oracle.SubjectOf(load)
	switch {
	case oracle.MayClobber(load.Prev(), &subject):
		return writes
	case oracle.Across(everything{}).MayClobber(load.Prev(), &subject):
		return apartInOneTrip
	}
	return apart
}

type oneBlock struct{ *ir.Block }

func (r oneBlock) Contains(b *ir.Block) bool { return b == r.Block }

func TestScopeFollowsItsDeclaration(t *testing.T) {
	f := irtest.Function(t, strings.Replace(module, "BODY", `call void @llvm.experimental.noalias.scope.decl(metadata !23)
  store i8 0, ptr %p, !noalias !23
  load i8, ptr %q, !alias.scope !23`, 1))
	var c analyses.Cache
	c.Start(f)
	oracle, load := alias.Of(&c), f.Entry().Terminator().Prev()
	store, subject := load.Prev(), oracle.SubjectOf(load)
	f.Observer = c.Observers()[0]
	check := func(when string, b *ir.Block, want bool) {
		if got := oracle.Across(oneBlock{b}).MayClobber(store, &subject); got != want {
			t.Errorf("%s: MayClobber is %v", when, got)
		}
	}
	check("at first", load.Block, true)
	upper, lower := store.SplitBefore("lower")
	check("across the half with the declaration", upper, true)
	check("across the other half", lower, false)
	check("after a merge", lower.MergeIntoPred(), true)
}
