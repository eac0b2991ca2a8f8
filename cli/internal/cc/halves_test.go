package cc

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

// The functions have no loops, whose code would depend on the order of uses.
const program = `
extern int outside(int);
__thread int counter;
int table[4] = {1, 2, 3, 4}, tentative;
const char *text(void) { return "a -### b"; }
int bump(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST); }
float fused(float a, float b, float c) { float product = a * b; return product + c; }
int call(int i) { return outside(table[i]) + counter; }
#ifdef __cplusplus
int guarded(int i) { try { return outside(i); } catch (...) { return 0; } }
#endif
`

var optionSets = []string{
	"-O2",
	"-O0",
	"-Os -g",
	"-O2 -g -gsplit-dwarf",
	"-O2 -fPIC -ffunction-sections -fdata-sections -fcommon",
	"-O2 -fno-pic -mcmodel=large -ftls-model=initial-exec",
	"-O2 -femulated-tls -fstack-protector-all -fcf-protection -fstack-usage",
	"-O2 -S -masm=intel",
	"-O2 -mfma -ffast-math",
	"-O2 -mfma -ffp-contract=fast -g -frecord-command-line",
	"-O2 -fsanitize=address",
	"-O2 -fsanitize=thread,undefined",
	"-O2 -fsanitize=memory -fsanitize-coverage=trace-pc",
	"-O2 --coverage",
	"-O2 -fprofile-generate",
	"-O2 -fprofile-instr-generate -fcoverage-mapping",
	"-O2 -pg -finstrument-functions",
	"-O2 -save-temps",
	"-O2 -fno-integrated-as",
	"-O2 -flto",
	"-O2 -flto=thin -fsanitize=memory -fprofile-generate",
	"-O0 -flto=thin -fsanitize=thread",
	"-O2 -flto=thin --target=riscv64-unknown-elf -march=rv64e -mabi=lp64e",
	"-O2 --target=riscv64-linux-gnu -mabi=lp64 -mno-relax",
	"-O2 --target=armv7-none-eabi -mfloat-abi=hard -mthread-model single",
	"-O2 --target=armv7-linux-gnueabihf -xc++ -fsjlj-exceptions",
	"-O2 --target=wasm32 -xc++ -fwasm-exceptions",
	"-O2 --target=wasm32",
	"-O2 --target=powerpc64-ibm-aix -maltivec -mabi=vec-extabi -S",
	"-O2 --target=arm64-apple-macos13 -xc++",
	"-O2 --target=x86_64-windows-msvc -xc++ -fexceptions -mno-incremental-linker-compatible",
}

// A rewrite that adds only a comment sends the IR through both halves, and must give clang's own output.
func TestHalvesKeepEveryOption(t *testing.T) {
	clang := testenv.LLVM(t, "clang")
	for _, options := range optionSets {
		t.Run(options, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile("a.c", []byte(program), 0o666); err != nil {
				t.Fatal(err)
			}
			command := strings.Fields(clang + " --target=x86_64-linux-gnu -w -Qunused-arguments -c " + options + " a.c -o out")
			testenv.Output(t, nil, clang, command[1:]...)
			want := takeOutput(t)
			for _, early := range []bool{true, false} {
				w := Wrapper{
					Early:        early,
					Rewrite:      func(_ string, ir []byte) ([]byte, error) { return append(bytes.Clone(ir), "; changed\n"...), nil },
					Dependencies: func() ([]string, error) { return nil, nil },
					Warn:         func(message string) { t.Log(message) },
				}
				if status, err := w.Run(command); status != 0 || err != nil {
					t.Fatalf("with Early %t: exit status %d, %v", early, status, err)
				}
				if got := takeOutput(t); !bytes.Equal(got, want) {
					t.Errorf("with Early %t, the output is not clang's", early)
				}
			}
		})
	}
}

// takeOutput removes the output and returns it. Bitcode comes back as text, less the
// module's name and hash.
func takeOutput(t *testing.T) []byte {
	output, err := os.ReadFile("out")
	if err != nil {
		t.Fatal(err)
	}
	os.Remove("out")
	if !bytes.HasPrefix(output, []byte("BC")) {
		return output
	}
	var text []byte
	for line := range bytes.Lines(testenv.Output(t, output, testenv.LLVM(t, "llvm-dis"))) {
		before, _, _ := bytes.Cut(line, []byte("= module: "))
		text = append(text, before...)
	}
	return text
}
