package analyze

import "cmp"

// A Measure is what the parts of a selection are ranked by.
type Measure string

// The measures.
const (
	ByCost     Measure = "cost"
	ByEstimate Measure = "estimate" // at list prices
	ByTokens   Measure = "tokens"
)

// MeasureOf is the cost, unless most tokens have none: the dollars of the rest say nothing of
// those. Then it is the estimate if that covers most of them, and else tokens.
// The unpriced tokens include the estimated ones.
func MeasureOf(tokens, unpriced, estimated int64) Measure {
	switch {
	case unpriced <= tokens-unpriced:
		return ByCost
	case estimated > unpriced-estimated:
		return ByEstimate
	}
	return ByTokens
}

// Measure is what ranks the parts of t.
func (t *Total) Measure() Measure {
	if t.Empty() {
		return ByTokens
	}
	return MeasureOf(t.Tokens.Total, t.Unpriced, t.Estimate.Tokens)
}

// A Size is one thing in every measure.
type Size struct {
	Cost, Estimate Dollars
	Tokens         float64
}

// Of is s in this measure.
func (m Measure) Of(s Size) float64 {
	switch m {
	case ByEstimate:
		return float64(s.Estimate)
	case ByTokens:
		return s.Tokens
	default:
		return float64(s.Cost)
	}
}

// LargerFirst orders by this measure, and then by cost, estimate and tokens.
func (m Measure) LargerFirst(a, b Size) int {
	if order := cmp.Compare(m.Of(b), m.Of(a)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Estimate, a.Estimate), cmp.Compare(b.Tokens, a.Tokens))
}

// Weigh ranks a row of spend. An estimate is added to the row's cost, so the result is never shown.
func (m Measure) Weigh(row *KeyedSpend) float64 {
	return m.Of(Size{row.Cost, row.Cost + row.Estimate.Cost, float64(row.Tokens.Total)})
}

// HeavierFirst orders rows by Weigh, and then as CostlierFirst does.
func (m Measure) HeavierFirst(a, b KeyedSpend) int {
	return cmp.Or(cmp.Compare(m.Weigh(&b), m.Weigh(&a)), CostlierFirst(a.Spend, b.Spend))
}

// MostlyUnpriced reports whether the cost says little of s.
func (s Spend) MostlyUnpriced() bool { return MeasureOf(s.Tokens.Total, s.Unpriced, 0) != ByCost }
