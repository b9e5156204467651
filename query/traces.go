package query

import (
	"context"
	"strconv"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// Traces lists the traces in some folders, or with none in the debuggers' own.
func Traces(ctx context.Context, r *Reader, folders []string, limit int) (result timeline.TracesResult, err error) {
	traces, err := r.Store.Traces(ctx, folders)
	if err != nil {
		return result, err
	}
	result = timeline.TracesResult{Folders: folders, Count: len(traces), Rows: []timeline.TraceRow{}}
	if len(folders) == 0 {
		for _, dir := range r.Store.TraceDirs() {
			result.Folders = append(result.Folders, r.Store.Shown(dir))
		}
	}
	if limit > 0 {
		traces = traces[:min(limit, len(traces))]
	}
	var readable []*record.Session
	for _, t := range traces {
		if t.Err == nil && t.Trace {
			readable = append(readable, t.Session)
		}
	}
	counts := make(timeline.EventCounts)
	if err := r.over(readable...).scan(ctx, counts); err != nil {
		return result, err
	}
	for i, t := range traces {
		problem := ""
		if t.Err != nil {
			problem = scan.Cause(t.Err)
		}
		row := counts.Row(i+1, t.Session, t.Time, problem)
		if len(folders) == 0 {
			row.Target = new("trace:" + strconv.Itoa(row.Number))
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}
