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
	case named, isAdapterDirect(e.Tool, f): // Pi's own results have a server and a tool, as the adapter's do
		e.MCP = &record.MCPRequest{
			Server: f["server"].Str, Tool: f["tool"].Str, Mode: f["mode"].Str, Alias: f["canonicalTool"].Str, Error: failureCode(f["error"]),
		}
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

// ompRequest reads the details of oh-my-pi's MCP calls: a tool's own, or those of
// a write to the tool's xd:// address. It is nil for any others.
func ompRequest(f map[string]gjson.Result) *record.MCPRequest {
	r := new(record.MCPRequest)
	if device := f["xdev"]; device.IsObject() {
		f, r.Mode, r.Alias = fields(device.Get("inner")), record.ProxiedCall, device.Get("tool").Str
	}
	r.Server, r.Tool = f["serverName"].Str, f["mcpToolName"].Str
	if r.Server == "" || r.Tool == "" {
		return nil
	}
	if f["isError"].Type == gjson.True {
		r.Error = record.ToolFailed
	}
	return r
}
