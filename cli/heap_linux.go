package cli

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prefaultHeap maps the next stretch of heap in one call. Loading the rules would fault in those pages one by one,
// which takes a fifth of a short run. The kernel leaves what is mapped already as it is.
func prefaultHeap() {
	const block, stretch = 64 << 10, 2 << 20
	start := unsafe.SliceData(make([]byte, block, block+1))                                                     // A large block starts on a page at the heap's end.
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(start)), stretch, unix.MADV_POPULATE_WRITE) // Only advice.
}

// preferHugePages backs the next size bytes of heap with huge pages, since faulting in small
// ones takes a sixth of a run. Go has no setting for this, so it advises the kernel about a
// block that it never touches, and frees the block for later allocations to use.
func preferHugePages(size int64) {
	const largest = 256 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, min(size, largest)), unix.MADV_HUGEPAGE) // Only advice.
	runtime.GC()
}
