package cli

// This file is "rewrite test".

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rewrite/rewrite/internal/golden"
	"github.com/rewrite/rewrite/internal/walk"
)

func test(in *invocation) error {
	if golden.IsWorker(in.args) {
		return golden.Work(in.args)
	}
	update := in.flags.Bool("update", false, "rewrite the expected files that differ")
	verbose := in.flags.Bool("v", false, "name each script that passes")
	timeout := in.flags.Duration("timeout", 5*time.Minute, "fail a script that runs for longer than `TIME` (default: 5m)")
	roots, err := in.parse()
	if err != nil {
		return err
	}
	if *timeout <= 0 {
		return usagef("-timeout must be more than 0")
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var scripts []string
	for _, root := range roots {
		found, err := walk.Files(root, ".txtar")
		if err != nil {
			return err
		}
		if len(found) == 0 {
			return fmt.Errorf("there is no .txtar file in %s", root)
		}
		scripts = append(scripts, found...)
	}
	suite, err := golden.NewSuite(*update, *timeout)
	if err != nil {
		return err
	}
	defer suite.Close()

	var passed, failed, skipped int
	for i, pending := range startScripts(suite, scripts) {
		switch outcome := <-pending; {
		case outcome.Failed:
			failed++
			fmt.Printf("FAIL %s\n%s", scripts[i], indent(outcome.Log))
		case outcome.Missing != "":
			skipped++
			fmt.Printf("skip %s: %s is not installed\n", scripts[i], outcome.Missing)
		case outcome.Skipped:
			skipped++
			fmt.Printf("skip %s\n", scripts[i])
		default:
			if passed++; outcome.Updated {
				fmt.Printf("updated %s\n", scripts[i])
			} else if *verbose {
				fmt.Printf("ok   %s\n", scripts[i])
			}
		}
	}
	for _, r := range suite.Rules() {
		if !r.Fired && !r.Shipped {
			fmt.Printf("%s:%d: no test fires %s\n", nearby(r.File), r.Line, r.Name)
		}
	}
	if _, err := fmt.Printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped); err != nil || failed == 0 {
		return err
	}
	return exitStatus(1)
}

// startScripts runs the scripts, one for each core at a time.
func startScripts(suite *golden.Suite, scripts []string) []chan golden.Outcome {
	outcomes := make([]chan golden.Outcome, len(scripts))
	queue := make(chan int, len(scripts))
	for i := range scripts {
		outcomes[i] = make(chan golden.Outcome, 1)
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range queue {
				outcomes[i] <- suite.Run(scripts[i])
			}
		}()
	}
	return outcomes
}

// nearby shortens a path that is below the current directory.
func nearby(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		indented.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
	}
	return indented.String()
}
