package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// observedBlocks shows the part of a debug export that bears on a command.
func observedBlocks(command string, x analyze.Export) []Block {
	f := &Facts{Heading: "Observed in " + x.File}
	switch command {
	case "stats":
		observedProcess(f, x)
	case "mcp":
		observedMCP(f, x)
	case "context":
		observedContext(f, orZero(x.Context))
	case "resources":
		return observedResources(f, x)
	}
	return []Block{f}
}

func maybeCount(n *int64) Cell { return Maybe(n, Count) }

func observedProcess(f *Facts, x analyze.Export) {
	trace, provider := orZero(x.Trace), orZero(x.Provider)
	f.Add("Trace", Textf("%s events · %s dropped", maybeCount(trace.Recorded), maybeCount(trace.Dropped)))
	var statuses []string
	for _, s := range provider.Statuses {
		statuses = append(statuses, fmt.Sprintf("%s × %d", Count(s.Count), s.Status))
	}
	if len(statuses) == 0 {
		statuses = []string{"?"}
	}
	f.Add("HTTP statuses", Text(dotted(statuses...)))
	f.Add("Failed compactions", maybeCount(provider.FailedCompactions))
}

func observedMCP(f *Facts, x analyze.Export) {
	m := orZero(x.MCP)
	f.Add("Tools", Textf("%s registered · %s declared · %s callable · %s hidden",
		maybeCount(m.Registered), maybeCount(m.Declared), maybeCount(m.Callable), maybeCount(m.Hidden)))
	f.Add("Calls", Textf("%s · %s failed · at most %s at once · %s ended unpaired",
		maybeCount(m.Calls), maybeCount(m.Errors), maybeCount(m.MaxConcurrent), maybeCount(m.Unpaired)))
	for _, r := range m.Registrations {
		f.Add("Registered", Text(r.Server+" by "+r.Extension))
	}
	if x.MCP != nil && len(m.Registrations) == 0 {
		f.Add("Registered", Text("no server by an extension"))
	}
	f.Add("/mcp", Maybe(x.MCPCommand, Text))
}

func observedContext(f *Facts, c record.ContextSummary) {
	f.Add("Model", Maybe(c.Model, Text), Text("· thinking"), Maybe(c.Thinking, Text))
	f.Add("Messages", maybeCount(c.Messages), Text("·"), Maybe(c.MessageBytes, Bytes).Estimate())
	if len(c.SelectedTools) > 0 {
		f.Add("Tools", Text(strings.Join(c.SelectedTools, ", ")))
	}
	f.Add("Tokens", Unknown(), Text("(the export hides them; read the session file)").Tone(Dim))
}

func observedResources(f *Facts, x analyze.Export) []Block {
	r, c := orZero(x.Resources), orZero(x.Context)
	f.Add("Tools", Textf("%s registered · %s declared", maybeCount(r.ToolCount), maybeCount(r.ActiveCount)))
	if len(r.Tools) == 0 && len(c.SelectedTools) > 0 {
		f.Add("Declared", Text(strings.Join(c.SelectedTools, ", ")))
	}
	f.Add("Commands", maybeCount(r.CommandCount))
	f.Add("Skills", maybeCount(r.SkillCount))
	return []Block{f, loadedTable("Tool", r.Tools), loadedTable("Command", r.Commands), loadedTable("Skill", r.Skills), loadedTable("Memory file", c.MemoryFiles)}
}

func loadedTable(name string, list []record.Loaded) *Table {
	t := &Table{Columns: []Column{{Name: name, Fit: CutEnd}, {Name: "From", Fit: CutStart}}}
	if name == "Tool" {
		t.Columns = append(t.Columns, Column{Name: "Declared"})
	}
	for _, l := range list {
		declared := Maybe(l.Active, func(yes bool) Cell { return Text(map[bool]string{true: "yes", false: "no"}[yes]) })
		t.Add([]Cell{Text(l.Name), Text(l.Source), declared}[:len(t.Columns)]...)
	}
	return t
}

// Unsized is the view of a context or its resources that only a debug export describes.
func Unsized(title string) View {
	return View{Title: title, CSV: &Table{Columns: []Column{{Key: "name"}, {Key: "tokens"}}}}
}
