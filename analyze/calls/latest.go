package calls

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

const latestPerTool = 10

// A FailedCall is one failure. Its Subject and what it Said are whole, and not masked.
type FailedCall struct {
	Tool          string
	Time          int64
	Subject, Said string
	record.Position
}

// LatestFailures keeps the latest failures of each tool.
type LatestFailures struct {
	work.CallsOnly
	// WithText keeps their subjects and words too.
	WithText bool

	byTool analyze.Table[string, []FailedCall] // latest first
}

// Call notes a call if it failed.
func (f *LatestFailures) Call(c *work.Call) {
	if c.Status != record.CallError {
		return
	}
	failed := FailedCall{Tool: cmp.Or(c.Tool, "unknown"), Time: c.Time, Position: c.Position()}
	list := f.byTool.At(failed.Tool)
	at, _ := slices.BinarySearchFunc(*list, c.Time, func(kept FailedCall, time int64) int { return cmp.Compare(time, kept.Time) })
	if f.WithText && at < latestPerTool {
		failed.Subject, failed.Said = strings.Clone(c.Subject()), strings.Clone(c.ErrorText())
	}
	*list = analyze.First(slices.Insert(*list, at, failed), latestPerTool)
}

// Of lists those of some tools.
func (f *LatestFailures) Of(tools []ToolRow) (all []FailedCall) {
	for _, tool := range tools {
		all = append(all, *f.byTool.At(tool.Name)...)
	}
	return all
}
