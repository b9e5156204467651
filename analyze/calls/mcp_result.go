package calls

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/tokenize"
)

// MCPUse is how a tool, or the tools of a server, were offered and used.
type MCPUse struct {
	// Concurrency is a lower bound on the calls that ran at once. It is nil
	// unless recorded durations prove an overlap.
	Concurrency *int `json:"concurrencyAtLeast"`
	// Reach holds those of "declared", "search", "on demand", "codemode" and "proxy" that apply.
	Reach []string `json:"reach"`
	// SchemaTokens is an estimate from the latest declarations, nil without any.
	SchemaTokens *int64 `json:"schemaTokens"`
}

// An MCPServer sums up the tools of one server.
type MCPServer struct {
	Name string `json:"name" null:"zero"`
	Stats
	MCPUse
	// Declared counts the tools put before the model, by a search or otherwise.
	Declared int `json:"declared"`
	// NeverCalled is how many of those had no call, and NeverCalledTokens their size.
	NeverCalled       int   `json:"neverCalled"`
	NeverCalledTokens int64 `json:"neverCalledTokens"`
}

// An MCPTool is a tool that was declared or called.
type MCPTool struct {
	Server *string `json:"server"`
	Name   string  `json:"name"`
	Stats
	MCPUse
}

// MCPRequests sums up one kind of resource, search or status request.
type MCPRequests struct {
	Kind string `json:"kind"`
	Stats
}

// An MCPCall is one call to a server's tool.
type MCPCall struct {
	ID       string            `json:"id"`
	ParentID *string           `json:"parentId"`
	Server   *string           `json:"server"`
	Tool     string            `json:"tool"`
	Status   record.CallStatus `json:"status"`
	Duration *float64          `json:"durationMs"`
	Timing   Timing            `json:"timing"`
	Time     *int64            `json:"timestamp"`
	record.Position
}

// MCPResult is the calls to servers' tools: direct, nested or through the proxy
// tool. Servers and tools come most called first.
type MCPResult struct {
	Stats
	Concurrency *int        `json:"concurrencyAtLeast"`
	Servers     []MCPServer `json:"servers"`
	// Unresolved names the tools whose server is unknown. UnknownServer sums
	// them up, so that it and Servers add up to the whole.
	Unresolved    []string   `json:"unresolved"`
	UnknownServer *MCPServer `json:"unknownServer"`
	ToolCount     int        `json:"toolCount"`
	Tools         []MCPTool  `json:"tools"`
	// Tallied is the calls that are under no server, as their file only counts them.
	Tallied int64 `json:"tallied"`
	// Requests are in no other count.
	Requests []MCPRequests `json:"requests"`
	// IncompleteLists counts scripts, of any server, that may have made more calls than they list.
	IncompleteLists int64 `json:"incompleteLists"`
	// CallList is the latest calls, oldest first, if they were asked for.
	CallList []MCPCall `json:"callList"`
}

// A mcpGroup is a tool or a server while a result is put together.
type mcpGroup struct {
	mcpTally
	name                        string
	declared, searched, offered bool
	tokens                      *int64
}

// mcpGroups is everything with its identity settled.
type mcpGroups struct {
	total    mcpTally
	servers  analyze.Table[string, mcpGroup]      // by ServerKey; empty for unknown
	tools    analyze.Table[MCPIdentity, mcpGroup] // with a ServerKey for Server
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
		if id := m.Names.Resolve(name); m.selects(name, id) {
			g.server(id.Server).declare(d)
			t := g.tool(id)
			t.declare(d)
			if d.sized { // two spellings of one tool are one schema
				t.tokens = new(max(analyze.OrZero(t.tokens), int64(tokenize.FromUnits(d.units))))
			}
		}
	}
	m.groupCalls(g)
	return g
}

func (m *MCP) selects(tool string, id MCPIdentity) bool {
	if m.Only == nil {
		return true
	}
	_, ok := m.Only.nameOfMCP(tool, id)
	return ok
}

func (g *mcpGroup) declare(d *mcpDeclaration) {
	g.declared, g.searched = g.declared || d.declared, g.searched || d.searched
}

func (m *MCP) groupCalls(g *mcpGroups) {
	ids := make(map[*mcpTarget]MCPIdentity, len(m.targets.Keys))
	for _, t := range m.targets.All {
		ids[t] = m.Names.resolveCall(t.name, t.said)
	}
	for i := range m.calls {
		c := &m.calls[i]
		if kind := c.target.request; kind != "" {
			if m.Only == nil || m.Only.HasServer(c.target.said.Server) || m.Only.Has(c.target.name) {
				g.requests.At(kind).add(c.asCall())
			}
			continue
		}
		id := ids[c.target]
		if !m.selects(c.target.name, id) {
			continue
		}
		s := g.server(id.Server)
		g.total.count(c, m.windows)
		s.count(c, m.windows)
		g.tool(id).count(c, m.windows)
		if m.listCalls {
			row := m.list[i]
			row.Server, row.Tool = analyze.Known(s.name), id.Tool
			g.list = append(g.list, row)
		}
	}
}

// bounded keeps a name or an id from flooding the output.
func (m *MCP) bounded(name string) string {
	const longest = 128 // what the protocol advises for a tool's name
	if utf8.RuneCountInString(name) <= longest {
		return name
	}
	return m.Redactor.Preview(name, longest)
}

func (m *MCP) boundedOrNil(name *string) *string {
	return analyze.Known(m.bounded(analyze.OrZero(name)))
}

// Result sums up the calls. A limit above 0 caps the lists of tools and of calls, but no total.
func (m *MCP) Result(limit int) MCPResult {
	g := m.group()
	r := MCPResult{Stats: g.total.result(0), Concurrency: g.total.concurrency(m.windows), IncompleteLists: m.incomplete}
	var servers analyze.Table[string, MCPServer]
	for key, s := range g.servers.All {
		*servers.At(key) = MCPServer{Name: m.bounded(s.name), Stats: s.result(0), MCPUse: s.use(m.windows)}
	}
	for id, t := range g.tools.All {
		s := servers.At(id.Server)
		s.addTool(t)
		r.Tools = append(r.Tools, MCPTool{analyze.Known(s.Name), m.bounded(id.Tool), t.result(0), t.use(m.windows)})
		if id.Server == "" {
			r.Unresolved = append(r.Unresolved, m.bounded(id.Tool))
		}
	}
	for key, s := range servers.All {
		if key != "" {
			r.Servers = append(r.Servers, *s)
		} else if len(r.Unresolved) > 0 {
			r.UnknownServer = s
		}
	}
	for kind, t := range g.requests.All {
		r.Requests = append(r.Requests, MCPRequests{m.bounded(kind), t.result(0)})
	}
	r.sort()
	r.ToolCount, r.Tools, r.CallList = len(r.Tools), analyze.First(r.Tools, limit), m.latest(g.list, limit)
	return r
}

func (m *MCP) latest(list []MCPCall, limit int) []MCPCall {
	slices.SortStableFunc(list, func(a, b MCPCall) int { return cmp.Compare(analyze.OrZero(a.Time), analyze.OrZero(b.Time)) })
	list = list[len(list)-len(analyze.First(list, limit)):]
	for i := range list {
		c := &list[i]
		c.ID, c.ParentID, c.Server, c.Tool = m.bounded(c.ID), m.boundedOrNil(c.ParentID), m.boundedOrNil(c.Server), m.bounded(c.Tool)
	}
	return list
}

func (r *MCPResult) sort() {
	slices.Sort(r.Unresolved)
	slices.SortFunc(r.Servers, func(a, b MCPServer) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(r.Tools, func(a, b MCPTool) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(analyze.OrZero(a.Server), analyze.OrZero(b.Server)), cmp.Compare(a.Name, b.Name))
	})
	slices.SortFunc(r.Requests, func(a, b MCPRequests) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Kind, b.Kind))
	})
}

func (s *MCPServer) addTool(t *mcpGroup) {
	if t.tokens != nil {
		s.SchemaTokens = new(analyze.OrZero(s.SchemaTokens) + *t.tokens)
	}
	if !t.declared && !t.searched {
		return
	}
	s.Declared++
	if t.stats.Calls == 0 {
		s.NeverCalled++
		s.NeverCalledTokens += analyze.OrZero(t.tokens)
	}
}

func (g *mcpGroup) use(windows []float64) MCPUse {
	u := MCPUse{Concurrency: g.concurrency(windows), SchemaTokens: g.tokens}
	add := func(way string, applies bool) {
		if applies {
			u.Reach = append(u.Reach, way)
		}
	}
	add("declared", g.declared)
	add("search", g.searched)
	add("codemode", g.stats.Nested > 0)
	add("proxy", g.proxied > 0)
	add("on demand", g.offered && u.Reach == nil) // listed in the prompt, and nothing more
	return u
}
