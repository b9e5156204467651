package cli

import (
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type reviewCmd struct {
	targetFlags
	dateFlags
	listFlags
}

func (*reviewCmd) Help() string {
	return `With no target, this is the newest session of the current workspace. With dates, a workspace or several sessions, it lists the costliest struggles and the obstacles that recur.

Examples:

	piscope review
	piscope review session.jsonl --format markdown
	piscope review --workspace . --since 30d`
}

func (c *reviewCmd) run(a *app) error {
	extent := store.Newest
	if c.Since != "" || c.Until != "" {
		extent = store.WholeHistory
	}
	in, err := a.openRecent(c.targetFlags, filterFlags{dateFlags: c.dateFlags}, store.Request{Extent: extent})
	if err != nil {
		return err
	}
	o := query.ReviewOptions{History: c.Workspace != "" || c.AllWorkspaces || extent == store.WholeHistory && !in.named, Limit: c.limit()}
	o.Screen = c.format() != render.FormatJSON && c.format() != render.FormatCSV
	if c.Limit == nil && o.Screen {
		o.HistoryLimit = report.ScreenStruggles
	} else if c.Limit == nil {
		o.Reread = 32 << 20 // about half a second's work
	}
	result, err := query.Review(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	return in.print(c, "review", result, func() render.View {
		return report.Review(result, report.ReviewOptions{All: c.Limit != nil, Show: in.showCommand})
	})
}
