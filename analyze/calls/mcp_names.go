package calls

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// An MCPIdentity is a tool as its server knows it. Server is empty if unknown.
type MCPIdentity struct{ Server, Tool string }

// MCPNames tells which server is behind a tool's name. It learns from every
// entry, copied and filtered ones too, so ask it only after the scan. The zero
// value is ready.
type MCPNames struct {
	servers  map[string]serverSpelling       // by ServerKey
	recorded map[string]MCPIdentity          // by Pi's name; zero where results disagree
	tools    map[MCPIdentity]bool            // recorded tools, with a ServerKey for Server
	declared analyze.Table[string, struct{}] // Pi's names
	asked    analyze.Table[mcpAsk, struct{}]
	wrappers map[string]bool // by Pi's name
	proxied  map[string]bool // by ServerKey
	index    *serverIndex    // nil until asked for, and after each Add
}

// An mcpRoute is what one call says of where it went.
type mcpRoute struct {
	name    string // Pi's name for the tool that was called
	said    MCPIdentity
	proxied bool // the name is not that of the tool in said
}

func routeOf(tool string, request *record.MCPRequest) mcpRoute {
	said := analyze.OrZero(request)
	return mcpRoute{tool, MCPIdentity{said.Server, said.Tool}, request.Proxied()}
}

// reachesTool reports whether the call alone shows that it was bound for a server's tool.
func (r mcpRoute) reachesTool() bool {
	return r.proxied || record.IsMCP(r.name) || r.said.Server != "" && r.name != record.ProxyTool && !record.IsResourceTool(r.name)
}

type serverSpelling struct {
	name     string
	recorded bool // the server's own spelling, which a prompt's list does not keep
}

// ServerKey spells a name as Pi does inside the name of a tool.
func ServerKey(name string) string {
	odd := func(r rune) bool {
		digit, lower, upper := r >= '0' && r <= '9', r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z'
		return r != '_' && !digit && !lower && !upper
	}
	if !strings.ContainsFunc(name, odd) {
		return name
	}
	var key strings.Builder
	for _, r := range name {
		if odd(r) {
			key.WriteString("__"[:utf16.RuneLen(r)])
		} else {
			key.WriteRune(r)
		}
	}
	return key.String()
}

// SameServer reports whether two names spell one server. An empty name is none.
func SameServer(a, b string) bool { return a != "" && ServerKey(a) == ServerKey(b) }

// Add learns from a prompt's lists of servers, from calls and from a result's details.
func (n *MCPNames) Add(e *work.Step) {
	n.index = nil
	n.noteCalls(e)
	if e.Prompt != nil {
		for _, s := range e.Prompt.Sections {
			for _, server := range s.Servers {
				n.learn(server, false)
			}
		}
		for _, server := range e.Prompt.ProxiedServers {
			key := n.learn(server, true)
			n.proxied[key] = true
		}
		for i := range e.Prompt.ToolsAdded {
			n.declare(&e.Prompt.ToolsAdded[i])
		}
	}
	// The proxy tool echoes a mistyped server in its failures, so they prove nothing.
	if e.MCP == nil || e.MCP.Server == "" || e.Tool == record.ProxyTool && e.MCP.Error != "" && e.MCP.Error != record.ToolFailed {
		return
	}
	key := n.learn(e.MCP.Server, true)
	n.tools[MCPIdentity{key, e.MCP.Tool}] = true
	id := MCPIdentity{e.MCP.Server, e.MCP.Tool}
	if route := routeOf(e.Tool, e.MCP); route.reachesTool() && !route.proxied {
		n.record(e.Tool, id)
	}
	if e.MCP.Alias != "" {
		n.record(e.MCP.Alias, id)
	}
}

func (n *MCPNames) declare(t *record.ToolDecl) {
	if t.IsMCP() {
		n.declared.At(t.Name)
	}
	if t.Server == "" {
		return
	}
	n.learn(t.Server, true)
	n.wrappers[t.Name] = t.Wrapper
	if _, seen := n.recorded[t.Name]; !seen {
		n.record(t.Name, MCPIdentity{Server: t.Server})
	}
}

// record notes what a name stands for. A failure may leave the tool out.
func (n *MCPNames) record(name string, id MCPIdentity) {
	old, seen := n.recorded[name]
	id.Tool = cmp.Or(id.Tool, old.Tool)
	if seen && !SameServer(old.Server, id.Server) {
		id = MCPIdentity{}
	}
	n.recorded[name] = id
}

// Proxied reports whether an extension, and not Pi, connects to the server.
func (n *MCPNames) Proxied(server string) bool { return n.proxied[ServerKey(server)] }

// IsWrapper reports whether a tool only passes calls on to those of its server.
func (n *MCPNames) IsWrapper(tool string) bool { return n.wrappers[tool] }

// End does nothing: names hold across sessions.
func (*MCPNames) End(*record.Session) {}

func (n *MCPNames) learn(server string, recorded bool) (key string) {
	if n.servers == nil {
		n.servers, n.recorded, n.tools = map[string]serverSpelling{}, map[string]MCPIdentity{}, map[MCPIdentity]bool{}
		n.wrappers, n.proxied = map[string]bool{}, map[string]bool{}
	}
	key = ServerKey(server)
	old, seen := n.servers[key]
	betterSpelling := !seen || recorded && !old.recorded
	if server != "" && betterSpelling {
		n.servers[key] = serverSpelling{server, recorded}
	}
	return key
}

// spelled gives every spelling of a server the same name.
func (n *MCPNames) spelled(server string) string {
	return cmp.Or(n.servers[ServerKey(server)].name, server)
}

// Resolve identifies a tool by Pi's name for it: from a result that recorded
// it, else by the one known server that explains it, else by the one way to
// split it. Failing those, Server is empty and Tool is the name.
func (n *MCPNames) Resolve(name string) MCPIdentity {
	unknown := MCPIdentity{Tool: name}
	if id, seen := n.recorded[name]; seen {
		if id.Server == "" {
			return unknown
		}
		return n.named(name, id)
	}
	rest, ok := strings.CutPrefix(name, record.MCPPrefix)
	if !ok {
		return unknown
	}
	switch id, count := n.explain(rest, "__"); {
	case count == 1:
		return id
	case count > 1:
		return unknown
	}
	if id, count := n.explain(rest, "_"); count == 1 && !strings.Contains(rest, "__") {
		return id
	}
	server, tool, _ := strings.Cut(rest, "__")
	if server == "" || tool == "" || strings.LastIndex(rest, "__") != len(server) ||
		ServerKey(server) != strings.ReplaceAll(server, "-", "_") {
		return unknown
	}
	return MCPIdentity{server, tool}
}

// explain counts the known servers that a name starts with, and gives one.
func (n *MCPNames) explain(name, separator string) (id MCPIdentity, count int) {
	for _, key := range leadingKeys(name, separator) {
		if server, known := n.servers[key]; known {
			id, count = MCPIdentity{server.name, name[len(key)+len(separator):]}, count+1
		}
	}
	return id, count
}

// leadingKeys lists each ServerKey that a name starts with, before a separator and more.
func leadingKeys(name, separator string) (keys []string) {
	const longest = 256 // providers refuse far shorter names of tools
	for i := 1; i+len(separator) < len(name) && i <= longest; i++ {
		if ServerKey(name[i:i+len(separator)]) != separator {
			continue
		}
		if key := ServerKey(name[:i]); len(key) == i {
			keys = append(keys, key)
		}
	}
	return keys
}

// cutServer removes a prefix that is spelled as a ServerKey.
func cutServer(name, prefix string) (tool string, ok bool) {
	if len(name) <= len(prefix) || ServerKey(name[:len(prefix)]) != prefix {
		return name, false
	}
	return name[len(prefix):], true
}

// named completes the identity of a call that recorded its server.
func (n *MCPNames) named(name string, id MCPIdentity) MCPIdentity {
	if other := n.recorded[name]; id.Tool == "" && SameServer(other.Server, id.Server) {
		id.Tool = other.Tool
	}
	key := ServerKey(id.Server)
	for _, prefix := range []string{record.MCPPrefix + key + "__", record.MCPPrefix + key + "_", key + "_"} {
		if tool, ok := cutServer(name, prefix); ok && id.Tool == "" {
			id.Tool = tool
		}
	}
	return MCPIdentity{n.spelled(id.Server), cmp.Or(id.Tool, name)}
}

// resolveCall identifies the tool that a call went to.
func (n *MCPNames) resolveCall(r mcpRoute) MCPIdentity {
	switch {
	case r.proxied, r.name == record.ProxyTool:
		return n.resolveProxied(r.said)
	case r.said.Server != "":
		return n.named(r.name, r.said)
	}
	return n.Resolve(r.name)
}

// resolveProxied allows for arguments that spell a tool as server_tool, and may
// leave the server out.
func (n *MCPNames) resolveProxied(said MCPIdentity) MCPIdentity {
	said.Tool = cmp.Or(said.Tool, record.ProxyTool)
	inferred := said.Server == ""
	if inferred {
		if id := n.Resolve(said.Tool); id.Server != "" {
			return id
		}
		id, count := n.explain(said.Tool, "_")
		if count != 1 {
			return said
		}
		said.Server = id.Server
	}
	key := ServerKey(said.Server)
	if short, ok := cutServer(said.Tool, key+"_"); ok && (inferred || n.tools[MCPIdentity{key, short}]) && !n.tools[MCPIdentity{key, said.Tool}] {
		said.Tool = short
	}
	return MCPIdentity{n.spelled(said.Server), said.Tool}
}
