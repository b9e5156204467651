package scan

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"golang.org/x/sync/semaphore"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// maxInFlight caps the bytes between reading and reducing. A block larger than
// this travels alone.
const maxInFlight = 32 << 20

const smallInput = 16 << 20

// A batch is a block on its way through the pipeline.
type batch struct {
	decode.Block
	session   *record.Session
	last      bool  // of its file
	err       error // why the file ends early
	diskBytes int64
	weight    int64
	decoded   chan struct{}
}

// A source hands out the blocks of all files in order. The worker that takes a
// block also reads it, so the bytes are still in its cache when it decodes them.
type source struct {
	ordered  chan *batch
	free     chan *batch
	inFlight *semaphore.Weighted
	size     int64 // of all files

	mu       sync.Mutex
	sessions []*record.Session // the first is the one being read
	finished bool
	file     *os.File
	unread   *io.LimitedReader
	reader   *decode.Reader
}

func newSource(sessions []*record.Session, workers int) *source {
	batches := 4 * workers
	s := &source{
		ordered:  make(chan *batch, batches),
		free:     make(chan *batch, batches),
		inFlight: semaphore.NewWeighted(maxInFlight),
		sessions: sessions,
	}
	for _, session := range sessions {
		s.size += session.Size
	}
	for range batches {
		s.free <- &batch{decoded: make(chan struct{}, 1)}
	}
	return s
}

// next reads a block and queues it for the reducer. It returns nil at the end.
func (s *source) next(ctx context.Context) *batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sessions) == 0 {
		if !s.finished {
			s.finished = true
			close(s.ordered)
		}
		return nil
	}
	var b *batch
	select {
	case b = <-s.free:
	case <-ctx.Done():
		return nil
	}
	s.read(b)
	b.weight = min(int64(b.Size()), maxInFlight)
	if s.inFlight.Acquire(ctx, b.weight) != nil {
		return nil
	}
	s.ordered <- b
	return b
}

func (s *source) read(b *batch) {
	b.session, b.diskBytes, b.Format = s.sessions[0], 0, s.sessions[0].Format
	before := b.session.Size
	var err error
	if s.file == nil {
		err = s.open(b.session)
	} else {
		before = s.unread.N
	}
	if err == nil {
		err = s.reader.Next(&b.Block)
		if errors.Is(err, io.EOF) { // a page goes on after its session
			_, _ = io.Copy(io.Discard, s.unread) // a failure leaves bytes unread
		}
		b.diskBytes = before - s.unread.N
	}
	b.last, b.err = err != nil, err
	if !b.last {
		return
	}
	if errors.Is(err, io.EOF) {
		b.err = nil
		if s.unread.N > 0 {
			b.err = errors.New("the file shrank while it was read")
		}
	}
	s.close()
	s.sessions = s.sessions[1:]
}

// open reads no further than the size first seen, so a file that keeps growing
// still ends, and two passes over it agree.
func (s *source) open(session *record.Session) (err error) {
	s.file, err = Open(session.Path)
	if err != nil {
		return err
	}
	s.unread = &io.LimitedReader{R: io.NewSectionReader(s.file, session.Offset, session.Size), N: session.Size}
	if s.reader, err = decode.NewReader(s.unread); err != nil {
		return err
	}
	s.reader.StartAfter(session.LinesBefore)
	if s.size < smallInput {
		s.reader.UseSmallBlocks()
	}
	return nil
}

func (s *source) close() {
	if s.file != nil {
		_ = s.file.Close() // only read
	}
	s.file, s.reader = nil, nil
}

func (s *source) recycle(b *batch) {
	b.Reset()
	s.inFlight.Release(b.weight)
	s.free <- b
}
