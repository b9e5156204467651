package scan

import (
	"context"
	"errors"
	"io"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// Sift returns, in order, the sessions of which passes accepts some piece of the
// text as saved. Pieces overlap by reach bytes. A file that is not plain entries,
// that cannot be read or that is to be skipped, is kept for the pipeline to deal with.
func Sift(ctx context.Context, sessions []*record.Session, skip map[*record.Session]bool, reach int, passes func([]byte) bool) ([]*record.Session, error) {
	const pieceSize = 128 << 10 // stays in the core's own cache
	stopped := make([]bool, len(sessions))
	inParallel(len(sessions), func() func(int) {
		piece := make([]byte, pieceSize+reach)
		return func(i int) {
			stopped[i] = !skip[sessions[i]] && sessions[i].Native() && stops(ctx, sessions[i], piece, reach, passes)
		}
	})
	var kept []*record.Session
	for i, s := range sessions {
		if !stopped[i] {
			kept = append(kept, s)
		}
	}
	return kept, ctx.Err()
}

func stops(ctx context.Context, s *record.Session, piece []byte, reach int, passes func([]byte) bool) bool {
	f, err := Open(s.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	text, err := decode.PlainText(io.NewSectionReader(f, s.Offset, s.Size))
	for have := 0; err == nil && ctx.Err() == nil; {
		var n int
		n, err = text.Read(piece[have:])
		if have += n; n > 0 && passes(piece[:have]) {
			return false
		}
		have = copy(piece, piece[max(have-reach, 0):have])
	}
	return errors.Is(err, io.EOF)
}
