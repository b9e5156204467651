package calls

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Tallies sums the calls of files that have only a count of them, as a debug
// export made with tracing off has. Its zero value is a consumer.
type Tallies struct {
	all, mcp tallied
	events   bool // the current file has some
}

type tallied struct {
	calls, failed int64
	told, untold  bool // whether any file can tell, and any cannot
	seen          bool // the current file has a count
}

// Add follows one entry.
func (t *Tallies) Add(e *work.Step) {
	t.events = t.events || e.Event != nil
	if e.Tally == nil || !e.Tally.OfCalls() {
		return
	}
	sum := &t.all
	if e.Tally.Name == record.TallyMCPCalls {
		sum = &t.mcp
	}
	sum.seen = true
	if e.Counted() {
		sum.calls, sum.failed = sum.calls+int64(e.Tally.Count), sum.failed+int64(e.Tally.Failed)
	}
}

// End notes whether the file could tell its calls.
func (t *Tallies) End(s *record.Session) {
	for _, sum := range []*tallied{&t.all, &t.mcp} {
		untold := s.TotalsOnly && !t.events && !sum.seen
		sum.told, sum.untold, sum.seen = sum.told || !untold, sum.untold || untold, false
	}
	t.events = false
}

func (t *tallied) addTo(s *Stats) (known bool) {
	s.Calls, s.Errors = s.Calls+t.calls, s.Errors+t.failed
	s.ErrorRate = analyze.RateOf(s.Errors, s.Calls-s.Unfinished)
	return t.told || !t.untold
}

// CompleteTools adds the counts to the total, and reports whether any file could tell one.
func (t *Tallies) CompleteTools(r *ToolsResult) (known bool) {
	r.Tallied, r.Untimed = t.all.calls, r.Untimed+t.all.calls
	return t.all.addTo(&r.Total)
}

// CompleteMCP does the same for the calls to all servers.
func (t *Tallies) CompleteMCP(r *MCPResult) (known bool) {
	r.Tallied = t.mcp.calls
	return t.mcp.addTo(&r.Stats)
}

// UntoldTools stands in for a ToolsResult when no file can tell its calls.
type UntoldTools struct {
	// ToolsResult is always nil: it gives the JSON its keys, as unknown.
	*ToolsResult
}

// UntoldMCP stands in for an MCPResult in the same way.
type UntoldMCP struct {
	// MCPResult is always nil.
	*MCPResult
}
