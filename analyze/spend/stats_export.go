package spend

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// ExportBasis says how debug exports went into a summary.
type ExportBasis struct {
	// FromEvents counts exports whose messages, calls and times come from their
	// events, and FromSummary those that have only their session's counts.
	FromEvents  int64 `json:"fromEvents"`
	FromSummary int64 `json:"fromSummary"`
	// Copies counts exports that another file already covers.
	Copies int64 `json:"copies"`
	// RoundedCost is set when the total has a cost that a Markdown export rounded.
	RoundedCost bool `json:"roundedCost"`
}

// exportStats holds one export's figures until its end shows whether another file has them.
type exportStats struct {
	events          []record.Event // without payloads; those that count
	calls           []*work.Call
	copied, charged bool // whether any total was a copy, and any was not
}

func (a *Stats) addExported(e *work.Step) {
	x := &a.export
	if a.result.Exports == nil && !e.Session.OutOfScope {
		a.result.Exports = new(ExportBasis)
	}
	switch {
	case e.Event != nil:
		if v := e.Event; e.Counted() {
			x.events = append(x.events, record.Event{Type: v.Type, Time: v.Time, Role: v.Role, IsError: v.IsError})
		}
	case e.HasUsage:
		x.copied, x.charged = x.copied || e.Copy, x.charged || !e.Copy
		if e.Counted() {
			a.countSpend(e)
			a.result.Exports.RoundedCost = a.result.Exports.RoundedCost || e.Subtype == record.RoundedReplyTotal
		}
	}
}

func (a *Stats) endExport(s *record.Session) {
	x, basis := &a.export, a.result.Exports
	switch {
	case basis == nil || s.OutOfScope:
	case x.copied && !x.charged:
		basis.Copies++
	case s.Summary.Traced:
		basis.FromEvents++
		a.countEvents(x.events)
		a.countEventCalls(x.calls)
	default:
		basis.FromSummary++
		a.countSummary(s.Summary)
	}
	a.export = exportStats{}
}

func (a *Stats) countMessages(role record.Role, n int) {
	if n == 0 {
		return
	}
	*a.roles.At(cmp.Or(string(role), "unknown")) += int64(n)
	if role == record.Assistant {
		*a.stops.At("unknown") += int64(n)
	}
	a.exportedMessages += int64(n)
}

func (a *Stats) countEvents(events []record.Event) {
	var requested, idle int64
	for i := range events {
		v := &events[i]
		a.countEntry(&work.Step{Entry: &record.Entry{Kind: record.TraceEvent, Time: v.Time, Session: new(record.Session)}})
		switch v.Type {
		case "before_provider_request":
			requested = v.Time
		case "agent_end", "agent_settled", "session_compact":
			idle = v.Time
		case "before_agent_start":
			if idle != 0 {
				a.user.add(float64(v.Time-idle), v.Time >= idle)
			}
			idle = 0
		case "message_end":
			a.countMessages(v.Role, 1)
			if v.Role == record.Assistant {
				a.model.add(float64(v.Time-requested), requested != 0 && v.Time >= requested)
				requested = 0
			}
			if v.Role == record.ToolResult && v.IsError {
				a.result.ToolCalls.Errors++
			}
		}
		if v.Type == "session_compact" {
			a.result.Entries.Compactions++
		}
	}
}

// countEventCalls counts the time that calls overlap only once.
func (a *Stats) countEventCalls(list []*work.Call) {
	slices.SortFunc(list, func(a, b *work.Call) int { return cmp.Compare(a.Asked, b.Asked) })
	var busyUntil int64
	for _, c := range list {
		if c.Nested {
			continue
		}
		a.result.ToolCalls.Total++
		if c.Status == record.CallUnfinished {
			a.result.ToolCalls.Unfinished++
			continue
		}
		a.tools.add(float64(max(c.Time-max(c.Asked, busyUntil), 0)), c.Asked != 0)
		if c.Asked != 0 {
			busyUntil = max(busyUntil, c.Time)
		}
	}
}

// countSummary takes each tool result for one call, since its own count of calls
// includes nested ones. A summary has no times.
func (a *Stats) countSummary(x *record.Summary) {
	if x.Counted {
		unnamed := analyze.OrZero(x.Messages)
		for _, n := range x.Roles {
			unnamed -= n.Count
			a.countMessages(n.Role, n.Count)
			if n.Role == record.ToolResult {
				a.result.ToolCalls.Total += int64(n.Count)
			}
		}
		a.countMessages("", max(unnamed, 0))
		a.result.ToolCalls.Errors += int64(analyze.OrZero(x.FailedResults))
	}
	a.model.add(0, false)
	a.tools.add(0, false)
	a.user.add(0, false)
}
