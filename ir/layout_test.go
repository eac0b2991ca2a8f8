package ir

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomType(random *rand.Rand, depth int) *Type {
	scalar := pick(random, I1, IntType(3), I8, I16, IntType(24), I32, I64, IntType(65), I128, IntType(200),
		Half, Float, Double, X86FP80, FP128, Ptr, PointerType(1), PointerType(2))
	switch random.IntN(1 + 2*min(depth, 2)) {
	case 0:
		return scalar
	case 1:
		return VectorType(1+random.Int64N(9), scalar, false)
	case 2:
		return ArrayType(random.Int64N(4), randomType(random, depth-1))
	}
	fields := make([]*Type, random.IntN(5))
	for i := range fields {
		fields[i] = randomType(random, depth-1)
	}
	return StructType(fields, random.IntN(4) == 0)
}

func TestLayoutAgainstLLVM(t *testing.T) {
	opt, random := testenv.LLVM(t, "opt"), rand.New(rand.NewPCG(3, 3))
	for _, text := range []string{
		"",
		"e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128",
		"E-p:32:32-p1:40:64:128:32-i8:8:32-i16:16:32-f64:32:64-v128:64:128-a:0:32-ni:2",
		"e-p:24:8-i16:8-i32:8-i64:8-f32:8-a:16",
	} {
		l, err := ParseLayout(text)
		if err != nil {
			t.Fatal(err)
		}
		var source strings.Builder
		var want []string
		fmt.Fprintf(&source, "target datalayout = %q\n", text)
		for i := range 300 {
			ty := randomType(random, 3)
			pair := StructType([]*Type{I8, ty, I16}, false)
			fmt.Fprintf(&source, `define i64 @f%d(ptr %%p) {
				%%slot = alloca %[2]s
				load volatile %[2]s, ptr %%slot
				%%offset = ptrtoint ptr getelementptr (%s, ptr null, i32 1, i32 2) to i64
				ret i64 %%offset
			}`, i, ty, pair)
			want = append(want, fmt.Sprint(ty, l.PreferredAlign(ty), l.ABIAlign(ty), l.AllocSize(pair)+l.FieldOffset(pair, 2)))
		}
		output := testenv.Output(t, []byte(source.String()), opt, "-S", "-passes=instsimplify")
		got := regexp.MustCompile(`alloca (.*), align (\d+)\n.*align (\d+)\n  ret i64 (\d+)`).FindAllStringSubmatch(string(output), -1)
		if len(got) != len(want) {
			t.Fatalf("opt gave %d answers to %d questions", len(got), len(want))
		}
		for i := range want {
			if answer := strings.Join(got[i][1:], " "); answer != want[i] {
				t.Errorf("layout %q: LLVM says %s, we say %s", text, answer, want[i])
			}
		}
	}
}

func TestSizesThatAreNotFixed(t *testing.T) {
	l, _ := ParseLayout("")
	huge, scalable := ArrayType(1<<62, I64), VectorType(4, I32, true)
	for _, ty := range []*Type{
		Void, huge, ArrayType(1<<40, ArrayType(1<<40, I8)), scalable, ArrayType(2, scalable),
		StructType([]*Type{huge, huge, I8}, false), StructType([]*Type{scalable, scalable}, false),
	} {
		if l.HasFixedSize(ty) || l.AllocSize(ty) != UnknownSize {
			t.Errorf("%s has size %d", ty, l.AllocSize(ty))
		}
	}
}

func TestBadLayouts(t *testing.T) {
	for text, want := range map[string]string{
		"e-":            `"": it is empty`,
		"ex":            `"ex": a byte order is just e or E`,
		"i32":           `"i32": expected a size and one or two alignments`,
		"i32:24":        `"i32:24": alignment 24 is not 8 times a power of two`,
		"i0:8":          `"i0:8": "0" is not a number from 1 to 16777215`,
		"p:64":          `"p:64": expected a size and one or two alignments`,
		"p:32:32:32:64": `"p:32:32:32:64": the index is wider than the pointer`,
		"px:8:8":        `"px:8:8": "x" is not a number from 0 to 16777215`,
		"n":             `"n": "" is not a number from 1 to 16777215`,
		"ni:0":          `"ni:0": "0" is not a number from 1 to 16777215`,
		"a":             `"a": expected a size and one or two alignments`,
		"Ax":            `"Ax": "x" is not a number from 0 to 16777215`,
		"q":             `"q": unknown letter`,
	} {
		if _, err := ParseLayout(text); err == nil || err.Error() != "bad data layout entry "+want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
