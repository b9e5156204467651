package decode

import (
	"bytes"
	"io"

	"piscope/internal/record"
)

// LastTime is the time of a session's last whole entry, or 0. It reads only the
// end of a plain file, and all of one that is compressed or reformatted.
func LastTime(file io.ReaderAt, size int64) int64 {
	var d Decoder
	var e record.Entry
	for _, window := range []int64{8 << 10, 256 << 10} {
		tail := make([]byte, min(window, size))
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
