package cli

import (
	"strconv"
	"strings"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

type tracesCmd struct {
	Targets []string `arg:"" optional:"" name:"directory" help:"A directory to list instead of the debuggers' own."`
	listFlags
}

func (*tracesCmd) Help() string {
	return `Lists ~/.pi/agent/agent-loop-debugger/traces and ./debug-exports, newest first. trace:N, or the name of a file in those folders, works as a target of any command.

Examples:

	piscope traces
	piscope stats trace:1
	piscope traces ~/Downloads --limit 5`
}

func (c *tracesCmd) run(a *app) error {
	traces, err := a.store.Traces(a.ctx, c.Targets)
	if err != nil {
		return err
	}
	result := timeline.TracesResult{Folders: c.Targets, Count: len(traces), Rows: []timeline.TraceRow{}}
	scope := strings.Join(c.Targets, ", ")
	if len(c.Targets) == 0 {
		scope = "the debuggers' folders"
		for _, dir := range a.store.TraceDirs() {
			result.Folders = append(result.Folders, a.store.Shown(dir))
		}
	}
	if n := c.limit(); n > 0 {
		traces = traces[:min(n, len(traces))]
	}
	counts, err := a.countEvents(traces)
	if err != nil {
		return err
	}
	for i, t := range traces {
		problem := ""
		if t.Err != nil {
			problem = scan.Cause(t.Err)
		}
		row := counts.Row(i+1, t.Session, t.Time, problem)
		if len(c.Targets) == 0 {
			row.Target = new("trace:" + strconv.Itoa(row.Number))
		}
		result.Rows = append(result.Rows, row)
	}
	view := func() render.View { return report.Traces(result) }
	return a.print(c, report.Document{Command: "traces", Scope: scope, Result: result, View: view})
}

func (a *app) countEvents(traces []store.SavedTrace) (timeline.EventCounts, error) {
	var readable []*record.Session
	for _, t := range traces {
		if t.Err == nil && t.Trace {
			readable = append(readable, t.Session)
		}
	}
	counts := make(timeline.EventCounts)
	in := input{Selection: &store.Selection{Sessions: readable}, app: a}
	return counts, in.scan(counts)
}
