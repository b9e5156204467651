package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/record"
	"piscope/render"
)

// observedBlocks shows the part of a debug export that bears on a command.
func observedBlocks(command string, x analyze.Export) []render.Block {
	f := &render.Facts{Heading: "Observed in " + x.File}
	switch command {
	case "stats":
		observedProcess(f, x)
	case "mcp":
		observedMCP(f, x)
	case "context":
		observedContext(f, analyze.OrZero(x.Context))
	case "resources":
		return observedResources(f, x)
	}
	return []render.Block{f}
}

func maybeCount(n *int64) render.Cell { return render.Maybe(n, render.Count) }

func observedProcess(f *render.Facts, x analyze.Export) {
	trace, provider := analyze.OrZero(x.Trace), analyze.OrZero(x.Provider)
	f.Add("Trace", render.Textf("%s events · %s dropped", maybeCount(trace.Recorded), maybeCount(trace.Dropped)))
	statuses := statusList(provider.Statuses)
	if provider.FromEvents {
		statuses += " (in the traced events)"
	}
	f.Add("HTTP statuses", render.Text(statuses))
	f.Add("Failed compactions", maybeCount(provider.FailedCompactions))
}

func statusList(counts []record.StatusCount) string {
	if len(counts) == 0 {
		return "?"
	}
	var statuses []string
	for _, s := range counts {
		statuses = append(statuses, fmt.Sprintf("%s × %d", render.Count(s.Count), s.Status))
	}
	return dotted(statuses...)
}

func observedMCP(f *render.Facts, x analyze.Export) {
	m := analyze.OrZero(x.MCP)
	f.Add("Tools", render.Textf("%s registered · %s declared · %s callable · %s hidden",
		maybeCount(m.Registered), maybeCount(m.Declared), maybeCount(m.Callable), maybeCount(m.Hidden)))
	f.Add("Calls", render.Textf("%s · %s failed · at most %s at once · %s ended unpaired",
		maybeCount(m.Calls), maybeCount(m.Errors), maybeCount(m.MaxConcurrent), maybeCount(m.Unpaired)))
	for _, r := range m.Registrations {
		f.Add("Registered", render.Text(r.Server+" by "+r.Extension))
	}
	if x.MCP != nil && len(m.Registrations) == 0 {
		f.Add("Registered", render.Text("no server by an extension"))
	}
	f.Add("/mcp", render.Maybe(x.MCPCommand, render.Text))
}

func observedContext(f *render.Facts, c record.ContextSummary) {
	f.Add("Model", render.Maybe(c.Model, render.Text), render.Text("· thinking"), render.Maybe(c.Thinking, render.Text))
	f.Add("Messages", maybeCount(c.Messages), render.Text("·"), render.Maybe(c.MessageBytes, render.Bytes).Estimate())
	f.AddText("Tools", strings.Join(c.SelectedTools, ", "))
	f.Add("Tokens", render.Unknown(), render.Text("(the export hides them; read the session file)").Tone(render.Dim))
}

func observedResources(f *render.Facts, x analyze.Export) []render.Block {
	r, c := analyze.OrZero(x.Resources), analyze.OrZero(x.Context)
	f.Add("Tools", render.Textf("%s registered · %s declared", maybeCount(r.ToolCount), maybeCount(r.ActiveCount)))
	if len(r.Tools) == 0 && len(c.SelectedTools) > 0 {
		f.Add("Declared", render.Text(strings.Join(c.SelectedTools, ", ")))
	}
	f.Add("Commands", maybeCount(r.CommandCount))
	f.Add("Skills", maybeCount(r.SkillCount))
	return []render.Block{f, loadedTable("Tool", r.Tools), loadedTable("Command", r.Commands), loadedTable("Skill", r.Skills), loadedTable("Memory file", c.MemoryFiles)}
}

func loadedTable(name string, list []record.Loaded) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: name, Fit: render.CutEnd}, {Name: "From", Fit: render.CutStart}}}
	if name == "Tool" {
		t.Columns = append(t.Columns, render.Column{Name: "Declared"})
	}
	for _, l := range list {
		declared := render.Maybe(l.Active, func(yes bool) render.Cell { return render.Text(map[bool]string{true: "yes", false: "no"}[yes]) })
		t.Add(render.Text(l.Name), render.Text(l.Source), declared)
	}
	return t
}

// Unsized is the view of a context or its resources that only a debug export describes.
func Unsized(title string) render.View {
	return render.View{Title: title, CSV: &render.Table{Columns: render.Keys("name tokens")}}
}

func tallied(s calls.Stats) string {
	return fmt.Sprintf("%s, of which %s failed. With tracing off, an export only counts them.", render.Plural(s.Calls, "call"), render.Count(s.Errors))
}

func talliedNote(n int64) string {
	return fmt.Sprintf("The total includes %s that an export with tracing off only counts.", render.Plural(n, "call"))
}

// UnknownCalls keeps the title and the CSV columns of a view of calls that no file can tell.
func UnknownCalls(v render.View) render.View {
	untold := render.View{Title: v.Title, CSV: v.CSV}
	if table, ok := v.Blocks[0].(*render.Table); ok && v.CSV == nil {
		untold.CSV = table
	}
	untold.Add(render.Note{Text: "Calls are unknown: the export has neither events nor a count of them."})
	return untold
}
