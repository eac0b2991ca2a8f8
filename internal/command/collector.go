package command

// This file tunes the garbage collector for a process that lives for a moment.

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least garbage that is worth a collection. Go's own 4 MB would
// collect several times while the rules load.
const headroom = 32 << 20

// tuneCollector lets the heap grow by headroom, or double if that is more, before
// the next collection. It runs again after each one.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // What the percentage applies to, at the least.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*headroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneCollector() }, struct{}{})
}
