package scan

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

// copies tells an entry from its copies in forks, clones, exports and backups.
//
// Keys are 64-bit hashes. Among ten million entries, the odds that any two
// collide are under one in 300,000.
type copies struct {
	// byID maps the key of an entry with an id to the last file that held it.
	// Ids collide by chance across files, so the key has the times as well.
	byID map[uint64]uint32
	// byShape does the same without the id, for version 1 entries, which have
	// none or were given new ones in each copy. It is nil without such files.
	byShape map[uint64]holder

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
	c := &copies{byID: make(map[uint64]uint32)}
	if slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.Legacy }) {
		c.byShape = make(map[uint64]holder)
	}
	return c
}

func (c *copies) begin(s *record.Session) {
	c.file++
	c.session = s
}

func (c *copies) mark(e *record.Entry) {
	c.buf = binary.LittleEndian.AppendUint64(c.buf[:0], uint64(e.Time))
	c.buf = binary.LittleEndian.AppendUint64(c.buf, uint64(e.Started))
	c.buf = append(append(c.buf, e.Kind...), e.Role...)
	shape := len(c.buf)

	var key uint64
	if e.ID == "" {
		// Only the very same line is a repeat: distinct entries can share a millisecond.
		key = xxh3.HashSeed(e.Raw, uint64(c.file))
	} else {
		c.buf = append(c.buf, e.ID...)
		key = xxh3.Hash(c.buf)
	}
	last := c.byID[key]
	c.byID[key] = c.file
	e.Copy, e.Repeat = last != 0, last == c.file

	if c.byShape != nil && e.Time != 0 {
		c.buf = c.buf[:shape]
		e.Copy = c.sameShape(e) || e.Copy
	}
}

// sameShape reports whether an older file has e under another id, or none.
func (c *copies) sameShape(e *record.Entry) bool {
	c.buf = binary.LittleEndian.AppendUint64(c.buf, uint64(e.Usage.Tokens()))
	c.buf = append(append(c.buf, e.CallID...), e.Subtype...)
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
	return first.idless || this.idless || (first.legacy || this.legacy) && e.Kind != record.Custom
}
