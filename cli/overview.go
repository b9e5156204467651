package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

const overviewDays = 30

type overviewCmd struct {
	targetFlags
	filterFlags
	outputFlags
}

func (*overviewCmd) Help() string {
	return `This is what piscope shows when it is given no command. It covers 30 days unless --since says otherwise, sets them against the period before, and projects the month.

Examples:

	piscope
	piscope --workspace .
	piscope --since 2026-06 --until 2026-06`
}

func (c *overviewCmd) run(a *app) error {
	now := a.now()
	period, err := c.period(now)
	if err != nil {
		return err
	}
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{Since: query.OverviewSince(period, now)})
	if err != nil {
		return err
	}
	result, err := query.Overview(a.ctx, in.Input, period, now)
	if err != nil {
		return err
	}
	if err := in.showPrompts(c, func() []query.Unnamed { return unnamedSessions(result.Latest) }); err != nil {
		return err
	}
	switch {
	case len(in.Sessions) == 0 || c.Since != "":
	case c.Until == "":
		in.Scope += " · last 30 days"
	default:
		in.Scope = strings.Replace(in.Scope, " · until ", " · 30 days until ", 1)
	}
	next := report.OverviewSteps{Why: in.commandLine("why", nil)}
	if in.descendantHint()+in.whereElse(defaultCommand) == "" {
		next.Elsewhere = "piscope --sessions-dir DIR"
	}
	in.flags.Since = "" // the split's periods are equal without it
	next.Split = in.commandLine("diff", nil, "--split", cmp.Or(c.Since, time.UnixMilli(period.Since).In(a.Zone).Format(time.DateOnly)))
	in.flags.Until = ""
	if result.SessionCount == 0 && in.BlameModel(a.ctx) {
		in.flags.Model = ""
	}
	next.Months = in.commandLine("usage", nil, "--by", "month")
	return in.print(c, "overview", result, func() render.View { return report.Overview(result, next, a.Zone) })
}

// period ends with --until or today, and starts with --since or covers 30 days.
func (c *overviewCmd) period(now time.Time) (analyze.Period, error) {
	dates, err := c.filter(now)
	if err != nil {
		return analyze.Period{}, err
	}
	if dates.Since > now.UnixMilli() {
		return analyze.Period{}, fmt.Errorf("--since %s is in the future; it is now %s", c.Since, now.Format("2006-01-02 15:04"))
	}
	_, tonight := analyze.WholeDays(analyze.DateOf(now), 1, now.Location())
	until := min(tonight.UnixMilli(), cmp.Or(dates.Until, tonight.UnixMilli()))
	first := analyze.DateOf(time.UnixMilli(until).In(now.Location())).AddDate(0, 0, 1-overviewDays)
	return analyze.Period{Since: cmp.Or(dates.Since, max(analyze.StartOfDay(first, now.Location()).UnixMilli(), 1)), Until: until}, nil
}
