// Package calls turns paired tool calls into outcomes and durations, and sums them
// by tool, by MCP server and by kind of failure.
package calls
