package change

import (
	"piscope/analyze/cache"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A kind is a class of tokens. A model has one price for each kind, so the mean
// price of a kind changes only when the mix of models does.
type kind int

const (
	fresh    kind = iota // new to the conversation
	tail                 // plain input beside a cache write
	resent               // sent before, at the rate of a cache read whether or not the read was lost
	produced             // output
	// These two are surcharges on tokens that are counted above.
	lost
	keptLong
	kinds
)

// A breakdown is the tokens of priced replies and their dollars, by kind.
type breakdown [kinds]struct{ tokens, dollars float64 }

func (b *breakdown) put(k kind, tokens, dollars float64) {
	if tokens > 0 {
		b[k].tokens += tokens
		b[k].dollars += dollars
	}
}

// add sorts the tokens of a reply into kinds. previous is the size of the request before it; list and miss may be nil.
func (b *breakdown) add(u *record.Usage, list *record.Prices, miss *cache.Miss, previous int64) {
	cost := costByKind(u, list)
	b.put(produced, float64(u.Output), cost.Output)
	b.put(resent, float64(u.CacheRead), cost.CacheRead)
	input, written := float64(u.Input), float64(u.CacheWrite)
	rates := work.RatesOf(u, &cost)
	if short := shortShare(u, list); short < 1 {
		b.put(keptLong, float64(u.CacheWrite1h), cost.CacheWrite*(1-short))
		rates.CacheWrite *= short
	}
	switch {
	case miss != nil && miss.LostTokens > 0 && miss.LostCost != nil:
		tokens := min(float64(miss.LostTokens), input+written)
		rewritten := min(tokens, written)
		read := tokens * max(0, rates.Uncached-float64(*miss.LostCost)/float64(miss.LostTokens))
		b.put(resent, tokens, read)
		b.put(lost, tokens, rewritten*rates.CacheWrite+(tokens-rewritten)*rates.Input-read)
		input, written = input-(tokens-rewritten), written-rewritten
	case u.CacheRead+u.CacheWrite == 0: // with no cache, the price of sending again is that of input
		again := min(input, float64(previous))
		b.put(resent, again, again*rates.Input)
		input -= again
	}
	b.put(fresh, written, written*rates.CacheWrite)
	if u.CacheWrite > 0 {
		b.put(tail, input, input*rates.Input)
	} else {
		b.put(fresh, input, input*rates.Input)
	}
}

func (b *breakdown) dollars() (sum float64) {
	for _, k := range b {
		sum += k.dollars
	}
	return sum
}

// costByKind shares a reply's total among the tokens that it has: as its recorded
// parts do, else as list prices would, else evenly.
func costByKind(u *record.Usage, list *record.Prices) record.Cost {
	cost, ok := work.Apportion(u.Cost.Total, u, u.Cost)
	if !ok && list != nil {
		cost, ok = work.Apportion(u.Cost.Total, u, list.Cost(u))
	}
	if !ok {
		evenly := record.Cost{Input: float64(u.Input), Output: float64(u.Output), CacheRead: float64(u.CacheRead), CacheWrite: float64(u.CacheWrite)}
		cost, _ = work.Apportion(u.Cost.Total, u, evenly)
	}
	return cost
}

// shortShare is the part of its writes' cost that a reply would have paid with a five-minute cache.
func shortShare(u *record.Usage, list *record.Prices) float64 {
	if u.CacheWrite1h <= 0 || list == nil || list.CacheWrite <= 0 || list.Input <= 0 {
		return 1
	}
	short := *u
	short.CacheWrite1h = 0
	return list.Cost(&short).CacheWrite / list.Cost(u).CacheWrite
}
