package calls

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// Uses tells which tools may have been called, by the agent, a script or a sub-agent. It learns
// from copied and filtered entries too, so that no filter makes a tool look unused. The zero
// value is ready.
type Uses struct {
	called map[string]bool
	// tools and servers hold when each was first offered, the latter by ServerKey.
	tools, servers map[string]int64
	runs           map[string]runReports // by key
	// hidden is the latest time of other calls that are not on record.
	hidden int64
	// prompted is set once the current session has recorded its tools.
	prompted bool
}

type runReports struct {
	listed bool // one of them shows all its calls
	latest int64
}

// Add notes the calls that an entry tells of.
func (u *Uses) Add(e *work.Step) {
	if u.called == nil {
		u.called, u.tools, u.servers, u.runs = map[string]bool{}, map[string]int64{}, map[string]int64{}, map[string]runReports{}
	}
	if e.Prompt != nil {
		u.noteOffers(e.Prompt, e.Time)
	}
	when := e.Time
	if when == 0 || !u.prompted { // anything may have been on offer
		when = math.MaxInt64
	}
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			u.called[b.Tool] = true
		}
	}
	if e.Nested != nil {
		const mostListed = 256 // Pi's limit; below it, only arguments are left out
		if !e.Nested.Complete && len(e.Nested.Calls) >= mostListed {
			u.hidden = max(u.hidden, when)
		}
		for i := range e.Nested.Calls {
			u.called[e.Nested.Calls[i].Tool] = true
		}
	}
	if e.Role == record.ToolResult && len(e.Runs) == 0 && !e.Pooled && !e.Usage.Empty() && record.ActionOf(e.Tool) == record.Delegate {
		u.hidden = max(u.hidden, when) // an agent ran, and only its spend is told
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		for _, call := range run.Calls {
			u.called[call.Tool] = true
		}
		key := cmp.Or(run.Key, run.File, e.Session.File+":"+strconv.Itoa(e.Line)+"/"+strconv.Itoa(i))
		old := u.runs[key]
		u.runs[key] = runReports{old.listed || run.CallsListed || run.Child != nil, max(old.latest, when)}
	}
}

func (u *Uses) noteOffers(p *record.PromptChange, when int64) {
	note := func(first map[string]int64, name string) {
		if old, seen := first[name]; !seen || when < old {
			first[name] = when
		}
	}
	for i := range p.ToolsAdded {
		u.prompted = true
		note(u.tools, p.ToolsAdded[i].Name)
	}
	for _, section := range p.Sections {
		for _, server := range section.Servers {
			note(u.servers, ServerKey(server))
		}
	}
	for _, server := range p.ProxiedServers {
		note(u.servers, ServerKey(server))
	}
}

// End closes a session.
func (u *Uses) End(*record.Session) { u.prompted = false }

// A Use is what some sessions tell of one tool or server.
type Use struct {
	called bool
	// offered is when it first was, and hidden the latest time of calls that are not on record, or 0.
	offered, hidden int64
}

// With adds what other sessions tell.
func (u Use) With(other Use) Use {
	return Use{u.called || other.called, min(u.offered, other.offered), max(u.hidden, other.hidden)}
}

// Possible reports whether it was called, or was on offer by the time of calls that are not on record.
func (u Use) Possible() bool { return u.called || u.hidden != 0 && u.hidden >= u.offered }

// Tool is the use of a tool, by Pi's name for it.
func (u *Uses) Tool(name string) Use { return u.use(u.called[name], u.tools, name) }

// Server is the use of an MCP server. names has seen the same entries.
func (u *Uses) Server(server string, names *MCPNames) Use {
	key := ServerKey(server)
	use := u.use(names.Called(server), u.servers, key)
	for tool, offered := range u.tools {
		if slices.Contains(names.ServersOf(tool), key) {
			use.offered = min(use.offered, offered)
		}
	}
	return use
}

func (u *Uses) use(called bool, first map[string]int64, key string) Use {
	use := Use{called, math.MaxInt64, u.hidden}
	if offered, seen := first[key]; seen {
		use.offered = offered
	}
	for _, run := range u.runs {
		if !run.listed {
			use.hidden = max(use.hidden, run.latest)
		}
	}
	return use
}
