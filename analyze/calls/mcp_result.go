package calls

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// MCPUse is how a tool, or the tools of a server, were offered and used.
type MCPUse struct {
	// Concurrency is a lower bound on the calls that ran at once. It is nil
	// unless recorded durations prove an overlap.
	Concurrency *int `json:"concurrencyAtLeast"`
	// Reach holds those of "declared", "search", "on demand", "codemode", "script" and "proxy" that apply.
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
	// NeverCalled is how many of those had no call, and NeverCalledTokens the size
	// of those among them that were sent. Codemode withheld the rest.
	NeverCalled         int   `json:"neverCalled"`
	NeverCalledTokens   int64 `json:"neverCalledTokens"`
	NeverCalledWithheld int   `json:"-"`
	// Offered is set if a prompt lists the server.
	Offered bool `json:"-"`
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
	Timing   work.Timing       `json:"timing"`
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
	r := MCPResult{Stats: g.total.result(0), Concurrency: g.total.concurrency(m.windows), IncompleteLists: m.incomplete, Tallied: m.summaryCount.calls}
	m.addTo(&r.Stats)
	var servers analyze.Table[string, MCPServer]
	for key, s := range g.servers.All {
		*servers.At(key) = MCPServer{Name: m.bounded(s.name), Stats: s.result(0), MCPUse: s.use(m.windows), Offered: s.offered}
		for _, wrapper := range s.wrappers {
			servers.At(key).addTool(wrapper)
		}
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
	if t.stats.Calls > 0 {
		return
	}
	s.NeverCalled++
	if t.withheld {
		s.NeverCalledWithheld++
	} else {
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
	add("codemode", g.stats.Nested > g.scripted)
	add("script", g.scripted > 0)
	add("proxy", g.proxied > 0)
	add("on demand", g.offered && u.Reach == nil) // listed in the prompt, and nothing more
	return u
}
