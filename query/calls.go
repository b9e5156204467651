package query

import (
	"context"
	"slices"

	"piscope/analyze/calls"
	"piscope/internal/record"
)

// ToolsOptions choose tools, and what to say of them.
type ToolsOptions struct {
	Only          record.Selector
	Errors        bool // group failures by their masked message
	Recent, Limit int  // how many timed calls of each tool give its durations, and how many rows
}

// Tools counts the calls of each tool. known is false if no file tells of calls.
func Tools(ctx context.Context, in *Input, o ToolsOptions) (r calls.ToolsResult, known bool, err error) {
	if err := in.selectTools(ctx, o.Only); err != nil {
		return r, false, err
	}
	tools := calls.NewTools(in.Redactor, o.Errors)
	tools.Only = in.Only
	err = in.scan(ctx, tools)
	return tools.Result(o.Recent, o.Limit), tools.Known(), err
}

// MCP counts the calls to each server, and with list lists them. known is as for Tools.
func MCP(ctx context.Context, in *Input, only record.Selector, list bool, limit int) (r calls.MCPResult, known bool, err error) {
	if err = in.selection(ctx, only); err == nil && in.Only != nil {
		other := func(tool string) bool { return !calls.ConcernsMCP(tool) && in.Only.Names.Resolve(tool).Server == "" }
		err = in.refuseUnmatched(ctx, in.Only, "MCP tool", slices.DeleteFunc(in.Only.KnownTools(), other))
	}
	if err != nil {
		return r, false, err
	}
	mcp := calls.NewMCP(list)
	mcp.Redactor, mcp.Only = in.Redactor, in.Only
	err = in.scan(ctx, mcp)
	return mcp.Result(limit), mcp.Known(), err
}
