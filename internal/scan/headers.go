package scan

import (
	"context"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// ReadHeaders is the first pass. It fills in each session from the start of the
// file at its Path, and returns one error for each, nil where that worked.
func ReadHeaders(ctx context.Context, sessions []*record.Session) []error {
	errs := make([]error, len(sessions))
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(sessions)) {
		running.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(sessions); i = int(next.Add(1)) - 1 {
				errs[i] = ctx.Err()
				if errs[i] == nil {
					errs[i] = readHeader(sessions[i])
				}
			}
		})
	}
	running.Wait()
	return errs
}

func readHeader(s *record.Session) error {
	f, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	if s.Joined {
		err := decode.Probe(io.NewSectionReader(f, s.Offset, s.Size), s)
		if s.HeaderLine > 0 {
			s.HeaderLine += s.LinesBefore
		}
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	s.Size, s.Modified = info.Size(), info.ModTime().UnixMilli()
	return decode.Probe(f, s)
}
