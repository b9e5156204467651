package change

import (
	"math"

	"piscope/analyze"
)

const (
	// FewestSessions is how many sessions with a prompt each period needs for a verdict.
	FewestSessions = 5
	// mostUnpriced is the share of a period's tokens that may lack a price in a verdict.
	mostUnpriced = 0.05
)

// verdictOf says whether the cost of a prompt moved by more than sessions differ anyway.
func verdictOf(before, after *Side, runs [2][]activity) (Verdict, *analyze.Dollars) {
	unpriced := func(s *Side) bool { return float64(s.Unpriced) > mostUnpriced*float64(s.Tokens.Total) }
	switch {
	case before.Prompts == 0 || after.Prompts == 0:
		return NoPrompts, nil
	case unpriced(before) || unpriced(after):
		return NoPrice, nil
	}
	change := (*after.CostPerPrompt - *before.CostPerPrompt).Rounded(analyze.ShownDecimals)
	var margin *analyze.Dollars
	if v := variance(before, runs[0]) + variance(after, runs[1]); !math.IsNaN(v) {
		margin = new(analyze.Dollars(2 * math.Sqrt(v)))
	}
	switch {
	case change == 0:
		return Same, margin
	case margin == nil:
		return TooFew, nil
	case math.Abs(change) <= float64(*margin):
		return WithinSpread, margin
	case change < 0:
		return Cheaper, margin
	}
	return Dearer, margin
}

// variance is that of a period's cost for each prompt, or NaN with too few sessions.
// The prompts of a session share its context, so only whole sessions are independent samples.
func variance(s *Side, runs []activity) float64 {
	var squares float64
	asked := 0
	for _, run := range runs {
		residual := float64(run.spend.Cost - *s.CostPerPrompt*analyze.Dollars(run.prompts))
		squares += residual * residual
		if run.prompts > 0 {
			asked++
		}
	}
	if asked < FewestSessions {
		return math.NaN()
	}
	n, prompts := float64(len(runs)), float64(s.Prompts)
	return squares * n / (n - 1) / (prompts * prompts)
}
