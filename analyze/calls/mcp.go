package calls

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// MCP accumulates an MCPResult.
type MCP struct {
	summaryCount
	// Names is complete once the scan is over.
	Names MCPNames
	// Redactor masks a name before it is cut. It may be nil.
	Redactor *redact.Redactor
	// Only narrows the result. It may be nil.
	Only *Selection

	listCalls  bool
	targets    analyze.Table[mcpTarget, mcpTarget] // interned
	calls      []mcpCall                           // kept, since a later file may tell their server
	list       []MCPCall                           // parallel to calls, with listCalls
	declared   analyze.Table[string, mcpDeclaration]
	offered    analyze.Table[string, struct{}]
	loaded     map[string]bool // by a search of the current session
	sent       map[string]bool // by some prompt, which did not withhold it
	incomplete int64

	// windows holds, in ms, the span that each batch or script ran within.
	windows []float64
	batches map[int]int // index of the window, by the line of the reply
	script  int         // index of the window of the latest call with nested ones
}

// A mcpTarget is what a call says of where it went.
type mcpTarget struct {
	mcpRoute
	request string // the kind, if it is no call to a server's tool
}

type mcpCall struct {
	work.Outcome
	target *mcpTarget
	window int // noWindow if it can prove no overlap
}

const noWindow = -1

type mcpDeclaration struct {
	declared, searched bool
	sized              bool
	units              int
	time               int64 // of the declaration that units is from
}

// NewMCP returns the analysis. With listCalls its result lists single calls.
func NewMCP(r *redact.Redactor, listCalls bool) *MCP {
	return &MCP{Redactor: r, listCalls: listCalls, loaded: map[string]bool{}, sent: map[string]bool{}, batches: map[int]int{}}
}

// Needs asks for the prompt.
func (*MCP) Needs() work.Parts { return work.Prompts }

// Add notes the servers and tools that an entry names.
func (m *MCP) Add(e *work.Step) {
	m.Names.Add(e)
	for _, name := range e.Loaded {
		m.loaded[name] = true
		if e.Counted() && record.IsMCP(name) {
			m.declared.At(name).searched = true
		}
	}
	if e.Prompt == nil {
		return
	}
	for _, name := range e.Prompt.ToolsRemoved {
		delete(m.loaded, name)
	}
	if !e.Counted() {
		return
	}
	for _, s := range e.Prompt.Sections {
		for _, server := range s.Servers {
			m.offered.At(server)
		}
	}
	for _, t := range e.Prompt.ToolsAdded {
		if !t.IsMCP() {
			continue
		}
		d := m.declared.At(t.Name)
		d.searched, d.declared = d.searched || m.loaded[t.Name], d.declared || !m.loaded[t.Name]
		if !d.sized || e.Time >= d.time {
			d.sized, d.units, d.time = true, t.Units, e.Time
		}
	}
	m.noteSent(e)
}

// noteSent marks the declarations that requests hold once e has changed the prompt.
func (m *MCP) noteSent(e *work.Step) {
	change := e.Prompt
	scripts := slices.ContainsFunc(change.Sections, func(s record.Section) bool { return s.Name == record.Codemode })
	if len(m.declared.Keys) == 0 || !scripts && len(change.ToolsAdded)+len(change.ToolsRemoved) == 0 {
		return
	}
	e.Cursor.MoveTo(e.InForce)
	p := e.Cursor.Prompt()
	for _, t := range p.Tools {
		if t.IsMCP() && p.Sends(t.Name) {
			m.sent[t.Name] = true
		}
	}
}

// End takes the count of a file that lists no calls, and forgets what holds for one session only.
func (m *MCP) End(s *record.Session) {
	if m.Only == nil {
		m.add(s, func(x *record.Summary) *record.CallCount { return x.MCPCalls })
	}
	clear(m.loaded)
	clear(m.batches)
}

// Call counts a call if it concerns MCP.
func (m *MCP) Call(c *work.Call) {
	if c.Result != nil && c.Result.Nested != nil {
		m.openScript(c)
	}
	target, ok := targetOf(c)
	if !ok && !mayBeDirect(c) {
		return
	}
	interned := m.targets.At(target)
	*interned = target
	m.calls = append(m.calls, mcpCall{c.Outcome, interned, m.windowOf(c)})
	if m.listCalls {
		row := MCPCall{ID: c.ID, ParentID: analyze.Known(c.ParentID), Status: c.Status, Timing: c.Timing, Position: c.Position(), Time: analyze.Known(c.Time)}
		if c.Timing != work.Untimed {
			row.Duration = new(c.Duration)
		}
		m.list = append(m.list, row)
	}
}

// ConcernsMCP reports whether an MCPResult covers the calls to a tool.
func ConcernsMCP(tool string) bool {
	_, ok := targetOf(&work.Call{Tool: tool})
	return ok
}

func targetOf(c *work.Call) (t mcpTarget, ok bool) {
	t.mcpRoute = routeOf(c.Tool, c.MCP)
	switch {
	case c.Tool == record.ProxyTool && !t.proxied:
		t.request = record.ProxyTool + " " + cmp.Or(analyze.OrZero(c.MCP).Mode, analyze.UnknownKey)
	case c.Tool == record.ToolSearch, record.IsResourceTool(c.Tool):
		t.request = c.Tool
	}
	return t, t.request != "" || t.reachesTool()
}

// mayBeDirect reports whether a call could be to a tool named SERVER_TOOL, and have
// no details to say so. Only the whole input can tell.
func mayBeDirect(c *work.Call) bool {
	return (c.Result == nil || c.Status != record.CallOK) && strings.Contains(c.Tool, "_")
}

// openScript precedes the nested calls of c.
func (m *MCP) openScript(c *work.Call) {
	if !c.Result.Nested.Complete {
		m.incomplete++
	}
	span := c.Duration
	if c.Timing == work.Untimed {
		span = sinceAsked(c)
	}
	m.script, m.windows = len(m.windows), append(m.windows, span)
}

// sinceAsked is the time from the reply to the result, or infinite if unknown.
func sinceAsked(c *work.Call) float64 {
	if wait, ok := c.Wait(); ok {
		return wait
	}
	return math.Inf(1)
}

func (m *MCP) windowOf(c *work.Call) int {
	switch {
	case c.Timing != work.Recorded, c.Nested && m.script >= len(m.windows):
		return noWindow
	case c.Nested:
		return m.script
	case c.Batch == nil || len(c.Batch.Calls) < 2:
		return noWindow
	}
	i, seen := m.batches[c.CallLine]
	if !seen {
		i, m.windows = len(m.windows), append(m.windows, 0)
		m.batches[c.CallLine] = i
	}
	m.windows[i] = max(m.windows[i], sinceAsked(c))
	return i
}
