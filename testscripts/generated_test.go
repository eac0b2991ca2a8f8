package testscripts

// This file runs the shipped pipelines on generated programs. The seeds are
// fixed; -seeds and -first-seed choose others for a long run.

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rewrite/rewrite/internal/testenv"
)

var (
	seedCount = flag.Int("seeds", 0, "how many programs each generator makes (default: a quick few)")
	firstSeed = flag.Int("first-seed", 1, "the seed of the first generated program")
)

const csmithHeaders = "/usr/include/csmith"

func eachSeed(t *testing.T, quick int, test func(t *testing.T, seed int)) {
	if *seedCount > 0 {
		quick = *seedCount
	}
	for seed := *firstSeed; seed < *firstSeed+quick; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

func TestStressOutputVerifies(t *testing.T) {
	stress, opt := testenv.LLVM(t, "llvm-stress"), testenv.LLVM(t, "opt")
	pipelines := []string{"aarch64", "riscv64", "x86_64", "generic"}
	eachSeed(t, 20, func(t *testing.T, seed int) {
		module := testenv.Output(t, nil, stress, "-seed", strconv.Itoa(seed), "-size", strconv.Itoa(100+seed%5*100))
		result := rewrite(t, module, "-verify-each", "-rules", pipelines[seed%len(pipelines)]+".rules")
		testenv.Output(t, result, opt, "-passes=verify", "-disable-output")
	})
}

func TestCsmithChecksumHolds(t *testing.T) {
	eachSeed(t, 6, func(t *testing.T, seed int) {
		checkProgram(t, testenv.LLVMVersion, seed, csmith(t, seed))
	})
}

// Each older release must read our output, debug information included.
func TestOlderReleases(t *testing.T) {
	program := readFile(t, filepath.Join("testdata", "records.c"))
	for _, release := range []int{15, 16, 19} {
		t.Run(strconv.Itoa(release), func(t *testing.T) {
			t.Parallel()
			for style := range frontEnds {
				checkProgram(t, release, style, program)
			}
			eachSeed(t, 1, func(t *testing.T, seed int) { checkProgram(t, release, seed, csmith(t, seed)) })
		})
	}
}

func csmith(t *testing.T, seed int) []byte {
	if _, err := os.Stat(csmithHeaders); err != nil {
		testenv.Missing(t, csmithHeaders)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "csmith"), "--seed", strconv.Itoa(seed), "--max-funcs", "4")
	cmd.Dir = t.TempDir() // It leaves a file there.
	program, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// frontEnds are the ways to make IR from C.
var frontEnds = [][]string{
	{"-O1", "-g"},
	{"-O2", "-Xclang", "-disable-llvm-passes", "-g"},
	{"-O2", "-Xclang", "-disable-llvm-passes"},
}

// checkProgram requires that a C program print the same once its IR is rewritten.
func checkProgram(t *testing.T, release, style int, program []byte) {
	clang, opt := testenv.LLVMOf(t, release, "clang"), testenv.LLVMOf(t, release, "opt")
	flags := append([]string{"-w", "-I" + csmithHeaders, "-S", "-emit-llvm", "-xc", "-", "-o-"}, frontEnds[style%len(frontEnds)]...)
	before := testenv.Output(t, program, clang, flags...)
	after := rewrite(t, before)
	if !bytes.Equal(after, rewrite(t, before, "-j", "1")) {
		t.Error("the output depends on -j")
	}
	// The verifier only warns of bad debug information.
	verify := exec.CommandContext(t.Context(), opt, "-passes=verify", "-disable-output")
	verify.Stdin = bytes.NewReader(after)
	if complaint, err := verify.CombinedOutput(); err != nil || len(complaint) > 0 {
		t.Fatalf("LLVM %d's verifier: %v\n%s", release, err, complaint)
	}
	want, err := execute(t, clang, before, 5*time.Second)
	if err != nil {
		if *seedCount == 0 && *firstSeed == 1 {
			t.Fatal(err) // The default programs are known to end.
		}
		t.Skipf("the program fails before it is rewritten: %v", err)
	}
	if got, err := execute(t, clang, after, time.Minute); err != nil || got != want {
		t.Errorf("the program printed %q, and after the rewrite %q (%v)", want, got, err)
	}
}

// execute builds IR with no optimisation, and runs it.
func execute(t *testing.T, clang string, module []byte, patience time.Duration) (string, error) {
	path := filepath.Join(t.TempDir(), "program")
	testenv.Output(t, module, clang, "-w", "-xir", "-", "-o", path)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	printed, err := exec.CommandContext(ctx, path).Output()
	if err != nil {
		return "", fmt.Errorf("running it: %w", err)
	}
	return string(printed), nil
}
