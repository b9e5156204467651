package calls

import (
	"maps"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// An mcpAsk is what a call says of the server that it went to.
type mcpAsk struct {
	mcpRoute
	use bool // it calls a tool or reads a resource, and does not only list or search
}

func (n *MCPNames) noteCalls(e *work.Step) {
	for i := range e.Blocks {
		switch b := &e.Blocks[i]; {
		case b.Kind != record.CallBlock:
		case b.Tool == record.ReadResource:
			n.noteCall(b.Tool, &record.MCPRequest{Server: b.Args.Input().Server})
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
	for i := range e.Runs {
		for _, call := range e.Runs[i].Calls {
			n.noteCall(call.Tool, call.MCP)
		}
	}
	if e.Event != nil && e.Event.Type == record.CallStarted && record.IsMCP(e.Event.Tool) {
		n.noteCall(e.Event.Tool, nil)
	}
}

func (n *MCPNames) noteCall(tool string, request *record.MCPRequest) {
	route := routeOf(tool, request)
	use := route.reachesTool() || tool == record.ReadResource || n.recorded[tool].Server != ""
	if use || route.said.Server != "" {
		n.asked.At(mcpAsk{route, use})
	}
}

// A serverIndex answers questions about one server without a walk over all tools.
// Its maps are by ServerKey.
type serverIndex struct {
	called, declares map[string]bool
	anyCalled        bool // a resource was read from a server that is not known
	// unresolved counts the declared tools of unknown server that each may serve.
	unresolved map[string]int
}

func (n *MCPNames) indexed() *serverIndex {
	if n.index != nil {
		return n.index
	}
	x := &serverIndex{called: map[string]bool{}, declares: map[string]bool{}, unresolved: map[string]int{}}
	proxiedTools := map[string]bool{} // of unknown server
	for _, ask := range n.asked.Keys {
		var keys []string
		switch known := n.resolveCall(ask.mcpRoute).Server; {
		case !ask.use:
		case known != "":
			keys = []string{ServerKey(known)}
		case ask.name == record.ReadResource:
			x.anyCalled = true
		case ask.proxied:
			keys, proxiedTools[ask.said.Tool] = leadingKeys(ask.said.Tool, "_"), true
		default:
			keys = keysInName(ask.name)
		}
		for _, key := range keys {
			x.called[key] = true
		}
	}
	for id := range n.tools {
		x.called[id.Server] = x.called[id.Server] || proxiedTools[id.Tool]
	}
	for _, tool := range n.declared.Keys {
		for _, key := range n.ServersOf(tool) {
			x.declares[key] = true
			if n.Resolve(tool).Server == "" {
				x.unresolved[key]++
			}
		}
	}
	n.index = x
	return x
}

// keysInName lists the ServerKeys that Pi's name for a tool can be split into.
func keysInName(tool string) []string {
	if rest, ok := strings.CutPrefix(tool, record.MCPPrefix); ok {
		return leadingKeys(rest, "__")
	}
	return nil
}

// Called reports whether any entry called a tool of the server or read one of
// its resources, answered or not. A call whose server is unknown counts for each
// server that it may have gone to, so false means that the server went unused.
func (n *MCPNames) Called(server string) bool {
	x := n.indexed()
	return server != "" && (x.anyCalled || x.called[ServerKey(server)])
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
		note(n.resolveCall(ask.mcpRoute).Server)
	}
	return slices.Sorted(maps.Values(names))
}

// ServersOf is the ServerKey of a tool's server, or of each that it may be when the
// name can be split in several ways.
func (n *MCPNames) ServersOf(tool string) []string {
	if known := n.Resolve(tool).Server; known != "" {
		return []string{ServerKey(known)}
	}
	return keysInName(tool)
}

// Declares reports whether any declared tool may be the server's.
func (n *MCPNames) Declares(server string) bool { return n.indexed().declares[ServerKey(server)] }

// LikelyServer names a tool's server. Where that is unknown, it takes the longest start that
// the name shares with every such tool of the same first word.
func (n *MCPNames) LikelyServer(tool string) (server string) {
	if known := n.Resolve(tool).Server; known != "" {
		return known
	}
	words := strings.Split(strings.TrimPrefix(tool, record.MCPPrefix), "__")
	for length := len(words) - 1; length > 0; length-- {
		server = strings.Join(words[:length], "__")
		if sharing := n.indexed().unresolved; sharing[ServerKey(server)] >= sharing[ServerKey(words[0])] {
			break
		}
	}
	return server
}

// ServerTool identifies the server's tool that a call went to, given what the call
// recorded. It is false for a call to no such tool.
func (n *MCPNames) ServerTool(tool string, said *record.MCPRequest) (MCPIdentity, bool) {
	route := routeOf(tool, said)
	if !route.reachesTool() && n.recorded[tool].Server == "" {
		return MCPIdentity{}, false
	}
	return n.resolveCall(route), true
}

// IsProxy reports whether a tool passed any call on to another.
func (n *MCPNames) IsProxy(tool string) bool {
	return slices.ContainsFunc(n.asked.Keys, func(ask mcpAsk) bool { return ask.proxied && ask.name == tool })
}

// HowToDeclare tells the author of servers that have no tool declared why, and what to do. It is empty if there are none.
func HowToDeclare(servers []string) string {
	if len(servers) == 0 {
		return ""
	}
	return "No tool of " + strings.Join(servers, ", ") + " is declared, so no schema is recorded: by default Pi reaches a server through codemode. " +
		`To declare its tools, set "exposure": "direct" on it in mcp.json and run Pi again.`
}
