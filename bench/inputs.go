//go:build linux

// This file makes the inputs that are derived: small modules, and a user's rules.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A build mostly has modules of these sizes.
const smallestModule, largestModule = 100_000, 3_000_000

// smallModules splits each file into parts, and returns those of the usual sizes.
func (b *bench) smallModules(files []string) (small []string, err error) {
	const parts = 4
	tool := func(name string) string {
		return filepath.Join(filepath.Dir(b.opt), strings.Replace(filepath.Base(b.opt), "opt", name, 1))
	}
	for i, file := range files {
		prefix := filepath.Join(b.scratch, fmt.Sprint("part", i, "-"))
		if _, err := execute(tool("llvm-split"), "-j", fmt.Sprint(parts), "-o", prefix, file); err != nil {
			return nil, err
		}
		for part := range parts {
			bitcode := fmt.Sprint(prefix, part)
			if _, err := execute(tool("llvm-dis"), bitcode, "-o", bitcode+".ll"); err != nil {
				return nil, err
			}
			if info, err := os.Stat(bitcode + ".ll"); err == nil && smallestModule <= info.Size() && info.Size() <= largestModule {
				small = append(small, bitcode+".ll")
			}
		}
	}
	return small, nil
}

// userRules returns a hundred rules on common instructions, whose guards seldom hold.
func userRules() []byte {
	opcodes := strings.Fields("add sub mul and or xor shl lshr ashr udiv")
	var text []byte
	for _, inner := range opcodes {
		for _, outer := range opcodes {
			text = fmt.Appendf(text, `rule %[1]s_then_%[2]s {
  %%a = %[1]s %%x, C1
  %%r = %[2]s %%a, C2
  when one_use(%%a) && ctpop(C1) == 5 && C2 == C1 + 3
  =>
  %%r = %[2]s %%x, C2
}
`, inner, outer)
		}
	}
	return text
}
