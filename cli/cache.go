package cli

import (
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type cacheCmd struct {
	targetFlags
	filterFlags
	listFlags
}

func (*cacheCmd) Help() string {
	return `A miss is a request that paid again for over 1,024 tokens that the one before had sent. --limit keeps the costliest misses; the sums cover all.

Examples:

	piscope cache
	piscope cache --since 7d --limit 5
	piscope cache session.jsonl --json`
}

func (c *cacheCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	result, err := query.Cache(a.ctx, in.Input, c.limit())
	if err != nil {
		return err
	}
	if in.TotalsOnly() {
		return in.print(c, "cache", result.Totals(), func() render.View { return report.CacheTotals(result) })
	}
	return in.print(c, "cache", result, func() render.View { return report.Cache(result) })
}
