package golden

// This file gives testscript the reporter that "go test" would supply, so that
// scripts run with no Go toolchain.

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// start runs the script to its end on a goroutine that the reporter may stop.
func (r *scriptRun) start(params testscript.Params) {
	// testscript's [short] condition panics unless testing's flags have been parsed.
	testing.Init()
	flag.CommandLine.Parse(nil)
	var done sync.WaitGroup
	done.Go(func() { testscript.RunT(reporter{r}, params) })
	done.Wait()
	// The work directory is gone by the time that anyone reads the log.
	r.Log = strings.TrimPrefix(r.Log, "WORK="+r.workDir+"\n")
}

// A reporter is the testscript.T of one script.
type reporter struct{ run *scriptRun }

func (r reporter) Run(_ string, script func(testscript.T)) { script(r) }
func (r reporter) Parallel()                               {}
func (r reporter) Verbose() bool                           { return false }
func (r reporter) Log(args ...any)                         { r.run.Log += fmt.Sprint(args...) }

func (r reporter) Skip(args ...any) {
	r.Log(args...)
	r.run.Skipped = true
	runtime.Goexit()
}

func (r reporter) Fatal(args ...any) {
	r.Log(args...)
	r.FailNow()
}

func (r reporter) FailNow() {
	r.run.Failed = true
	runtime.Goexit()
}
