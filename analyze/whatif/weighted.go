package whatif

import (
	"math"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/internal/record"
)

// weighted is the lane of tokens with neither a price nor an estimate. Its amounts are millions of weighted tokens.
const weighted = carry.Estimated + 1

// weights stand in for the rates of such tokens, in the proportions that makers commonly charge. A plain
// count would make a lost cache free, and so favour any change that shrinks the context.
var weights = record.Prices{Input: 1, CacheRead: 0.1, CacheWrite: 1.25, Output: 5}

// Weighting says what a weighted token is.
const Weighting = "Tokens with no price are weighted: input counts 1, a cache read 0.1, a cache write 1.25 (2 for an hour) and output 5. " +
	"Your provider may count them differently."

// MeanWeight is what one of these tokens weighs on average.
func MeanWeight(t analyze.Tokens) float64 {
	sum := float64(t.Input)*weights.Input + float64(t.CacheRead)*weights.CacheRead + float64(t.CacheWrite)*weights.CacheWrite + float64(t.Output)*weights.Output
	return sum / float64(max(t.Total, 1))
}

// amounts is by lane.
type amounts [weighted + 1]float64

func (a *amounts) add(more amounts, times float64) {
	for lane := range a {
		a[lane] += times * more[lane]
	}
}

// worth ranks savings. It adds the lanes, and so is never shown. Weighted tokens count only where
// they are the measure, and never make up for a loss in dollars.
func (a amounts) worth(by analyze.Measure) float64 {
	const noise = 1e-9
	dollars := a[carry.Recorded] + a[carry.Estimated]
	if by != analyze.ByTokens || dollars < -noise {
		return dollars
	}
	return dollars + a[weighted]
}

// laneTokens counts tokens by lane.
type laneTokens [weighted + 1]int64

func (t laneTokens) measure() analyze.Measure {
	unpriced := t[carry.Estimated] + t[weighted]
	return analyze.MeasureOf(t[carry.Recorded]+unpriced, unpriced, t[carry.Estimated])
}

// measure is that of all the spend that can be replayed.
func (h *History) measure() analyze.Measure {
	var tokens laneTokens
	for lane := range tokens {
		tokens[lane] = h.recorded.tokens[lane].Total
	}
	return tokens.measure()
}

// A TokenShift is weighted tokens as recorded and as predicted.
type TokenShift struct {
	Recorded  int64 `json:"recorded"`
	Predicted int64 `json:"predicted"`
	Saving    int64 `json:"saving"`
}

// A TokenEffect is a TokenShift, and what is left of its saving by the cautious replay.
type TokenEffect struct {
	TokenShift
	CautiousSaving int64 `json:"cautiousSaving"`
}

func fromMillions(millions float64) int64 { return int64(math.Round(millions * 1e6)) }

func tokenShift(recorded, change float64) TokenShift {
	was, more := fromMillions(recorded), fromMillions(change)
	return TokenShift{was, was + more, -more}
}

// onTarget notes what a request with no price would cost on the model that the change moves to.
func (r *replay) onTarget(lane carry.Lane, u *record.Usage) {
	if lane == weighted && r.target != nil {
		r.out.onTarget += r.target.ListPrices.Cost(u).Total
	}
}
