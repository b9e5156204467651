package check

import (
	"cmp"
	"fmt"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// Evidence is what budgets need besides totals: which calls were made and ran,
// and what the input leaves unseen. It is a consumer.
type Evidence struct {
	// Each of these says why something cannot be judged, or is empty.
	cut        string // a trace stops short
	noTokens   string // a reply finished with no tokens
	onlyTotals string // a file has only totals

	calls    callLog
	agents   agentLog
	underWay underWay // in the current file
}

// Call counts one call.
func (v *Evidence) Call(c *work.Call) {
	v.calls.settle(c)
	v.agents.settle(c)
}

// Add follows one entry.
func (v *Evidence) Add(e *work.Step) {
	v.calls.add(e)
	if e.Event != nil {
		v.underWay.follow(e.Event.Type)
	}
	if !e.Counted() {
		return
	}
	v.agents.add(e)
	if v.noTokens == "" && e.Role == record.Assistant && !e.Failed() && e.Usage.Empty() {
		v.noTokens = "a reply reports no tokens " + place(e.Position())
	}
}

// End closes a session.
func (v *Evidence) End(s *record.Session) {
	v.calls.end()
	v.agents.end(s)
	switch {
	case s.OutOfScope:
	case s.TotalsOnly:
		v.onlyTotals = cmp.Or(v.onlyTotals, s.File+" has totals and no replies")
	case v.underWay.any():
		v.cut = cmp.Or(v.cut, s.File+" stops before the end of its run")
	}
	v.underWay = underWay{}
}

func place(p record.Position) string { return fmt.Sprintf("(%s:%d)", p.File, p.Line) }

// underWay is the work that a trace has begun and not ended.
type underWay struct {
	loop, retry, compaction bool
	// settles is set once the trace has shown that its Pi reports when all work is
	// over, and unsettled from the start of a loop until it does.
	settles, unsettled bool
}

func (u *underWay) follow(event string) {
	switch event {
	case "agent_start", "turn_start":
		u.loop, u.unsettled, u.retry = true, true, false
	case "agent_end":
		u.loop = false
	case "auto_retry_start", "auto_retry_end":
		u.retry = event == "auto_retry_start"
	case "compaction_start", "compaction_end":
		u.compaction = event == "compaction_start"
	case "agent_settled":
		*u = underWay{settles: true}
	}
}

func (u *underWay) any() bool { return u.loop || u.retry || u.compaction || u.settles && u.unsettled }
