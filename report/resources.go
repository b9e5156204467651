package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/window"
	"piscope/render"
)

// Resources lays out the tools, skills and memory files at one entry.
func Resources(r window.ResourcesResult) render.View {
	v := render.View{Title: "Resources", CSV: resourcesCSV(r)}
	v.Add(resourceFacts(r))
	tools := &render.Table{Columns: []render.Column{{Name: "Tool", Fit: render.CutEnd}, {Name: "Tokens"}, {Name: "Calls"}}}
	for _, t := range r.Tools {
		size := render.Tokens(t.Tokens).Estimate()
		if !t.Sent {
			size = render.Text("not sent").Tone(render.Dim)
		}
		tools.Add(render.Text(t.Name), size, dimZero(t.Calls))
	}
	skills := &render.Table{Columns: []render.Column{{Name: "Skill", Fit: render.CutEnd}, {Name: "Tokens"}, {Name: "Uses"}, {Name: "File", Fit: render.CutStart}}}
	for _, s := range r.Skills {
		skills.Add(render.Text(s.Name), render.Tokens(s.Tokens).Estimate(), dimZero(s.Uses), render.Text(s.Path))
	}
	memory := &render.Table{Columns: []render.Column{{Name: "Memory file", Fit: render.CutStart}, {Name: "Tokens"}}}
	for _, f := range r.Memory {
		memory.Add(render.Text(f.Name), render.Tokens(f.Tokens).Estimate())
	}
	v.Add(tools, skills, memory, loadStatusFacts(r.Loaded))
	sayUndeclared(&v, r.OnDemand)
	if r.PromptRecorded {
		v.Say(render.Dim, "Sizes are chars/4 estimates. Calls and uses count this branch only.")
	} else {
		v.Say(render.Dim, window.PromptNotRecorded)
	}
	return v
}

func resourceFacts(r window.ResourcesResult) *render.Facts {
	f := new(render.Facts)
	if r.Entry != nil {
		f.Add("At", render.Textf("entry %s · line %d", *r.Entry, *r.Line))
	} else if r.Line != nil {
		f.Add("At", render.Textf("line %d", *r.Line))
	}
	if !r.PromptRecorded {
		f.Add("Prompt", render.Text("not recorded"))
	} else {
		f.Add("Prompt", render.Tokens(*r.PromptTokens).Estimate(),
			render.Textf("tokens, with %s and %s", render.Plural(len(r.Memory), "memory file"), render.Plural(len(r.Skills), "skill")))
	}
	if r.ToolTokens == nil {
		f.Add("Tools", render.Text("not recorded"))
		return f
	}
	f.Add("Tools", render.Tokens(*r.ToolTokens).Estimate(), render.Textf("tokens for %s", render.Plural(len(r.Tools), "tool")))
	var tools, skills, tokens int64
	for _, t := range r.Tools {
		if t.Sent && t.Calls == 0 {
			tools, tokens = tools+1, tokens+t.Tokens
		}
	}
	for _, s := range r.Skills {
		if s.Uses == 0 {
			skills, tokens = skills+1, tokens+s.Tokens
		}
	}
	if tools+skills > 0 {
		f.Add("Unused", render.Tokens(tokens).Estimate(), render.Textf("tokens for %s and %s", render.Plural(tools, "tool"), render.Plural(skills, "skill")))
	}
	return f
}

func loadStatusFacts(l *window.LoadedResources) *render.Facts {
	if l == nil {
		return nil
	}
	list := func(names []string) render.Cell {
		if len(names) == 0 {
			return render.Text("none").Tone(render.Dim)
		}
		return render.Text(strings.Join(names, ", "))
	}
	f := &render.Facts{Heading: fmt.Sprintf("SuPi load status (line %d)", l.Line)}
	f.Add("Active tools", list(l.Active))
	f.Add("Inactive tools", list(l.Inactive))
	f.Add("Commands", list(l.Commands))
	return f
}

func resourcesCSV(r window.ResourcesResult) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: "Kind"}, {Name: "Name"}, {Name: "Tokens"}, {Name: "Uses"}, {Name: "Path"}}}
	for _, tool := range r.Tools {
		t.Add(render.Text("tool"), render.Text(tool.Name), render.Tokens(tool.Tokens), render.Count(tool.Calls))
	}
	for _, s := range r.Skills {
		t.Add(render.Text("skill"), render.Text(s.Name), render.Tokens(s.Tokens), render.Count(s.Uses), render.Text(s.Path))
	}
	for _, f := range r.Memory {
		t.Add(render.Text("memoryFile"), render.Text(f.Name), render.Tokens(f.Tokens), render.Blank(), render.Text(f.Name))
	}
	add := func(kind string, names []string) {
		for _, name := range names {
			t.Add(render.Text(kind), render.Text(name))
		}
	}
	if l := r.Loaded; l != nil {
		add("activeTool", l.Active)
		add("inactiveTool", l.Inactive)
		add("command", l.Commands)
	}
	return t
}

// ResourceChanges lays out the changes to the prompt and tools, then any diffs.
func ResourceChanges(r window.ResourcesResult) render.View {
	v := render.View{Title: "Prompt changes"}
	t := &render.Table{Empty: window.PromptNotRecorded, Columns: []render.Column{
		{Name: "Line"}, {Name: "Time"}, {Name: "Change", Key: "tokenChange"}, {Name: "Tokens"},
		{Name: "What", Fit: render.Wrap}, {Name: "Diff", Only: render.CSVOnly},
	}}
	if r.PromptRecorded {
		t.Empty = "The prompt and the list of tools are empty throughout."
	}
	var diffs []render.Block
	for _, c := range r.Changes {
		what := append(describeNames("section", c.Sections), describeNames("tool", c.Tools)...)
		diff := analyze.OrZero(c.Diff)
		t.Add(render.Int(c.Line), render.Maybe(c.Time, render.Time), render.Count(c.Delta), render.Count(c.Tokens), render.Text(strings.Join(what, "; ")), render.Text(diff))
		if diff != "" {
			diffs = append(diffs, render.Prose{Heading: fmt.Sprintf("Line %d", c.Line), Text: diff, Code: true})
		}
	}
	v.Add(t)
	if len(r.Changes) > 0 {
		v.Say(render.Dim, "Sizes are chars/4 estimates of the prompt and tools together.")
	}
	v.Add(diffs...)
	return v
}

func describeNames(noun string, c branch.NameChanges) (phrases []string) {
	add := func(verb string, names []string) {
		if len(names) == 1 {
			phrases = append(phrases, verb+" "+noun+" "+names[0])
		} else if len(names) > 1 {
			phrases = append(phrases, verb+" "+noun+"s "+strings.Join(names, ", "))
		}
	}
	add("added", c.Added)
	add("changed", c.Changed)
	add("removed", c.Removed)
	return phrases
}

// SystemPrompt lays out the prompt as one block of text.
func SystemPrompt(r window.ResourcesResult) render.View {
	v := render.View{Title: "System prompt", CSV: &render.Table{Columns: []render.Column{{Name: "Prompt"}}}}
	if r.Prompt == nil {
		v.Say(render.Plain, window.PromptNotRecorded)
		return v
	}
	v.CSV.Add(render.Text(*r.Prompt))
	v.Add(render.Prose{Text: *r.Prompt, Code: true})
	return v
}

// ToolSchemas lays out each schema as a block of text.
func ToolSchemas(r window.ResourcesResult) render.View {
	v := render.View{Title: "Tool schemas", CSV: &render.Table{Columns: []render.Column{{Name: "Name"}, {Name: "Text"}}}}
	for _, schema := range r.Schemas {
		v.CSV.Add(render.Text(schema.Name), render.Text(schema.Text))
		v.Add(render.Prose{Heading: schema.Name, Text: schema.Text, Code: true})
	}
	return v
}

// SchemaText is the schemas alone, one JSON object after another.
func SchemaText(r window.ResourcesResult) string {
	var text strings.Builder
	for _, schema := range r.Schemas {
		text.WriteString(schema.Text + "\n")
	}
	return text.String()
}
