package bits

// This file pins how much the analysis finds, and what it must not conclude.

import (
	"fmt"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

const header = "define void @f(i8 %x, i8 noundef %y, i1 %c, ptr %p, ptr nonnull align 4 %q, <2 x i8> %w) {\nentry:\n"

// lookup parses a body and returns a way to find its values, and its `ret`.
func lookup(t testing.TB, body string) (analysis *Analysis, named func(string) *ir.Value, ret *ir.Value) {
	analysis, f := analyse(t, header+body+"\nret void\n}\n!0 = !{i8 3, i8 9}\n!1 = !{i8 -4, i8 -2, i8 5, i8 7}\ndeclare range(i8 0, 4) i8 @g()\n")
	values := map[string]*ir.Value{}
	for _, v := range f.Params {
		values[v.Name] = v
	}
	for v := range f.Instructions() {
		values[v.Name], ret = v, v
	}
	return analysis, func(name string) *ir.Value { return values[name] }, ret
}

func TestRanges(t *testing.T) {
	const loop = "br label %l\nl:\n%v = phi i8 [4, %entry], [%n, %l]\n"
	const again = "\nbr i1 %c, label %l, label %e\ne:"
	for body, want := range map[string]string{
		"%v = urem i8 %x, 10":                     "0..9 zero f0",
		"%a = ashr i8 %x, 5\n%v = mul i8 %a, 6":   "-24..18 zero 1",
		"%v = load i8, ptr %p, !range !0":         "3..8 zero f0",
		"%v = ptrtoint ptr %q to i8":              "-128..124 zero 3",
		"%v = load i8, ptr %p, !range !1":         "-4..6 zero 0",
		"%v = call range(i8 2, 9) i8 @g()":        "2..3 zero fc",
		"%v = freeze i8 %x":                       "-128..127 zero 0",
		"%v = and <2 x i8> %w, <i8 6, i8 poison>": "0..6 zero f9",
		"%v = and <2 x i8> %w, <i8 6, i8 undef>":  "-128..127 zero 0",
		loop + "%n = add nsw i8 %v, 2" + again:    "4..126 zero 81",
		loop + "%n = sub nsw i8 %v, 2" + again:    "-128..4 zero 1",
		loop + "%n = add i8 %v, 1" + again:        "-128..127 zero 0",
		loop + "%n = lshr i8 %v, %x" + again:      "0..4 zero f8",
		loop + "%n = shl i8 %v, %x" + again:       "-128..124 zero 3",
		"%t = icmp ult i8 %x, 8\n%v = add i8 %x, 1\nbr i1 %t, label %e, label %u\nu:\nunreachable\ne:": "1..8 zero f0",
		"%t = icmp ult i8 %x, 8\n%v = add i8 %x, 1\nbr i1 %t, label %e, label %u\nu:\nbr label %e\ne:": "-128..127 zero 0",
		// The branch tests this iteration's %n, and %v is the last one's.
		loop + "%n = load i8, ptr %p\n%t = icmp ugt i8 %n, 8\nbr i1 %t, label %l, label %e\ne:": "-128..127 zero 0",
	} {
		analysis, named, ret := lookup(t, body)
		f := analysis.At(named("v"), ret)
		if got := fmt.Sprintf("%d..%d zero %x", f.SMin, f.SMax, f.Zero); got != want {
			t.Errorf("%s\ngives %s, want %s", body, got, want)
		}
	}
}

func TestPointersThatAreNotNull(t *testing.T) {
	for body, want := range map[string]bool{
		"%v = alloca i8": true,
		"%v = getelementptr inbounds i8, ptr %q, i8 %x": true,
		"%v = getelementptr i8, ptr %q, i8 %x":          false,
		"%v = select i1 %c, ptr %p, ptr %q":             false,
		"%v = alloca i8, addrspace(1)":                  false,
	} {
		if analysis, named, ret := lookup(t, body); analysis.At(named("v"), ret).UMin > 0 != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}

func TestUndefAndPoison(t *testing.T) {
	for body, want := range map[string][3]bool{ // not undef, not poison, poison only if %x is
		"%v = freeze i8 %x":                  {true, true, true},
		"%v = add i8 %y, 1":                  {true, true, true},
		"%v = add nsw i8 %y, 1":              {true, false, false},
		"%v = shl i8 1, %y":                  {true, false, false},
		"%v = add i8 %y, undef":              {false, true, true},
		"%v = add i8 %x, %y":                 {false, false, true},
		"%v = icmp samesign ult i8 %x, 1":    {false, false, false},
		"%v = select i1 %c, i8 %y, i8 %y":    {false, false, false},
		"%v = load i8, ptr %p":               {false, false, false},
		"%v = load i8, ptr %p, !noundef !{}": {true, true, true},
	} {
		_, named, _ := lookup(t, body)
		v := named("v")
		if got := [3]bool{NotUndef(v), NotPoison(v), PoisonImplies(v, named("x"))}; got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestReversal(t *testing.T) {
	const swapped = "%h = shl i8 %x, 4\n%l = lshr i8 %x, 4\n"
	for body, want := range map[string]bool{
		swapped + "%v = or i8 %h, %l":                     true,
		swapped + "%m = and i8 %l, 7\n%v = or i8 %h, %m":  false,
		swapped + "%m = lshr i8 %y, 4\n%v = or i8 %h, %m": false,
		swapped + "%m = ashr i8 %x, 4\n%v = or i8 %h, %m": false,
		swapped + "%m = or i8 %l, %x\n%v = or i8 %h, %m":  false,
		"%v = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 4)":  true,
	} {
		if _, named, _ := lookup(t, body); (Reversed(named("v"), 4) == named("x")) != want {
			t.Errorf("%s: want %v", body, want)
		}
	}
}

func TestQuestionsAllocateNothing(t *testing.T) {
	analysis, named, ret := lookup(t, "%a = icmp ult i8 %x, 8\ncall void @llvm.assume(i1 %a)\n%v = mul i8 %x, 3\n%b = icmp ult i8 %v, 22")
	a, b, v := named("a"), named("b"), named("v")
	allocations := testing.AllocsPerRun(10, func() {
		if analysis.walkAt(ret).facts(v).UMax != 21 || !analysis.Implies(a, true, b, true) || Reversed(v, 1) != nil {
			t.Error("x < 8 does not give 3x <= 21")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
