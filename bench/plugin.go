//go:build linux

// What a plugin adds to compiling the C and C++ programs.

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// rareRules match common instructions, and fire on few of them.
const rareRules = `
rule mask_after_shift {
  %s = lshr %x, 13
  %r = and %s, 7
  =>
  %m = and %x, 57344
  %r = lshr %m, 13
}

rule times_seventeen {
  %r = mul %x, 17
  =>
  %s = shl %x, 4
  %r = add %s, %x
}
`

func (b *bench) plugin() error {
	if err := b.build(); err != nil {
		return err
	}
	rules, plugin := filepath.Join(b.scratch, "rare.rules"), filepath.Join(b.scratch, "rare.so")
	if err := os.WriteFile(rules, []byte(rareRules), 0o666); err != nil {
		return err
	}
	if _, err := execute(b.rewrite, "plugin", "-llvm-config", "llvm-config-22", "-rules", rules, "-o", plugin); err != nil {
		return fmt.Errorf("%w\nOn Debian, the benchmark needs llvm-22-dev, %s", err, requirements)
	}
	entries, err := programs.ReadDir("programs")
	if err != nil {
		return err
	}
	fmt.Printf("Processor time of clang -O2 -g -c and its children, the least of %d runs.\n\n", b.runs)
	fmt.Println("| Program | Firings | `clang` | With the plugin | Added |")
	fmt.Println("| --- | --: | --: | --: | --: |")
	var total pluginRow
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".rs" {
			continue
		}
		r, err := b.measurePlugin(entry.Name(), plugin)
		if err != nil {
			return err
		}
		r.print(entry.Name())
		total = pluginRow{total.firings + r.firings, total.without + r.without, total.with + r.with}
	}
	total.print("all")
	return nil
}

type pluginRow struct {
	firings       int
	without, with time.Duration
}

func (r pluginRow) print(name string) {
	fmt.Printf("| %s | %d | %.2f s | %.2f s | %.0f%% |\n", name, r.firings, r.without.Seconds(), r.with.Seconds(), 100*(r.with.Seconds()/r.without.Seconds()-1))
}

func (b *bench) measurePlugin(name, plugin string) (r pluginRow, err error) {
	text, err := programs.ReadFile("programs/" + name)
	if err != nil {
		return r, err
	}
	source := filepath.Join(b.scratch, name)
	if err := os.WriteFile(source, text, 0o666); err != nil {
		return r, err
	}
	flags := append(strings.Fields("-O2 -g -c -Wno-everything -Rpass=rewrite -o"), source+".o", source)
	if filepath.Ext(name) == ".cpp" {
		flags = append(flags, "-std=c++20")
	}
	var times [2][]time.Duration
	for range b.runs {
		for i, extra := range [][]string{nil, {"-fpass-plugin=" + plugin}} {
			cmd := exec.Command("clang-22", slices.Concat(flags, extra)...)
			output, err := cmd.CombinedOutput()
			if err != nil {
				return r, fmt.Errorf("%s: %w\n%s\nOn Debian, the benchmark needs %s", cmd, err, output, requirements)
			}
			r.firings = bytes.Count(output, []byte("remark: rewritten by"))
			times[i] = append(times[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	r.without, r.with = slices.Min(times[0]), slices.Min(times[1])
	return r, nil
}
