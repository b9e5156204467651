package decode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// pi-mcp-adapter reaches a server in four ways: by a direct tool SERVER_TOOL, the
// proxy tool, a wrapper mcp__SERVER, and a script.

const adapterScript = "mcpScript"

// adapterArguments reads where a call to the proxy tool or a wrapper is bound.
// It is nil for any other call.
func adapterArguments(tool string, args []byte) *record.MCPRequest {
	if tool == record.ProxyTool {
		return proxyRequest(args)
	}
	server, prefixed := strings.CutPrefix(tool, record.MCPPrefix)
	if !prefixed || server == "" || strings.Contains(server, "__") { // no wrapper has such a name
		return nil
	}
	f := fields(gjson.ParseBytes(args))
	delete(f, "args")
	if len(f) != 1 || f["tool"].Str == "" {
		return nil
	}
	return &record.MCPRequest{Server: server, Tool: f["tool"].Str, Mode: record.ProxiedCall}
}

// proxyRequest reads the arguments of a call to the proxy tool, which picks its
// mode by the first of these that is given.
func proxyRequest(args []byte) *record.MCPRequest {
	f := fields(gjson.ParseBytes(args))
	r := &record.MCPRequest{Server: cmp.Or(f["server"].Str, f["connect"].Str), Tool: f["tool"].Str, Mode: "status"}
	for _, key := range [][2]string{{"action", "action"}, {"tool", record.ProxiedCall}, {"connect", "connect"}, {"describe", "describe"}, {"search", "search"}, {"server", "list"}} {
		if f[key[0]].Str != "" {
			r.Mode = key[1]
			break
		}
	}
	return r
}

func failureCode(failure gjson.Result) string {
	if failure.Type == gjson.Null || failure.Type == gjson.False {
		return ""
	}
	return cmp.Or(failure.Str, "error")
}

// isAdapterDirect tells a direct tool by its details, as its name may be anything.
// Other extensions have a "server" too, so that alone proves nothing.
func isAdapterDirect(name string, f map[string]gjson.Result) bool {
	server, tool := f["server"].Str, f["tool"].Str
	switch f["error"].Str {
	case "init_failed", "not_initialized":
		return true
	case record.ToolFailed, "call_failed", "aborted", "auth_required", "not_connected", "server_disabled", "server_unavailable",
		"approval_denied", "approval_required", "url_elicitation_required", "input_required_needs_ui":
		return server != ""
	}
	return server != "" && (f["resourceUri"].Str != "" || tool != "" && strings.HasSuffix(name, strings.ReplaceAll(tool, ".", "_")))
}

// adapterScriptResult lists a script's calls to tools. Its searches stay in the adapter.
func adapterScriptResult(e *Entry, f map[string]gjson.Result) {
	if code := failureCode(f["error"]); code != "" {
		e.MCP = &record.MCPRequest{Error: code}
	}
	nested := &record.NestedCalls{Complete: true}
	for _, v := range objects(f["calls"]) {
		step := fields(v)
		path := step["path"].Str
		if step["operation"].Str != "call" || path == "" {
			continue
		}
		call := record.NestedCall{
			ID: e.CallID + "/" + strconv.Itoa(len(nested.Calls)+1), Tool: path, Status: record.CallOK,
			MCP: &record.MCPRequest{Tool: path, Mode: record.ProxiedCall},
		}
		switch code := cmp.Or(step["error"].Str, "error"); {
		case step["ok"].Type == gjson.True:
		case code == "incomplete":
			call.Status = record.CallUnfinished
		default:
			call.Status, call.Error, call.MCP.Error = record.CallError, code, code
		}
		call.Duration, call.Timed = durationOf(step["durationMs"])
		nested.Calls = append(nested.Calls, call)
	}
	if len(nested.Calls) > 0 {
		e.Nested = nested
	}
}

// adapterDeclarations finds the servers behind the tools that p declares. The proxy
// tool's description lists them all, and one with a wrapper has no direct tools.
func adapterDeclarations(p *record.PromptChange) {
	var direct, wrapped []string
	for i := range p.ToolsAdded {
		t := &p.ToolsAdded[i]
		if rest, ok := strings.CutPrefix(t.Description, `Namespace-proxy for MCP server "`); ok && record.IsMCP(t.Name) {
			t.Server, _, _ = strings.Cut(rest, `". `)
			t.Wrapper, wrapped = true, append(wrapped, t.Server)
		}
		if _, rest, ok := strings.Cut(t.Description, "\nServers: "); ok && t.Name == record.ProxyTool {
			list, _, _ := strings.Cut(rest, "\n")
			for item := range strings.SplitSeq(list, ", ") {
				server, _, _ := strings.Cut(item, " (")
				direct = append(direct, server)
			}
		}
	}
	direct = slices.DeleteFunc(direct, func(server string) bool { return slices.Contains(wrapped, server) })
	for _, server := range direct {
		for i := range p.ToolsAdded {
			t := &p.ToolsAdded[i]
			if !t.Wrapper && len(server) > len(t.Server) && strings.HasPrefix(strings.TrimPrefix(t.Name, record.MCPPrefix), server+"_") {
				t.Server = server
			}
		}
	}
	p.ProxiedServers = slices.Concat(direct, wrapped)
}
