package calls

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// A summaryCount sums the calls of files that have only a count of them, as a debug
// export made with tracing off has.
type summaryCount struct {
	calls, failed  int64
	known, unknown bool // whether any file can tell its calls, and any cannot
}

// add takes a file that has ended. pick chooses the count, which is nil if the file lacks it.
func (t *summaryCount) add(s *record.Session, pick func(*record.Summary) *record.CallCount) {
	if s.Summary == nil || s.Summary.Traced {
		t.known = true
		return
	}
	n := pick(s.Summary)
	t.known, t.unknown = t.known || n != nil, t.unknown || n == nil
	if n != nil && s.Summary.Counted {
		t.calls, t.failed = t.calls+n.Calls, t.failed+n.Failed
	}
}

func (t *summaryCount) addTo(s *Stats) {
	s.Calls, s.Errors = s.Calls+t.calls, s.Errors+t.failed
	s.ErrorRate = analyze.RateOf(s.Errors, s.Calls-s.Unfinished)
}

// Known is false if no file tells of its calls.
func (t *summaryCount) Known() bool { return t.known || !t.unknown }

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
