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
