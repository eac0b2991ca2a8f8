// The goroutines that read a module together.

package ir

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// inParallel calls work with each number below n, with 0 on the calling goroutine, and waits for all the calls.
// The caller gets any panic, and its debug.SetPanicOnFault holds for all: so it can survive the loss of a mapped input.
func inParallel(n int, work func(id int)) {
	panicOnFault := debug.SetPanicOnFault(false)
	debug.SetPanicOnFault(panicOnFault)
	var others sync.WaitGroup
	var failure atomic.Pointer[error]
	for id := 1; id < n; id++ {
		others.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, new(fmt.Errorf("%v\n\n%s", cause, debug.Stack())))
				}
			}()
			debug.SetPanicOnFault(panicOnFault)
			work(id)
		})
	}
	func() {
		defer others.Wait()
		work(0)
	}()
	if err := failure.Load(); err != nil {
		panic(*err)
	}
}
