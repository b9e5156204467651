package spend

import (
	"cmp"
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
		r.Days = append(r.Days, day.KeyedSpend)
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

// A PeriodSpend is what a period cost.
type PeriodSpend struct {
	analyze.Period
	analyze.Spend
	// Partial is set when the oldest session in scope began more than a day into the period.
	Partial bool `json:"partial"`
}

// A Projection is the present month's cost if its pace holds.
type Projection struct {
	Month string        `json:"month"`
	SoFar analyze.Spend `json:"soFar"`
	// PaceSince is the start of the month, or of the oldest session if that is later.
	PaceSince int64 `json:"paceSince"`
	// PerDay and Cost are null with under three days to go by, or if no token has a price.
	PerDay *analyze.Dollars `json:"costPerDay"`
	Cost   *analyze.Dollars `json:"projectedCost"`
}

const dayMs = 24 * 60 * 60 * 1000

// Trend accumulates the spend that an overview is set against.
type Trend struct {
	Previous analyze.Period
	// Month is the present one, whole.
	Month analyze.Period
	Now   time.Time
	// HistoryStart is when the oldest session in scope began, or 0.
	HistoryStart int64

	previous, month analyze.Spend
}

// Add counts one entry.
func (t *Trend) Add(e *work.Step) {
	if t.Previous.Holds(e.Time) {
		t.previous.Merge(new(e.Spend()))
	}
	if t.Month.Holds(e.Time) {
		t.month.Merge(new(e.Spend()))
	}
}

// End does nothing: periods run across sessions.
func (*Trend) End(*record.Session) {}

// PreviousSpend is that of the previous period.
func (t *Trend) PreviousSpend() PeriodSpend {
	return PeriodSpend{t.Previous, t.previous, t.HistoryStart > t.Previous.Since+dayMs}
}

// Projection extends the month's spend so far to its end.
func (t *Trend) Projection() *Projection {
	const fewestDays = 3
	now := t.Now.UnixMilli()
	p := &Projection{Month: t.Now.Format("2006-01"), SoFar: t.month, PaceSince: max(t.Month.Since, min(cmp.Or(t.HistoryStart, now), now))}
	if days := float64(now-p.PaceSince) / dayMs; days >= fewestDays && t.month.KnownCost() != nil {
		p.PerDay = new(t.month.Cost / analyze.Dollars(days))
		p.Cost = new(t.month.Cost + *p.PerDay*analyze.Dollars(t.Month.Until+1-now)/dayMs)
	}
	return p
}
