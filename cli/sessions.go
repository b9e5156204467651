package cli

import (
	"piscope/analyze/spend"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type sessionsCmd struct {
	targetFlags
	filterFlags
	agentFlags
	listFlags
	Sort   spend.SessionOrder `enum:"activity,started,cost,tokens,messages,errors,name,workspace" default:"activity" placeholder:"KEY" help:"Sort by activity, started, cost, tokens, messages, errors, name or workspace (default: activity)."`
	Detail bool               `help:"Show the first prompt, masked, of a session that has no name. A table on a terminal always does."`
}

func (*sessionsCmd) Help() string {
	return `A fork's row leaves out what it copied, so the rows add up to the total. Its model is the one that spent most. Any id shown works as a target.

Examples:

	piscope sessions
	piscope sessions --detail
	piscope sessions --sort cost --limit 5
	piscope sessions --status failed,stale
	piscope sessions --model opus --since 4w`
}

func (c *sessionsCmd) run(a *app) error {
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{Runtimes: true})
	if err != nil {
		return err
	}
	shown := 0
	if c.Limit == nil && c.format() == render.FormatTable {
		shown = report.ScreenSessions
	}
	prompts := c.Detail || a.showsPrompts(c)
	result, err := query.Sessions(a.ctx, in.Input, c.agents(in), c.Sort, prompts, shown, c.limit())
	if err != nil {
		return err
	}
	return in.print(c, "sessions", result, func() render.View { return report.Sessions(result, c.Sort, prompts) })
}
