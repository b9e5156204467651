package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// spool copies input that can be read only once to a private temporary file,
// since every file is read at least twice: for its header and for its entries.
func (s *Store) spool(ctx context.Context, name string, open func() (io.ReadCloser, error)) (string, error) {
	tmp, err := os.CreateTemp("", "piscope-*")
	if err != nil {
		return "", fmt.Errorf("buffering %s: %w", name, err)
	}
	s.spooled = append(s.spooled, tmp.Name())
	copied := make(chan error, 1)
	go func() { // opening or reading a pipe cannot be interrupted, only abandoned
		in, err := open()
		if err == nil {
			_, err = io.Copy(tmp, in)
			err = errors.Join(err, in.Close())
		}
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	err = errors.Join(err, tmp.Close())
	if err != nil {
		return "", fmt.Errorf("buffering %s: %w", name, err)
	}
	return tmp.Name(), nil
}

// Close removes the store's temporary files.
func (s *Store) Close() error {
	var err error
	for _, path := range s.spooled {
		err = errors.Join(err, os.Remove(path))
	}
	s.spooled = nil
	return err
}
