package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

const noMCPCalls = "No call to an MCP server's tool was recorded."

// MCP lays out servers, their tools, and the requests that are not tool calls.
// CSV has a row for each tool.
func MCP(r analyze.MCPResult) View {
	servers := r.Servers
	if r.UnknownServer != nil {
		servers = append(slices.Clip(servers), *r.UnknownServer)
	}
	tools := mcpTools(r.Tools)
	v := View{Title: "MCP", CSV: tools}
	v.Add(mcpServers(r, servers), mcpOffers(servers), tools, limited(len(r.Tools), r.ToolCount), mcpRequests(r.Requests))
	v.Add(mcpNotes(r)...)
	return v
}

func mcpServerName(name string) Cell {
	if name == "" {
		return Unknown()
	}
	return Text(name)
}

func mcpServerColumn() Column { return Column{Name: "Server", Fit: CutEnd, Max: 24} }

func mcpServers(r analyze.MCPResult, servers []analyze.MCPServer) *Table {
	t := &Table{Columns: append([]Column{mcpServerColumn()}, callColumns()...), Top: screenful, More: showAll, Empty: noMCPCalls}
	for _, s := range servers {
		t.Add(append([]Cell{mcpServerName(s.Name)}, mcpCallCells(s.CallStats)...)...)
	}
	if len(servers) > 1 {
		t.Total = append([]Cell{Text("Total")}, mcpCallCells(r.CallStats)...)
	}
	return t
}

// mcpCallCells leaves rate and durations blank where nothing ran: they are not unknown.
func mcpCallCells(s analyze.CallStats) []Cell {
	cells := callCells(s)
	for i, c := range cells {
		if s.Calls == 0 && c.kind == kindUnknown {
			cells[i] = Blank()
		}
	}
	return cells
}

func mcpSchema(u analyze.MCPUse) Cell {
	if u.SchemaTokens == nil {
		return Blank()
	}
	return Tokens(*u.SchemaTokens).Estimate()
}

func mcpOffers(servers []analyze.MCPServer) *Table {
	t := &Table{Heading: "How servers were reached", Top: screenful, More: showAll, Columns: []Column{
		mcpServerColumn(), {Name: "Reach", Fit: Wrap}, {Name: "Declared"}, {Name: "Never called"}, {Name: "Schemas"}, {Name: "At once"},
	}}
	for _, s := range servers {
		atOnce := Maybe(s.Concurrency, func(n int) Cell { c := Int(n); c.mark = "≥"; return c })
		if s.Calls == 0 {
			atOnce = Blank()
		}
		t.Add(mcpServerName(s.Name), Text(strings.Join(s.Reach, ", ")), dimZero(int64(s.Declared)), dimZero(int64(s.NeverCalled)),
			mcpSchema(s.MCPUse), atOnce)
	}
	return t
}

func mcpTools(tools []analyze.MCPTool) *Table {
	stats := callColumns()
	for i, c := range stats { // leave room for the names
		if c.Drop > 0 && c.Key != "p50Ms" {
			stats[i].Only = CSVOnly
		}
	}
	t := &Table{Heading: "Tools", Top: screenful, More: showAll, Columns: slices.Concat(
		[]Column{mcpServerColumn(), {Name: "Tool", Fit: CutEnd, Max: 40}}, stats,
		[]Column{{Key: "concurrencyAtLeast", Only: CSVOnly}, {Name: "Schema", Key: "schemaTokens"}, {Name: "Reach", Fit: Wrap, Drop: 1}})}
	for _, tool := range tools {
		t.Add(slices.Concat([]Cell{mcpServerName(orZero(tool.Server)), Text(tool.Name)}, mcpCallCells(tool.CallStats),
			[]Cell{Maybe(tool.Concurrency, Int), mcpSchema(tool.MCPUse), Text(strings.Join(tool.Reach, ", "))})...)
	}
	return t
}

func mcpRequests(requests []analyze.MCPRequests) *Table {
	t := &Table{Heading: "Other requests, not counted above", Columns: append([]Column{{Name: "Request", Fit: CutEnd, Max: 32}}, callColumns()...)}
	for _, r := range requests {
		t.Add(append([]Cell{Text(r.Kind)}, callCells(r.CallStats)...)...)
	}
	return t
}

func mcpNotes(r analyze.MCPResult) []Block {
	var notes []Block
	var unused, tokens int64
	for _, s := range append(slices.Clip(r.Servers), orZero(r.UnknownServer)) {
		unused, tokens = unused+int64(s.NeverCalled), tokens+s.NeverCalledTokens
	}
	if unused > 0 {
		notes = append(notes, Note{Text: fmt.Sprintf("Declared but never called: %s, with %s tokens of schema. A declared tool is sent with every request.",
			Plural(unused, "tool"), Tokens(tokens).Estimate())})
	}
	if n := len(r.Unresolved); n > 0 {
		notes = append(notes, Note{Text: "? is an unknown server: nothing recorded settles it for " + Plural(int64(n), "tool name") + ".", Tone: Dim})
	}
	return append(notes, mcpCaveats(r)...)
}

func mcpCaveats(r analyze.MCPResult) []Block {
	var notes []Block
	if r.UpperBounds > 0 {
		notes = append(notes, Note{Text: "≤ marks an upper bound: the time from a call to its result, with any wait for approval.", Tone: Dim})
	}
	if r.IncompleteLists > 0 {
		notes = append(notes, Note{Text: Plural(r.IncompleteLists, "script") + " left an incomplete list of nested calls, so counts may be low."})
	}
	return notes
}

// MCPCalls lists single calls.
func MCPCalls(r analyze.MCPResult) View {
	t := &Table{Top: screenful, Tail: true, More: showAll, Empty: noMCPCalls, Columns: []Column{
		{Name: "Time", Drop: 1}, mcpServerColumn(), {Name: "Tool", Fit: CutEnd, Max: 40}, {Name: "Status"},
		{Name: "Duration", Key: "durationMs"}, {Key: "timing", Only: CSVOnly},
		{Name: "Id", Fit: CutStart, Max: 14}, {Name: "Parent", Key: "parentId", Fit: CutStart, Max: 12},
		{Key: "file", Only: CSVOnly}, {Key: "line", Only: CSVOnly},
	}}
	for _, c := range r.CallList {
		duration, status := Maybe(c.Duration, Duration), Text(string(c.Status))
		if c.Timing == analyze.UpperBound {
			duration = duration.AtMost()
		}
		if c.Status == record.CallOK {
			status = status.Tone(Dim)
		}
		t.Add(Time(orZero(c.Time)), mcpServerName(orZero(c.Server)), Text(c.Tool), status, duration, Text(string(c.Timing)),
			Text(c.ID), optional(c.ParentID), Text(c.File), Int(c.Line))
	}
	v := View{Title: "MCP calls"}
	v.Add(t, limited(len(r.CallList), int(r.Calls)))
	v.Add(mcpCaveats(r)...)
	return v
}
