package carry

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Lane keeps recorded dollars apart from the estimate for unpriced tokens.
type Lane uint8

// The lanes.
const (
	Recorded Lane = iota
	Estimated
)

// Amounts is dollars by Lane.
type Amounts [Estimated + 1]float64

// Add adds more, so many times.
func (a *Amounts) Add(more Amounts, times float64) {
	a[Recorded], a[Estimated] = a[Recorded]+times*more[Recorded], a[Estimated]+times*more[Estimated]
}

func (a *Attribution) charge(e *work.Step, c *record.Charge) {
	if len(a.receivers) == 0 {
		return
	}
	u := &c.Usage
	in, cost := Recorded, &u.Cost
	if !u.Priced() {
		in, cost = Estimated, &c.Estimate
	}
	direct := func(kind analyze.ItemKind, name string, dollars float64, tokens int64) {
		if dollars <= 0 && tokens == 0 {
			return
		}
		var paid Amounts
		paid[in] = dollars
		a.emit(Carried{
			Session: e.Session, Line: e.Line, Kind: kind, Name: name, Direct: true, Model: c.Model, Tokens: float64(tokens), Sent: float64(tokens),
			Requests: 1, Cost: analyze.Dollars(paid[Recorded]), Estimate: analyze.Dollars(paid[Estimated]),
		})
	}
	switch c.Source {
	case record.FromReplies:
		if e.Role != record.Assistant { // a debug export's one total
			direct(analyze.Unattributed, unsplitCost, cost.Total, u.Tokens())
			return
		}
		parts, split := work.Apportion(cost.Total, u, *cost)
		read, paid := parts.CacheRead, parts.Input+parts.CacheWrite
		if beside := u.Prompt() - e.Usage.Prompt(); beside > 0 { // spent, but not in the context
			share := float64(beside) / float64(u.Prompt())
			direct(analyze.OtherCalls, "orchestration", share*(read+paid), beside)
			u, read, paid = &e.Usage, read*(1-share), paid*(1-share)
		}
		if cached := u.CacheRead + u.CacheWrite; e.Usage.InputHoldsCache && cached > 0 && u.Input >= cached {
			twice := parts.Input * float64(cached) / float64(u.Input)
			direct(analyze.Unattributed, countedTwice, twice, cached)
			once := *u
			once.Input -= cached
			u, paid = &once, paid-twice
		}
		if a.Untraced {
			direct(analyze.Unattributed, untracedContext, read+paid, u.Prompt())
		} else if u.Prompt() > 0 {
			a.context.charge(u, in, read, paid)
		}
		direct(analyze.FreshOutput, "", parts.Output, c.Usage.Output)
		if !split {
			direct(analyze.Unattributed, unsplitCost, cost.Total, 0)
		}
	case record.FromSummaries:
		direct(analyze.SummaryCalls, "", cost.Total, u.Tokens())
	case record.FromWarming:
		direct(analyze.Warming, "", cost.Total, u.Tokens())
	case record.FromOther:
		direct(analyze.OtherCalls, e.Subtype, cost.Total, u.Tokens())
	default:
		direct(analyze.Delegated, cmp.Or(e.Tool, "retrospective"), cost.Total, u.Tokens())
	}
}
