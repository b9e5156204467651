package decode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// resultDetails reads the details of the tools whose details piscope knows.
func (d *Decoder) resultDetails(e *record.Entry, details []byte) {
	switch {
	case startsAgents(e.Tool):
		e.Runs = d.agentRuns(e.Tool, gjson.ParseBytes(details), e.HasUsage && !e.Usage.Empty())
		e.Launch = launchOf(e, details)
	case e.Tool == "tool_search":
		e.Loaded = stringList(gjson.GetBytes(details, "loaded"))
	case record.IsMCP(e.Tool), e.Tool == record.ProxyTool, strings.Contains(e.Tool, "_mcp_resource"):
		f := fields(gjson.ParseBytes(details))
		e.MCP = &record.MCPRequest{Server: f["server"].Str, Tool: f["tool"].Str, Mode: f["mode"].Str}
		if failure := f["error"]; e.Tool == record.ProxyTool && failure.Type != gjson.Null && failure.Type != gjson.False {
			e.MCP.Error = cmp.Or(failure.Str, "error")
		}
	}
}

// proxyRequest reads the arguments of a call to the proxy tool, which picks its
// mode by the first of these that is given.
func proxyRequest(args []byte) *record.MCPRequest {
	f := fields(gjson.ParseBytes(args))
	r := &record.MCPRequest{Server: cmp.Or(f["server"].Str, f["connect"].Str), Tool: f["tool"].Str, Mode: "status"}
	for _, key := range [][2]string{{"action", "action"}, {"tool", "call"}, {"connect", "connect"}, {"describe", "describe"}, {"search", "search"}, {"server", "list"}} {
		if f[key[0]].Str != "" {
			r.Mode = key[1]
			break
		}
	}
	return r
}

func (d *Decoder) nestedCalls() *record.NestedCalls {
	nested := &record.NestedCalls{Complete: true}
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "complete":
			nested.Complete = d.bool()
		case "calls":
			for more := d.array(); more; more = d.element() {
				if call := d.nestedCall(); call.Tool != "" {
					nested.Calls = append(nested.Calls, call)
				}
			}
		default:
			d.skip()
		}
	}
	return nested
}

func (d *Decoder) nestedCall() record.NestedCall {
	call := record.NestedCall{Status: record.CallUnfinished}
	var args record.JSON
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "id":
			call.ID = d.string()
		case "name":
			call.Tool = d.name()
		case "status":
			if status := record.CallStatus(d.name()); status == record.CallOK || status == record.CallError {
				call.Status = status
			}
		case "durationMs":
			call.Duration, call.Timed = d.duration()
		case "error":
			call.Error = d.string()
		case "arguments":
			var subject record.Text
			args, subject = d.arguments()
			call.Subject = subject.String()
		default:
			d.skip()
		}
	}
	if call.Tool == record.ProxyTool && !d.bad && args.Raw != nil {
		call.MCP = proxyRequest(args.Raw)
	}
	return call
}
