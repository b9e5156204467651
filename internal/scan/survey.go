package scan

import (
	"maps"
	"sort"

	"piscope/internal/record"
)

// A survey is what a file that may be a sub-agent's holds. It takes a reading of
// its own, as the parent that asks usually comes first.
type survey struct {
	name     string // the first
	requests []request
}

type request struct {
	time  int64 // the latest of it and those before it
	reply bool
	usage record.Usage
	sum   total // of it and those before it
}

// tokens is input, output, cache reads and cache writes.
type tokens [4]int64

func tokensOf(u *record.Usage) tokens { return tokens{u.Input, u.Output, u.CacheRead, u.CacheWrite} }

// A total sums requests. An extension reports either all of a child's, or only its replies.
type total struct {
	requests     int64
	all, replies tokens
}

func (t total) is(want tokens) bool { return t.all == want || t.replies == want }

func (t total) plus(other total, times int64) total {
	t.requests += times * other.requests
	for k := range t.all {
		t.all[k] += times * other.all[k]
		t.replies[k] += times * other.replies[k]
	}
	return t
}

func (c *children) survey(s *record.Session) *survey {
	if c.surveys[s] == nil {
		c.surveys[s] = new(survey)
		alone := Options{Workers: 1, Known: []*record.Session{}} // with no children, it starts no survey in turn
		// A reading writes to its session, so it gets a copy. The main one reports
		// the file's problems, and that ctx has ended.
		_, _ = Run(c.ctx, []*record.Session{new(*s)}, alone, c.surveys[s])
	}
	return c.surveys[s]
}

// forget drops the surveys of sessions begun before a time. Parents come oldest
// first, so these are seldom asked for again. It visits them all, so it waits for a day's worth.
func (c *children) forget(before int64) {
	if before < c.forgotten+lead {
		return
	}
	c.forgotten, c.sums = before, nil
	maps.DeleteFunc(c.surveys, func(s *record.Session, _ *survey) bool { return s.Created < before })
}

func (v *survey) Add(e *record.Entry) {
	if e.Copy || e.Session.Inherited(e) {
		return
	}
	if e.Kind == record.SessionInfo && v.name == "" {
		v.name = e.Name.String()
	}
	if e.Usage.Empty() {
		return
	}
	r := request{e.Time, e.Role == record.Assistant, e.Usage, total{requests: 1, all: tokensOf(&e.Usage)}}
	if r.reply {
		r.sum.replies = r.sum.all
	}
	if n := len(v.requests); n > 0 {
		r.time, r.sum = max(r.time, v.requests[n-1].time), r.sum.plus(v.requests[n-1].sum, 1)
	}
	v.requests = append(v.requests, r)
}

func (v *survey) End(*record.Session) {}

// unclaimed is the requests after the claimed ones, up to a time.
func (v *survey) unclaimed(claimed int, until int64) []request {
	rest := v.requests[min(claimed, len(v.requests)):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].time > until })]
}

// sum is the total of the unclaimed requests.
func (v *survey) sum(claimed int, until int64) (t total) {
	if n := len(v.unclaimed(claimed, until)); n > 0 {
		if t = v.requests[claimed+n-1].sum; claimed > 0 {
			t = t.plus(v.requests[claimed-1].sum, -1)
		}
	}
	return t
}
