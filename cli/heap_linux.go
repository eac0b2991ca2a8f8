package cli

import (
	"runtime"
	"runtime/debug"
	"unsafe"

	"golang.org/x/sys/unix"
)

// startOnHugePage moves the heap's end to the runtime's next chunk, and backs that with huge pages. Loading the rules would
// fault in small ones one by one, which takes a fifth of a short run. The blocks that fill the gap are never touched.
func startOnHugePage() {
	const probe, chunk = 64 << 10, 4 << 20
	end := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, probe, probe+1)))) + probe // A large block starts at the heap's end.
	gap := make([]byte, chunk-end%chunk+probe)
	start := (uintptr(unsafe.Pointer(unsafe.SliceData(gap))) + uintptr(len(gap))) &^ (chunk - 1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, chunk, unix.MADV_HUGEPAGE) // Only advice.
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
