package query

import (
	"context"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/redact"
)

const (
	publishEvery = 200 * time.Millisecond
	learnFor     = time.Second // between two looks at the files
)

// A title is a session's name and first prompt.
type title struct{ name, prompt string }

func titleOf(row *Listed) title {
	return title{analyze.OrZero(row.Name), analyze.OrZero(row.FirstPrompt)}
}

// A maskedTitle holds for as long as the title and the file stay as they were.
type maskedTitle struct {
	raw, masked title
	size        int64
}

// suspect reports whether a title could hold a secret of its session.
func (t title) suspect() bool {
	files := quoted{}
	files.addName("", t.name)
	files.add("", t.prompt)
	return files[""]
}

func (t title) maskedBy(r *redact.Redactor) title { return title{r.String(t.name), r.String(t.prompt)} }

// learn masks the titles of rows, the visible ones first, and publishes as it goes. It
// leaves off when there is something to read, since a large history takes many seconds.
func (s *feeding) learn(ctx context.Context, in *Input, rows []Listed) error {
	sessions := make(map[string]*record.Session, len(in.Sessions))
	for _, session := range in.Sessions {
		sessions[session.Address()] = session
	}
	var waiting []Listed
	for _, row := range rows {
		switch raw, had := titleOf(&row), s.titles[row.Target]; {
		case had.raw == raw && had.size == row.Size:
		case raw.suspect():
			waiting = append(waiting, row)
		default:
			s.titles[row.Target] = maskedTitle{raw, raw.maskedBy(in.Redactor), row.Size}
		}
	}
	s.publish(in)
	start, published := time.Now(), time.Now()
	for len(waiting) > 0 {
		visible := s.visible()
		next := slices.IndexFunc(waiting, func(row Listed) bool { return slices.Contains(visible, row.Target) })
		row := waiting[max(next, 0)]
		waiting = slices.Delete(waiting, max(next, 0), max(next, 0)+1)
		taught, err := in.secretsOf(ctx, in.Redactor, sessions[row.Target])
		if err != nil {
			return err
		}
		s.titles[row.Target] = maskedTitle{titleOf(&row), titleOf(&row).maskedBy(taught), row.Size}
		if time.Since(published) < publishEvery && len(waiting) > 0 {
			continue
		}
		s.publish(in)
		published = time.Now()
		if len(waiting) > 0 && time.Since(start) > learnFor {
			if s.unfinished = !s.counted || s.stirred(); s.unfinished {
				return nil
			}
			start = time.Now()
		}
	}
	return nil
}
