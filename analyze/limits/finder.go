package limits

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Finder notes every request and refusal. It must see the input unfiltered,
// or a hit would lack some of what was used before it.
type Finder struct {
	providers analyze.Table[string, provider]
	// copies is the runs of entries that are copies, which a pass over fewer files could not tell.
	copies map[*record.Session][]run
	untold int
	count  int // of the attempts noted
}

// A run is the entries from first to last, by their Index.
type run struct{ first, last int }

// An attempt is a request, refused or not.
type attempt struct {
	// began orders attempts, so that a reply which was under way at a refusal does not pass for an answer after it.
	began, ended int64
	order        int // breaks ties
	model        string
	session      *record.Session
}

func (a *attempt) compare(b *attempt) int {
	return cmp.Or(cmp.Compare(a.began, b.began), cmp.Compare(a.order, b.order))
}

type request struct {
	attempt
	analyze.Spend
	answered bool
}

type refused struct {
	attempt
	Refusal
	line int
}

// A provider is the attempts made at one.
type provider struct {
	requests []request // by when they ended, once all are read
	refusals []refused
	sums     []Use // sums[i] is that of the first i requests; made on first use
}

// providerOf keeps the key of spend with no model whole, since its first part is no provider.
func providerOf(model string) string {
	if model == record.NoModel {
		return model
	}
	return record.ProviderOf(model)
}

// Add notes one entry.
func (f *Finder) Add(e *work.Step) {
	if e.Copy {
		f.noteCopy(e)
	}
	if e.Role == record.Assistant && e.Stop == record.StopError && e.Counted() {
		f.noteError(e)
	}
	for c := range e.Requests {
		// A sub-agent's sum arrives when its run is over, so it does not show that the provider answered then.
		r := request{attempt: f.attempt(e, c.Model), answered: c.Reply && e.Stop != record.StopError || c.Source == record.FromSummaries && !c.Usage.Empty()}
		r.Add(&c.Usage)
		p := f.providers.At(providerOf(c.Model))
		p.requests = append(p.requests, r)
	}
}

// End does nothing: hits run across sessions.
func (*Finder) End(*record.Session) {}

func (f *Finder) attempt(e *work.Step, model string) attempt {
	f.count++
	a := attempt{began: e.Time, ended: e.Time, order: f.count, model: model, session: e.Session}
	if e.Role == record.Assistant && e.Started < e.Time && e.Time-e.Started < time.Hour.Milliseconds() {
		a.began = e.Started
	}
	return a
}

func (f *Finder) noteCopy(e *work.Step) {
	runs := f.copies[e.Session]
	if n := len(runs); n > 0 && runs[n-1].last == e.Index-1 {
		runs[n-1].last++
		return
	}
	if f.copies == nil {
		f.copies = map[*record.Session][]run{}
	}
	f.copies[e.Session] = append(runs, run{e.Index, e.Index})
}

func (f *Finder) noteError(e *work.Step) {
	var at time.Time
	if e.Time != 0 {
		at = time.UnixMilli(e.Time)
	}
	model, message := cmp.Or(e.Model, record.UnknownModel), e.Error.String()
	if strings.TrimSpace(message) == "" {
		f.untold++
	} else if r, ok := ReadRefusal(providerOf(model), message, at); ok {
		p := f.providers.At(providerOf(model))
		p.refusals = append(p.refusals, refused{f.attempt(e, model), r, e.Line})
	}
}

// between is the positions of the requests that ended from one time to another, both included.
func (p *provider) between(from, to int64) (first, end int) {
	if p.sums == nil {
		slices.SortFunc(p.requests, func(a, b request) int { return cmp.Or(cmp.Compare(a.ended, b.ended), cmp.Compare(a.order, b.order)) })
		p.sums = make([]Use, len(p.requests)+1)
		for i := range p.requests {
			p.sums[i+1] = Use{int64(i + 1), p.sums[i].Spend}
			p.sums[i+1].Merge(&p.requests[i].Spend)
		}
	}
	first = sort.Search(len(p.requests), func(i int) bool { return p.requests[i].ended >= from })
	return first, max(first, sort.Search(len(p.requests), func(i int) bool { return p.requests[i].ended > to }))
}

// used subtracts running sums, so that thousands of throttles cost no more than a search each.
func (p *provider) used(from, to int64) Use {
	first, end := p.between(from, to)
	a, b := &p.sums[first], &p.sums[end]
	s, t := a.Tokens, b.Tokens
	return Use{b.Requests - a.Requests, analyze.Spend{Cost: b.Cost - a.Cost, Unpriced: b.Unpriced - a.Unpriced, Tokens: analyze.Tokens{
		Input: t.Input - s.Input, Output: t.Output - s.Output, CacheRead: t.CacheRead - s.CacheRead, CacheWrite: t.CacheWrite - s.CacheWrite, Total: t.Total - s.Total,
	}}}
}
