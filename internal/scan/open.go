package scan

import (
	"errors"
	"os"
	"syscall"
)

// Open opens a regular file to read. It refuses a pipe or a device, even one that
// has just taken a file's place, since no interrupt would end the wait for it.
func Open(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		_ = f.Close() // nothing was written
		return nil, err
	}
	return f, nil
}
