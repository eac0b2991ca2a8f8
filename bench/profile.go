//go:build linux

// This file takes a CPU profile of the same jobs that the benchmark times, to read or to guide the Go compiler.

package main

import (
	"bytes"
	"debug/elf"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/rewrite/rewrite/cli"
)

// profiledRun is the first argument that makes this program act as rewrite, under the profiler.
// Each run is a process of its own, so that the loading of rules has its true weight.
const profiledRun = "profiled-run"

func runProfiled(path string, args []string) int {
	file, err := os.Create(path)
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
func (b *bench) profile(jobs []job, path string) error {
	// With -trimpath the profile names no folder of this machine.
	self := filepath.Join(b.scratch, "bench")
	if _, err := execute("go", "build", "-trimpath", "-o", self, modulePath+"/bench"); err != nil {
		return err
	}
	var profiles []*profile.Profile
	for _, j := range slices.Repeat(jobs, b.runs) {
		for _, file := range j.files {
			p, err := b.profileOnce(self, append(j.arguments(filepath.Join(b.scratch, "out")), file))
			if err != nil {
				return err
			}
			profiles = append(profiles, p)
		}
	}
	merged, err := profile.Merge(profiles)
	if err == nil && filepath.Ext(path) == ".pgo" {
		merged, err = callsOfSmallFunctions(merged, self)
	}
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := merged.Write(&data); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}

func (b *bench) profileOnce(self string, args []string) (*profile.Profile, error) {
	path := filepath.Join(b.scratch, "profile")
	if _, err := execute(append([]string{self, profiledRun, path}, args...)...); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return profile.ParseData(data)
}

// callsOfSmallFunctions cuts a profile down to what the compiler should inline. Given the whole, it copies
// large functions too, and half of the gain goes to misses of the instruction cache.
func callsOfSmallFunctions(p *profile.Profile, program string) (*profile.Profile, error) {
	const largest = 500 // bytes of code
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	isSmall := map[string]bool{}
	for _, s := range symbols {
		isSmall[s.Name] = s.Size <= largest
	}
	calls := &profile.Profile{SampleType: p.SampleType, PeriodType: p.PeriodType, Period: p.Period, Location: p.Location, Function: p.Function}
	for _, s := range p.Sample {
		if len(s.Location) < 2 {
			continue
		}
		// A location's last line is in the function that the others were inlined into.
		if lines := s.Location[0].Line; len(lines) > 0 && isSmall[lines[len(lines)-1].Function.Name] {
			calls.Sample = append(calls.Sample, &profile.Sample{Location: s.Location[:2], Value: s.Value})
		}
	}
	for _, l := range calls.Location {
		l.Mapping, l.Address = nil, 0
	}
	return calls.Compact(), nil
}
