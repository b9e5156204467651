package scan

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"piscope/internal/crash"
	"piscope/internal/decode"
	"piscope/internal/record"
)

// ReadHeaders is the first pass. It fills in each session from the start of the
// file at its Path, and returns one error for each, nil where that worked.
func ReadHeaders(ctx context.Context, sessions []*record.Session) []error {
	return ReadEnds(ctx, sessions, 0)
}

// ReadEnds is ReadHeaders that also sets the LastEntry of each file that was last modified before a time.
func ReadEnds(ctx context.Context, sessions []*record.Session, before int64) []error {
	errs := make([]error, len(sessions))
	inParallel(len(sessions), func() func(int) {
		var tails decode.Tails
		return func(i int) {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = readHeader(sessions[i], before, &tails)
			}
		}
	})
	return errs
}

func readHeader(s *record.Session, before int64, tails *decode.Tails) error {
	f, err := Open(s.Path)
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
	if err := decode.Probe(f, s); err != nil {
		return err
	}
	if before != 0 && s.Modified < before && s.Native() {
		s.LastEntry = tails.LastTime(f, s.Size)
	}
	return nil
}

// Sift returns, in order, the sessions of which passes accepts some piece of the
// text as saved. Pieces overlap by reach bytes. A file that is not plain entries,
// that cannot be read or that is to be skipped, is kept for the pipeline to deal with.
func Sift(ctx context.Context, sessions []*record.Session, skip map[*record.Session]bool, reach int, passes func([]byte) bool) ([]*record.Session, error) {
	const pieceSize = 128 << 10 // stays in the core's own cache
	stopped := make([]bool, len(sessions))
	inParallel(len(sessions), func() func(int) {
		piece := make([]byte, pieceSize+reach)
		return func(i int) {
			stopped[i] = !skip[sessions[i]] && sessions[i].Native() && stops(ctx, sessions[i], piece, reach, passes)
		}
	})
	var kept []*record.Session
	for i, s := range sessions {
		if !stopped[i] {
			kept = append(kept, s)
		}
	}
	return kept, ctx.Err()
}

func stops(ctx context.Context, s *record.Session, piece []byte, reach int, passes func([]byte) bool) bool {
	f, err := Open(s.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	text, err := decode.PlainText(io.NewSectionReader(f, s.Offset, s.Size))
	for have := 0; err == nil && ctx.Err() == nil; {
		var n int
		n, err = text.Read(piece[have:])
		if have += n; n > 0 && passes(piece[:have]) {
			return false
		}
		have = copy(piece, piece[max(have-reach, 0):have])
	}
	return errors.Is(err, io.EOF)
}

// inParallel has a goroutine for each core take indexes below n. Each makes its
// own function with worker, so that it can keep a buffer.
func inParallel(n int, worker func() func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		running.Go(func() {
			defer crash.Guard()
			work := worker()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	running.Wait()
}
