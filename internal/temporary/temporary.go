// Package temporary knows the process's temporary files and folders, so that
// they can be removed when it must end at once.
package temporary

import (
	"os"
	"sync"
)

var (
	paths sync.Map
	held  sync.RWMutex
)

// Hold makes Abandon wait until release is called. It guards a step that makes a
// temporary file, or that must not be cut short. Holds must not nest.
func Hold() (release func()) {
	held.RLock()
	return held.RUnlock
}

// Add notes a path. Make and add it within one Hold.
func Add(path string) { paths.Store(path, true) }

// Remove removes a path and all below it.
func Remove(path string) error {
	defer paths.Delete(path)
	return os.RemoveAll(path)
}

// Abandon removes every path, and calls exit before another can be made.
func Abandon(exit func()) {
	held.Lock()
	defer held.Unlock()
	for path := range paths.Range {
		_ = Remove(path.(string)) // there is no time to tell
	}
	exit()
}
