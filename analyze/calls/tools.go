package calls

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// ToolsResult is how each tool was used and how it fared.
type ToolsResult struct {
	Total Stats `json:"total"`
	// Rows are by calls, most first, then by name. RowCount is before any limit.
	Rows     []ToolRow `json:"rows"`
	RowCount int       `json:"rowCount"`
	// Recent is how many of the latest durations each row, and Total, covers; nil is all.
	Recent *int `json:"recent"`
	// Tallied is the calls in Total that are in no row, as their file only counts them.
	Tallied int64 `json:"tallied"`
	// Untimed counts the calls with no known duration, whatever Recent is.
	Untimed int64 `json:"untimed"`
	// ResultTokens is the sum over all tools, and nil with no result.
	ResultTokens *int64 `json:"resultTokens"`
	// IncompleteNested counts results whose list of nested calls Pi marked incomplete.
	IncompleteNested int64 `json:"incompleteNested"`

	// Failures are most frequent first. They are empty, and FailureCount (the
	// groups before any limit) is nil, unless they were asked for.
	Failures     []Failure `json:"failures"`
	FailureCount *int      `json:"failureCount"`
	// UngroupedFailures counts the failed calls that found no room for a new group.
	UngroupedFailures int64 `json:"ungroupedFailures"`
}

// ToolRow is one tool's calls.
type ToolRow struct {
	Name string `json:"name"`
	Stats
	// Results is how many results the sizes cover: a nested or unfinished call has
	// none. Sizes are chars/4 estimates, and nil with no result.
	Results          int64  `json:"results"`
	ResultTokens     *int64 `json:"resultTokens"`
	MeanResultTokens *int64 `json:"meanResultTokens"`
	MaxResultTokens  *int64 `json:"maxResultTokens"`
}

// Tools sums up settled calls by tool.
type Tools struct {
	work.CallsOnly
	summaryCount
	// Only narrows the calls. It may be nil.
	Only *Selection

	all        callTally
	tools      analyze.Table[string, toolTally]
	incomplete int64
	failures   *failureGroups // nil unless asked for
}

type toolTally struct {
	callTally
	results, tokens, largest int64
}

// NewTools reads the text of failures only with groupErrors, and masks it with r.
func NewTools(r *redact.Redactor, groupErrors bool) *Tools {
	t := new(Tools)
	if groupErrors {
		t.failures = newFailureGroups(r)
	}
	return t
}

// Call counts one call.
func (t *Tools) Call(c *work.Call) {
	if e := c.Result; e != nil && e.Nested != nil && !e.Nested.Complete { // any script may have called a selected tool
		t.incomplete++
	}
	name, selected := c.Tool, true
	if t.Only != nil {
		name, selected = t.Only.NameOf(c.Tool, c.MCP)
	}
	if !selected {
		return
	}
	name = cmp.Or(name, "unknown")
	tool := t.tools.At(name)
	t.all.add(c.Outcome)
	tool.add(c.Outcome)
	if e := c.Result; e != nil {
		size := int64(tokenize.FromUnits(analyze.BlocksUnits(e.Blocks)))
		tool.results, tool.tokens, tool.largest = tool.results+1, tool.tokens+size, max(tool.largest, size)
	}
	if t.failures != nil && c.Status == record.CallError {
		t.failures.add(name, c)
	}
}

// End takes the count of a file that lists no calls. It cannot be narrowed to some tools.
func (t *Tools) End(s *record.Session) {
	if t.Only == nil {
		t.add(s, func(x *record.Summary) *record.CallCount { return x.Calls })
	}
}

// Result takes durations from the latest recent timed calls, and keeps limit
// rows and limit failures. For both, 0 means all.
func (t *Tools) Result(recent, limit int) ToolsResult {
	res := ToolsResult{Recent: analyze.Known(recent), IncompleteNested: t.incomplete, Tallied: t.calls}
	for name, tool := range t.tools.All {
		res.Rows = append(res.Rows, tool.row(name, recent))
		if tool.results > 0 {
			res.ResultTokens = new(analyze.OrZero(res.ResultTokens) + tool.tokens)
		}
	}
	res.Untimed = t.calls + t.all.stats.Calls - int64(len(t.all.samples))
	slices.SortFunc(res.Rows, func(a, b ToolRow) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name)) })
	res.Total, res.RowCount, res.Rows = t.all.result(recent), len(res.Rows), analyze.First(res.Rows, limit)
	t.addTo(&res.Total)
	if t.failures != nil {
		groups := t.failures.result()
		res.Failures, res.FailureCount, res.UngroupedFailures = analyze.First(groups, limit), new(len(groups)), t.failures.ungrouped
	}
	return res
}

func (t *toolTally) row(name string, recent int) ToolRow {
	row := ToolRow{Name: name, Stats: t.result(recent), Results: t.results}
	if t.results > 0 {
		row.ResultTokens, row.MeanResultTokens, row.MaxResultTokens = new(t.tokens), new((t.tokens+t.results/2)/t.results), new(t.largest)
	}
	return row
}
