package store

import (
	"context"
	"errors"
	"testing"
)

func TestAnInterruptDoesNotWaitForTheWork(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := UnlessInterrupted(ctx, func() ([]byte, error) {
		interrupt()
		<-t.Context().Done()
		return nil, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
