package change

import (
	"piscope/analyze/cache"
	"piscope/internal/record"
)

// A kind is tokens that any one model sells at one rate, so that their mean rate
// moves only with the models.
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

// A bill is the tokens of priced replies and their dollars, by kind.
type bill [kinds]struct{ tokens, dollars float64 }

func (b *bill) book(k kind, tokens, dollars float64) {
	if tokens > 0 {
		b[k].tokens += tokens
		b[k].dollars += dollars
	}
}

// add books a reply. previous is the size of the request before it; list and miss may be nil.
func (b *bill) add(u *record.Usage, list *record.Prices, miss *cache.Miss, previous int64) {
	cost := costByKind(u, list)
	b.book(produced, float64(u.Output), cost.Output)
	b.book(resent, float64(u.CacheRead), cost.CacheRead)
	input, written := float64(u.Input), float64(u.CacheWrite)
	inputRate, writeRate := cost.Input/max(input, 1), cost.CacheWrite/max(written, 1)
	paidRate := (cost.Input + cost.CacheWrite) / max(input+written, 1)
	if short := shortShare(u, list); short < 1 {
		b.book(keptLong, float64(u.CacheWrite1h), cost.CacheWrite*(1-short))
		writeRate *= short
	}
	switch {
	case miss != nil && miss.LostTokens > 0 && miss.LostCost != nil:
		tokens := min(float64(miss.LostTokens), input+written)
		rewritten := min(tokens, written)
		read := tokens * max(0, paidRate-float64(*miss.LostCost)/float64(miss.LostTokens))
		b.book(resent, tokens, read)
		b.book(lost, tokens, rewritten*writeRate+(tokens-rewritten)*inputRate-read)
		input, written = input-(tokens-rewritten), written-rewritten
	case u.CacheRead+u.CacheWrite == 0: // with no cache, the price of sending again is that of input
		again := min(input, float64(previous))
		b.book(resent, again, again*inputRate)
		input -= again
	}
	b.book(fresh, written, written*writeRate)
	if u.CacheWrite > 0 {
		b.book(tail, input, input*inputRate)
	} else {
		b.book(fresh, input, input*inputRate)
	}
}

func (b *bill) dollars() (sum float64) {
	for _, k := range b {
		sum += k.dollars
	}
	return sum
}

// costByKind shares a reply's total among the tokens that it has: as its recorded
// parts do, else as list prices would, else evenly.
func costByKind(u *record.Usage, list *record.Prices) record.Cost {
	tokens := [4]float64{float64(u.Input), float64(u.Output), float64(u.CacheRead), float64(u.CacheWrite)}
	parts := func(c record.Cost) (w [4]float64, sum float64) {
		for i, part := range [4]float64{c.Input, c.Output, c.CacheRead, c.CacheWrite} {
			if tokens[i] > 0 && part > 0 {
				w[i], sum = part, sum+part
			}
		}
		return w, sum
	}
	w, sum := parts(u.Cost)
	if sum == 0 && list != nil {
		w, sum = parts(list.Cost(u))
	}
	if sum == 0 {
		w, sum = tokens, max(float64(u.Tokens()), 1)
	}
	scale := u.Cost.Total / sum
	return record.Cost{Input: w[0] * scale, Output: w[1] * scale, CacheRead: w[2] * scale, CacheWrite: w[3] * scale}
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
