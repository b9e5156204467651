package scan

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel has a goroutine for each core take indexes below n. Each makes its
// own function with worker, so that it can keep a buffer.
func inParallel(n int, worker func() func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		running.Go(func() {
			work := worker()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	running.Wait()
}
