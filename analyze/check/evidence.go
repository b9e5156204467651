package check

import (
	"cmp"
	"fmt"
	"path"

	"piscope/analyze"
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

// An agentLog knows which sub-agents did work that the input does not show.
type agentLog struct {
	runs analyze.Table[agentKey, agentSeen]
}

// An agentKey names a run, or a launch, across the results that report it. One
// that only a single result can report goes by that result's place.
type agentKey struct {
	name  string
	at    record.Position
	index int
}

type agentSeen struct {
	at           record.Position // of the first report
	calls, spend bool
	file         string // its own, as recorded
}

func (l *agentLog) note(name string, at record.Position, index int, seen agentSeen) {
	key := agentKey{name: name}
	if name == "" {
		key = agentKey{at: at, index: index}
	}
	run := l.runs.At(key)
	*run = agentSeen{cmp.Or(run.at, at), run.calls || seen.calls, run.spend || seen.spend, cmp.Or(run.file, seen.file)}
}

func (l *agentLog) add(e *work.Step) {
	switch {
	case e.Launch != nil:
		l.note(*e.Launch, e.Position(), 0, agentSeen{spend: !e.Usage.Empty()})
	case e.Kind == record.UsageEntry && e.Subtype == "subagent":
		l.note("", e.Position(), 0, agentSeen{spend: true})
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		ownFile := run.Child != nil && !run.Child.OutOfScope
		// A run that completed made a request, so zero is not what it spent.
		hasTokens := run.HasUsage && (!run.Usage.Empty() || run.Status != record.Completed)
		l.note(cmp.Or(run.File, run.Key), e.Position(), i, agentSeen{calls: ownFile || run.CallsListed, spend: ownFile || hasTokens || run.Billed, file: run.File})
		if run.Launch != "" {
			l.note(run.Launch, e.Position(), i, agentSeen{calls: true, spend: true})
		}
	}
}

// settle notes a sub-agent whose call has no result of its own to report it.
func (l *agentLog) settle(c *work.Call) {
	noResult := c.Result == nil && c.Status != record.CallError
	if noResult && c.Action == record.Delegate {
		l.note("", c.Position(), -1, agentSeen{spend: c.Status == record.CallOK && c.Session.TotalsOnly})
	}
}

// end takes a child's file for the report of a background run that nobody waited
// for. pi-subagents keeps it at RUN/run-N/session.jsonl.
func (l *agentLog) end(s *record.Session) {
	if s.Subagent && !s.OutOfScope {
		launch := path.Base(path.Dir(path.Dir(record.SlashPath(s.Path))))
		l.note(launch, record.Position{}, 0, agentSeen{calls: true, spend: true})
	}
}

// hiddenCalls says why sub-agents may have made more calls than were seen, or is empty.
func (l *agentLog) hiddenCalls() string {
	for _, run := range l.runs.All {
		if !run.calls {
			return "the calls of a sub-agent are not in the input " + place(run.at) + when(run.file != "", "; name its file or folder too: "+run.file)
		}
	}
	return ""
}

// hiddenSpend does the same for what they spent.
func (l *agentLog) hiddenSpend() string {
	for _, run := range l.runs.All {
		if !run.spend {
			return "the usage of a sub-agent is not in the input " + place(run.at)
		}
	}
	return ""
}
