package cli

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages backs the next 128 MB or so of heap with huge pages, since faulting in small ones takes a fifth of a
// run. Go has no setting for this, and advice holds only for memory that the runtime has mapped. So the advice is about
// the untouched stack of a goroutine, which the heap gets back when that ends. To free an object would take a collection.
var preferHugePages = sync.OnceFunc(func() {
	const probe, hugePage, largestStack = 64 << 10, 2 << 20, 256 << 20
	if isLimited(unix.RLIMIT_AS) || isLimited(unix.RLIMIT_DATA) { // These count untouched memory too, and a stack that cannot grow is fatal.
		return
	}
	defer debug.SetMaxStack(debug.SetMaxStack(math.MaxInt32)) // It holds for every goroutine of the program, so it must not be lowered.
	var stack sync.WaitGroup
	stack.Go(func() {
		end := uintptr(unsafe.Pointer(unsafe.SliceData(make([]byte, probe, probe+1)))) + probe // A large block starts at the heap's end.
		start := (end + probe + hugePage) &^ (hugePage - 1)
		runtime.KeepAlive(make([]byte, start-end)) // It fills the heap up to the first huge page, and is never touched.
		if size := growStack[[60 << 20]byte](nil) - start; size <= largestStack {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size&^(hugePage-1), unix.MADV_HUGEPAGE) // Only advice.
		}
	})
	stack.Wait()
})

func isLimited(resource int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}
