package cli

import (
	"piscope/analyze/calls"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type mcpCmd struct {
	targetFlags
	filterFlags
	selectFlags
	listFlags
	Calls bool `help:"List single calls with id, parent id, status and duration."`
}

func (*mcpCmd) Help() string {
	return `Counts calls to a server's tools: direct, from a script run by Pi's codemode tool, or through the mcp proxy tool of pi-mcp-adapter. A saved session cannot tell whether a server is connected.

Examples:

	piscope mcp
	piscope mcp --server harbor-db --since 7d
	piscope mcp --calls --format csv`
}

func (c *mcpCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	result, known, err := query.MCP(a.ctx, in.Input, c.selector(), c.Calls, c.limit())
	if err != nil {
		return err
	}
	view := report.MCP
	if c.Calls {
		view = report.MCPCalls
	}
	if !known {
		return in.print(c, "mcp", calls.UnknownMCP{}, func() render.View { return report.UnknownCalls(view(result)) })
	}
	return in.print(c, "mcp", result, func() render.View { return view(result) })
}
