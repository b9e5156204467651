package calls

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

const readResource = "read_mcp_resource"

// IsResourceTool reports whether name is one of the tools that Pi gives all
// servers' resources, and so belongs to no one server.
func IsResourceTool(name string) bool {
	return name == readResource || name == "list_mcp_resources" || name == "list_mcp_resource_templates"
}

// An mcpAsk is what a call says of the server that it went to.
type mcpAsk struct {
	mcpRoute
	use bool // it calls a tool or reads a resource, and does not only list or search
}

func (n *MCPNames) noteCalls(e *record.Entry) {
	for i := range e.Blocks {
		switch b := &e.Blocks[i]; {
		case b.Kind != record.CallBlock:
		case b.Tool == readResource:
			var args struct{ Server string }
			_ = json.Unmarshal(b.Args.Raw, &args) // else the server stays unknown
			n.noteCall(b.Tool, &record.MCPRequest{Server: args.Server})
		default:
			n.noteCall(b.Tool, b.MCP)
		}
	}
	// A result that names no server adds nothing to its call.
	if e.Role == record.ToolResult && (record.IsMCP(e.Tool) || analyze.OrZero(e.MCP).Server != "") {
		n.noteCall(e.Tool, e.MCP)
	}
	if e.Nested != nil {
		for i := range e.Nested.Calls {
			n.noteCall(e.Nested.Calls[i].Tool, e.Nested.Calls[i].MCP)
		}
	}
	if e.Event != nil && e.Event.Type == record.CallStarted && record.IsMCP(e.Event.Tool) {
		n.noteCall(e.Event.Tool, nil)
	}
}

func (n *MCPNames) noteCall(tool string, request *record.MCPRequest) {
	route := routeOf(tool, request)
	use := route.reachesTool() || tool == readResource || n.recorded[tool].Server != ""
	if use || route.said.Server != "" {
		n.asked.At(mcpAsk{route, use})
	}
}

func (n *MCPNames) serverOf(ask mcpAsk) string { return n.resolveCall(ask.mcpRoute).Server }

// Called reports whether any entry called a tool of the server or read one of
// its resources, answered or not. A call whose server is unknown counts for each
// server that it may have gone to, so false means that the server went unused.
func (n *MCPNames) Called(server string) bool {
	key := ServerKey(server)
	return server != "" && slices.ContainsFunc(n.asked.Keys, func(ask mcpAsk) bool {
		if !ask.use {
			return false
		}
		if known := n.serverOf(ask); known != "" {
			return SameServer(known, server)
		}
		switch {
		case ask.name == readResource:
			return true
		case ask.proxied:
			_, prefixed := cutServer(ask.said.Tool, key+"_")
			return prefixed || n.tools[MCPIdentity{key, ask.said.Tool}]
		}
		_, prefixed := cutServer(ask.name, record.MCPPrefix+key+"__")
		return prefixed
	})
}

// Known lists, sorted, every server that a prompt or a call names.
func (n *MCPNames) Known() []string {
	names := map[string]string{} // by ServerKey
	note := func(name string) {
		if key := ServerKey(name); key != "" && names[key] == "" {
			names[key] = name
		}
	}
	for _, s := range n.servers {
		note(s.name)
	}
	for _, name := range n.declared.Keys {
		note(n.Resolve(name).Server)
	}
	for _, ask := range n.asked.Keys {
		note(n.serverOf(ask))
	}
	return slices.Sorted(maps.Values(names))
}

// Serves reports whether a tool is the server's, or, when its name can be split in
// several ways, may be.
func (n *MCPNames) Serves(server, tool string) bool {
	if known := n.Resolve(tool).Server; known != "" {
		return SameServer(known, server)
	}
	_, prefixed := cutServer(tool, record.MCPPrefix+ServerKey(server)+"__")
	return server != "" && prefixed
}

// Declares reports whether the server Serves any declared tool.
func (n *MCPNames) Declares(server string) bool {
	return slices.ContainsFunc(n.declared.Keys, func(tool string) bool { return n.Serves(server, tool) })
}

// Likely names a tool's server. Where that is unknown, it takes the longest start that
// the name shares with every such tool of the same first word.
func (n *MCPNames) Likely(tool string) (server string) {
	if known := n.Resolve(tool).Server; known != "" {
		return known
	}
	words := strings.Split(strings.TrimPrefix(tool, record.MCPPrefix), "__")
	for length := len(words) - 1; length > 0; length-- {
		server = strings.Join(words[:length], "__")
		leftOut := func(other string) bool {
			return n.Resolve(other).Server == "" && n.Serves(words[0], other) && !n.Serves(server, other)
		}
		if !slices.ContainsFunc(n.declared.Keys, leftOut) {
			break
		}
	}
	return server
}

// Behind identifies the server's tool that a call went to, given what the call
// recorded. It is false for a call to no such tool.
func (n *MCPNames) Behind(tool string, said *record.MCPRequest) (MCPIdentity, bool) {
	route := routeOf(tool, said)
	if !route.reachesTool() && n.recorded[tool].Server == "" {
		return MCPIdentity{}, false
	}
	return n.resolveCall(route), true
}

// PassedOn reports whether a tool passed any call on to another.
func (n *MCPNames) PassedOn(tool string) bool {
	return slices.ContainsFunc(n.asked.Keys, func(ask mcpAsk) bool { return ask.proxied && ask.name == tool })
}
