package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"
)

// closedPipe reports whether err says that the reader of the output has left.
func closedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// A drain drops what a closed pipe refuses, so that a command which prints as it
// reads still meets every warning.
type drain struct{ io.Writer }

func (d drain) Write(p []byte) (int, error) {
	n, err := d.Writer.Write(p)
	if closedPipe(err) {
		return len(p), nil
	}
	return n, err
}

// endless reports whether cmd prints until something stops it.
func endless(cmd runner) bool {
	timeline, ok := cmd.(*timelineCmd)
	return ok && timeline.Follow
}

// stream writes what source emits. A write that fails, as to a reader that has left, ends the source.
func stream[T any](ctx context.Context, write func(*T) error, flush func() error, source func(context.Context, func(*T)) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failed error
	err := source(ctx, func(row *T) {
		if failed = cmp.Or(failed, write(row)); failed != nil {
			stop()
		}
	})
	return cmp.Or(outputError(cmp.Or(failed, flush())), err)
}

func outputError(err error) error {
	if err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}
