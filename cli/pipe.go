package cli

import (
	"errors"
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
