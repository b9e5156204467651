package cli

import (
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type statsCmd struct {
	targetFlags
	filterFlags
	outputFlags
}

func (*statsCmd) Help() string {
	return `With no target, this is the newest session of the current workspace.

Examples:

	piscope stats
	piscope stats session.jsonl --json
	piscope stats -A --since 7d`
}

func (c *statsCmd) run(a *app) error {
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{Extent: store.Newest})
	if err != nil {
		return err
	}
	result, err := query.Stats(a.ctx, in.Input)
	if err != nil {
		return err
	}
	return in.print(c, "stats", result, func() render.View { return report.Stats(result, a.Zone) })
}
