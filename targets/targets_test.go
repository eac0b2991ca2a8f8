package targets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustDecode(t *testing.T, source string) *Target {
	t.Helper()
	target, err := decode("mine.toml", source)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestTriples(t *testing.T) {
	for triple, want := range map[string]string{
		"aarch64_be-unknown-linux-gnu": "aarch64",
		"arm64-apple-macosx14.0.0":     "aarch64",
		"riscv64-unknown-elf":          "riscv64",
		"x86_64-pc-windows-msvc":       "x86_64",
		"i686-pc-linux-gnu":            "",
		"generic":                      "",
		"":                             "",
	} {
		got := ""
		if target := ForTriple(triple); target != nil {
			got = target.Name
		}
		if got != want {
			t.Errorf("ForTriple(%q) = %q, want %q", triple, got, want)
		}
	}
}

func TestFeaturesRefineFacts(t *testing.T) {
	for _, test := range []struct {
		target, features  string
		misaligned, bswap bool
	}{
		{"aarch64", "", true, true},
		{"aarch64", "+neon,+strict-align", false, true},
		{"aarch64", "+strict-align,-strict-align", true, true},
		{"riscv64", "+m,,-zbb,+zbbx", false, false},
		{"riscv64", "+zbb", false, true},
		{"riscv64", "+unaligned-scalar-mem", true, false},
		{"riscv64", "+zk", false, true},
		{"riscv64", "+rva23u64,-b", false, true},
		{"riscv64", "+rva23u64,-zbb", false, false},
		{"riscv64", "+b,-zbb,+b", false, true},
		{"x86_64", "", true, true},
		{"generic", "+zbb", false, false},
	} {
		target, err := Load(test.target)
		if err != nil {
			t.Fatal(err)
		}
		m := target.Machine(test.features)
		if m.FastAccess(32, 2) != test.misaligned || m.HasByteSwap(32) != test.bswap || !m.FastAccess(32, 4) {
			t.Errorf("%s %q: misaligned %v, bswap %v", test.target, test.features, m.FastAccess(32, 2), m.HasByteSwap(32))
		}
	}
}

func TestAddressing(t *testing.T) {
	for _, test := range []struct {
		target        string
		size          int
		scale, offset int64
		want          bool
	}{
		{"aarch64", 8, 0, -256, true},
		{"aarch64", 8, 0, -264, false},
		{"aarch64", 8, 0, 32760, true},
		{"aarch64", 8, 0, 32768, false},
		{"aarch64", 8, 0, 260, false},
		{"aarch64", 8, 8, 0, true},
		{"aarch64", 8, 4, 0, false},
		{"aarch64", 8, 8, 8, false},
		{"aarch64", 0, 0, 300, false},
		{"riscv64", 4, 0, 2047, true},
		{"riscv64", 4, 1, 0, false},
		{"x86_64", 1, 8, -1000, true},
		{"x86_64", 1, 3, 0, false},
	} {
		if got := findShipped(test.target).Machine("").CanAddress(test.size, test.scale, test.offset); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

const downstream = `extends = "riscv64"
store_bits = [8, 16]
[facts]
registers = 16
dsp = false
[[feature]]
name = "xdsp"
facts = { dsp = true }
`

func TestOwnFile(t *testing.T) {
	asSaved := "\uFEFF" + strings.TrimSpace(strings.ReplaceAll(downstream, "\n", "\r\n"))
	for _, source := range []string{downstream, asSaved} {
		target := mustDecode(t, source)
		plain, extended := target.Machine(""), target.Machine("+xdsp,+zbb")
		if target.Name != "mine" || plain.HasStore(32) || !plain.HasStore(16) || plain.HasRotate(32) || !extended.HasRotate(32) {
			t.Errorf("wrong widths from %q", source)
		}
		off, _ := plain.Fact("dsp")
		on, _ := extended.Fact("dsp")
		registers, _ := extended.Fact("registers")
		if _, stated := plain.Fact("other"); off != 0 || on != 1 || registers != 16 || stated {
			t.Errorf("facts: dsp %d then %d, registers %d, other stated %v", off, on, registers, stated)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"store_bits = [8]\nstore_bytes = [1]":            `mine.toml:2:1: unknown key "store_bytes"`,
		"store_bits = [8, 12]":                           "mine.toml:1:18: a width is a number of bits",
		"store_bits = [8]\naddressing = [{ most = 3 }]":  `mine.toml:2:17: unknown key "most"`,
		"store_bits = 8":                                 "mine.toml:1:14: this key cannot take a TOML integer",
		"store_bits = [8":                                "mine.toml:1:15: array is incomplete",
		"extends = \"arm\"":                              `mine.toml:1:11: no shipped target is named "arm"`,
		"store_bits = [8]\n[facts]\nspeed = 1.5":         "mine.toml:3:9: a fact is an integer",
		"store_bits = [8]\n[[feature]]\nname = \"+zbb\"": "without + or -",
		"": "needs store_bits",
		"store_bits = [8]\n[cpus]\nbig = [\"+zbb\"]": "each feature in [implies] and [cpus] needs a name",
		"store_bits =\u00a0[8]":                      "mine.toml:1:13: unexpected character U+00A0 (a no-break space) at start of value",
		"store_bits\u00a0= [8]":                      "mine.toml:1:11: expected '=' after key, found U+00A0 (a no-break space)",
		"extends = “generic”":                        "mine.toml:1:11: unexpected character U+201C '“' at start of value",
		"\xff\xfes\x00":                              "mine.toml:1:1: this file is UTF-16",
		"\x00s\x00t":                                 "mine.toml:1:1: this file is UTF-16",
	} {
		if _, err := decode("mine.toml", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	large := filepath.Join(t.TempDir(), "large.toml")
	if err := os.WriteFile(large, []byte(strings.Repeat("#\n", maxFileBytes)), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{large: "at most 64 KiB", "arm": "neither a file nor one of aarch64, generic, riscv64, x86_64"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(downstream, "+xdsp")
	for _, name := range Names() {
		f.Add(findShipped(name).Source(), "+zbb,+strict-align")
	}
	f.Fuzz(func(t *testing.T, source, features string) {
		target, err := decode("mine.toml", source)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "mine.toml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if !target.Machine(features).CanAddress(len(features), 0, 0) {
			t.Error("a bare pointer is not an address")
		}
	})
}
