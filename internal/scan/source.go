package scan

import (
	"errors"
	"io"
	"os"
	"syscall"

	"piscope/internal/decode"
	"piscope/internal/record"
)

const smallInput = 16 << 20

// A batch is a block on its way through the pipeline.
type batch struct {
	decode.Block
	session   *record.Session
	last      bool  // of its file
	err       error // why the file ends early
	lost      bool  // err is no damage: the file is not what it was when first seen
	diskBytes int64
	owner     *worker
	decoded   bool
}

// A source hands out the blocks of all files in order.
type source struct {
	sessions []*record.Session // the first is the one being read
	size     int64             // of all files
	file     *os.File
	unread   *io.LimitedReader
	reader   *decode.Reader
}

func (s *source) done() bool { return len(s.sessions) == 0 }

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
	b.last, b.err, b.lost = err != nil, err, false
	if !b.last {
		return
	}
	if errors.Is(err, io.EOF) {
		b.err = nil
	}
	if s.file == nil {
		b.lost = true
	} else if s.unread.N > 0 && (b.err == nil || s.shrank(b.session)) {
		b.err, b.lost = errors.New("the file shrank while it was read"), true
	}
	s.close()
	s.sessions = s.sessions[1:]
}

// shrank tells a compressed file that has lost its end from one that never had it.
func (s *source) shrank(session *record.Session) bool {
	info, err := s.file.Stat()
	return err != nil || info.Size() < session.Offset+session.Size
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
