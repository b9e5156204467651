package work

import (
	"cmp"

	"piscope/analyze"
	"piscope/internal/record"
)

// A Request is an exchange that a model answered or charged for: a reply, a
// summary or a cache refresh. Spend that is known only as a sum, such as a
// sub-agent's whole run, counts as one.
type Request struct {
	*record.Charge
	// Reply is set when it is one reply in the conversation.
	Reply bool
}

// Requests yields the requests that e adds to the total, so none for a copy or a
// filtered entry. Together they hold all that e spent.
func (e *Step) Requests(yield func(Request) bool) {
	charges := e.AllCharges()
	for i := range charges {
		if c := &charges[i]; e.IsRequest(c) && !yield(Request{c, e.isReply(c)}) {
			return
		}
	}
}

// IsRequest reports whether one of e's charges stands for a request. Some providers
// report no tokens, so what a model answered is a request even if it has none.
func (e *Step) IsRequest(c *record.Charge) bool {
	return !c.Usage.Empty() || e.isReply(c) && !e.Failed() || c.Source == record.FromSummaries || c.Source == record.FromWarming
}

// isReply is false of a debug export's one total for all its replies.
func (e *Step) isReply(c *record.Charge) bool {
	return e.Role == record.Assistant && c.Source == record.FromReplies
}

// AllCharges is e.Charges, or an empty one for a counted reply that records no usage.
func (e *Step) AllCharges() []record.Charge {
	if e.Role != record.Assistant || len(e.Charges) > 0 || !e.Counted() {
		return e.Charges
	}
	return []record.Charge{{Source: record.FromReplies, Model: cmp.Or(e.BilledModel, record.UnknownModel)}}
}

// FailedRequest reports whether e is a counted attempt that ended in an error or an
// abort with no tokens. One that used tokens first was charged for, so it is a Request.
func (e *Step) FailedRequest() bool {
	return e.Role == record.Assistant && e.Failed() && e.Usage.Empty() && e.Counted()
}

// Spend is what e adds to the total.
func (e *Step) Spend() (spend analyze.Spend) {
	for i := range e.Charges {
		spend.Add(&e.Charges[i].Usage)
	}
	return spend
}

// RequestCounts is what e adds to the counts of requests.
func (e *Step) RequestCounts() (n analyze.RequestCounts) {
	for range e.Requests {
		n.Requests++
	}
	if e.FailedRequest() {
		n.FailedRequests++
	}
	return n
}

// Rates are what a request paid for one token of each kind, in dollars. One is 0
// where the request had no such tokens, or its record has no cost for them.
type Rates struct {
	Input, Output, CacheRead, CacheWrite float64
	// Uncached is the mean over input and cache writes: the rate of what was not read.
	Uncached float64
}

// RatesOf divides a cost among the tokens that it was for. Give it a request's own
// recorded cost where it has one: that holds its service tier and the prices of its day.
func RatesOf(u *record.Usage, c *record.Cost) Rates {
	return Rates{
		Input: per(c.Input, u.Input), Output: per(c.Output, u.Output), CacheRead: per(c.CacheRead, u.CacheRead),
		CacheWrite: per(c.CacheWrite, u.CacheWrite), Uncached: per(c.Input+c.CacheWrite, u.Input+u.CacheWrite),
	}
}

func per(dollars float64, tokens int64) float64 {
	if dollars <= 0 || tokens <= 0 {
		return 0
	}
	return dollars / float64(tokens)
}

// Rates are those of the entry's recorded cost.
func (e *Step) Rates() Rates { return RatesOf(&e.Usage, &e.Usage.Cost) }

// Apportion shares a total among the kinds of token that u has, in proportion to the parts
// of like, which need not add up to it. It reports false if like has no part for any.
func Apportion(total float64, u *record.Usage, like record.Cost) (record.Cost, bool) {
	part := func(dollars float64, tokens int64) float64 { return per(dollars, min(tokens, 1)) }
	input, output := part(like.Input, u.Input), part(like.Output, u.Output)
	read, write := part(like.CacheRead, u.CacheRead), part(like.CacheWrite, u.CacheWrite)
	sum := input + output + read + write
	if sum == 0 {
		return record.Cost{}, false
	}
	scale := total / sum
	return record.Cost{Input: input * scale, Output: output * scale, CacheRead: read * scale, CacheWrite: write * scale, Total: total}, true
}
