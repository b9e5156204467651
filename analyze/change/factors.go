package change

import (
	"math"

	"piscope/analyze"
)

// A variable is one term of a product that gives spend, before and after. It is NaN
// in a period that lacks what it is a mean of.
type variable struct {
	factor Factor
	values [2]float64
}

var factorOfKind = [kinds]Factor{fresh: Context, tail: Context, resent: Context, produced: Output, lost: CacheLoss, keptLong: Upkeep}

func per(amount, of float64) float64 {
	if of == 0 {
		return math.NaN()
	}
	return amount / of
}

// effects writes spend as a sum of products, and shares out the change in each. For a kind of token it is
//
//	prompts × replies a prompt × the share with a price × tokens a reply × dollars a token
func effects(before, after *period) []Effect {
	both := func(f Factor, of func(*period) float64) variable {
		return variable{f, [2]float64{of(before), of(after)}}
	}
	promptsOf := func(p *period) float64 { return float64(p.prompts) }
	perPrompt := promptsOf
	if before.prompts == 0 && !before.idle() || after.prompts == 0 && !after.idle() {
		perPrompt = func(*period) float64 { return 1 } // spend with no prompt is no multiple of them
	}
	prompts := both(Prompts, perPrompt)
	replies := both(Requests, func(p *period) float64 { return per(float64(p.replies), perPrompt(p)) })
	priced := both(Unpriced, func(p *period) float64 { return per(float64(p.pricedReplies), float64(p.replies)) })

	costs := make(map[Factor]float64)
	var sameTokens variable // the dollars of one set of tokens at the rates of each period
	var tokens float64
	for k := range kinds {
		rate := both(Price, func(p *period) float64 { return per(p.parts[k].dollars, p.parts[k].tokens) })
		size := both(factorOfKind[k], func(p *period) float64 { return per(p.parts[k].tokens, float64(p.pricedReplies)) })
		share(costs, prompts, replies, priced, size, rate)
		// These are the tokens that the change of rate was weighed by, so the measure moves as the effect does.
		weights := make(map[Factor]float64)
		share(weights, prompts, replies, priced, size, variable{Price, [2]float64{0, 1}})
		n := weights[Price]
		for i, dollars := range rate.filled() {
			sameTokens.values[i] += n * dollars
		}
		if k < lost {
			tokens += n
		}
	}
	// The rest includes any reply that has a cost and no tokens.
	other := func(p *period) float64 { return float64(p.spend.Cost) - p.parts.dollars() - p.refreshes - p.summaries }
	share(costs, prompts, both(Upkeep, func(p *period) float64 { return per(p.refreshes, perPrompt(p)) }))
	share(costs, prompts, both(Summaries, func(p *period) float64 { return per(p.summaries, perPrompt(p)) }))
	share(costs, prompts, both(Other, func(p *period) float64 { return per(other(p), perPrompt(p)) }))

	perReply := func(f Factor, of ...kind) variable {
		return both(f, func(p *period) (mean float64) {
			for _, k := range of {
				mean += per(p.parts[k].tokens, float64(p.pricedReplies))
			}
			return mean
		})
	}
	price := variable{factor: Price}
	for i, p := range [2]*period{before, after} {
		price.values[i] = per(sameTokens.values[i]*1e6, min(float64(p.pricedReplies), 1)*tokens)
	}
	var list []Effect
	for _, m := range []variable{
		both(Prompts, promptsOf),
		both(Requests, func(p *period) float64 { return per(float64(p.replies), promptsOf(p)) }),
		perReply(Context, fresh, tail, resent), perReply(CacheLoss, lost), price, perReply(Output, produced),
		both(Upkeep, func(p *period) float64 { return per(p.refreshes+p.parts[keptLong].dollars, promptsOf(p)) }),
		both(Summaries, func(p *period) float64 { return per(p.summaries, promptsOf(p)) }),
		both(Other, func(p *period) float64 { return per(other(p), promptsOf(p)) }),
		{Unpriced, [2]float64{1 - priced.values[0], 1 - priced.values[1]}},
	} {
		list = append(list, Effect{m.factor, analyze.Dollars(costs[m.factor]), measure(m.values[0]), measure(m.values[1])})
	}
	return list
}

func measure(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return new(analyze.Dollars(x).Rounded(analyze.ShownDecimals))
}

// filled gives a period that lacks the variable the other's value, so that it does not move.
func (v variable) filled() [2]float64 {
	x, y := v.values[0], v.values[1]
	switch {
	case math.IsNaN(x) && math.IsNaN(y):
		return [2]float64{}
	case math.IsNaN(x):
		return [2]float64{y, y}
	case math.IsNaN(y):
		return [2]float64{x, x}
	}
	return v.values
}

// share adds to costs each variable's Shapley value in the change of the product: its
// own change, times the mean of the others' product as all move in a straight line.
// The values add up to the change, and do not depend on an order.
func share(costs map[Factor]float64, product ...variable) {
	for i, v := range product {
		own := v.filled()
		polynomial := []float64{own[1] - own[0]} // in t, from 0 before to 1 after
		for j, other := range product {
			if j == i {
				continue
			}
			x, next := other.filled(), make([]float64, len(polynomial)+1)
			for power, c := range polynomial {
				next[power] += c * x[0]
				next[power+1] += c * (x[1] - x[0])
			}
			polynomial = next
		}
		for power, c := range polynomial {
			costs[v.factor] += c / float64(power+1)
		}
	}
}
