package calls

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Tallies sums the calls of files that have only a count of them, as a debug
// export made with tracing off has. Its zero value is a consumer.
type Tallies struct{ all, mcp tallied }

type tallied struct {
	calls, failed int64
	told, untold  bool // whether any file can tell, and any cannot
}

// Add does nothing.
func (*Tallies) Add(*work.Step) {}

// End takes a file's counts, and notes whether it could tell its calls.
func (t *Tallies) End(s *record.Session) {
	if x := s.Summary; x == nil || x.Traced {
		t.all.told, t.mcp.told = true, true
	} else {
		t.all.add(x.Calls, x.Counted)
		t.mcp.add(x.MCPCalls, x.Counted)
	}
}

func (t *tallied) add(n *record.CallCount, counted bool) {
	t.told, t.untold = t.told || n != nil, t.untold || n == nil
	if n != nil && counted {
		t.calls, t.failed = t.calls+n.Calls, t.failed+n.Failed
	}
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

// UnknownTools stands in for a ToolsResult when no file can tell its calls.
type UnknownTools struct {
	// ToolsResult is always nil: it gives the JSON its keys, as unknown.
	*ToolsResult
}

// UnknownMCP stands in for an MCPResult in the same way.
type UnknownMCP struct {
	// MCPResult is always nil.
	*MCPResult
}
