package analyze

import (
	"bytes"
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

func (c NameChanges) all() []string { return slices.Concat(c.Added, c.Changed, c.Removed) }

// A promptDiff is what differs between two prompts. Order is not compared.
type promptDiff struct {
	sections, tools NameChanges
}

func (d promptDiff) empty() bool { return len(d.sections.all())+len(d.tools.all()) == 0 }

// diffPrompts compares what the model reads, so restating a prompt is no change.
func diffPrompts(before, after prompt) promptDiff {
	return promptDiff{
		sections: diffTexts(before.sectionTexts(), after.sectionTexts()),
		tools:    diffTexts(before.toolTexts(), after.toolTexts()),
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

func (p prompt) sectionTexts() namedTexts {
	return textsOf(p.allSections(), func(s record.Section) (string, string) { return s.Name, s.Text })
}

func (p prompt) toolTexts() namedTexts {
	return textsOf(p.tools, func(t record.ToolDecl) (string, string) { return t.Name, t.Schema })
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

// unified writes d, the difference of before and after, as a unified diff. Each
// side is masked whole first: a hunk can cut a secret off from what marks it.
func (d promptDiff) unified(r *redact.Redactor, before, after prompt) string {
	schema := func(s string) string { return indentSchema(r.String(s)) }
	return unifiedTexts("section/", d.sections, before.sectionTexts(), after.sectionTexts(), r.String) +
		unifiedTexts("tool/", d.tools, before.toolTexts(), after.toolTexts(), schema)
}

func unifiedTexts(prefix string, c NameChanges, before, after namedTexts, show func(string) string) string {
	side := func(t namedTexts, name string) (label, text string) {
		if text, ok := t.text[name]; ok {
			return prefix + name, show(text) + "\n"
		}
		return "/dev/null", ""
	}
	var out strings.Builder
	for _, name := range c.all() {
		oldLabel, oldText := side(before, name)
		newLabel, newText := side(after, name)
		if oldText == newText {
			out.WriteString(newLabel + " differs only in masked text\n")
		}
		out.WriteString(udiff.Unified(oldLabel, newLabel, oldText, newText))
	}
	return out.String()
}

// indentSchema spreads JSON over lines, so that a diff shows the key that changed.
func indentSchema(schema string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(schema), "", "  ") != nil {
		return schema
	}
	return out.String()
}
