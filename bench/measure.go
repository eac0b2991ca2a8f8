//go:build linux

// This file times whole processes, from start to exit.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type cost struct {
	wall time.Duration
	peak int64 // resident bytes
}

type row struct {
	input                       int64 // bytes
	ours, serial, text, bitcode cost
}

func execute(command ...string) (cost, error) {
	cmd := exec.Command(command[0], command[1:]...)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return cost{time.Since(start), int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10}, nil
}

func (b *bench) measure(j job) (r row, err error) {
	bitcode, out := filepath.Join(b.scratch, "in.bc"), filepath.Join(b.scratch, "out")
	for _, file := range j.files {
		info, err := os.Stat(file)
		if err != nil {
			return r, err
		}
		r.input += info.Size()
		if _, err := execute(b.opt, "-disable-verify", file, "-o", bitcode); err != nil {
			return r, err
		}
		rewrite := slices.Concat([]string{b.rewrite}, j.arguments(out))
		opt := []string{b.opt, "-disable-verify", "-passes=" + j.passes, "-o", out}
		err = b.race([]entrant{
			{&r.ours, slices.Concat(rewrite, []string{file})},
			{&r.serial, slices.Concat(rewrite, []string{"-j", "1", file})},
			{&r.text, slices.Concat(opt, []string{"-S", file})},
			{&r.bitcode, slices.Concat(opt, []string{bitcode})},
		})
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

type entrant struct {
	total   *cost
	command []string
}

// race adds each command's median time to its total. The commands take turns,
// so that a change in the machine's load affects them alike.
func (b *bench) race(entrants []entrant) error {
	times := make([][]time.Duration, len(entrants))
	for range b.runs {
		for i, e := range entrants {
			c, err := execute(e.command...)
			if err != nil {
				return err
			}
			times[i], e.total.peak = append(times[i], c.wall), max(e.total.peak, c.peak)
		}
	}
	for i, e := range entrants {
		slices.Sort(times[i])
		e.total.wall += times[i][b.runs/2]
	}
	return nil
}
