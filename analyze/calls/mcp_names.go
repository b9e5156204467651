package calls

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"piscope/analyze"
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
func (n *MCPNames) Add(e *record.Entry) {
	n.noteCalls(e)
	if e.Prompt != nil {
		for _, s := range e.Prompt.Sections {
			for _, server := range s.Servers {
				n.learn(server, false)
			}
		}
		for _, t := range e.Prompt.ToolsAdded {
			if record.IsMCP(t.Name) {
				n.declared.At(t.Name)
			}
		}
	}
	// The proxy tool echoes a mistyped server in its failures, so they prove nothing.
	if e.MCP == nil || e.MCP.Server == "" || e.MCP.Error != "" {
		return
	}
	key := n.learn(e.MCP.Server, true)
	n.tools[MCPIdentity{key, e.MCP.Tool}] = true
	if record.IsMCP(e.Tool) {
		id := MCPIdentity{e.MCP.Server, e.MCP.Tool}
		if old, seen := n.recorded[e.Tool]; seen && old.Server != id.Server && ServerKey(old.Server) != key {
			id = MCPIdentity{}
		}
		n.recorded[e.Tool] = id
	}
}

// End does nothing: names hold across sessions.
func (*MCPNames) End(*record.Session) {}

func (n *MCPNames) learn(server string, recorded bool) (key string) {
	if n.servers == nil {
		n.servers, n.recorded, n.tools = map[string]serverSpelling{}, map[string]MCPIdentity{}, map[MCPIdentity]bool{}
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
	rest, ok := strings.CutPrefix(name, record.MCPPrefix)
	if !ok {
		return unknown
	}
	if id, seen := n.recorded[name]; seen {
		if id.Server == "" {
			return unknown
		}
		return n.named(name, id)
	}
	switch id, count := n.explain(rest, "__"); {
	case count == 1:
		return id
	case count > 1:
		return unknown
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
	for key, server := range n.servers {
		if tool, ok := cutServer(name, key+separator); ok {
			id, count = MCPIdentity{server.name, tool}, count+1
		}
	}
	return id, count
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
	if id.Tool == "" {
		id.Tool, _ = cutServer(name, record.MCPPrefix+ServerKey(id.Server)+"__")
	}
	return MCPIdentity{n.spelled(id.Server), id.Tool}
}

// resolveCall identifies a call to the named tool, given what the call itself recorded.
func (n *MCPNames) resolveCall(name string, said MCPIdentity) MCPIdentity {
	switch {
	case name == record.ProxyTool:
		return n.resolveProxied(said)
	case said.Server != "":
		return n.named(name, said)
	}
	return n.Resolve(name)
}

// resolveProxied allows for the proxy tool's arguments, which may spell a tool
// as server_tool and leave the server out.
func (n *MCPNames) resolveProxied(said MCPIdentity) MCPIdentity {
	said.Tool = cmp.Or(said.Tool, record.ProxyTool)
	if said.Server == "" {
		id, count := n.explain(said.Tool, "_")
		if count != 1 {
			return said
		}
		said.Server = id.Server
	}
	key := ServerKey(said.Server)
	if short, ok := cutServer(said.Tool, key+"_"); ok && n.tools[MCPIdentity{key, short}] && !n.tools[MCPIdentity{key, said.Tool}] {
		said.Tool = short
	}
	return MCPIdentity{n.spelled(said.Server), said.Tool}
}
