package decode

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"
)

// maxTime is the end of the year 9999. Nothing later can be written as a date.
const maxTime = 253402300799999

// time reads an ISO date-time or a count of milliseconds; anything else is 0.
func (d *Decoder) time() int64 {
	if d.peek() == '"' {
		return d.clock.parse(d.bytes())
	}
	ms, _ := d.number()
	return knownTime(ms)
}

// A clock parses times as Pi writes them. Most share their minute with the one
// before, so it remembers where that minute starts.
type clock struct {
	minute [len("2006-01-02T15:04:")]byte
	start  int64
}

func (c *clock) parse(b []byte) int64 {
	const n = len(c.minute)
	if len(b) != n+len("05.000Z") || b[n+2] != '.' || b[n+6] != 'Z' || b[n] > '5' {
		return parseTime(b)
	}
	var ms int64
	for _, digit := range [...]byte{b[n], b[n+1], b[n+3], b[n+4], b[n+5]} {
		if !isDigit(digit) {
			return 0
		}
		ms = ms*10 + int64(digit-'0')
	}
	if [n]byte(b) == c.minute && c.start > 0 {
		return c.start + ms
	}
	t := parseTime(b)
	c.minute, c.start = [n]byte(b), t-ms
	return t
}

// knownTime is ms, or 0 if no date can stand for it.
func knownTime[T int64 | float64](ms T) int64 {
	if ms < 0 || ms > maxTime {
		return 0
	}
	return int64(ms)
}

func parseTime(b []byte) int64 {
	var t time.Time
	if t.UnmarshalText(b) == nil { // the one RFC 3339 parser that does not allocate
		return knownTime(t.UnixMilli())
	}
	// Other tools write a space for the T, or an offset with no colon. A time
	// with no offset at all stays unknown, since its zone would be a guess.
	for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+offset, strings.Replace(string(b), " ", "T", 1)); err == nil {
			return knownTime(t.UnixMilli())
		}
	}
	return 0
}

// Tails reads the ends of files, one at a time, with memory that it keeps.
type Tails struct {
	d      Decoder
	window []byte
}

// LastTime is the time of a session's last whole entry, or 0. It reads only the
// end of a plain file, and all of one that is compressed or reformatted.
func (t *Tails) LastTime(file io.ReaderAt, size int64) (last int64) {
	d := &t.d
	var e Entry
	for _, window := range []int64{8 << 10, 256 << 10} {
		t.window, d.content = slices.Grow(t.window[:0], int(window)), d.content[:0]
		tail := t.window[:min(window, size)]
		if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return 0
		}
		for len(tail) > 0 {
			start := bytes.LastIndexByte(tail, '\n') + 1
			if d.entry(trim(tail[start:]), &e) && e.Time != 0 {
				return e.Time
			}
			tail = tail[:max(start-1, 0)]
		}
	}
	r, err := NewReader(io.NewSectionReader(file, 0, size))
	for b := new(Block); err == nil; b.Reset() {
		err = r.Next(b)
		d.Decode(b)
		for i := range b.Entries {
			last = max(last, b.Entries[i].Time)
		}
	}
	return last
}
