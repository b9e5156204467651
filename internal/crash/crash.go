// Package crash lets a command tidy up before a panic in a worker ends the process,
// which no recover in the goroutine that started the worker can do.
package crash

import "sync/atomic"

var tidy atomic.Pointer[func()]

// Before has Guard call f, until forget is called. Several workers may call f at once.
func Before(f func()) (forget func()) {
	tidy.Store(&f)
	return func() { tidy.CompareAndSwap(&f, nil) }
}

// Guard is deferred by a worker. The panic goes on, with its stack.
func Guard() {
	if cause := recover(); cause != nil {
		if f := tidy.Load(); f != nil {
			(*f)()
		}
		panic(cause)
	}
}
