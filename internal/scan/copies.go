package scan

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// copies tells an entry from its copies in forks, clones, exports and backups.
//
// Keys are 63 bits of a hash. Among ten million entries, the odds that any two
// collide are under one in 180,000.
type copies struct {
	// byID maps the key of an entry with an id to the last file that held it.
	// Ids collide by chance across files, so the key has the times and tokens as well.
	byID timedTable[uint32]
	// byShape does the same without the id, for version 1 entries, which have
	// none or were given new ones in each copy. It is nil without such files.
	byShape map[uint64]holder
	echoes  *echoes // nil without traces

	file    uint32 // counts from 1
	session *record.Session
	buf     []byte
}

// A holder is the first file to have an entry of some shape.
type holder struct {
	file           uint32
	idless, legacy bool
}

func newCopies(sessions []*record.Session) *copies {
	c := new(copies)
	if slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.Legacy }) {
		c.byShape = make(map[uint64]holder)
	}
	if slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.Trace }) {
		c.echoes = new(echoes)
	}
	return c
}

// key is 0 for an event that nothing tells from others like it.
func (c *copies) key(e *record.Entry) uint64 {
	id := e.ID
	if e.Event != nil {
		id = e.Event.ID
	}
	switch {
	case id != "":
		c.buf = append(appendShape(c.buf[:0], e), id...)
		return xxh3.Hash(c.buf)
	case e.Kind == record.TraceEvent:
		return 0
	}
	// Only the very same line is a repeat: distinct entries can share a millisecond.
	return xxh3.HashSeed(e.Raw, uint64(c.file))
}

func appendShape(b []byte, e *record.Entry) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(e.Time))
	b = binary.LittleEndian.AppendUint64(b, uint64(e.Started))
	b = binary.LittleEndian.AppendUint64(b, uint64(cmp.Or(e.Usage.Reported, e.Usage.Tokens()))) // a revision leaves Reported alone
	return append(append(b, e.Kind...), e.Role...)
}

func (c *copies) mark(e *record.Entry, key uint64) {
	if key == 0 {
		return
	}
	last, seen := c.byID.slot(e.Time, key)
	e.Copy, e.Repeat = seen, *last == c.file
	*last = c.file
	trace := c.session.Trace
	if c.echoes != nil && c.echoes.seen(e, c.file) && trace {
		e.Copy = true
	}
	if c.byShape != nil && e.Time != 0 && !trace {
		e.Copy = c.sameShape(e) || e.Copy
	}
}

// sameShape reports whether an older file has e under another id, or none.
func (c *copies) sameShape(e *record.Entry) bool {
	c.buf = append(append(appendShape(c.buf[:0], e), e.CallKey()...), e.Subtype...)
	key := xxh3.Hash(c.buf)
	this := holder{c.file, e.ID == "", c.session.Legacy}
	first, seen := c.byShape[key]
	if !seen {
		c.byShape[key] = this
		return false
	}
	if first.file == this.file {
		return false
	}
	// Between two files with ids, ids decide, unless migration made them up. It
	// never made up that of a custom entry, which version 1 did not have.
	madeUp := (first.legacy || this.legacy) && e.Kind != record.Custom
	return first.idless || this.idless || madeUp
}

// echoes tells the entries of a trace that a session, or an earlier trace, also
// has. Events carry neither an entry's id nor its time, so the key is made of
// what a message says about itself. Traces are read after all sessions.
type echoes struct {
	files hashTable[uint32] // the first file to hold each key
	buf   []byte
}

// seen remembers e, and reports whether another file had it first.
func (c *echoes) seen(e *record.Entry, file uint32) bool {
	at := e.Time
	switch e.Kind {
	case record.Message:
		at = e.Started
	case record.Compaction: // a stream gives it no time, so its usage must tell
		at = 0
	}
	if e.Kind == record.TraceEvent || at == 0 && e.Usage.Empty() {
		return false
	}
	c.buf = c.buf[:0]
	for _, n := range [...]uint64{uint64(at), uint64(e.Usage.Prompt()), uint64(e.Usage.Output), math.Float64bits(e.Usage.Cost.Total)} {
		c.buf = binary.LittleEndian.AppendUint64(c.buf, n)
	}
	c.buf = append(append(append(append(c.buf, e.Kind...), e.Role...), e.Subtype...), e.CallKey()...)
	first, found := c.files.slot(xxh3.Hash(c.buf))
	if !found {
		*first = file
	}
	return *first != file
}
