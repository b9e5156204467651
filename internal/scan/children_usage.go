package scan

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"piscope/internal/record"
)

// mostSummed is how many children one usage entry may stand for.
const mostSummed = 64

// sums finds the sessions that may have spent some number of tokens, without a visit to each.
type sums struct {
	// byTokens has a session under every running total of its requests.
	byTokens map[tokens][]*record.Session
	// partial is the sessions that are claimed in part, whose running totals no longer tell.
	partial []*record.Session
	unread  []*record.Session // oldest first
}

// linkByUsage makes the run that only its usage identifies one for each child that it sums.
func (c *children) linkByUsage(e *record.Entry) {
	found := c.withUsage(e)
	if len(found) == 0 {
		return
	}
	whole := e.Runs[0]
	e.Runs = make([]record.AgentRun, len(found))
	for i, s := range found {
		run, requests := whole, c.claim(s, e.Time)
		if i < len(found)-1 { // the last takes what is left
			run.Usage = record.Usage{}
			for k := range requests {
				run.Usage.Add(&requests[k].usage)
			}
			whole.Usage = whole.Usage.Minus(&run.Usage)
		}
		run.Child = s
		e.Runs[i] = run
	}
}

// claim takes the requests of s up to a time, so that one file never stands for two sub-agents that spent the same.
func (c *children) claim(s *record.Session, until int64) []request {
	before := c.claimed[s.ID]
	requests := c.survey(s).unclaimed(before, until)
	c.claimed[s.ID] += len(requests)
	if c.sums != nil && before == 0 && !c.allClaimed(s) {
		c.sums.partial = append(c.sums.partial, s)
	}
	return requests
}

// withUsage finds the latest session whose requests up to e, less those already
// claimed, add up to e's usage, or else the latest few that do so together.
// With none, the entry itself counts, and a child whose file is read too counts twice.
func (c *children) withUsage(e *record.Entry) []*record.Session {
	if e.Usage.Tokens() == 0 {
		return nil
	}
	parent, want := e.Session, tokensOf(&e.Usage)
	earliest := min(cmp.Or(parent.FirstEntry, e.Time), e.Time) - lead
	c.forget(earliest)
	mayBeChild := func(s *record.Session) bool {
		anothers := s.Parent != nil && s.Parent.ID != parent.ID
		return s.ID != parent.ID && s != parent.Parent && !anothers && s.Created >= earliest && s.Created <= e.Time
	}
	unclaimed := func(s *record.Session) total { return c.survey(s).sum(c.claimed[s.ID], e.Time) }

	// The child is nearly always among the latest, which spares reading the rest.
	var group []*record.Session
	var together total
	for i := begunBy(c.byAge, e.Time) - 1; i >= 0 && c.byAge[i].Created >= parent.Created && len(group) < mostSummed && !together.is(want); i-- {
		s := c.byAge[i]
		if !mayBeChild(s) {
			continue
		}
		switch spent := unclaimed(s); {
		case spent.is(want):
			return []*record.Session{s}
		case spent.requests > 0:
			group, together = append(group, s), together.plus(spent, 1)
		case c.allClaimed(s):
			c.byAge = slices.Delete(c.byAge, i, i+1)
		}
	}
	var latest *record.Session
	for _, s := range c.mayHaveSpent(want, earliest, e.Time) {
		if (latest == nil || s.Created >= latest.Created) && mayBeChild(s) && unclaimed(s).is(want) {
			latest = s
		}
	}
	switch {
	case latest != nil:
		return []*record.Session{latest}
	case together.is(want):
		return group
	}
	return nil
}

// mayHaveSpent includes every session, begun between two times, whose next requests have these tokens.
func (c *children) mayHaveSpent(want tokens, from, to int64) []*record.Session {
	if c.sums == nil {
		c.sums = &sums{byTokens: make(map[tokens][]*record.Session), unread: slices.Clone(c.byAge)}
	}
	x := c.sums
	first, end := begunBy(x.unread, from-1), begunBy(x.unread, to)
	for _, s := range x.unread[first:end] {
		if c.claimed[s.ID] > 0 {
			x.partial = append(x.partial, s)
		}
		for _, r := range c.survey(s).requests {
			if x.byTokens[r.sum.all] = append(x.byTokens[r.sum.all], s); r.sum.replies != r.sum.all {
				x.byTokens[r.sum.replies] = append(x.byTokens[r.sum.replies], s)
			}
		}
	}
	x.unread = slices.Delete(x.unread, first, end)
	x.partial = slices.DeleteFunc(x.partial, c.allClaimed)
	return slices.Concat(x.byTokens[want], x.partial)
}

// A survey is what a file that may be a sub-agent's holds. It takes a reading of
// its own, as the parent that asks usually comes first.
type survey struct {
	name     string // the first
	prompt   string // the start of the first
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
	if e.Role == record.User && v.prompt == "" {
		text := strings.Join(record.Texts(e.Blocks), "\n")
		v.prompt = strings.Clone(text[:min(len(text), promptKept)])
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
