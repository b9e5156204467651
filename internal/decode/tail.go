package decode

import (
	"bytes"
	"io"
	"slices"
)

// Tails reads the ends of files, one at a time, with memory that it keeps.
type Tails struct {
	d      Decoder
	window []byte
}

// LastTime is the time of a session's last whole entry, or 0. It reads only the
// end of a plain file, and all of one that is compressed or reformatted.
func (t *Tails) LastTime(file io.ReaderAt, size int64) int64 {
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
	return d.lastTimeFromStart(io.NewSectionReader(file, 0, size))
}

func (d *Decoder) lastTimeFromStart(file io.Reader) (last int64) {
	r, err := NewReader(file)
	for b := new(Block); err == nil; b.Reset() {
		err = r.Next(b)
		d.Decode(b)
		for i := range b.Entries {
			last = max(last, b.Entries[i].Time)
		}
	}
	return last
}
