package record

import "math"

// Usage is what one request consumed. The four counts should not overlap.
type Usage struct {
	Input, Output, CacheRead, CacheWrite int64
	// CacheWrite1h is the part of CacheWrite that is kept for an hour.
	CacheWrite1h int64
	// Reported is the provider's own total, or 0. Pi sizes the context by it
	// but leaves it out of its totals.
	Reported int64
	Cost     Cost
	// InputHoldsCache is set for a reply whose provider counted the cached tokens in Input too.
	// Totals keep them twice, as Pi does.
	InputHoldsCache bool
}

// Cost is in dollars at list prices. Total is authoritative: the parts may be
// missing or add up to something else.
type Cost struct {
	Input, Output, CacheRead, CacheWrite, Total float64
}

// Amounts past these are damage: a sum would overflow, or a quotient. The least is
// far below the noise that subtracting floats leaves.
const (
	MaxDollars   = 1e9
	leastDollars = 1e-30
)

// Plausible reports whether an amount of dollars is one to calculate with.
func Plausible(dollars float64) bool {
	size := math.Abs(dollars)
	return size == 0 || size >= leastDollars && size <= MaxDollars
}

// Tokens is the sum of the four counts.
func (u *Usage) Tokens() int64 { return u.Prompt() + u.Output }

// Sent is the size of the request: Prompt, with no token counted twice.
func (u *Usage) Sent() int64 {
	if u.InputHoldsCache {
		return u.Input
	}
	return u.Prompt()
}

// Prompt is the sum of the counts other than output.
func (u *Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Priced reports whether the call has a usable cost. Zero is a model with no
// price, and a negative cost is a router's placeholder, not a refund.
func (u *Usage) Priced() bool { return u.Cost.Total > 0 }

// Dollars is the cost of a priced call, and 0 for any other.
func (u *Usage) Dollars() float64 { return max(u.Cost.Total, 0) }

// Empty reports whether the call has neither tokens nor a cost.
func (u *Usage) Empty() bool { return u.Tokens() == 0 && !u.Priced() }

// Minus is what is left of u without part. Nothing goes below zero, and of the
// cost only the total is kept.
func (u *Usage) Minus(part *Usage) Usage {
	rest := Usage{
		Input: max(u.Input-part.Input, 0), Output: max(u.Output-part.Output, 0),
		CacheRead: max(u.CacheRead-part.CacheRead, 0), CacheWrite: max(u.CacheWrite-part.CacheWrite, 0),
	}
	const noise = 1e-12 // left by subtracting floats
	if dollars := u.Dollars() - part.Dollars(); dollars > noise {
		rest.Cost.Total = dollars
	}
	return rest
}

// Add adds the tokens and dollars of more.
func (u *Usage) Add(more *Usage) {
	u.Input += more.Input
	u.Output += more.Output
	u.CacheRead += more.CacheRead
	u.CacheWrite += more.CacheWrite
	u.Cost.Total += more.Dollars()
}

// A Source is the kind of call that spend came from.
type Source string

// The sources of spend.
const (
	FromReplies   Source = "replies"
	FromTools     Source = "tools"
	FromSummaries Source = "summaries"
	FromWarming   Source = "cacheWarming"
	FromOther     Source = "other"
	// FromDelegated is spend that Pi's own figure leaves out.
	FromDelegated Source = "delegated"
)

// NoModel is Pi's key for spend that names no model.
const NoModel = "Tools/summaries"

// A Charge is spend that counts toward the total, once across all input.
type Charge struct {
	Source Source
	Model  string // provider/model, or NoModel
	Usage  Usage
	// Estimate is the list price of usage that has no usable cost. It is zero for
	// priced usage and for a model without list prices.
	Estimate Cost
}
