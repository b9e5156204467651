package spend

import (
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// OverviewResult is a run of days at a glance.
type OverviewResult struct {
	analyze.Total
	Period analyze.Period `json:"period"`
	// Previous is the period before, as long as the part of this one that has passed.
	Previous PeriodSpend `json:"previous"`
	// Projection is null unless the period reaches the present.
	Projection *Projection `json:"projection"`
	// FileCount is the size of the history, and SessionCount how much of it was
	// active in these days.
	FileCount    int                  `json:"fileCount"`
	SessionCount int                  `json:"sessionCount"`
	Days         []analyze.KeyedSpend `json:"days"` // every day, oldest first
	Models       []analyze.KeyedSpend `json:"models"`
	Workspaces   []analyze.KeyedSpend `json:"workspaces"`
	Latest       []SessionRow         `json:"latestSessions"`
}

// Overview accumulates an OverviewResult.
type Overview struct {
	dates                    []string
	days, models, workspaces *Usage
	sessions                 Sessions
}

// NewOverview covers the given dates. The caller filters out all others.
func NewOverview(zone *time.Location, clock Clock, dates []string) *Overview {
	return &Overview{dates, NewUsage(zone, Day), NewUsage(zone, Model), NewUsage(zone, Workspace), Sessions{Narrowed: true, Clock: clock}}
}

// Add counts one entry.
func (a *Overview) Add(e *work.Step) {
	a.days.Add(e)
	a.models.Add(e)
	a.workspaces.Add(e)
	a.sessions.Add(e)
}

// End closes a session.
func (a *Overview) End(s *record.Session) { a.sessions.End(s) }

// Result finishes the overview of a history of so many files.
func (a *Overview) Result(total analyze.Total, files int) OverviewResult {
	const latest = 3
	sessions := a.sessions.Result(total, ByActivity, latest)
	r := OverviewResult{
		Total: total, FileCount: files, SessionCount: sessions.Count, Latest: sessions.Rows,
		Models: a.models.spends(), Workspaces: a.workspaces.spends(),
	}
	for _, date := range a.dates {
		day := *a.days.rows.At(groupKey{date})
		day.Key = date
		r.Days = append(r.Days, day)
	}
	return r
}

func (a *Usage) spends() []analyze.KeyedSpend {
	var spends []analyze.KeyedSpend
	for _, row := range a.Result(analyze.Total{}, 0).Rows {
		spends = append(spends, row.KeyedSpend)
	}
	return spends
}
