package cli

import (
	"errors"
	"slices"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type usageCmd struct {
	targetFlags
	filterFlags
	listFlags
	By      []spend.Dimension `enum:"hour,day,week,month,model,provider,thinking,project,workspace,session,commit,target,agent" placeholder:"KEY" help:"Group by up to four of hour, day, week, month, model, provider, thinking, project, workspace, session, commit, target and agent (default: day)."`
	Work    bool              `help:"Add what the work was like: spend for each prompt, speed, provider errors, aborts and failed edits."`
	MaxCost *price            `placeholder:"DOLLARS" help:"Exit with status 4 if the total, or with --by any row, cost more."`
}

func (*usageCmd) Help() string {
	return `Each request counts once, however many forks and backups hold it. Weeks start on Monday. A project is a workspace with its worktrees. A turn goes to the first commit made in it or later in its session.

Examples:

	piscope usage
	piscope usage --by day,model --since 7d
	piscope usage --by month,target,project,model --format csv
	piscope usage --by model,thinking --work
	piscope usage --by commit --workspace .
	piscope usage --since 24h --max-cost 50`
}

func (c *usageCmd) run(a *app) error {
	byRow := c.By != nil
	if !byRow {
		c.By = []spend.Dimension{spend.Day}
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(c.By)))); distinct == 0 || distinct > spend.MaxDimensions || distinct < len(c.By) {
		return errors.New("--by takes one to four different keys, as in --by day,model")
	}
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{})
	if err != nil {
		return err
	}
	result, err := query.Usage(a.ctx, in.Input, query.UsageOptions{
		By: c.By, Limit: c.limit(), MaxCost: (*analyze.Dollars)(c.MaxCost), EachRow: byRow, Work: c.Work, Screen: !c.forScripts(),
	})
	if err != nil {
		return err
	}
	if err := in.showPrompts(c, func() []query.Unnamed { return unnamedUsage(result, c.onScreen(report.ScreenUsage)) }); err != nil {
		return err
	}
	err = in.print(c, "usage", result, func() render.View { return report.Usage(result) })
	if result.Alarm != nil && len(result.Alarm.Over) > 0 { // also when the output was closed
		return checkFailed{report.Overspend(result.Alarm)}
	}
	return err
}
