package rule

import "testing"

func TestInFamily(t *testing.T) {
	for _, c := range []struct {
		name, family string
		want         bool
	}{
		{"llvm.x86.sse2.pslli.d", "llvm.x86.*.pslli.*", true},
		{"llvm.x86.sse2.psll.d", "llvm.x86.{sse2,avx2}.psll{,i}.*", true},
		{"llvm.x86.avx2.psllv.d", "llvm.x86.{sse2,avx2}.psll{,i}.*", false},
		{"llvm.x86.mmx.pslli.d", "llvm.x86.{sse2,avx2}.pslli.*", false},
		{"llvm.x86.sse4a.extrqi", "llvm.x86.sse4a.{extrq,insertq}", false},
		{"llvm.x86.sse.min.ss", "*.{ss,sd}", true},
		{"llvm.x86.sse.min", "llvm.x86.sse.min.*", false},
	} {
		if got := InFamily(c.name, c.family); got != c.want {
			t.Errorf("InFamily(%q, %q) = %v", c.name, c.family, got)
		}
	}
}

func TestInvalidFamilies(t *testing.T) {
	for _, family := range []string{"llvm.{a", "llvm.a}", "llvm.{a,{b}}", "llvm.{a*}", "llvm.*a*a*a*a*a*a*"} {
		if IsValidFamily(family) {
			t.Errorf("%q is taken as valid", family)
		}
	}
}
