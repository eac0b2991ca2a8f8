//go:build linux

// Bench compares the speed and peak memory of rewrite with those of LLVM 22's opt, and prints a Markdown table.
//
//	go run ./bench [-runs N] [-only ROW,...] [-profile FILE] [FILE.ll...]
//	go run ./bench -scale
//	go run ./bench -plugin
//	go run ./bench -proofs
//
// Without files it compiles the programs in bench/programs, once, into the user's cache directory.
// Files whose names end in .debug.ll are measured in the debug row, and the rest in the others.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const modulePath = "github.com/rewrite/rewrite"

// optPipeline is the nearest that opt has to a shipped pipeline.
const optPipeline = "sroa,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,loop(loop-rotate),loop-mssa(licm)," +
	"aggressive-instcombine,separate-const-offset-from-gep"

// searchedFor is the pattern of the find row. It matches once in most functions.
const searchedFor = "ret ..."

const tinyModule = `target triple = "aarch64-unknown-linux-gnu"

define i32 @next(ptr %items, i64 %i) {
  %j = add nsw i64 %i, 1
  %p = getelementptr inbounds i32, ptr %items, i64 %j
  %v = load i32, ptr %p
  ret i32 %v
}
`

// A job is one row of the table: the same work, asked of both tools.
type job struct {
	name   string
	flags  []string // of rewrite
	passes string   // of opt
	files  []string
}

// arguments are rewrite's, but for the input. A search writes no module.
func (j job) arguments(output string) []string {
	if j.name == "find" {
		return j.flags
	}
	return slices.Concat(j.flags, []string{"-o", output})
}

type bench struct {
	rewrite, opt string // the programs
	scratch      string
	profileTo    string
	runs         int
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if len(os.Args) > 2 && os.Args[1] == profiledRun {
		os.Exit(runProfiled(os.Args[2], os.Args[3:]))
	}
	b := new(bench)
	flag.IntVar(&b.runs, "runs", 5, "take the median of `N` runs of each command")
	flag.StringVar(&b.opt, "opt", "opt-22", "the `program` to compare with")
	flag.StringVar(&b.rewrite, "rewrite", "", "measure this `program` instead of building ./cmd/rewrite")
	only := flag.String("only", "", "measure only these `rows`: reprint,find,rules,sroa,pipeline,small-sroa,small-pipeline,debug,start")
	flag.StringVar(&b.profileTo, "profile", "", "measure nothing, but write a CPU profile of rewrite to `FILE`; one named *.pgo is cut down to guide the Go compiler")
	scale := flag.Bool("scale", false, "measure how the cost grows with the input, instead of comparing with opt")
	plugin := flag.Bool("plugin", false, "measure what a plugin adds to clang's time, instead of comparing with opt")
	proofs := flag.Bool("proofs", false, "time verify and learn, instead of comparing with opt")
	flag.Parse()
	if b.runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	work := func() error { return b.compare(flag.Args(), *only) }
	switch {
	case *scale:
		work = b.scale
	case *plugin:
		work = b.plugin
	case *proofs:
		work = b.proofs
	}
	if err := b.run(work); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(work func() error) (err error) {
	if b.scratch, err = os.MkdirTemp("", "rewrite-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	return work()
}

// build makes the program to measure, unless -rewrite names one.
func (b *bench) build() error {
	if b.rewrite != "" {
		return nil
	}
	b.rewrite = filepath.Join(b.scratch, "rewrite")
	_, err := execute("go", "build", "-o", b.rewrite, modulePath+"/cmd/rewrite")
	return err
}

func (b *bench) compare(files []string, only string) (err error) {
	if len(files) == 0 {
		if files, err = buildCorpus(); err != nil {
			return err
		}
	}
	jobs, err := b.jobs(files, only)
	if err != nil {
		return err
	}
	if b.profileTo != "" {
		return b.profile(jobs, b.profileTo)
	}
	if err := b.build(); err != nil {
		return err
	}
	fmt.Printf("Wall time on %d cores, summed over the files, each the median of %d runs.\n", runtime.NumCPU(), b.runs)
	fmt.Print("A factor is that time divided by rewrite's. Memory is the highest resident size of any run.\n\n")
	fmt.Println("| Job | Input | `rewrite` | `rewrite -j 1` | `opt -S` | `opt` on bitcode | Memory: `rewrite` | Memory: `opt -S` |")
	fmt.Println("| --- | --: | --: | --: | --: | --: | --: | --: |")
	for _, j := range jobs {
		r, err := b.measure(j)
		if err != nil {
			return err
		}
		fmt.Println(r.format(j.name))
	}
	return nil
}

// jobs returns the rows that have files and, unless only is empty, that it names.
func (b *bench) jobs(files []string, only string) ([]job, error) {
	var plain, debug []string
	for _, file := range files {
		if strings.HasSuffix(file, debugSuffix) {
			debug = append(debug, file)
		} else {
			plain = append(plain, file)
		}
	}
	var small []string
	if only == "" || strings.Contains(only, "small") {
		var err error
		if small, err = b.smallModules(plain); err != nil {
			return nil, err
		}
	}
	tiny, rules := filepath.Join(b.scratch, "tiny.ll"), filepath.Join(b.scratch, "user.rules")
	jobs := []job{
		{"reprint", []string{"-rules", os.DevNull, "-reprint"}, "no-op-module", plain},
		{"find", []string{"find", searchedFor}, "no-op-module", plain},
		{"rules", []string{"-rules", rules}, "no-op-module", plain},
		{"sroa", []string{"-rules", "sroa.rules"}, "sroa", plain},
		{"pipeline", nil, optPipeline, plain},
		{"small-sroa", []string{"-rules", "sroa.rules"}, "sroa", small},
		{"small-pipeline", nil, optPipeline, small},
		{"debug", nil, optPipeline, debug},
		{"start", nil, optPipeline, []string{tiny}},
	}
	jobs = slices.DeleteFunc(jobs, func(j job) bool {
		return len(j.files) == 0 || only != "" && !slices.Contains(strings.Split(only, ","), j.name)
	})
	if len(jobs) == 0 {
		return nil, fmt.Errorf("-only %s leaves nothing to measure", only)
	}
	return jobs, errors.Join(os.WriteFile(tiny, []byte(tinyModule), 0o666), os.WriteFile(rules, userRules(), 0o666))
}

func milliseconds(c cost) string {
	return fmt.Sprintf("%.0f ms", float64(c.wall)/float64(time.Millisecond))
}

func (r row) format(name string) string {
	compared := func(c cost) string {
		return fmt.Sprintf("%s (%.1fx)", milliseconds(c), float64(c.wall)/float64(r.ours.wall))
	}
	megabytes := func(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
	input := megabytes(r.input)
	if r.input < 1e6 {
		input = fmt.Sprintf("%.1f kB", float64(r.input)/1e3)
	}
	cells := []string{name, input, milliseconds(r.ours), compared(r.serial), compared(r.text), compared(r.bitcode),
		megabytes(r.ours.peak), megabytes(r.text.peak)}
	return "| " + strings.Join(cells, " | ") + " |"
}
