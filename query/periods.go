package query

import (
	"context"
	"time"

	"piscope/analyze"
	"piscope/analyze/change"
	"piscope/analyze/spend"
	"piscope/analyze/whatif"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// OverviewSince is the earliest time that Overview reads.
func OverviewSince(period analyze.Period, now time.Time) int64 {
	return min(previousPeriod(period, now).Since, monthOf(now).Since)
}

// Overview sums up a period, sets it against the one before, and projects the month.
func Overview(ctx context.Context, in *Input, period analyze.Period, now time.Time) (spend.OverviewResult, error) {
	trend := &spend.Trend{Previous: previousPeriod(period, now), Month: monthOf(now), Now: now, HistoryStart: in.historyStart()}
	in.Filter.Since, in.Filter.Until = OverviewSince(period, now), period.Until
	overview := spend.NewOverview(in.Zone, in.newSessions().Clock, datesOf(period, in.Zone))
	total, err := in.total(ctx, trend, work.Entries(scan.Narrow(period)), overview)
	result := overview.Result(total, len(in.Sessions))
	result.Period, result.Previous = period, trend.PreviousSpend()
	if period.Holds(now.UnixMilli()) {
		result.Projection = trend.Projection()
	}
	if err == nil {
		err = in.learnQuoted(ctx, in.addFolders(quoted{}, workspaceOf).addRows(result.Latest...))
	}
	return result, err
}

// Split says why spend changed between two periods, and what a change of settings between them
// was predicted to save. target names a session for a command line.
func Split(ctx context.Context, in *Input, before, after analyze.Period, limit int, target func(*record.Session) string) (change.Result, error) {
	in.Filter.Since, in.Filter.Until = before.Since, after.Until
	split := change.NewSplit(before, after, in.models(0))
	_, err := in.total(ctx, split)
	result := split.Result(limit, target)
	result.HistoryStart = analyze.Known(in.historyStart())
	if err != nil {
		return result, err
	}
	if observed := split.Observed(&result); !observed.Empty() {
		prediction, err := in.predictUntil(ctx, before.Until, observed)
		if err != nil {
			return result, err
		}
		result.Compare(&prediction)
	}
	files := quoted{}
	for i := range result.Sessions {
		files.addName(result.Sessions[i].File, result.Sessions[i].Name)
	}
	return result, in.learnQuoted(ctx, files)
}

// predictUntil replays the input up to a time, in a further pass.
func (in *Input) predictUntil(ctx context.Context, until int64, c whatif.Change) (whatif.Prediction, error) {
	defer func(whole int64) { in.Filter.Until = whole }(in.Filter.Until)
	in.Filter.Until = until
	history := whatif.NewHistory(in.replayOptions(ctx))
	var totals work.Totals
	if err := in.rescan(ctx, history, &totals); err != nil {
		return whatif.Prediction{}, err
	}
	return history.Predict(totals.Result(), c), nil
}

// previousPeriod is as long as the part of p that has passed. If p starts at midnight
// it lies so many whole days earlier, so a morning is set against a morning.
func previousPeriod(p analyze.Period, now time.Time) analyze.Period {
	zone := now.Location()
	days := len(datesOf(p, zone))
	p.Until = min(p.Until, now.UnixMilli())
	shift := p.Length()
	if first := analyze.DateOf(time.UnixMilli(p.Since).In(zone)); analyze.StartOfDay(first, zone).UnixMilli() == p.Since {
		shift = p.Since - analyze.StartOfDay(first.AddDate(0, 0, -days), zone).UnixMilli()
	}
	return analyze.Period{Since: max(p.Since-shift, 1), Until: min(p.Until-shift, p.Since-1)}
}

// datesOf lists the dates that p touches.
func datesOf(p analyze.Period, zone *time.Location) (dates []string) {
	last := analyze.DateOf(time.UnixMilli(p.Until).In(zone))
	for date := analyze.DateOf(time.UnixMilli(p.Since).In(zone)); !date.After(last); date = date.AddDate(0, 0, 1) {
		dates = append(dates, date.Format(time.DateOnly))
	}
	return dates
}

func monthOf(now time.Time) analyze.Period {
	first, last := analyze.WholeMonth(now, now.Location())
	return analyze.Period{Since: first.UnixMilli(), Until: last.UnixMilli()}
}

// historyStart is when the oldest session in scope began, or 0 if none tells.
func (in *Input) historyStart() (start int64) {
	for _, s := range in.Sessions {
		for _, t := range [...]int64{s.Created, s.FirstEntry} {
			if !s.OutOfScope && t > 0 && (start == 0 || t < start) {
				start = t
			}
		}
	}
	return start
}
