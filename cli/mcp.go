package cli

import (
	"slices"

	"piscope/analyze/calls"
	"piscope/internal/store"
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
	mcp := calls.NewMCP(c.Calls)
	mcp.Redactor = a.redactor
	mcp.Only, err = in.selectMCP(c.selectFlags)
	if err != nil {
		return err
	}
	var tallies calls.Tallies
	if err := in.scan(calls.NewCollector(mcp.Call), mcp, &tallies); err != nil {
		return err
	}
	result, view := mcp.Result(c.limit()), report.MCP
	if c.Calls {
		view = report.MCPCalls
	}
	known := mcp.Only != nil || tallies.CompleteMCP(&result)
	if !known {
		return in.print(c, "mcp", calls.UntoldMCP{}, func() render.View { return report.UntoldCalls(view(result)) })
	}
	return in.print(c, "mcp", result, func() render.View { return view(result) })
}

func (in *input) selectMCP(f selectFlags) (*calls.Selection, error) {
	s, err := in.selection(f)
	if s == nil || err != nil {
		return nil, err
	}
	tools := slices.DeleteFunc(s.KnownTools(), func(tool string) bool { return !calls.ConcernsMCP(tool) && s.Names.Resolve(tool).Server == "" })
	return s, in.refuseUnmatched(s, "MCP tool", tools)
}
