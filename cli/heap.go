package cli

// This file tunes the garbage collector for a short run, trading some memory for fewer collections.

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"unsafe"
)

// largestInput is the size in bytes of the largest module read so far, and mappedBytes how much input lies outside the heap.
var largestInput, mappedBytes atomic.Int64

// liveBytes is what the last collection left.
var liveBytes atomic.Int64

// heapBudget is how far the heap may grow before it is collected. It is below what LLVM needs for the same input.
func heapBudget() int64 { return 46<<20 + 3*largestInput.Load() - mappedBytes.Load() }

// expectInput gets the heap ready for a module of this size.
func expectInput(size int64) {
	largestInput.Store(max(largestInput.Load(), size))
	setCollectorGoal()
}

// tuneCollector spends memory on fewer collections: Go's default would make
// several while the rules load. Past its budget the heap doubles as usual.
func tuneCollector() {
	setCollectorGoal()
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

func afterCollection(struct{}) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	liveBytes.Store(int64(sample[0].Value.Uint64()))
	tuneCollector()
}

func setCollectorGoal() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // What the percentage applies to, at the least.
	live := max(liveBytes.Load(), smallestHeap)
	debug.SetGCPercent(max(100, int(100*heapBudget()/live)-100))
}

// A workingStack is what a run needs. Growing the stack to that step by step, deep in a run, takes a
// twentieth of a short one: each frame's description must be read from the program's file.
type workingStack [50 << 10]byte

// growStack needs room for a T, the argument of a call that it never makes. It returns the top of the new stack.
//
//go:noinline
func growStack[T any](never *T) uintptr {
	if never != nil {
		occupy(*never)
	}
	return uintptr(unsafe.Pointer(&never))
}

//go:noinline
func occupy[T any](T) {}
