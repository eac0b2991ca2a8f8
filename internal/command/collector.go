package command

// This file tunes the garbage collector for a process that lives for a moment.

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// largestInput is the size in bytes of the largest module read so far.
var largestInput atomic.Int64

// expectInput raises the heap's budget for a module of this size.
func expectInput(size int64) {
	largestInput.Store(max(largestInput.Load(), size))
	setCollectorGoal()
}

// tuneCollector spends memory on fewer collections: Go's default would make
// several while the rules load. The heap may reach a budget that grows with the
// input, and is below what LLVM needs for it; past that it doubles as usual.
func tuneCollector() {
	setCollectorGoal()
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneCollector() }, struct{}{}) // After each collection.
}

func setCollectorGoal() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // What the percentage applies to, at the least.
	budget := 40<<20 + 3*largestInput.Load()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), smallestHeap)
	debug.SetGCPercent(max(100, int(100*budget/live)-100))
}
