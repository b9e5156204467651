// Package calls sums up calls by tool, by MCP server and by kind of failure.
package calls
