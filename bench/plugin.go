//go:build linux

// What a plugin adds to compiling the C and C++ programs.

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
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

rule times_nine {
  %r = mul %x, 9
  =>
  %s = shl %x, 3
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
	if _, err := execute(b.rewrite, "plugin", "-llvm-config", "llvm-config-22", "-j", "1", "-rules", rules, "-o", plugin); err != nil {
		return fmt.Errorf("%w\nOn Debian, the benchmark needs llvm-22-dev, %s", err, requirements)
	}
	entries, err := programs.ReadDir("programs")
	if err != nil {
		return err
	}
	fmt.Printf("Wall time of clang -O2 -g -c by its -ftime-trace, in the run of median share among %d.\n\n", b.runs)
	fmt.Println("| Program | Firings | The rest of `clang` | The plugin | Added |")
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
		total = pluginRow{total.firings + r.firings, total.rest + r.rest, total.plugin + r.plugin}
	}
	total.print("all")
	return nil
}

type pluginRow struct {
	firings      int
	rest, plugin time.Duration
}

func (r pluginRow) share() float64 { return r.plugin.Seconds() / r.rest.Seconds() }

func (r pluginRow) print(name string) {
	fmt.Printf("| %s | %d | %.1f s | %.2f s | %.1f%% |\n", name, r.firings, r.rest.Seconds(), r.plugin.Seconds(), 100*r.share())
}

// measurePlugin times the pass inside each compilation, since two compilations can differ by more than it takes.
func (b *bench) measurePlugin(name, plugin string) (r pluginRow, err error) {
	text, err := programs.ReadFile("programs/" + name)
	if err != nil {
		return r, err
	}
	source := filepath.Join(b.scratch, name)
	if err := os.WriteFile(source, text, 0o666); err != nil {
		return r, err
	}
	flags := append(strings.Fields("-O2 -g -c -Wno-everything -Rpass=rewrite -ftime-trace-granularity=100000"),
		"-fpass-plugin="+plugin, "-ftime-trace="+source+".json", "-o", source+".o", source)
	if filepath.Ext(name) == ".cpp" {
		flags = append(flags, "-std=c++20")
	}
	var runs []pluginRow
	for range b.runs {
		output, err := exec.Command("clang-22", flags...).CombinedOutput()
		if err != nil {
			return r, fmt.Errorf("%s: %w\n%s\nOn Debian, the benchmark needs %s", name, err, output, requirements)
		}
		times, err := readTrace(source + ".json")
		if err != nil {
			return r, err
		}
		pass := times["Total rewrite"]
		if pass == 0 {
			return r, fmt.Errorf("%s: the trace does not show the plugin", name)
		}
		runs = append(runs, pluginRow{bytes.Count(output, []byte("remark: rewritten by")), times["Total ExecuteCompiler"] - pass, pass})
	}
	slices.SortFunc(runs, func(a, b pluginRow) int { return cmp.Compare(a.share(), b.share()) })
	return runs[len(runs)/2], nil
}

// readTrace returns the duration of each event in the output of -ftime-trace.
func readTrace(path string) (map[string]time.Duration, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var trace struct {
		TraceEvents []struct {
			Name string
			Dur  int64 // microseconds
		}
	}
	err = json.Unmarshal(text, &trace)
	times := map[string]time.Duration{}
	for _, event := range trace.TraceEvents {
		times[event.Name] = time.Duration(event.Dur) * time.Microsecond
	}
	return times, err
}
