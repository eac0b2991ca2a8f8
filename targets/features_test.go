package targets

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

// Each feature and processor that a shipped file names must have the effect that it has in llc.
func TestFeaturesAgreeWithLLVM(t *testing.T) {
	for _, name := range []string{"aarch64", "riscv64"} {
		target := findShipped(name)
		keys := []machineKey{{}}
		for _, f := range target.features {
			if f.Name != "fast-unaligned-access" { // only LLVM 18 knows it
				keys = append(keys, machineKey{features: "+" + f.Name})
			}
		}
		for _, removal := range []string{"", "-zbb", "-zbkb", "-b", "-strict-align"} {
			for _, feature := range slices.Sorted(maps.Keys(target.implies)) {
				keys = append(keys, machineKey{features: strings.TrimSuffix("+"+feature+","+removal, ",")})
			}
			for _, cpu := range slices.Sorted(maps.Keys(target.cpus)) {
				keys = append(keys, machineKey{cpu, removal})
			}
		}
		var module strings.Builder
		for i, key := range keys {
			fmt.Fprintf(&module, `define i64 @f%d(i64 %%x, ptr %%p) "target-cpu"=%q "target-features"=%q {
  %%swapped = call i64 @llvm.bswap.i64(i64 %%x)
  %%rotated = call i64 @llvm.fshl.i64(i64 %%swapped, i64 %%swapped, i64 5)
  store i64 0, ptr %%p, align 1
  ret i64 %%rotated
}
`, i, key.cpu, key.features)
		}
		assembly := testenv.Output(t, []byte(module.String()), testenv.LLVM(t, "llc"), "-mtriple="+name)
		functions := strings.Split(string(assembly), "-- End function")
		for i, key := range keys {
			has := func(mnemonics string) bool {
				return regexp.MustCompile(`\t(` + mnemonics + `)\t`).MatchString(functions[i])
			}
			m := target.MachineFor(key.cpu, key.features)
			got := [...]bool{m.HasByteSwap(64), m.HasRotate(64), m.FastAccess(64, 1)}
			if want := [...]bool{has(`rev|rev8|th\.rev`), has(`ror|rori|th\.srri`), !has("sb|strb")}; got != want {
				t.Errorf("%s %+v: byte swap, rotate and misaligned store are %v, but %v in llc", name, key, got, want)
			}
		}
	}
}

func TestOwnImplications(t *testing.T) {
	target := mustDecode(t, `extends = "riscv64"
[implies]
xall = ["b", "xloop"]
xloop = ["xall"]
[cpus]
big = ["xall"]`)
	if m := target.MachineFor("big", ""); !m.HasByteSwap(32) || !m.HasFeature("xloop") {
		t.Error("the processor lacks what its features imply")
	}
	if m := target.MachineFor("big", "-zbb"); m.HasFeature("xloop") || !m.HasFeature("zba") {
		t.Error("turning a feature off must turn off just those that imply it")
	}
}
