package spend

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// modelShares is what each model spent in one session. A session has few.
type modelShares []modelShare

type modelShare struct {
	model string
	// Without estimates, a cent on one model would outweigh a day on a subscription.
	withEstimates analyze.Dollars
	tokens        int64
}

func (m *modelShares) add(c *record.Charge) {
	if c.Model == record.NoModel || c.Model == record.UnknownModel || c.Usage.Empty() {
		return
	}
	at := slices.IndexFunc(*m, func(s modelShare) bool { return s.model == c.Model })
	if at < 0 {
		at, *m = len(*m), append(*m, modelShare{model: c.Model})
	}
	var spent analyze.KeyedSpend
	spent.Add(&c.Usage)
	spent.Estimate.Add(c)
	(*m)[at].withEstimates += spent.Cost + spent.Estimate.Cost
	(*m)[at].tokens += spent.Tokens.Total
}

// main is the model that spent most, or empty if none spent anything.
func (m *modelShares) main() string {
	if len(*m) == 0 {
		return ""
	}
	return slices.MaxFunc(*m, func(x, y modelShare) int {
		return cmp.Or(cmp.Compare(x.withEstimates, y.withEstimates), cmp.Compare(x.tokens, y.tokens))
	}).model
}
