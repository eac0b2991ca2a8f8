//go:build linux

// This file takes a CPU profile of the same jobs that the benchmark times.

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"

	"github.com/rewrite/rewrite/cli"
)

// profiledRun is the first argument that makes this program act as rewrite, under the profiler.
// Each run is a process of its own, so that the loading of rules has its true weight.
const profiledRun = "profiled-run"

func runProfiled(profile string, args []string) int {
	file, err := os.Create(profile)
	if err == nil {
		defer file.Close()
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	return cli.Run(args)
}

// profile writes the merged CPU profile of all the jobs.
func (b *bench) profile(jobs []job, merged string) error {
	// With -trimpath the profile names no folder of this machine.
	self := filepath.Join(b.scratch, "bench")
	if _, err := execute("go", "build", "-trimpath", "-o", self, modulePath+"/bench"); err != nil {
		return err
	}
	var profiles []string
	for range b.runs {
		for _, j := range jobs {
			for _, file := range j.files {
				profile := filepath.Join(b.scratch, fmt.Sprint(len(profiles), ".prof"))
				profiles = append(profiles, profile)
				run := append([]string{self, profiledRun, profile}, j.arguments(filepath.Join(b.scratch, "out"))...)
				if _, err := execute(append(run, file)...); err != nil {
					return err
				}
			}
		}
	}
	_, err := execute(append([]string{"go", "tool", "pprof", "-proto", "-output", merged}, profiles...)...)
	return err
}
