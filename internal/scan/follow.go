package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"piscope/internal/decode"
	"piscope/internal/record"
)

const (
	followInterval = 200 * time.Millisecond
	// followWindow is how many bytes, at each end of the part already read, tell
	// a file that grew from one that was rewritten.
	followWindow = 4 << 10
)

// FollowOptions adjust Follow. The callbacks run on the caller's goroutine.
type FollowOptions struct {
	Filter Filter
	// Tick says when to look at the file again; nil is five times a second.
	Tick <-chan time.Time
	// CaughtUp, if set, is called whenever every whole line has been fed: first
	// after those already there, then after each tick. An error ends Follow.
	CaughtUp func() error
	// Problem, if set, is told of each problem once, as it is met.
	Problem func(record.Problem)
}

// Follow feeds the entries of s to the consumers, and then those written to it,
// until ctx ends, which is no error. A line is fed once its newline is there.
// If the file is truncated, rewritten or replaced, it is read from the start,
// and entries that were fed before are left out.
func Follow(ctx context.Context, s *record.Session, o FollowOptions, consumers ...Consumer) error {
	if o.Tick == nil {
		ticker := time.NewTicker(followInterval)
		defer ticker.Stop()
		o.Tick = ticker.C
	}
	f := follower{
		FollowOptions: o, session: s, told: make(map[record.Problem]bool),
		unseen: unseen{consumers: consumers, fed: make(map[uint64]int32), met: make(map[uint64]int32)},
	}
	if err := f.poll(ctx); err != nil {
		return fmt.Errorf("cannot follow %s: %s", s.File, Cause(err))
	}
	for ctx.Err() == nil {
		if o.CaughtUp != nil {
			if err := o.CaughtUp(); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-o.Tick:
			if err := f.poll(ctx); err != nil {
				f.tell(record.Problem{Code: record.Unreadable, File: s.File, Message: Cause(err) + "; waiting for that to change"})
			}
		}
	}
	f.unseen.End(s)
	return nil
}

// A follower is the place reached in a file that is being written.
type follower struct {
	FollowOptions
	session *record.Session
	unseen  unseen
	told    map[record.Problem]bool

	decoder decode.Decoder
	reducer *reducer    // nil when reading must start over
	info    os.FileInfo // as of the last read
	offset  int64       // just past the last whole line read
	ends    uint64      // hashEnds of the bytes before offset
}

func (f *follower) tell(p record.Problem) {
	if f.Problem != nil && !f.told[p] {
		f.told[p] = true
		f.Problem(p)
	}
}

// poll feeds what is new. It opens the file each time, so that it sees one that
// was renamed into place, and never stands in the way of that on Windows.
func (f *follower) poll(ctx context.Context) error {
	file, err := Open(f.session.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	same := f.reducer != nil && os.SameFile(f.info, info)
	if same && info.Size() == f.info.Size() && info.ModTime().Equal(f.info.ModTime()) && hashEnds(file, f.offset) == f.ends {
		return nil
	}
	// The new ends are hashed before the old are checked, so that a rewrite at
	// any moment is noticed by this poll or the next.
	end := lastLineEnd(file, info.Size())
	ends := hashEnds(file, end)
	if !same || end < f.offset || hashEnds(file, f.offset) != f.ends {
		if err := f.restart(file, info.Size(), end); err != nil || f.reducer == nil {
			return err
		}
	}
	if err := f.feed(ctx, io.NewSectionReader(file, f.offset, end-f.offset)); err != nil {
		f.reducer = nil
		return err
	}
	f.info, f.offset, f.ends = info, end, ends
	return nil
}

// restart reads the header again. It leaves no reducer if there is no whole line yet.
func (f *follower) restart(file io.ReaderAt, size, end int64) error {
	if f.info != nil { // the file has changed, and so has the place of a joined session
		f.session.Joined, f.session.Offset, f.session.LinesBefore = false, 0, 0
	}
	f.reducer, f.offset = nil, f.session.Offset
	clear(f.unseen.met)
	if err := decode.CheckPlainLines(readAt(file, 0, min(size, followWindow))); err != nil {
		return err
	}
	s := f.session
	if s.Whole {
		return fmt.Errorf("its format (%s) is saved whole, not line by line", s.Format)
	}
	if end <= s.Offset {
		return nil
	}
	fresh := record.Session{File: s.File, Path: s.Path, Size: size, Modified: s.Modified, ShortID: s.ShortID, Subagent: s.Subagent}
	fresh.Joined, fresh.Offset, fresh.LinesBefore = s.Joined, s.Offset, s.LinesBefore
	if err := decode.Probe(io.NewSectionReader(file, s.Offset, end-s.Offset), &fresh); err != nil {
		return err
	}
	fresh.HeaderLine += s.LinesBefore
	streamRestarted := s.Trace && fresh.Native() && fresh.Empty // it starts with a session's header
	if !streamRestarted {
		*s = fresh
	}
	f.reducer = newReducer([]*record.Session{s}, f.Filter, []Consumer{&f.unseen})
	return nil
}

func (f *follower) feed(ctx context.Context, lines io.Reader) error {
	r, err := decode.NewReader(lines)
	for b := (batch{session: f.session}); err == nil && ctx.Err() == nil; b.Reset() {
		b.Format = f.session.Format
		err = r.Next(&b.Block)
		f.decoder.Decode(&b.Block)
		f.reducer.reduce(&b)
	}
	found := &f.reducer.problems
	found.endFile(f.session)
	for _, p := range found.done {
		f.tell(p)
	}
	found.done = nil
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readAt returns what it can: a short read means that the file changed, which
// the hash of the next poll shows.
func readAt(file io.ReaderAt, from, to int64) []byte {
	buf := make([]byte, to-from)
	n, _ := file.ReadAt(buf, from)
	return buf[:n]
}

// lastLineEnd is the offset just past the last newline, or 0.
func lastLineEnd(file io.ReaderAt, size int64) int64 {
	for to := size; to > 0; to -= followWindow {
		from := max(to-followWindow, 0)
		if i := bytes.LastIndexByte(readAt(file, from, to), '\n'); i >= 0 {
			return from + int64(i) + 1
		}
	}
	return 0
}

func hashEnds(file io.ReaderAt, end int64) uint64 {
	return xxh3.HashSeed(readAt(file, max(end-followWindow, 0), end), xxh3.Hash(readAt(file, 0, min(end, followWindow))))
}

// unseen passes on the entries that no earlier reading of the file had. Keys
// leave out the id, which migration makes up, and are counted, since distinct
// entries can then be alike.
type unseen struct {
	consumers []Consumer
	fed, met  map[uint64]int32 // ever, and in this reading
	buf       []byte
}

func (u *unseen) Add(e *record.Entry) {
	key := u.key(e)
	u.met[key]++
	if u.met[key] <= u.fed[key] {
		return
	}
	u.fed[key]++
	for _, c := range u.consumers {
		c.Add(e)
	}
}

func (u *unseen) End(s *record.Session) {
	for _, c := range u.consumers {
		c.End(s)
	}
}

func (u *unseen) key(e *record.Entry) uint64 {
	if e.Event != nil { // never migrated, and often without a time
		return xxh3.Hash(e.Raw)
	}
	u.buf = append(append(append(appendShape(u.buf[:0], e), e.CallID...), e.Subtype...), e.Model...)
	key := xxh3.Hash(u.buf)
	for i := range e.Blocks {
		key = xxh3.HashStringSeed(e.Blocks[i].Text.String(), key)
	}
	return key
}
