package cache

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/internal/record"
)

// A Cause is something that came before a miss and can explain it.
type Cause string

// The causes, in the order that a miss lists them. CauseUnknown stands alone.
const (
	CauseIdle     Cause = "idle"
	CauseModel    Cause = "model"
	CauseThinking Cause = "thinking"
	CausePrompt   Cause = "prompt"
	CauseTools    Cause = "tools"
	CauseEdit     Cause = "edit"
	CauseBranch   Cause = "branch"
	CauseUnknown  Cause = "unknown"
)

// A CostBasis says where the price of reading a miss's tokens came from.
type CostBasis string

// The bases of a miss's cost.
const (
	CostFromReply        CostBasis = "reply"
	CostFromCatalog      CostBasis = "catalog"
	CostFromEarlierReply CostBasis = "earlierReply"
	// CostAtMost has no read price, and so counts all that the tokens cost.
	CostAtMost CostBasis = "atMost"
	// CostUnpriced has no cost, as the reply does not say what its prompt cost.
	CostUnpriced CostBasis = "unpriced"
)

// A Switch is a setting before and after it changed.
type Switch struct {
	From string `json:"from" null:"zero"`
	To   string `json:"to" null:"zero"`
}

// A Miss is a request that paid again for tokens that the one before had sent.
type Miss struct {
	record.Position
	Time         *int64           `json:"timestamp"`
	Model        string           `json:"model" null:"zero"`
	MissedTokens int64            `json:"missedTokens"`
	Cost         *analyze.Dollars `json:"missedCost"`
	CostBasis    CostBasis        `json:"costBasis"`
	Causes       []Cause          `json:"causes"`
	// LostTokens and LostCost are the part of the miss that was a real loss.
	LostTokens int64            `json:"lostTokens"`
	LostCost   *analyze.Dollars `json:"lostCost"`
	// Estimate is the loss at list prices, for a reply that has no price.
	Estimate *analyze.Dollars `json:"lostEstimate"`
	// NoLoss is set when LostTokens is 0.
	NoLoss NoLoss `json:"noLoss" null:"zero"`
	// Pattern is CauseNewPrompt or empty.
	Pattern Cause `json:"pattern" null:"zero"`
	// IdleMs is the time since the previous request began, however short.
	IdleMs *int64 `json:"idleMs"`
	// Each of these is nil unless it changed.
	Models   *Switch             `json:"models"`
	Thinking *Switch             `json:"thinking"`
	Sections *branch.NameChanges `json:"sections"`
	Tools    *branch.NameChanges `json:"tools"`

	likely string // as a Loss has it, should no cause be found
	rest   NoLoss // why the missed tokens beyond LostTokens are no loss
}

// A CauseLoss is the loss put down to one cause. A miss is split evenly among
// its causes, so Tokens and Cost add up to the totals. Count is every miss that
// has the cause, and does not add up.
type CauseLoss struct {
	Cause  Cause           `json:"cause"`
	Count  int64           `json:"count"`
	Tokens int64           `json:"missedTokens"`
	Cost   analyze.Dollars `json:"missedCost"`
	CostGaps
}

// CostGaps counts the missed tokens whose cost is not known.
type CostGaps struct {
	// UnpricedMissed are left out of the cost.
	UnpricedMissed int64 `json:"unpricedMissedTokens"`
	// AtMostMissed are in the cost at their upper bound.
	AtMostMissed int64 `json:"atMostMissedTokens"`
}

func (g *CostGaps) note(basis CostBasis, tokens int64) {
	if basis == CostUnpriced {
		g.UnpricedMissed += tokens
	}
	if basis == CostAtMost {
		g.AtMostMissed += tokens
	}
}

// Result is how well the prompt cache worked.
type Result struct {
	analyze.Total
	Shares       analyze.CacheShares `json:"shares"`
	MissCount    int64               `json:"missCount"`
	MissedTokens int64               `json:"missedTokens"`
	MissedCost   analyze.Dollars     `json:"missedCost"`
	CostGaps
	Causes []CauseLoss `json:"causes"` // of Pi's figures, costliest first
	Lost
	Unused  []Unused      `json:"unusedCaches"` // largest saving first
	Warming analyze.Spend `json:"warming"`
	Misses  []Miss        `json:"misses"` // in file order
	// AfterSections counts the misses that followed a change to the prompt, whatever made it.
	AfterSections int64 `json:"-"`
}

// TotalsOnly stands in for a Result when the input has no usage by request.
type TotalsOnly struct {
	analyze.Total
	Shares  analyze.CacheShares `json:"shares"`
	Warming analyze.Spend       `json:"warming"`
	// Result is always nil: it gives the JSON the other keys, as unknown.
	*Result
}

// Totals keeps what totals alone can tell.
func (r *Result) Totals() TotalsOnly {
	return TotalsOnly{Total: r.Total, Shares: r.Shares, Warming: r.Warming}
}

// Result lists the limit costliest misses, or all with 0. Its sums cover all.
func (c *Tracker) Result(total analyze.Total, limit int) Result {
	c.settle()
	r := Result{
		Total: total, MissCount: int64(len(c.misses)), Warming: c.warming, Misses: c.misses,
		Shares: analyze.CacheSharesOf(total.Tokens), Lost: lostIn(c.misses), Unused: c.withUnused(slices.Clone(c.unused)),
	}
	var losses analyze.Table[Cause, CauseLoss]
	for i := range c.misses {
		m := &c.misses[i]
		r.MissedTokens += m.MissedTokens
		r.MissedCost += analyze.OrZero(m.Cost)
		r.note(m.CostBasis, m.MissedTokens)
		if m.Sections != nil {
			r.AfterSections++
		}
		n := int64(len(m.Causes))
		for j, cause := range m.Causes {
			loss, tokens := losses.At(cause), (m.MissedTokens+int64(j))/n // the n shares sum exactly
			loss.Cause = cause
			loss.Count++
			loss.Tokens += tokens
			loss.Cost += analyze.OrZero(m.Cost) / analyze.Dollars(n)
			loss.note(m.CostBasis, tokens)
		}
	}
	r.Causes = losses.Values()
	slices.SortFunc(r.Causes, func(a, b CauseLoss) int {
		return cmp.Or(size{b.Cost, b.Tokens}.compare(size{a.Cost, a.Tokens}), cmp.Compare(a.Cause, b.Cause))
	})
	if limit > 0 && limit < len(c.misses) {
		kept := r.CostliestMisses()[:limit]
		slices.Sort(kept)
		r.Misses = make([]Miss, limit)
		for i, at := range kept {
			r.Misses[i] = c.misses[at]
		}
	}
	return r
}

// CostliestMisses returns the indexes of Misses by falling loss, then by Pi's figures.
func (r *Result) CostliestMisses() []int {
	order := make([]int, len(r.Misses))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &r.Misses[i], &r.Misses[j]
		lost := size{analyze.OrZero(cmp.Or(b.LostCost, b.Estimate)), b.LostTokens}.compare(size{analyze.OrZero(cmp.Or(a.LostCost, a.Estimate)), a.LostTokens})
		missed := size{analyze.OrZero(b.Cost), b.MissedTokens}.compare(size{analyze.OrZero(a.Cost), a.MissedTokens})
		return cmp.Or(lost, missed, i-j)
	})
	return order
}
