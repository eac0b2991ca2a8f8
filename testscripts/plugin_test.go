package testscripts

// This file runs plugins on whole programs, and in each release of LLVM.

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

var allPlugins = flag.Bool("all-plugins", false, "also test plugins for older releases of LLVM, and one with extensions; each takes ten seconds")

// withSharedCache returns an environment with the cache that the scripts in plugin/ use, so that the C++ is compiled once.
func withSharedCache() []string {
	return append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(suite.Bin(), "cache"))
}

func needPluginTools(t *testing.T) {
	testenv.LLVM(t, "ld.lld")
	if _, err := os.Stat(filepath.Join(testenv.LLVMDir(testenv.LLVMVersion), "../include/llvm/Passes")); err != nil {
		testenv.Missing(t, "llvm-22-dev")
	}
}

// A workshop is a directory in which commands run with one release of LLVM first on the PATH.
type workshop struct {
	*testing.T
	dir     string
	release int
}

func (w workshop) try(command string) (string, error) {
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", "PATH="+testenv.LLVMDir(w.release)+":$PATH; "+command)
	cmd.Dir, cmd.Env = w.dir, withSharedCache()
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func (w workshop) expect(command, want string) {
	w.Helper()
	if got, err := w.try(command); err != nil || got != want {
		w.Errorf("%s\nprints %q (%v), not %q", command, got, err, want)
	}
}

func TestPluginInEachRelease(t *testing.T) {
	needPluginTools(t)
	releases := []int{testenv.LLVMVersion}
	if *allPlugins {
		releases = append(releases, 15, 16, 19)
	}
	for _, release := range releases {
		t.Run(strconv.Itoa(release), func(t *testing.T) {
			t.Parallel()
			testenv.LLVMOf(t, release, "clang")
			w := workshop{t, t.TempDir(), release}
			writeFile(t, filepath.Join(w.dir, "records.c"), readFile(t, filepath.Join("testdata", "records.c")))
			writeFile(t, filepath.Join(w.dir, "mark.rules"), []byte("rule mark {\n  %r = xor %x, 77\n  =>\n  %r = xor %x, 41\n}\n"))
			writeFile(t, filepath.Join(w.dir, "a.c"), []byte("static int mix(int x, int k) { return x ^ k; } int f(int x) { return mix(x, 77); }\n"))

			want, err := w.try("clang -O2 records.c -o own; ./own")
			if err != nil {
				t.Fatal(err, want)
			}
			w.expect("rewrite plugin -at early -o p.so; clang -O2 -g -fpass-plugin=./p.so -Rpass=rewrite records.c -o ours 2>log; grep -q sroa log; ./ours", want)

			const count = " | grep -c 'xor i32 .*, 41' || true"
			for point, fires := range map[string]string{"early": "0\n", "mid": "1\n", "late": "1\n", "lto": "0\n"} {
				w.expect("rewrite plugin -rules mark.rules -at "+point+" -o "+point+".so", "")
				for _, mode := range []string{"", "-flto=thin", "-flto=full"} {
					w.expect("clang -O2 -g -S -emit-llvm -o - a.c -fpass-plugin=./"+point+".so "+mode+count, fires)
				}
			}
			for _, pipeline := range []string{"rewrite", "thinlto<O2>", "lto<O2>"} {
				w.expect("clang -O2 -g -S -emit-llvm -o - a.c | opt -S -load-pass-plugin ./lto.so '-passes="+pipeline+"'"+count, "1\n")
			}

			if *allPlugins && release == testenv.LLVMVersion {
				checkExtension(w)
			}
			for _, other := range releases {
				got, err := workshop{t, w.dir, other}.try("clang -O2 -c a.c -fpass-plugin=./mid.so")
				if other != release && (err == nil || !strings.Contains(got, "error: unable to load plugin")) {
					t.Errorf("clang %d does not refuse it: %v\n%s", other, err, got)
				}
			}
		})
	}
}

// checkExtension makes a plugin with a program that adds a guard function.
func checkExtension(w workshop) {
	testenv.Output(w, nil, "go", "build", "-o", filepath.Join(w.dir, "custom"), testenv.Root("examples", "custom"))
	writeFile(w.T, filepath.Join(w.dir, "device.rules"), []byte("rule absent {\n  %r = load i32, %p\n  when is_register(%p)\n  =>\n  %r = 7\n}\n"))
	writeFile(w.T, filepath.Join(w.dir, "device.c"), []byte("int mmio_status = 1, other = 2; int main(void) { return mmio_status + other; }\n"))
	w.expect("./custom plugin -rules device.rules -o p.so; clang -O2 -fpass-plugin=./p.so device.c; ./a.out || echo $?", "9\n")
}
