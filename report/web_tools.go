package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/why"
	"piscope/render"
)

// toolPart is a tool's events on a session's page, and its detail on a history's.
func (w Web) toolPart(name string) render.Link {
	if w.Single {
		return render.Part("tool", name)
	}
	return render.Part("calls", name)
}

func (w Web) errorsPart(name string, errors int64) render.Link {
	switch {
	case errors == 0 || name == "":
		return render.Link{}
	case w.Single:
		return render.Part("tool", name, "events", "failed")
	}
	return w.toolPart(name)
}

// sourcePart is zero if there is no such source.
func sourcePart(sources []why.SourceCost, kind analyze.ItemKind, name string) render.Link {
	if !slices.ContainsFunc(sources, func(s why.SourceCost) bool { return s.Kind == kind && s.Name == name }) {
		return render.Link{}
	}
	return render.Part("source", SourceTitle(kind, name))
}

// Tools lays out the calls by tool, the MCP servers and what failed. Sizes lead to the sources.
func (w Web) Tools(r calls.ToolsResult, mcp calls.MCPResult, latest []calls.FailedCall, sources []why.SourceCost) *Section {
	servers := allServers(mcp)
	if len(r.Rows)+len(servers) == 0 {
		return nil
	}
	s, v := &Section{ID: "tools", Title: "Tools"}, new(render.View)
	used := headed(toolUseTable(r), "Calls by tool", 10)
	linkColumn(used, "Tool", func(i int) render.Link { return w.toolPart(r.Rows[i].Name) })
	linkColumn(used, "Errors", func(i int) render.Link { return w.errorsPart(r.Rows[i].Name, r.Rows[i].Errors) })
	linkColumn(used, "Tokens", func(i int) render.Link { return sourcePart(sources, analyze.ToolOutput, r.Rows[i].Name) })
	r.FailureCount = cmp.Or(r.FailureCount, new(0)) // so that the note suggests no flag
	v.Add(used, partial(len(r.Rows), r.RowCount, "tools"),
		aside(strings.TrimSpace("Tokens are characters ÷ 4, and count each result once, however often it was sent. "+toolsNote(r).Text)))
	if len(servers) > 0 {
		table, offers := headed(mcpServers(mcp, servers), "MCP servers", 10), mcpOffers(servers)
		linkColumn(table, "Server", func(i int) render.Link { return render.Part("server", cmp.Or(servers[i].Name, "?")) })
		linkColumn(offers, "Schemas", func(i int) render.Link { return sourcePart(sources, analyze.MCPSchema, servers[i].Name) })
		v.Add(table, offers)
		addMCPNotes(v, mcp)
	}
	if len(r.Failures) > 0 {
		v.Add(headed(w.failures(r.Failures), "What failed", 5), partial(len(r.Failures), *r.FailureCount, "kinds of failure"), ungroupedNote(r))
	}
	s.Blocks = w.blocks(v.Blocks...)
	for _, server := range servers {
		s.Details = append(s.Details, w.server(server, mcp, r.Rows))
	}
	for _, row := range r.Rows {
		if !w.Single {
			s.Details = append(s.Details, w.tool(row, r.Failures, latest, sources))
		}
	}
	return s
}

func callsTitle(name string, s calls.Stats) string {
	return fmt.Sprintf("%s: %s, %s", name, render.Plural(s.Calls, "call"), render.Plural(s.Errors, "error"))
}

func (w Web) failures(failures []calls.Failure) *render.Table {
	t := &render.Table{Top: 5, Columns: []render.Column{
		{Name: "Tool"}, {Name: "Message", Fit: render.Wrap}, {Name: "Command or path", Fit: render.Wrap}, {Name: "Times"},
		{Name: "Sessions", Only: render.OnScreenIf(!w.Single)}, {Name: "Example"},
	}}
	for _, f := range failures {
		subject := analyze.OrZero(f.Subject)
		if subject != "" && f.Subjects > 1 {
			subject += fmt.Sprintf(" (latest of %d)", f.Subjects)
		}
		t.Add(render.Text(f.Tool).To(w.errorsPart(f.Tool, f.Count)), render.Text(f.Message), render.Text(subject), render.Count(f.Count), render.Int(f.Sessions), render.Place(f.File, f.Line))
	}
	return t
}

func (w Web) tool(row calls.ToolRow, failures []calls.Failure, latest []calls.FailedCall, sources []why.SourceCost) Detail {
	v, errors := new(render.View), new(render.Dialogue)
	kinds := w.failures(only(failures, func(f calls.Failure) bool { return f.Tool == row.Name }))
	kinds.Columns[0].Only = render.CSVOnly
	v.Add(kinds)
	for _, f := range only(latest, func(f calls.FailedCall) bool { return f.Tool == row.Name }) {
		errors.Heading = []render.Cell{render.Text("Latest errors")}
		head := []render.Cell{render.Place(f.File, f.Line), render.Text(f.Tool + " failed").Tone(render.Bad), render.Time(f.Time)}
		if w.Detail && f.Said == "" {
			head = append(head, render.Text("it has no text, or that was withdrawn").Tone(render.Dim))
		}
		errors.Passages = append(errors.Passages, evidenceOf(head, f))
	}
	v.Add(errors)
	if len(errors.Passages) > 0 && !w.Detail {
		v.Say(render.Dim, "`piscope report --detail` includes what they said, masked.")
	}
	costliest := func(kind analyze.ItemKind, what string) {
		if link := sourcePart(sources, kind, row.Name); link.Part != nil {
			v.Add(render.Note{Text: "The costliest of its " + what, Link: link})
		}
	}
	costliest(analyze.ToolOutput, "results")
	costliest(analyze.CallArguments, "arguments")
	return Detail{"calls", row.Name, callsTitle(row.Name, row.Stats), w.blocks(v.Blocks...)}
}

func evidenceOf(head []render.Cell, f calls.FailedCall) render.Passage {
	return render.Passage{Head: head, Text: render.Prose{Text: strings.TrimSpace(tried(f.Tool, f.Subject) + "\n" + f.Said), Code: true}}
}

func (w Web) server(s calls.MCPServer, r calls.MCPResult, rows []calls.ToolRow) Detail {
	tools := only(r.Tools, func(t calls.MCPTool) bool { return analyze.OrZero(t.Server) == s.Name })
	t := headed(mcpTools(tools), "", 10)
	t.Columns[0].Only = render.CSVOnly
	var proxied render.Note
	linkColumn(t, "Errors", func(i int) render.Link { return w.errorsPart(calledAs(tools[i], rows), tools[i].Errors) })
	linkColumn(t, "Tool", func(i int) render.Link {
		name := calledAs(tools[i], rows)
		switch name {
		case "":
			return render.Link{}
		case proxyTool:
			proxied = aside("Calls through the proxy are listed under the tool " + proxyTool + ", with those of other servers.")
		}
		return w.toolPart(name)
	})
	return Detail{"server", cmp.Or(s.Name, "?"), callsTitle(cmp.Or(s.Name, "Unknown server"), s.Stats), w.blocks(t, proxied, partial(len(r.Tools), r.ToolCount, "MCP tools"))}
}

const proxyTool = "mcp"

// nameNoise is what differs between the spellings of one MCP tool's name.
var nameNoise = regexp.MustCompile(`^mcp_+|[^a-z0-9]+`)

// calledAs is the name that a server's tool has among the calls: its own, that of the proxy that reached it, or none.
func calledAs(tool calls.MCPTool, rows []calls.ToolRow) (name string) {
	plain := func(name string) string { return nameNoise.ReplaceAllString(strings.ToLower(name), "") }
	own := plain(analyze.OrZero(tool.Server) + "_" + tool.Name)
	for _, row := range rows {
		switch {
		case tool.Calls == 0:
		case plain(row.Name) == own:
			return row.Name
		case row.Name == proxyTool && slices.Contains(tool.Reach, "proxy"):
			name = proxyTool
		}
	}
	return name
}
