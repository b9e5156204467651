package decode

import (
	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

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
