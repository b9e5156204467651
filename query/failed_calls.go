package query

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
)

const failedCallsPerTool = 10

// A FailedCall is where a call failed. It holds no text.
type FailedCall struct {
	Tool string `json:"tool"`
	Time int64  `json:"timestamp" null:"zero"`
	record.Position
}

// failedCalls keeps the latest failures of each tool.
type failedCalls struct {
	work.CallsOnly
	byTool analyze.Table[string, []FailedCall] // latest first
}

// Call notes a call if it failed.
func (f *failedCalls) Call(c *work.Call) {
	if c.Status != record.CallError {
		return
	}
	failed := FailedCall{cmp.Or(c.Tool, "unknown"), c.Time, c.Position()}
	list := f.byTool.At(failed.Tool)
	at, _ := slices.BinarySearchFunc(*list, c.Time, func(kept FailedCall, time int64) int { return cmp.Compare(time, kept.Time) })
	*list = analyze.First(slices.Insert(*list, at, failed), failedCallsPerTool)
}

// Of lists those of some tools.
func (f *failedCalls) Of(tools []calls.ToolRow) (all []FailedCall) {
	for _, tool := range tools {
		all = append(all, *f.byTool.At(tool.Name)...)
	}
	return all
}
