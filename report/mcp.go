package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/render"
)

const noMCPCalls = "No call to an MCP server's tool was recorded."

// MCP lays out servers, their tools, and the requests that are not tool calls.
// CSV has a row for each tool.
func MCP(r calls.MCPResult) render.View {
	servers := allServers(r)
	tools := mcpTools(r.Tools)
	v := render.View{Title: "MCP", CSV: tools}
	v.Add(mcpServers(r, servers), mcpOffers(servers), tools, limited(len(r.Tools), r.ToolCount), mcpRequests(r.Requests))
	addMCPNotes(&v, r)
	return v
}

func allServers(r calls.MCPResult) []calls.MCPServer {
	if r.UnknownServer == nil {
		return r.Servers
	}
	return append(slices.Clip(r.Servers), *r.UnknownServer)
}

func mcpServerName(name string) render.Cell { return render.Maybe(analyze.Known(name), render.Text) }

var mcpServerColumn = render.Column{Name: "Server", Fit: render.CutEnd, Max: 24}

func mcpServers(r calls.MCPResult, servers []calls.MCPServer) *render.Table {
	t := &render.Table{Columns: append([]render.Column{mcpServerColumn}, callColumns()...), Top: screenful, More: showAll, Empty: noMCPCalls}
	for _, s := range servers {
		t.Add(append([]render.Cell{mcpServerName(s.Name)}, mcpCallCells(s.Stats)...)...)
	}
	if len(servers) == 0 {
		t.Empty += " No server is on record in this scope."
	}
	if r.Tallied > 0 {
		t.Empty = tallied(r.Stats)
	}
	if len(servers) > 1 {
		t.Total = append([]render.Cell{render.Text("Total")}, mcpCallCells(r.Stats)...)
	}
	return t
}

// mcpCallCells leaves rate and durations blank where nothing ran: they are not unknown.
func mcpCallCells(s calls.Stats) []render.Cell {
	cells := callCells(s)
	for i, c := range cells {
		if s.Calls == 0 && c.IsUnknown() {
			cells[i] = render.Blank()
		}
	}
	return cells
}

func mcpSchema(u calls.MCPUse) render.Cell { return ifAny(u.SchemaTokens, render.Tokens).Estimate() }

func mcpOffers(servers []calls.MCPServer) *render.Table {
	t := &render.Table{Heading: "How servers were reached", Top: screenful, More: showAll, Columns: []render.Column{
		mcpServerColumn, {Name: "Reach", Fit: render.Wrap}, {Name: "Declared"}, {Name: "Never called"}, {Name: "Schemas"}, {Name: "At once"},
	}}
	for _, s := range servers {
		atOnce := render.Maybe(s.Concurrency, func(n int) render.Cell { return render.Int(n).Mark("≥") })
		if s.Calls == 0 {
			atOnce = render.Blank()
		}
		t.Add(mcpServerName(s.Name), render.Text(strings.Join(s.Reach, ", ")), dimZero(int64(s.Declared)), dimZero(int64(s.NeverCalled)),
			mcpSchema(s.MCPUse), atOnce)
	}
	return t
}

func mcpTools(tools []calls.MCPTool) *render.Table {
	stats := callColumns()
	for i, c := range stats { // leave room for the names
		if c.Drop > 0 && c.Key != "p50Ms" {
			stats[i].Only = render.CSVOnly
		}
	}
	t := &render.Table{Heading: "Tools", Top: screenful, More: showAll, Columns: slices.Concat(
		[]render.Column{mcpServerColumn, {Name: "Tool", Fit: render.CutEnd, Max: 40}}, stats,
		[]render.Column{{Key: "concurrencyAtLeast", Only: render.CSVOnly}, {Name: "Schema", Key: "schemaTokens"}, {Name: "Reach", Fit: render.Wrap, Drop: 1}})}
	for _, tool := range tools {
		t.Add(slices.Concat([]render.Cell{mcpServerName(analyze.OrZero(tool.Server)), render.Text(tool.Name)}, mcpCallCells(tool.Stats),
			[]render.Cell{render.Maybe(tool.Concurrency, render.Int), mcpSchema(tool.MCPUse), render.Text(strings.Join(tool.Reach, ", "))})...)
	}
	return t
}

func mcpRequests(requests []calls.MCPRequests) *render.Table {
	t := &render.Table{Heading: "Other calls, not counted above", Columns: append([]render.Column{{Name: "Kind", Fit: render.CutEnd, Max: 32}}, callColumns()...)}
	for _, r := range requests {
		t.Add(append([]render.Cell{render.Text(r.Kind)}, callCells(r.Stats)...)...)
	}
	return t
}

func sayUndeclared(v *render.View, servers []string) {
	if how := calls.HowToDeclare(servers); how != "" {
		v.Say(render.Dim, how)
	}
}

func addMCPNotes(v *render.View, r calls.MCPResult) {
	var undeclared []string
	for _, s := range r.Servers {
		if s.Offered && s.Declared == 0 {
			undeclared = append(undeclared, s.Name)
		}
	}
	sayUndeclared(v, undeclared)
	var unused, tokens int64
	for _, s := range append(slices.Clip(r.Servers), analyze.OrZero(r.UnknownServer)) {
		unused, tokens = unused+int64(s.NeverCalled-s.NeverCalledWithheld), tokens+s.NeverCalledTokens
	}
	if unused > 0 {
		v.Say(render.Plain, fmt.Sprintf("Declared but never called: %s, with %s tokens of schema. A declared tool is sent with every request.",
			render.Plural(unused, "tool"), render.Tokens(tokens).Estimate()))
	}
	if n := len(r.Unresolved); n > 0 {
		v.Say(render.Dim, "? is an unknown server: nothing recorded settles it for "+render.Plural(n, "tool name")+".")
	}
	addMCPCaveats(v, r)
}

func addMCPCaveats(v *render.View, r calls.MCPResult) {
	if r.UpperBounds > 0 {
		v.Say(render.Dim, "≤ marks an upper bound: the time from a call to its result, with any wait for approval.")
	}
	if r.Tallied > 0 && len(r.Servers) > 0 {
		v.Say(render.Plain, talliedNote(r.Tallied))
	}
	if r.IncompleteLists > 0 {
		v.Say(render.Plain, render.Plural(r.IncompleteLists, "script")+" left an incomplete list of nested calls, so counts may be low.")
	}
}

// MCPCalls lists single calls.
func MCPCalls(r calls.MCPResult) render.View {
	t := &render.Table{Top: screenful, Tail: true, More: showAll, Empty: noMCPCalls, Columns: []render.Column{
		{Name: "Time", Drop: 1}, mcpServerColumn, {Name: "Tool", Fit: render.CutEnd, Max: 40}, {Name: "Status"},
		{Name: "Duration", Key: "durationMs"}, {Key: "timing", Only: render.CSVOnly},
		{Name: "Id", Fit: render.CutStart, Max: 14}, {Name: "Parent", Key: "parentId", Fit: render.CutStart, Max: 12},
		{Key: "file", Only: render.CSVOnly}, {Key: "line", Only: render.CSVOnly},
	}}
	for _, c := range r.CallList {
		duration, status := render.Maybe(c.Duration, took(c.Timing == work.UpperBound)), render.Text(string(c.Status))
		if c.Status == record.CallOK {
			status = status.Tone(render.Dim)
		}
		t.Add(render.Time(analyze.OrZero(c.Time)), mcpServerName(analyze.OrZero(c.Server)), render.Text(c.Tool), status, duration, render.Text(string(c.Timing)),
			render.Text(c.ID), optional(c.ParentID), render.Text(c.File), render.Int(c.Line))
	}
	v := render.View{Title: "MCP calls"}
	v.Add(t, limited(len(r.CallList), int(r.Calls)))
	addMCPCaveats(&v, r)
	return v
}
