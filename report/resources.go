package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/internal/redact"
)

// PromptNotRecorded explains a session that holds no prompt.
const PromptNotRecorded = "The prompt and tools are not recorded in this session; Pi stores them from 0.86 on."

// Resources lays out the tools, skills and memory files at one entry.
func Resources(r analyze.ResourcesResult) View {
	v := View{Title: "Resources", CSV: resourcesCSV(r)}
	v.Add(resourceFacts(r))
	tools := &Table{Columns: []Column{{Name: "Tool", Fit: CutEnd}, {Name: "Tokens"}, {Name: "Calls"}}}
	for _, t := range r.Tools {
		tools.Add(Text(t.Name), Tokens(t.Tokens).Estimate(), useCount(t.Calls))
	}
	skills := &Table{Columns: []Column{{Name: "Skill", Fit: CutEnd}, {Name: "Tokens"}, {Name: "Uses"}, {Name: "File", Fit: CutStart}}}
	for _, s := range r.Skills {
		skills.Add(Text(s.Name), Tokens(s.Tokens).Estimate(), useCount(s.Uses), Text(s.Path))
	}
	memory := &Table{Columns: []Column{{Name: "Memory file", Fit: CutStart}, {Name: "Tokens"}}}
	for _, f := range r.Memory {
		memory.Add(Text(f.Name), Tokens(f.Tokens).Estimate())
	}
	v.Add(tools, skills, memory, loadStatusFacts(r.Loaded))
	if r.PromptRecorded {
		v.Add(Note{Text: "Sizes are chars/4 estimates. Calls and uses count this branch only.", Tone: Dim})
	} else {
		v.Add(Note{Text: PromptNotRecorded, Tone: Dim})
	}
	return v
}

func useCount(n int64) Cell {
	if n == 0 {
		return Count(0).Tone(Dim)
	}
	return Count(n)
}

func resourceFacts(r analyze.ResourcesResult) *Facts {
	f := new(Facts)
	if r.Entry != nil {
		f.Add("At", Textf("entry %s · line %d", *r.Entry, *r.Line))
	} else if r.Line != nil {
		f.Add("At", Textf("line %d", *r.Line))
	}
	if !r.PromptRecorded {
		f.Add("Prompt", Text("not recorded"))
		f.Add("Tools", Text("not recorded"))
		return f
	}
	f.Add("Prompt", Tokens(*r.PromptTokens).Estimate(),
		Textf("tokens, with %s and %s", Plural(int64(len(r.Memory)), "memory file"), Plural(int64(len(r.Skills)), "skill")))
	f.Add("Tools", Tokens(*r.ToolTokens).Estimate(), Textf("tokens for %s", Plural(int64(len(r.Tools)), "tool")))
	var tools, skills, tokens int64
	for _, t := range r.Tools {
		if t.Calls == 0 {
			tools, tokens = tools+1, tokens+t.Tokens
		}
	}
	for _, s := range r.Skills {
		if s.Uses == 0 {
			skills, tokens = skills+1, tokens+s.Tokens
		}
	}
	if tools+skills > 0 {
		f.Add("Unused", Tokens(tokens).Estimate(), Textf("tokens for %s and %s", Plural(tools, "tool"), Plural(skills, "skill")))
	}
	return f
}

func loadStatusFacts(l *analyze.LoadedResources) *Facts {
	if l == nil {
		return nil
	}
	list := func(names []string) Cell {
		if len(names) == 0 {
			return Text("none").Tone(Dim)
		}
		return Text(strings.Join(names, ", "))
	}
	f := &Facts{Heading: fmt.Sprintf("SuPi load status (line %d)", l.Line)}
	f.Add("Active tools", list(l.Active))
	f.Add("Inactive tools", list(l.Inactive))
	f.Add("Commands", list(l.Commands))
	return f
}

func resourcesCSV(r analyze.ResourcesResult) *Table {
	t := &Table{Columns: []Column{{Name: "Kind"}, {Name: "Name"}, {Name: "Tokens"}, {Name: "Uses"}, {Name: "Path"}}}
	for _, tool := range r.Tools {
		t.Add(Text("tool"), Text(tool.Name), Tokens(tool.Tokens), Count(tool.Calls))
	}
	for _, s := range r.Skills {
		t.Add(Text("skill"), Text(s.Name), Tokens(s.Tokens), Count(s.Uses), Text(s.Path))
	}
	for _, f := range r.Memory {
		t.Add(Text("memoryFile"), Text(f.Name), Tokens(f.Tokens), Blank(), Text(f.Name))
	}
	add := func(kind string, names []string) {
		for _, name := range names {
			t.Add(Text(kind), Text(name))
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
func ResourceChanges(r analyze.ResourcesResult) View {
	v := View{Title: "Prompt changes"}
	t := &Table{Empty: PromptNotRecorded, Columns: []Column{
		{Name: "Line"}, {Name: "Time"}, {Name: "Change", Key: "tokenChange"}, {Name: "Tokens"},
		{Name: "What", Fit: Wrap}, {Name: "Diff", Only: CSVOnly},
	}}
	if r.PromptRecorded {
		t.Empty = "The prompt and the list of tools are empty throughout."
	}
	var diffs []Block
	for _, c := range r.Changes {
		what := append(describeNames("section", c.Sections), describeNames("tool", c.Tools)...)
		diff := orZero(c.Diff)
		t.Add(Int(c.Line), Maybe(c.Time, Time), Count(c.Delta), Count(c.Tokens), Text(strings.Join(what, "; ")), Text(diff))
		if diff != "" {
			diffs = append(diffs, Prose{Heading: fmt.Sprintf("Line %d", c.Line), Text: diff, Code: true})
		}
	}
	v.Add(t)
	if len(r.Changes) > 0 {
		v.Add(Note{Text: "Sizes are chars/4 estimates of the prompt and tools together.", Tone: Dim})
	}
	v.Add(diffs...)
	return v
}

func describeNames(noun string, c analyze.NameChanges) (phrases []string) {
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
func SystemPrompt(r analyze.ResourcesResult) View {
	v := View{Title: "System prompt", CSV: &Table{Columns: []Column{{Name: "Prompt"}}}}
	if r.Prompt == nil {
		v.Add(Note{Text: PromptNotRecorded})
		return v
	}
	v.CSV.Add(Text(*r.Prompt))
	v.Add(Prose{Text: *r.Prompt, Code: true})
	return v
}

// PlainText is text for a pipe: masked and cleaned, but with its lines and tabs
// as they were, and a final newline.
func PlainText(r *redact.Redactor, text string) string {
	text = strings.ReplaceAll(r.String(text), "\r\n", "\n")
	return strings.Map(func(c rune) rune {
		if c == '\n' || c == '\t' {
			return c
		}
		return cleanRune(c)
	}, strings.TrimSuffix(text, "\n")) + "\n"
}
