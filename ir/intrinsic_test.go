package ir

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

func TestLookupIntrinsic(t *testing.T) {
	for name, want := range map[string]string{
		"llvm.bswap":                       "llvm.bswap",
		"llvm.bswap.v4i32":                 "llvm.bswap",
		"llvm.memcpy.inline.p0.p0.i64":     "llvm.memcpy.inline",
		"llvm.expect.with.probability.i1":  "llvm.expect.with.probability",
		"llvm.memset.pattern.p0.i32.i64":   "",
		"llvm.memcpy.element.unordered.p0": "",
		"llvm.":                            "",
		"bswap":                            "",
	} {
		if got := LookupIntrinsic(name); (got == nil) != (want == "") || got != nil && got.Name != want {
			t.Errorf("LookupIntrinsic(%q) = %v, want %q", name, got, want)
		}
	}
}

func TestIllegalInstances(t *testing.T) {
	for name, overloads := range map[string][]*Type{
		"llvm.bswap": {I8}, "llvm.ctpop": {Float}, "llvm.fabs": {I32}, "llvm.smin": {}, "llvm.scmp": {I1, I8},
		"llvm.ucmp": {I8, VectorType(2, I8, false)}, "llvm.vector.reduce.add": {I32},
	} {
		if instance, _, ok := LookupIntrinsic(name).Instance(overloads); ok {
			t.Errorf("%s was accepted", instance)
		}
	}
}

// LLVM corrects the names of declared intrinsics and gives them their attributes.
func TestIntrinsicsAgainstLLVM(t *testing.T) {
	opt := testenv.LLVM(t, "opt")
	types := []*Type{I16, BFloat, PPCFP128, PointerType(3), VectorType(2, I32, true), VectorType(4, Half, false), VectorType(8, I1, false)}
	var source strings.Builder
	declared := map[string]*Intrinsic{}
	for _, base := range slices.Sorted(maps.Keys(intrinsics())) {
		in, before := intrinsics()[base], len(declared)
		for i := range len(types) * len(types) * len(types) {
			overloads := []*Type{types[i%7], types[i/7%7], types[i/49]}[:in.NumOverloads]
			if name, ty, ok := in.Instance(overloads); ok && declared[name] == nil {
				declared[name] = in
				fmt.Fprintf(&source, "declare %s @%s(%s)\n", ty.Elem, name, appendTypes(nil, ty.Fields))
			}
		}
		if len(declared) == before {
			t.Errorf("%s has no instance", base)
		}
	}
	m, err := Parse("llvm.ll", testenv.Output(t, []byte(source.String()), opt, "-S"))
	if err != nil {
		t.Fatal(err)
	}
	for name, in := range declared {
		if m.Global(name) == nil {
			t.Errorf("LLVM renamed %s", name)
			continue
		}
		g := m.Global(name).Global()
		theirs := g.Attrs.Memory()
		if theirs.intersect(in.Memory) != theirs || in.Speculatable && !g.Attrs.Has(AttrSpeculatable) ||
			!in.mayStop && !g.Attrs.Has(AttrWillReturn) || !g.Attrs.Has(AttrNoUnwind) {
			t.Errorf("the table promises more of %s than LLVM's %s", name, g.Attrs)
		}
		for i, slot := range in.Params {
			if slot.Immediate != g.ParamAttrs(i).Has(AttrImmArg) {
				t.Errorf("%s: Immediate is wrong for parameter %d", name, i)
			}
		}
	}
}
