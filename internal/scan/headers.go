package scan

import (
	"context"
	"io"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// ReadHeaders is the first pass. It fills in each session from the start of the
// file at its Path, and returns one error for each, nil where that worked.
func ReadHeaders(ctx context.Context, sessions []*record.Session) []error {
	return ReadEnds(ctx, sessions, 0)
}

// ReadEnds is ReadHeaders that also sets the LastEntry of each file that was last modified before a time.
func ReadEnds(ctx context.Context, sessions []*record.Session, before int64) []error {
	errs := make([]error, len(sessions))
	inParallel(len(sessions), func() func(int) {
		var tails decode.Tails
		return func(i int) {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = readHeader(sessions[i], before, &tails)
			}
		}
	})
	return errs
}

func readHeader(s *record.Session, before int64, tails *decode.Tails) error {
	f, err := Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	if s.Joined {
		err := decode.Probe(io.NewSectionReader(f, s.Offset, s.Size), s)
		if s.HeaderLine > 0 {
			s.HeaderLine += s.LinesBefore
		}
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	s.Size, s.Modified = info.Size(), info.ModTime().UnixMilli()
	if err := decode.Probe(f, s); err != nil {
		return err
	}
	if before != 0 && s.Modified < before && s.Native() {
		s.LastEntry = tails.LastTime(f, s.Size)
	}
	return nil
}
