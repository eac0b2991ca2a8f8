package cli

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// preferHugePages backs the next size bytes of heap with huge pages, since faulting in small
// ones takes a sixth of a run. Go has no setting for this, so it advises the kernel about a
// block that it never touches, and frees the block for later allocations to use.
func preferHugePages(size int64) {
	const largest = 256 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, min(size, largest)), unix.MADV_HUGEPAGE) // Only advice.
	runtime.GC()
}
