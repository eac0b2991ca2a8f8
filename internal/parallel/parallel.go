// Package parallel spreads independent jobs over the processors.
package parallel

import (
	"runtime"
	"sync"
)

// For calls do with each number below n, and waits for all the calls.
func For(n int, do func(i int)) {
	workers := min(runtime.GOMAXPROCS(0), n)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := w; i < n; i += workers {
				do(i)
			}
		})
	}
	group.Wait()
}
