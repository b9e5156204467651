package decode

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// mcpDetails reads what a result's details say of an MCP server, if anything.
func mcpDetails(e *Entry, details []byte) {
	named := record.IsMCP(e.Tool) || e.Tool == record.ProxyTool || strings.Contains(e.Tool, "_mcp_resource")
	if !named && !mayTellOfMCP(e.Tool, details) {
		return
	}
	f := fields(gjson.ParseBytes(details))
	switch omp := ompRequest(f); {
	case omp != nil:
		e.MCP = omp
	case e.Tool == adapterScript:
		adapterScriptResult(e, f)
	case named, isAdapterDirect(e.Tool, f):
		e.MCP = adapterResult(f)
	}
}

// mayTellOfMCP spares most results a second parse.
func mayTellOfMCP(tool string, details []byte) bool {
	switch tool {
	case "read", "bash", "edit":
		return false
	case adapterScript:
		return true
	}
	return bytes.Contains(details, []byte(`"server`)) || bytes.Contains(details, []byte(`"error"`))
}

// MCPResult is what a result's details say of an MCP server and of a script's calls.
func MCPResult(tool string, details []byte) (*record.MCPRequest, *record.NestedCalls) {
	e := Entry{Entry: record.Entry{Tool: tool}}
	mcpDetails(&e, details)
	return e.MCP, e.Nested
}
