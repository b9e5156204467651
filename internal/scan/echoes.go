package scan

import (
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"piscope/internal/record"
)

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
