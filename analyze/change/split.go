package change

import (
	"cmp"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Split accumulates a Result.
type Split struct {
	models   analyze.Models
	cache    *cache.Tracker
	names    calls.MCPNames
	periods  [2]period
	sessions analyze.Table[*record.Session, [2]activity]
	stopped  bool // the agent is waiting for a prompt
}

// A period is the sums of one side.
type period struct {
	analyze.Period
	activity
	analyze.RequestCounts
	pricedRequests int64
	// replies counts those with tokens, whose spend the factors explain.
	replies, pricedReplies int64
	parts                  breakdown
	// These are in dollars.
	refreshes, summaries float64
	models               analyze.SpendBy
	signs                signs
}

// activity is prompts and what was spent.
type activity struct {
	prompts int64
	spend   analyze.Spend
}

func (w *activity) idle() bool { return w.prompts == 0 && w.spend.Empty() }

// NewSplit compares two periods, of which the second starts where the first ends.
func NewSplit(before, after analyze.Period, models analyze.Models) *Split {
	return &Split{models: models, cache: cache.NewTracker(models), periods: [2]period{{Period: before}, {Period: after}}}
}

// Needs asks for the request before each, and for what tells a cache miss.
func (a *Split) Needs() work.Parts { return work.Pasts | a.cache.Needs() }

// Add counts one entry.
func (a *Split) Add(e *work.Step) {
	a.cache.Add(e)
	a.names.Add(e)
	if e.SentContext() || e.StartsTurn() || e.Stop == record.StopAborted {
		a.stopped = !e.StartsTurn() && e.Stop != record.StopToolUse
	}
	for i := range a.periods {
		if e.Counted() && a.periods[i].Holds(e.Time) {
			a.count(e, &a.periods[i], &a.sessions.At(e.Session)[i])
		}
	}
}

// End closes a session.
func (a *Split) End(s *record.Session) { a.cache.End(s) }

func (a *Split) count(e *work.Step, p *period, session *activity) {
	if e.IsUserPrompt() {
		p.prompts++
		session.prompts++
	}
	p.signs.add(e, e.Past.Request.Current(), !a.stopped)
	if e.FailedRequest() {
		p.FailedRequests++
	}
	for r := range e.Requests {
		u := &r.Usage
		p.Requests++
		if u.Priced() {
			p.pricedRequests++
		}
		p.spend.Add(u)
		session.spend.Add(u)
		switch {
		case u.Empty():
		case r.Reply:
			p.replies++
			p.models.AddRequest(r.Model, r.Charge)
			p.signs.addReply(e, u)
			if u.Priced() {
				p.pricedReplies++
				p.parts.add(u, a.models.Lookup(r.Model).ListPrices, a.cache.MissOf(e), e.Past.Request.Current())
			}
		case r.Source == record.FromWarming:
			p.refreshes += u.Dollars()
			p.signs.refreshes++
			p.signs.warmedIdle = p.signs.warmedIdle || a.stopped
		case r.Source == record.FromSummaries:
			p.summaries += u.Dollars()
		}
	}
}

// Result keeps limit projects and sessions, or all if that is 0. target names a session to the user.
func (a *Split) Result(limit int, target func(*record.Session) string) Result {
	before, after := &a.periods[0], &a.periods[1]
	runs := a.runs()
	r := Result{Split: after.Since, Before: before.side(len(runs[0])), After: after.side(len(runs[1])), Changed: changedSettings(before, after, &a.names)}
	if r.Before.Cost != nil && r.After.Cost != nil {
		r.Change = effects(before, after)
	}
	r.Verdict, r.Margin = verdictOf(&r.Before, &r.After, runs)

	var folders spend.Folders
	var projects analyze.Table[string, ProjectMove]
	for s, w := range a.sessions.All {
		if w[0].spend.Empty() && w[1].spend.Empty() {
			continue
		}
		row := SessionMove{ID: s.ID, Target: target(s), Name: s.Name, File: s.File, Project: folders.Project(s)}
		row.add(w)
		r.Sessions = append(r.Sessions, row)
		project := projects.At(row.Project)
		project.Project = row.Project
		project.add(w)
	}
	r.Projects = projects.Values()
	slices.SortStableFunc(r.Projects, func(x, y ProjectMove) int { return largerFirst(&x.Move, &y.Move) })
	slices.SortStableFunc(r.Sessions, func(x, y SessionMove) int { return largerFirst(&x.Move, &y.Move) })
	r.Projects, r.Sessions = analyze.First(r.Projects, limit), analyze.First(r.Sessions, limit)
	return r
}

// runs is each period's activity by session, with that of a sub-agent in the session that started it.
func (a *Split) runs() (runs [2][]activity) {
	for i := range runs {
		var roots analyze.Table[*record.Session, activity]
		for s, w := range a.sessions.All {
			if w[i].idle() {
				continue
			}
			for hops := 0; s.Subagent && s.Parent != nil && hops < len(a.sessions.Keys); hops++ { // headers may form a cycle
				s = s.Parent
			}
			root := roots.At(s)
			root.prompts += w[i].prompts
			root.spend.Merge(&w[i].spend)
		}
		runs[i] = roots.Values()
	}
	return runs
}

func (p *period) side(sessions int) Side {
	s := Side{
		Period: p.Period, Prompts: p.prompts, Sessions: sessions, RequestCounts: p.RequestCounts, PricedRequests: p.pricedRequests,
		Tokens: p.spend.Tokens, Unpriced: p.spend.Unpriced, Cost: p.spend.KnownCost(), Models: p.models.CostliestFirst(),
	}
	if s.Cost != nil && p.prompts > 0 {
		s.CostPerPrompt = new(*s.Cost / analyze.Dollars(p.prompts))
	}
	return s
}

func (m *Move) add(w *[2]activity) {
	m.Before.Merge(&w[0].spend)
	m.After.Merge(&w[1].spend)
	m.Change = m.After.Cost - m.Before.Cost
}

func largerFirst(x, y *Move) int {
	dollars := func(m *Move) float64 { return math.Abs(m.Change.Rounded(analyze.ShownDecimals)) }
	tokens := func(m *Move) float64 { return math.Abs(float64(m.After.Tokens.Total - m.Before.Tokens.Total)) }
	return cmp.Or(cmp.Compare(dollars(y), dollars(x)), cmp.Compare(tokens(y), tokens(x)))
}

const (
	// FewestSessions is how many sessions with a prompt each period needs for a verdict.
	FewestSessions = 5
	// mostUnpriced is the share of a period's tokens that may lack a price in a verdict.
	mostUnpriced = 0.05
)

// verdictOf says whether the cost of a prompt moved by more than sessions differ anyway.
func verdictOf(before, after *Side, runs [2][]activity) (Verdict, *analyze.Dollars) {
	unpriced := func(s *Side) bool { return float64(s.Unpriced) > mostUnpriced*float64(s.Tokens.Total) }
	switch {
	case before.Prompts == 0 || after.Prompts == 0:
		return NoPrompts, nil
	case unpriced(before) || unpriced(after):
		return NoPrice, nil
	}
	change := (*after.CostPerPrompt - *before.CostPerPrompt).Rounded(analyze.ShownDecimals)
	var margin *analyze.Dollars
	if v := variance(before, runs[0]) + variance(after, runs[1]); !math.IsNaN(v) {
		margin = new(analyze.Dollars(2 * math.Sqrt(v)))
	}
	switch {
	case change == 0:
		return Same, margin
	case margin == nil:
		return TooFew, nil
	case math.Abs(change) <= float64(*margin):
		return WithinSpread, margin
	case change < 0:
		return Cheaper, margin
	}
	return Dearer, margin
}

// variance is that of a period's cost for each prompt, or NaN with too few sessions.
// The prompts of a session share its context, so only whole sessions are independent samples.
func variance(s *Side, runs []activity) float64 {
	var squares float64
	asked := 0
	for _, run := range runs {
		residual := float64(run.spend.Cost - *s.CostPerPrompt*analyze.Dollars(run.prompts))
		squares += residual * residual
		if run.prompts > 0 {
			asked++
		}
	}
	if asked < FewestSessions {
		return math.NaN()
	}
	n, prompts := float64(len(runs)), float64(s.Prompts)
	return squares * n / (n - 1) / (prompts * prompts)
}
