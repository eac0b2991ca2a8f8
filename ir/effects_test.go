package ir

import (
	"strings"
	"testing"
)

const declarationsWithoutAttributes = `
	declare void @unknown()
	declare i8 @pure() memory(none) nounwind willreturn
	declare i8 @mayLoop() memory(none) nounwind
	declare void @byValue(ptr byval(i8)) memory(none) nounwind willreturn
	declare i8 @llvm.ctpop.i8(i8)
	declare void @llvm.assume(i1)
	declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)
	!0 = !{i8 0, i8 2}
	!1 = !{}
`

func instructionWithOperands(t *testing.T, text string) *Value {
	t.Helper()
	return firstInstruction(t, declarationsWithoutAttributes+"define void @f(i8 %x, ptr %p) {\n"+text+"\nret void\n}")
}

func TestEffects(t *testing.T) {
	for text, want := range map[string]string{
		"udiv i8 %x, -1":                          "removable speculatable",
		"sdiv i8 %x, -1":                          "removable",
		"urem i8 1, %x":                           "removable",
		"load i8, ptr %p":                         "reads simple removable",
		"load volatile i8, ptr %p":                "reads writes",
		"load atomic i8, ptr %p acquire, align 1": "reads writes",
		"store volatile i8 0, ptr %p":             "reads writes stops",
		"call void @unknown()":                    "reads writes throws stops",
		"call i8 @pure()":                         "removable",
		`call i8 @pure() [ "other"() ]`:           "reads writes",
		"call i8 @mayLoop()":                      "stops",
		"call void @byValue(ptr %p)":              "reads removable",
		"call i8 @llvm.ctpop.i8(i8 %x)":           "removable speculatable",
		"call void @llvm.assume(i1 false)":        "reads writes",
		"call void @llvm.assume(i1 true)":         "reads writes removable",
		"call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 1, i1 false)": "writes simple",
		"call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 1, i1 true)":  "reads writes stops",
	} {
		v := instructionWithOperands(t, text)
		var got []string
		for i, holds := range []bool{v.MayReadMemory(), v.MayWriteMemory(), v.MayThrow(), !v.WillReturn(), v.IsSimpleAccess(), v.Removable(), v.Speculatable()} {
			if holds {
				got = append(got, strings.Fields("reads writes throws stops simple removable speculatable")[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %v, want %s", text, got, want)
		}
	}
}

func TestDroppingFacts(t *testing.T) {
	poison := func(v *Value) { v.DropPoisonFacts(NUW) }
	for _, test := range []struct {
		text string
		drop func(*Value)
		want string
	}{
		{"%r = add nuw nsw i8 %x, 1", poison, "%r = add nuw i8 %x, 1"},
		{"%r = call noundef range(i8 0, 2) i8 @pure()", poison, "%r = call noundef i8 @pure()"},
		{"%r = load i8, ptr %p, align 1, !range !0, !noundef !1", poison, "%r = load i8, ptr %p, align 1, !noundef !1"},
		{"%r = load i8, ptr %p, align 1, !range !0, !noundef !1", (*Value).DropUndefinedBehaviorFacts, "%r = load i8, ptr %p, align 1, !range !0"},
	} {
		v := instructionWithOperands(t, test.text)
		if test.drop(v); v.String() != test.want {
			t.Errorf("%s became %s", test.text, v)
		}
	}
}

func TestStripOffsets(t *testing.T) {
	f := functionIn(t, `target datalayout = "p:64:64:64:32"
		define ptr @f(ptr %p) {
			%a = getelementptr inbounds { i8, [4 x i32] }, ptr %p, i8 -1, i32 1, i64 4294967298
			%b = getelementptr i8, ptr %a, i32 1
			ret ptr %b
		}`)
	base, offset, inBounds := f.Module.Layout.StripOffsets(f.Entry().Terminator().Operand(0))
	if base != f.Params[0] || offset != -20+4+8+1 || inBounds {
		t.Errorf("got %s + %d, inbounds %v", base, offset, inBounds)
	}
}
