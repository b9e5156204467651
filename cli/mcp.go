package cli

import (
	"fmt"
	"strings"

	"piscope/analyze/calls"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

type mcpCmd struct {
	targetFlags
	filterFlags
	listFlags
	Server string `placeholder:"NAME" group:"Scope:" help:"Only this server; - and _ are the same."`
	Calls  bool   `help:"List single calls with id, parent id, status and duration."`
}

func (*mcpCmd) Help() string {
	return `Counts calls to a server's tools: direct, from a codemode script, or through the mcp proxy tool. A saved session cannot tell whether a server is connected.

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
	var tallies calls.Tallies
	if err := in.scan(calls.NewCollector(mcp.Call), mcp, &tallies); err != nil {
		return err
	}
	if c.Server != "" {
		if !mcp.Knows(c.Server) {
			a.printWarnings() // a damaged file may be why
			return &store.NotFoundError{Message: unknownServer("--server", c.Server, mcp.Servers())}
		}
		in.scope += " · server " + c.Server
	}
	result, view := mcp.Result(c.Server, c.limit()), report.MCP
	if c.Calls {
		view = report.MCPCalls
	}
	known := c.Server != "" || tallies.CompleteMCP(&result)
	if !known {
		return in.print(c, "mcp", calls.UntoldMCP{}, func() render.View { return report.UntoldCalls(view(result)) })
	}
	return in.print(c, "mcp", result, func() render.View { return view(result) })
}

func unknownServer(flag, name string, known []string) string {
	const most = 30
	if len(known) == 0 {
		return fmt.Sprintf("%s: no server %q; these sessions name no MCP server", flag, name)
	}
	if more := len(known) - most; more > 0 {
		known = append(known[:most], fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%s: no server %q; known servers: %s", flag, name, strings.Join(known, ", "))
}
