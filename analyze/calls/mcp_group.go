package calls

import (
	"cmp"
	"math"

	"piscope/analyze"
	"piscope/tokenize"
)

// A mcpGroup is a tool or a server while a result is put together.
type mcpGroup struct {
	mcpTally
	name                        string
	declared, searched, offered bool
	tokens                      *int64
	withheld                    bool        // of a tool: no request held its declaration
	wrappers                    []*mcpGroup // of a server
}

// mcpGroups is everything with its identity settled.
type mcpGroups struct {
	total    mcpTally
	servers  analyze.Table[string, mcpGroup]      // by ServerKey; empty for unknown
	tools    analyze.Table[MCPIdentity, mcpGroup] // with a ServerKey for Server
	wrappers analyze.Table[string, mcpGroup]      // by Pi's name
	requests analyze.Table[string, callTally]
	list     []MCPCall
}

func (g *mcpGroups) server(name string) *mcpGroup {
	s := g.servers.At(ServerKey(name))
	s.name = cmp.Or(s.name, name)
	return s
}

func (g *mcpGroups) tool(id MCPIdentity) *mcpGroup {
	return g.tools.At(MCPIdentity{ServerKey(id.Server), id.Tool})
}

func (m *MCP) group() *mcpGroups {
	g := new(mcpGroups)
	for _, name := range m.offered.Keys {
		if name != "" && (m.Only == nil || m.Only.HasServer(name)) {
			g.server(m.Names.spelled(name)).offered = true
		}
	}
	for name, d := range m.declared.All {
		if id := m.Names.Resolve(name); m.selects(mcpRoute{name: name}, id) {
			s, t := g.server(id.Server), g.wrappers.At(name)
			if m.Names.IsWrapper(name) {
				s.wrappers = append(s.wrappers, t)
			} else {
				t = g.tool(id)
			}
			s.declare(d)
			t.declare(d)
			t.withheld = d.sized && !m.sent[name]
			if d.sized { // two spellings of one tool are one schema
				t.tokens = new(max(analyze.OrZero(t.tokens), int64(tokenize.FromUnits(d.units))))
			}
		}
	}
	m.groupCalls(g)
	return g
}

func (m *MCP) selects(r mcpRoute, id MCPIdentity) bool {
	if m.Only == nil {
		return true
	}
	_, ok := m.Only.nameOfMCP(r, id)
	return ok
}

func (g *mcpGroup) declare(d *mcpDeclaration) {
	g.declared, g.searched = g.declared || d.declared, g.searched || d.searched
}

func (m *MCP) groupCalls(g *mcpGroups) {
	ids := make(map[*mcpTarget]MCPIdentity, len(m.targets.Keys))
	for _, t := range m.targets.All {
		ids[t] = m.Names.resolveCall(t.mcpRoute)
	}
	for i := range m.calls {
		c := &m.calls[i]
		if kind := c.target.request; kind != "" {
			if m.Only == nil || m.Only.HasServer(c.target.said.Server) || m.Only.Has(c.target.name) {
				g.requests.At(kind).add(c.Outcome)
			}
			continue
		}
		id := ids[c.target]
		if id.Server == "" && !c.target.reachesTool() || !m.selects(c.target.mcpRoute, id) {
			continue
		}
		s := g.server(id.Server)
		g.total.count(c, m.windows)
		s.count(c, m.windows)
		g.tool(id).count(c, m.windows)
		if m.Names.IsWrapper(c.target.name) {
			g.wrappers.At(c.target.name).count(c, m.windows)
		}
		if m.listCalls {
			row := m.list[i]
			row.Server, row.Tool = analyze.Known(s.name), id.Tool
			g.list = append(g.list, row)
		}
	}
}

// clockSlack, in ms, covers the rounding of a duration or of a window.
const clockSlack = 1

// An overlap sums up calls that all ran within one window.
type overlap struct {
	total   float64
	long    int  // calls longer than half the window, which all span its middle
	suspect bool // a call outlasts the window, so the clocks disagree
}

func (o *overlap) add(duration, window float64) {
	duration, window = max(duration-clockSlack, 0), window+clockSlack
	o.total += duration
	o.suspect = o.suspect || duration > window
	if duration > window/2 {
		o.long++
	}
}

// atLeast is how many of the calls must have been running at one moment.
func (o *overlap) atLeast(window float64) int {
	if o.suspect {
		return 0
	}
	return max(o.long, int(math.Ceil(o.total/(window+clockSlack))))
}

// A mcpTally sums up the calls of a tool, a server or everything.
type mcpTally struct {
	callTally
	overlaps analyze.Table[int, overlap] // by window
	// proxied calls were passed on by a tool, and scripted ones by an extension's script.
	proxied, scripted int64
}

func (t *mcpTally) count(c *mcpCall, windows []float64) {
	t.add(c.Outcome)
	if c.window != noWindow {
		t.overlaps.At(c.window).add(c.Duration, windows[c.window])
	}
	switch route := c.target; {
	case route.proxied && c.Nested && route.name == route.said.Tool:
		t.scripted++
	case route.proxied:
		t.proxied++
	}
}

// concurrency is nil unless some calls provably overlapped.
func (t *mcpTally) concurrency(windows []float64) *int {
	most := 0
	for i, o := range t.overlaps.All {
		most = max(most, o.atLeast(windows[i]))
	}
	if most < 2 {
		return nil
	}
	return &most
}
