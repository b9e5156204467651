package spend

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// StatsResult is the summary of one session or many. Counts leave out copies
// and nested calls, so for one undamaged file they equal Pi's.
type StatsResult struct {
	// Session is nil unless exactly one session is covered.
	Session      *SessionRow `json:"session"`
	SessionCount int         `json:"sessionCount"`
	analyze.Total
	// Inherited is the part of the total that forks copied from files that were not read.
	Inherited analyze.Spend        `json:"inherited"`
	Models    []analyze.KeyedSpend `json:"models"`
	Sources   []analyze.KeyedSpend `json:"sources"`
	Cache     analyze.CacheShares  `json:"cache"`
	Entries   EntryCounts          `json:"entries"`
	Messages  MessageCounts        `json:"messages"`
	ToolCalls ToolCounts           `json:"toolCalls"`
	Stops     []analyze.Count      `json:"stopReasons"`
	Time      TimeSpent            `json:"time"`
	// Statuses counts the responses in loop traces by HTTP status.
	Statuses analyze.Statuses `json:"httpStatuses"`
	// Exports is left out unless a debug export is covered.
	Exports *ExportBasis `json:"exportBasis"`
}

// EntryCounts counts entries of every type.
type EntryCounts struct {
	Total  int64           `json:"total"`
	ByType []analyze.Count `json:"byType"`
	// Branches is the number of side branches: 0 for one straight line.
	Branches     int64 `json:"branches"`
	Compactions  int64 `json:"compactions"`
	Edits        int64 `json:"contextEdits"`
	ModelChanges int64 `json:"modelChanges"` // changes from one model to another
}

// MessageCounts counts message entries. Total includes every role.
type MessageCounts struct {
	Total      int64           `json:"total"`
	User       int64           `json:"user"`
	Assistant  int64           `json:"assistant"`
	ToolResult int64           `json:"toolResult"`
	ByRole     []analyze.Count `json:"byRole"`
}

// ToolCounts counts the calls in replies.
type ToolCounts struct {
	Total      int64        `json:"total"`
	Errors     int64        `json:"errors"`
	Unfinished int64        `json:"unfinished"`
	ErrorRate  analyze.Rate `json:"errorRate"` // of tool results
}

// TimeSpent says where the time went. A part is nil if there was such work but
// none of it was timed.
type TimeSpent struct {
	First *int64 `json:"first"`
	Last  *int64 `json:"last"`
	Model *int64 `json:"modelMs"`
	// Tools is elapsed time, approvals included: calls that overlap are not added up.
	Tools *int64 `json:"toolMs"`
	// User runs from the end of the agent's work to the next prompt.
	User *int64 `json:"userMs"`
}

// A stopwatch adds up spans, and knows whether any could be measured.
type stopwatch struct {
	ms             float64
	timed, untimed bool
}

func (w *stopwatch) add(ms float64, measured bool) {
	if measured {
		w.ms, w.timed = w.ms+ms, true
	} else {
		w.untimed = true
	}
}

func (w *stopwatch) result() *int64 {
	if w.untimed && !w.timed {
		return nil
	}
	return new(int64(w.ms + 0.5))
}

// Stats accumulates a StatsResult.
type Stats struct {
	result              StatsResult
	models, sources     analyze.SpendBy
	kinds, roles, stops analyze.Tally
	first, last         int64
	model, tools, user  stopwatch
	exportedMessages    int64 // those of debug exports, which are not entries

	// Of the current session:
	idleSince int64 // when the agent last finished something; 0 once a prompt follows
	working   bool  // that was a step of a run, and not its end
	export    exportStats
}

// Add counts one entry.
func (a *Stats) Add(e *work.Step) {
	a.result.Statuses.Add(e.Entry)
	if e.Repeat {
		return
	}
	if e.Session.TotalsOnly {
		a.addExported(e)
		return
	}
	if e.Counted() {
		a.countEntry(e)
		a.countSpend(e)
	}
	switch {
	case e.StartsTurn():
		a.idleSince = 0
	case e.Role == record.Assistant, e.Role == record.ToolResult, e.Kind == record.Compaction:
		a.idleSince, a.working = e.Time, e.Role == record.ToolResult || len(e.Calls) > 0
	}
}

// longestSummary is in ms. A compaction records only its end, so one that ends later than
// this after the agent's work is taken to have waited for the user.
const longestSummary = 10 * 60 * 1000

func (a *Stats) countEntry(e *work.Step) {
	r := &a.result
	r.Entries.Total++
	a.kinds.Add(string(e.Kind))
	if e.Time != 0 {
		a.first, a.last = min(cmp.Or(a.first, e.Time), e.Time), max(a.last, e.Time)
	}
	if e.NewBranch {
		r.Entries.Branches++
	}
	if e.Kind == record.ModelChange && e.Before.Model != "" && e.Before.Model != e.Model {
		r.Entries.ModelChanges++
	}
	if e.Kind == record.Compaction && !a.working && e.Time-a.idleSince > longestSummary {
		a.countWait(e)
	}
	if e.Kind != record.Message {
		return
	}
	a.roles.Add(cmp.Or(string(e.Role), "unknown"))
	switch e.Role {
	case record.Assistant:
		a.stops.Add(cmp.Or(e.Stop, "unknown"))
		a.model.add(e.Latency())
	case record.ToolResult:
		if e.CallFailed() {
			r.ToolCalls.Errors++
		}
	case record.User:
		a.countWait(e)
	}
}

func (a *Stats) countWait(e *work.Step) {
	if a.idleSince == 0 {
		return
	}
	from, submitted := a.idleSince, cmp.Or(e.Started, e.Time)
	if s := e.Session; s.ParentFile != "" && !s.Inherited(e.Entry) {
		from = max(from, s.Created) // nobody was waiting before the fork was made
	}
	a.user.add(float64(max(submitted-from, 0)), submitted != 0)
}

func (a *Stats) countSpend(e *work.Step) {
	for c := range e.Requests {
		a.models.AddRequest(c.Model, c.Charge)
		a.sources.AddRequest(string(c.Source), c.Charge)
		if e.Session.Inherited(e.Entry) {
			a.result.Inherited.Add(&c.Usage)
		}
	}
}

// Call counts one call. The time of a batch runs to its last result.
func (a *Stats) Call(c *work.Call) {
	if c.Session.TotalsOnly {
		a.export.calls = append(a.export.calls, c)
	}
	if c.Batch == nil {
		return
	}
	a.result.ToolCalls.Total++
	if c.Status == record.CallUnfinished {
		a.result.ToolCalls.Unfinished++
	}
	if last := c.Batch.Last; c.Batch.Settled() && last != nil {
		a.tools.add(last.Wait())
	}
}

// End closes a session.
func (a *Stats) End(s *record.Session) {
	if s.TotalsOnly {
		a.endExport(s)
	}
	a.idleSince = 0
}

// Result finishes the summary, given the list of the same sessions.
func (a *Stats) Result(sessions SessionsResult) StatsResult {
	r := a.result
	r.Total, r.SessionCount = sessions.Total, sessions.Count
	if sessions.Count == 1 {
		r.Session = &sessions.Rows[0]
	}
	r.Models, r.Sources, r.Stops = a.models.CostliestFirst(), a.sources.CostliestFirst(), a.stops.Ranked()
	r.Cache = analyze.CacheSharesOf(r.Tokens)
	r.Entries.ByType = a.kinds.Ranked()
	r.Entries.Compactions += a.kinds.Of(string(record.Compaction))
	r.Entries.Edits = a.kinds.Of(string(record.ContextEdit))
	r.Messages = MessageCounts{
		Total:      a.kinds.Of(string(record.Message)) + a.exportedMessages,
		User:       a.roles.Of(string(record.User)),
		Assistant:  a.roles.Of(string(record.Assistant)),
		ToolResult: a.roles.Of(string(record.ToolResult)),
		ByRole:     a.roles.Ranked(),
	}
	r.ToolCalls.ErrorRate = analyze.RateOf(r.ToolCalls.Errors, r.Messages.ToolResult)
	r.Time = TimeSpent{analyze.Known(a.first), analyze.Known(a.last), a.model.result(), a.tools.result(), a.user.result()}
	return r
}
