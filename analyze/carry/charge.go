package carry

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A lane keeps recorded dollars apart from the estimate for unpriced tokens.
type lane uint8

const (
	recorded lane = iota
	estimated
)

type amounts [estimated + 1]float64

func (a *Attribution) charge(e *work.Step, c *record.Charge) {
	if len(a.receivers) == 0 {
		return
	}
	u := &c.Usage
	in, cost := recorded, &u.Cost
	if !u.Priced() {
		in, cost = estimated, &c.Estimate
	}
	direct := func(kind analyze.ItemKind, name string, dollars float64, tokens int64) {
		if dollars <= 0 && tokens == 0 {
			return
		}
		var paid amounts
		paid[in] = dollars
		a.emit(Carried{
			Session: e.Session, Line: e.Line, Kind: kind, Name: name, Direct: true, Tokens: float64(tokens), Sent: float64(tokens),
			Requests: 1, Cost: analyze.Dollars(paid[recorded]), Estimate: analyze.Dollars(paid[estimated]),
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
		if a.untraced {
			direct(analyze.Unattributed, untracedContext, read+paid, u.Prompt())
		} else if u.Prompt() > 0 {
			a.context.charge(u, in, read, paid)
		}
		direct(analyze.FreshOutput, "", parts.Output, u.Output)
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
