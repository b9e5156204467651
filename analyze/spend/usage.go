package spend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Dimension is something to group spend by.
type Dimension string

// The dimensions. A week is keyed by the date of its Monday.
const (
	Hour      Dimension = "hour"
	Day       Dimension = "day"
	Week      Dimension = "week"
	Month     Dimension = "month"
	Model     Dimension = "model"
	Provider  Dimension = "provider"
	Workspace Dimension = "workspace"
	Project   Dimension = "project"
	Commit    Dimension = "commit"
	Session   Dimension = "session"
	File      Dimension = "file"    // with Session, tells apart the files that share an id
	Address   Dimension = "address" // Session.Address
	Target    Dimension = "target"
	AgentType Dimension = "agent"
	Thinking  Dimension = "thinking"
)

// MaxDimensions is how many a Usage can group by.
const MaxDimensions = 4

// A groupKey has a key for each dimension in use.
type groupKey [MaxDimensions]string

// IsPeriod reports whether d is a span of time.
func (d Dimension) IsPeriod() bool { return d == Hour || d == Day || d == Week || d == Month }

// A UsageRow is the spend of one group. Key is its Keys joined by a space.
type UsageRow struct {
	analyze.KeyedSpend
	Keys []string `json:"keys"` // one for each dimension
	// Label is a short id and a name, when grouping by session.
	Label *string `json:"label"`
	// Subject is the first line of the commit's message, when grouping by commit.
	Subject *string `json:"subject"`
	// SubjectFile is the session that it is quoted from.
	SubjectFile string `json:"-"`
	// Work is nil unless it was asked for and the row's files record it.
	Work *Work `json:"work"`
}

// UsageResult is spend by up to four dimensions. Periods run oldest first, and
// anything else costliest first.
type UsageResult struct {
	By       []Dimension `json:"by"`
	Timezone string      `json:"timezone"`
	analyze.Total
	RowCount int        `json:"rowCount"`
	Rows     []UsageRow `json:"rows"`
	// Alarm is nil without a limit on cost.
	Alarm *Alarm `json:"alarm"`
	// Work is that of all rows, shown or not. It is nil in the same cases.
	Work *Work `json:"work"`
	// WithWork is set when it was asked for.
	WithWork bool `json:"-"`
}

// groupSums is what a group has gathered.
type groupSums struct {
	analyze.KeyedSpend
	work WorkCounts
	// partial is set when some of the spend is from a file that has only totals, and so no prompts or replies.
	partial bool
}

func (g *groupSums) merge(o *groupSums) {
	g.Requests += o.Requests
	g.Merge(&o.Spend)
	g.Estimate.Cost += o.Estimate.Cost
	g.Estimate.Tokens += o.Estimate.Tokens
	g.work.merge(&o.work)
	g.partial = g.partial || o.partial
}

// Usage accumulates a UsageResult.
type Usage struct {
	// RankBy orders the rows, by cost unless it is set.
	RankBy analyze.Measure

	by       []Dimension
	calendar analyze.Calendar
	rows     analyze.Table[groupKey, groupSums]
	labels   map[string]string
	folders  Folders
	commits  *commits   // nil unless grouping by commit
	trail    *workTrail // nil unless WithWork
	// agentTypes is nil unless grouping by agent.
	agentTypes map[string]string
	bareModels map[string]bool // that a run named without a provider
}

// NewUsage groups by up to four dimensions, with days as they fall in zone.
func NewUsage(zone *time.Location, by ...Dimension) *Usage {
	a := &Usage{
		by: by, calendar: analyze.Calendar{Zone: zone},
		labels: make(map[string]string), bareModels: make(map[string]bool),
	}
	if slices.Contains(by, AgentType) {
		a.agentTypes = make(map[string]string)
	}
	if slices.Contains(by, Commit) {
		a.commits = &commits{startedIn: make(map[*record.Session]int), subjects: make(map[string]commitSubject)}
	}
	return a
}

// Needs asks for calls only to find commits or count edits.
func (a *Usage) Needs() work.Parts {
	if a.commits == nil && a.trail == nil {
		return 0
	}
	return work.Calls
}

// Add counts one entry.
func (a *Usage) Add(e *work.Step) {
	if a.commits != nil {
		a.commits.follow(e)
	}
	if a.trail != nil {
		a.addWork(e)
	}
	if a.agentTypes != nil {
		a.addByAgent(e)
		return
	}
	for r := range e.Requests {
		a.add(e, r.Charge, "").Requests++
	}
}

// add adds c's spend to its row, and returns that.
func (a *Usage) add(e *work.Step, c *record.Charge, agent string) *analyze.KeyedSpend {
	if HasBareModel(e, c) {
		a.bareModels[c.Model] = true
	}
	row := a.rows.At(a.keys(e, c, agent))
	row.Add(&c.Usage)
	row.Estimate.Add(c)
	row.partial = row.partial || e.Session.TotalsOnly
	return &row.KeyedSpend
}

func (a *Usage) keys(e *work.Step, c *record.Charge, agent string) (keys groupKey) {
	for k, d := range a.by {
		keys[k] = agent
		if d != AgentType {
			keys[k] = cmp.Or(a.key(d, e, c), analyze.UnknownKey)
		}
	}
	return keys
}

func (a *Usage) key(d Dimension, e *work.Step, c *record.Charge) string {
	switch d {
	case Model:
		return c.Model
	case Provider:
		if c.Model == record.NoModel {
			return c.Model
		}
		provider, _, _ := strings.Cut(c.Model, "/")
		return provider
	case Thinking:
		return thinkingOf(e, c)
	case Workspace:
		return a.folders.Workspace(e.Session.Cwd)
	case Project:
		return a.folders.Project(e.Session)
	case Commit:
		return a.commits.key
	case Hour:
		return a.calendar.Hour(e.Time)
	case Session:
		return cmp.Or(e.Session.ID, e.Session.File)
	case File:
		return e.Session.File
	case Address:
		return e.Session.Address()
	case Target:
		return e.Session.Target
	case Week:
		return a.calendar.Week(e.Time)
	case Month:
		return a.calendar.Month(e.Time)
	}
	return a.calendar.Day(e.Time)
}

// End notes the session's name, which is only now certain.
func (a *Usage) End(s *record.Session) {
	if a.trail != nil {
		a.endWork()
	}
	if a.agentTypes != nil {
		a.noteAgent(s)
	}
	if key := cmp.Or(s.ID, s.File); slices.Contains(a.by, Session) && a.labels[key] == "" {
		a.labels[key] = strings.TrimSpace(cmp.Or(s.ShortID, key) + " " + s.Name)
	}
}

// Result sorts the rows. A limit keeps the latest periods, or else the costliest rows.
func (a *Usage) Result(total analyze.Total, limit int) UsageResult {
	// A group is the rows that share their first keys. Its spend ranks it, so that they stay together.
	var groups analyze.Table[groupKey, groupSums]
	group := func(keys []string) *groupSums {
		var key groupKey
		copy(key[:], keys)
		return groups.At(key)
	}
	var all groupSums
	rows := make([]UsageRow, 0, len(a.rows.Keys))
	for keys, spend := range a.finalRows().All {
		row := UsageRow{KeyedSpend: spend.KeyedSpend, Keys: keys[:len(a.by)]}
		row.Key = strings.Join(row.Keys, " ")
		if at := slices.Index(a.by, Session); at >= 0 {
			row.Label = analyze.Known(a.labels[keys[at]])
		}
		if at := slices.Index(a.by, Commit); at >= 0 {
			subject := a.commits.subjects[keys[at]]
			row.Subject, row.SubjectFile = analyze.Known(subject.text), subject.file
		}
		if a.trail != nil {
			row.Work = spend.rates()
			all.merge(spend)
		}
		rows = append(rows, row)
		for k := range a.by {
			group(keys[:k+1]).merge(spend)
		}
	}
	slices.SortFunc(rows, func(x, y UsageRow) int {
		for k, d := range a.by {
			switch byKey := cmp.Compare(x.Keys[k], y.Keys[k]); {
			case byKey == 0:
			case d.IsPeriod():
				return byKey
			default:
				return cmp.Or(a.RankBy.HeavierFirst(group(x.Keys[:k+1]).KeyedSpend, group(y.Keys[:k+1]).KeyedSpend), byKey)
			}
		}
		return 0
	})
	r := UsageResult{By: a.by, Timezone: a.calendar.Zone.String(), Total: total, RowCount: len(rows), Rows: analyze.First(rows, limit)}
	if a.trail != nil {
		r.Work, r.WithWork = all.rates(), true
	}
	if a.by[0].IsPeriod() {
		r.Rows = rows[len(rows)-len(r.Rows):]
	}
	return r
}

// An Alarm is what went over a limit. Only a recorded cost can: spend that is
// unknown, unpriced or estimated never sets it off.
type Alarm struct {
	Limit analyze.Dollars `json:"limit"`
	// ByRow is set when each row has the limit, rather than the total.
	ByRow bool     `json:"byRow"`
	Over  []Excess `json:"over"`
}

// An Excess is a row, or the total, that cost more than the limit.
type Excess struct {
	Key  string          `json:"key"`
	Cost analyze.Dollars `json:"cost"`
}

// Alarm holds the total, or every row whether or not it is shown, to a limit.
func (a *Usage) Alarm(total analyze.Total, limit analyze.Dollars, byRow bool) *Alarm {
	alarm := &Alarm{Limit: limit, ByRow: byRow}
	compare := func(key string, cost analyze.Dollars) {
		if (cost - limit).Rounded(analyze.ShownDecimals) > 0 {
			alarm.Over = append(alarm.Over, Excess{key, cost})
		}
	}
	if !byRow {
		compare("total", total.Cost)
		return alarm
	}
	for _, row := range a.Result(total, 0).Rows {
		compare(row.Key, row.Cost)
	}
	return alarm
}
