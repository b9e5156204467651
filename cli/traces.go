package cli

import (
	"cmp"
	"strings"

	"piscope/query"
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
	result, err := query.Traces(a.ctx, &a.Reader, c.Targets, c.limit())
	if err != nil {
		return err
	}
	scope := cmp.Or(strings.Join(c.Targets, ", "), "the debuggers' folders")
	view := func() render.View { return report.Traces(result) }
	return a.print(c, report.Document{Command: "traces", Scope: scope, Result: result, View: view})
}
