package scan

import (
	"cmp"
	"slices"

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
		run, before := whole, c.claimed[s.ID]
		requests := c.survey(s).unclaimed(before, e.Time)
		if i < len(found)-1 { // the last takes what is left
			run.Usage = record.Usage{}
			for k := range requests {
				run.Usage.Add(&requests[k].usage)
			}
			whole.Usage = whole.Usage.Minus(&run.Usage)
		}
		c.claimed[s.ID] += len(requests) // so that one file never stands for two sub-agents that spent the same
		if c.sums != nil && before == 0 && !c.allClaimed(s) {
			c.sums.partial = append(c.sums.partial, s)
		}
		run.Child = s
		e.Runs[i] = run
	}
}

// withUsage finds the latest session whose requests up to e, less those already
// claimed, add up to e's usage, or else the latest few that do so together.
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
