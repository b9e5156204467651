package query

import (
	"context"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/internal/redact"
)

const (
	publishEvery = 200 * time.Millisecond
	learnFor     = time.Second // between two looks at the files
)

// A title is a session's name, first prompt and workspace.
type title struct{ name, prompt, workspace string }

func titleOf(row *Listed) title {
	return title{analyze.OrZero(row.Name), analyze.OrZero(row.FirstPrompt), analyze.OrZero(row.Workspace)}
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
	files.add("", t.workspace)
	return files[""]
}

func (t title) maskedBy(r *redact.Redactor) title {
	return title{r.String(t.name), r.String(t.prompt), r.String(t.workspace)}
}

// putOn gives a row its masked title. A workspace is withheld only if it is suspect itself,
// since the row's project goes with it.
func (t maskedTitle) putOn(row *Listed) {
	row.Name, row.FirstPrompt = analyze.Known(t.masked.name), analyze.Known(t.masked.prompt)
	raw, shown := analyze.OrZero(row.Workspace), "…"
	if t.raw.workspace == raw {
		shown = t.masked.workspace
	} else if !redact.Suspect(raw) {
		return
	}
	if shown == raw {
		return
	}
	row.Workspace, row.shares = &shown, slices.Clone(row.shares)
	for i := range row.shares {
		row.shares[i].Keys = slices.Clone(row.shares[i].Keys)
		row.shares[i].Keys[slices.Index(groupings, spend.Project)] = shown
	}
}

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
