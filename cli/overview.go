package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/scan"
	"piscope/internal/store"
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
	now := a.env.Now().In(a.zone)
	period, err := c.period(now)
	if err != nil {
		return err
	}
	days := datesOf(period, a.zone)
	trend := &spend.Trend{Previous: previousPeriod(period, len(days), now), Month: monthOf(now), Now: now}
	since := min(trend.Previous.Since, trend.Month.Since)
	in, err := a.openRecent(c.targetFlags, c.filterFlags, store.Request{Since: since})
	if err != nil {
		return err
	}
	in.filter.Since, in.filter.Until, trend.HistoryStart = since, period.Until, in.historyStart()
	overview := spend.NewOverview(a.zone, in.newSessions().Clock, days)
	total, err := in.total(trend, work.Entries(scan.Narrow(period)), overview)
	if err != nil {
		return err
	}
	result := overview.Result(total, len(in.Sessions))
	result.Period, result.Previous = period, trend.PreviousSpend()
	if period.Holds(now.UnixMilli()) {
		result.Projection = trend.Projection()
	}
	switch {
	case len(in.Sessions) == 0 || c.Since != "":
	case c.Until == "":
		in.scope += " · last 30 days"
	default:
		in.scope = strings.Replace(in.scope, " · until ", " · 30 days until ", 1)
	}
	in.flags.Since = "" // the split's periods are equal without it
	split := in.commandLine("diff", nil, "--split", cmp.Or(c.Since, days[0]))
	return in.print(c, "overview", result, func() render.View { return report.Overview(result, split, a.zone) })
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
	_, tonight := wholeDays(dateOf(now), 1, now.Location())
	until := min(tonight.UnixMilli(), cmp.Or(dates.Until, tonight.UnixMilli()))
	first := dateOf(time.UnixMilli(until).In(now.Location())).AddDate(0, 0, 1-overviewDays)
	return analyze.Period{Since: cmp.Or(dates.Since, max(startOfDay(first, now.Location()).UnixMilli(), 1)), Until: until}, nil
}

// previousPeriod is as long as the part of p that has passed. If p starts at midnight
// it lies so many whole days earlier, so a morning is set against a morning.
func previousPeriod(p analyze.Period, days int, now time.Time) analyze.Period {
	zone := now.Location()
	p.Until = min(p.Until, now.UnixMilli())
	shift := p.Length()
	if first := dateOf(time.UnixMilli(p.Since).In(zone)); startOfDay(first, zone).UnixMilli() == p.Since {
		shift = p.Since - startOfDay(first.AddDate(0, 0, -days), zone).UnixMilli()
	}
	return analyze.Period{Since: max(p.Since-shift, 1), Until: min(p.Until-shift, p.Since-1)}
}

// datesOf lists the dates that p touches.
func datesOf(p analyze.Period, zone *time.Location) (dates []string) {
	last := dateOf(time.UnixMilli(p.Until).In(zone))
	for date := dateOf(time.UnixMilli(p.Since).In(zone)); !date.After(last); date = date.AddDate(0, 0, 1) {
		dates = append(dates, date.Format(time.DateOnly))
	}
	return dates
}

func monthOf(now time.Time) analyze.Period {
	first, last := wholeMonth(now, now.Location())
	return analyze.Period{Since: first.UnixMilli(), Until: last.UnixMilli()}
}
