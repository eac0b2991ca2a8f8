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
		if size := growStack(nil) - start; size <= largestStack {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size&^(hugePage-1), unix.MADV_HUGEPAGE) // Only advice.
		}
	})
	stack.Wait()
})

func isLimited(resource int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY
}

type ballast [60 << 20]byte

// growStack needs room for the argument of a call that it never makes. It returns the top of the new stack.
//
//go:noinline
func growStack(never *ballast) uintptr {
	if never != nil {
		take(*never)
	}
	return uintptr(unsafe.Pointer(&never))
}

//go:noinline
func take(ballast) {}
