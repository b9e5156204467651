package cli

import (
	"time"

	"piscope/analyze/spend"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

const overviewDays = 30

type overviewCmd struct {
	targetFlags
	outputFlags
}

func (*overviewCmd) Help() string {
	return `This is what piscope shows when it is given no command.

Examples:

	piscope
	piscope --workspace .`
}

func (c *overviewCmd) run(a *app) error {
	today := a.env.Now().In(a.zone)
	days := make([]string, overviewDays)
	for i := range days {
		days[i] = time.Date(today.Year(), today.Month(), today.Day()-(overviewDays-1-i), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	dates := dateFlags{Since: days[0], Until: days[overviewDays-1]}
	in, err := a.open(c.targetFlags, filterFlags{dateFlags: dates}, store.WholeHistory)
	if err != nil {
		return err
	}
	overview := spend.NewOverview(a.zone, in.newSessions().Clock, days)
	total, err := in.total(overview)
	if err != nil {
		return err
	}
	result := overview.Result(total, len(in.Sessions))
	in.scope = in.describe(c.Targets)
	if len(in.Sessions) > 0 {
		in.scope += " · last 30 days"
	}
	return in.print(c, "overview", result, func() render.View { return report.Overview(result) })
}
