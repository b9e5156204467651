package branch

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// NameChanges says which sections or tools differ between two prompts.
type NameChanges struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
}

// All lists every name that differs.
func (c NameChanges) All() []string { return slices.Concat(c.Added, c.Changed, c.Removed) }

// A PromptDiff is what differs between two prompts. Order is not compared.
type PromptDiff struct {
	Sections, Tools NameChanges
}

// Empty reports whether the prompts read the same.
func (d PromptDiff) Empty() bool { return len(d.Sections.All())+len(d.Tools.All()) == 0 }

// DiffPrompts compares what the model reads, so restating a prompt is no change.
func DiffPrompts(before, after Prompt) PromptDiff {
	return PromptDiff{
		Sections: diffTexts(before.sectionTexts(), after.sectionTexts()),
		Tools:    diffTexts(before.toolTexts(), after.toolTexts()),
	}
}

// namedTexts is the sections or the tool schemas of a prompt.
type namedTexts struct {
	names []string // in the prompt's order
	text  map[string]string
}

func textsOf[T any](list []T, split func(T) (name, text string)) namedTexts {
	t := namedTexts{text: make(map[string]string, len(list))}
	for _, item := range list {
		name, text := split(item)
		if earlier, ok := t.text[name]; ok { // a section may be named like the content
			text = earlier + "\n\n" + text
		} else {
			t.names = append(t.names, name)
		}
		t.text[name] = text
	}
	return t
}

func (p Prompt) sectionTexts() namedTexts {
	return textsOf(p.AllSections(), func(s record.Section) (string, string) { return s.Name, s.Text })
}

func (p Prompt) toolTexts() namedTexts {
	return textsOf(p.Tools, func(t record.ToolDecl) (string, string) { return t.Name, t.Schema })
}

func diffTexts(before, after namedTexts) (c NameChanges) {
	for _, name := range after.names {
		if old, ok := before.text[name]; !ok {
			c.Added = append(c.Added, name)
		} else if old != after.text[name] {
			c.Changed = append(c.Changed, name)
		}
	}
	for _, name := range before.names {
		if _, ok := after.text[name]; !ok {
			c.Removed = append(c.Removed, name)
		}
	}
	return c
}

// Unified writes d, the difference of before and after, as a unified diff. Each
// side is masked whole first: a hunk can cut a secret off from what marks it.
func (d PromptDiff) Unified(r *redact.Redactor, before, after Prompt) string {
	schema := func(s string) string { return IndentSchema(r.String(s)) }
	return unifiedTexts("section/", d.Sections, before.sectionTexts(), after.sectionTexts(), r.String) +
		unifiedTexts("tool/", d.Tools, before.toolTexts(), after.toolTexts(), schema)
}

func unifiedTexts(prefix string, c NameChanges, before, after namedTexts, show func(string) string) string {
	side := func(t namedTexts, name string) (label, text string) {
		if text, ok := t.text[name]; ok {
			return prefix + name, show(text) + "\n"
		}
		return "/dev/null", ""
	}
	var out strings.Builder
	for _, name := range c.All() {
		oldLabel, oldText := side(before, name)
		newLabel, newText := side(after, name)
		if oldText == newText {
			out.WriteString(newLabel + " differs only in masked text\n")
		}
		out.WriteString(udiff.Unified(oldLabel, newLabel, oldText, newText))
	}
	return out.String()
}

// IndentSchema spreads JSON over lines, so that a diff shows the key that changed.
func IndentSchema(schema string) string {
	if !json.Valid([]byte(schema)) {
		return schema
	}
	return record.Indent(schema)
}
