package cache

import (
	"cmp"
	"slices"

	"piscope/analyze"
)

// A NoLoss says why a miss by Pi's rule lost nothing.
type NoLoss string

// The reasons that a miss is no loss.
const (
	// NoCache is a model that reports no cache, and so has none to lose.
	NoCache NoLoss = "noCache"
	// OtherBranch read all that the request before it on its own branch had sent.
	OtherBranch NoLoss = "otherBranch"
	// BadUsage has, or is compared with, usage that cannot be one request's.
	BadUsage NoLoss = "badUsage"
	// CountedTwice read all that was sent before, and its input holds the same tokens again.
	CountedTwice NoLoss = "countedTwice"
	// TooSmall follows a request that was below the model's smallest cacheable size.
	TooSmall NoLoss = "tooSmall"
)

// NotLost is the part of Pi's figures that one reason takes out of the loss.
type NotLost struct {
	Reason NoLoss `json:"reason"`
	// Count includes misses that lost only a part of Pi's figure.
	Count  int64           `json:"count"`
	Tokens int64           `json:"missedTokens"`
	Cost   analyze.Dollars `json:"missedCost"`
	CostGaps
}

func notLostIn(misses []Miss) []NotLost {
	var reasons analyze.Table[NoLoss, NotLost]
	for i := range misses {
		m := &misses[i]
		tokens := m.MissedTokens - m.LostTokens
		if tokens == 0 {
			continue
		}
		reason := cmp.Or(m.NoLoss, m.rest)
		n := reasons.At(reason)
		n.Reason = reason
		n.Count++
		n.Tokens += tokens
		n.Cost += analyze.OrZero(m.Cost) * analyze.Dollars(float64(tokens)/float64(m.MissedTokens))
		n.note(m.CostBasis, tokens)
	}
	list := reasons.Values()
	slices.SortFunc(list, func(a, b NotLost) int {
		return cmp.Or(size{b.Cost, b.Tokens}.compare(size{a.Cost, a.Tokens}), cmp.Compare(a.Reason, b.Reason))
	})
	return list
}
