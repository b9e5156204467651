package scan

import (
	"context"
	"maps"

	"piscope/internal/record"
)

// A survey is what a file that may be a sub-agent's holds. It takes a reading of
// its own, as the parent that asks usually comes first.
type survey struct {
	name     string // the first
	requests []request
}

type request struct {
	time  int64
	reply bool
	usage record.Usage
}

func (c *children) survey(ctx context.Context, s *record.Session) *survey {
	if c.surveys[s] == nil {
		c.surveys[s] = new(survey)
		alone := Options{Workers: 1, Known: []*record.Session{}} // with no children, it starts no survey in turn
		// A reading writes to its session, so it gets a copy. The main one reports
		// the file's problems, and that ctx has ended.
		_, _ = Run(ctx, []*record.Session{new(*s)}, alone, c.surveys[s])
	}
	return c.surveys[s]
}

// forget drops the surveys of sessions begun before a time. Parents come oldest
// first, so these are seldom asked for again.
func (c *children) forget(before int64) {
	maps.DeleteFunc(c.surveys, func(s *record.Session, _ *survey) bool { return s.Created < before })
}

func (v *survey) Add(e *record.Entry) {
	if e.Copy || e.Session.Inherited(e) {
		return
	}
	if e.Kind == record.SessionInfo && v.name == "" {
		v.name = e.Name.String()
	}
	if !e.Usage.Empty() {
		v.requests = append(v.requests, request{e.Time, e.Role == record.Assistant, e.Usage})
	}
}

func (v *survey) End(*record.Session) {}
