package cli

import (
	"piscope/analyze/spend"
	"piscope/internal/store"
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
	stats, sessions := spend.NewStats(), in.newSessions()
	total, err := in.total(stats, sessions)
	if err != nil {
		return err
	}
	result := stats.Result(sessions.Result(total, spend.ByActivity, 1))
	return in.print(c, "stats", result, func() render.View { return report.Stats(result, a.zone) })
}
