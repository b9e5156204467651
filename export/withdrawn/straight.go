package withdrawn

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"piscope/internal/record"
)

// Straight reports whether a glance at s, which costs far less than decoding it, shows one
// chain of entries with no edit and no branch summary. Such a file need not be fed to a Set,
// unless its Quotes are wanted. Anything unusual makes it false. r is reused.
func Straight(s *record.Session, r *bufio.Reader) bool {
	if s.Format != record.SessionFile || s.Joined {
		return false
	}
	f, err := os.Open(s.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	r.Reset(f)
	previous := []byte("null")
	for n := 0; ; n++ {
		line, err := r.ReadSlice('\n')
		if len(line) == 0 {
			return errors.Is(err, io.EOF)
		}
		kind, ok := bytes.CutPrefix(line, []byte(`{"type":"`))
		kind, _, _ = bytes.Cut(kind, []byte(`"`))
		k := record.Kind(kind)
		if !ok || n > 0 && (!k.Known() || k == record.ContextEdit || k == record.BranchSummary) {
			return false
		}
		if n > 0 {
			before, after, linked := bytes.Cut(line, []byte(`,"parentId":`))
			id := bytes.LastIndex(before, []byte(`"id":`))
			if !linked || id < 0 || !bytes.HasPrefix(after, previous) {
				return false
			}
			previous = append(previous[:0], before[id+len(`"id":`):]...)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = r.ReadSlice('\n')
		}
	}
}
