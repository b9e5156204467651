package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"piscope/internal/temporary"
)

// spool copies input that can be read only once to a private temporary file,
// since every file is read at least twice: for its header and for its entries.
func (s *Store) spool(ctx context.Context, name string, open func() (io.ReadCloser, error)) (string, error) {
	tmp, err := createSpool()
	if err != nil {
		return "", fmt.Errorf("buffering %s: %w", name, err)
	}
	s.spooled = append(s.spooled, tmp.Name())
	_, err = UnlessInterrupted(ctx, func() (int64, error) {
		in, err := open()
		if err != nil {
			return 0, err
		}
		n, err := io.Copy(tmp, in)
		return n, errors.Join(err, in.Close())
	})
	err = errors.Join(err, tmp.Close())
	if err != nil {
		return "", fmt.Errorf("buffering %s: %w", name, err)
	}
	return tmp.Name(), nil
}

func createSpool() (*os.File, error) {
	defer temporary.Hold()()
	tmp, err := os.CreateTemp("", "piscope-*")
	if err == nil {
		temporary.Add(tmp.Name())
	}
	return tmp, err
}

// UnlessInterrupted abandons work soon after ctx ends. It is for what cannot be
// interrupted, such as opening or reading a pipe.
func UnlessInterrupted[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	const grace = 100 * time.Millisecond // for a scan to stop and clear its progress bar
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case <-done: //nolint:errcheck // the interruption is the error to report
	case <-time.After(grace):
	}
	return none, ctx.Err()
}

// Close removes the store's temporary files.
func (s *Store) Close() error {
	var err error
	for _, path := range s.spooled {
		err = errors.Join(err, temporary.Remove(path))
	}
	s.spooled = nil
	return err
}
