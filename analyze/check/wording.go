package check

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"piscope/analyze/branch"
	"piscope/analyze/calls"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// WordingPart is the one part that holds text, so it is used only when named.
const WordingPart = "wording"

// variantGap separates the texts of a name that sessions word differently.
const variantGap = "\n=== in another session ===\n"

// Wording is the distinct texts of some prompts. Its zero value is ready.
type Wording struct {
	// Only leaves out the sections and the other tools. It may be nil.
	Only  *calls.Selection
	texts map[promptText]bool
}

// A promptText is a section, or a tool with its schema.
type promptText struct{ name, text, schema, workspace string }

// Add takes the prompt of a session that ran in workspace.
func (w *Wording) Add(p branch.Prompt, workspace string) {
	if w.texts == nil {
		w.texts = make(map[promptText]bool)
	}
	for _, s := range p.AllSections() {
		if w.Only == nil {
			w.texts[promptText{"section: " + s.Name, s.Text, "", workspace}] = true
		}
	}
	for _, t := range p.Tools {
		if w.Only == nil || w.Only.Has(t.Name) {
			w.texts[promptText{"tool: " + t.Name, t.Description, t.Schema, workspace}] = true
		}
	}
}

// Measures has a text for each section and tool, masked and the same on any machine.
func (w *Wording) Measures(mask *redact.Redactor) []Measure {
	variants := make(map[string][]string)
	for t := range w.texts {
		clean := func(s string) string { return neutral(mask.String(s), t.workspace) }
		name := mask.String(t.name)
		// The second masking sees each value of the schema beside its key.
		variants[name] = append(variants[name], clean(t.text)+mask.String(parameterText(t.schema, clean)))
	}
	var measures []Measure
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		slices.Sort(variants[name])
		measures = append(measures, textMeasure(name, strings.Join(slices.Compact(variants[name]), variantGap)))
	}
	return measures
}

func textMeasure(name, text string) Measure {
	size := float64(tokenize.FromUnits(record.Units(text)))
	return Measure{Part: WordingPart, Name: name, Unit: InTokens, Value: &size, Text: text}
}

// parameterText spreads a tool's parameters over lines, with sorted keys.
func parameterText(schema string, clean func(string) string) string {
	if schema == "" {
		return ""
	}
	var tool struct{ Parameters any }
	decoder := json.NewDecoder(strings.NewReader(schema))
	decoder.UseNumber()
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&tool) != nil || encoder.Encode(mapStrings(tool.Parameters, clean)) != nil {
		return "\n\n" + clean(schema)
	}
	return "\n\nParameters: " + record.Indent(out.String())
}

func mapStrings(value any, change func(string) string) any {
	switch v := value.(type) {
	case string:
		return change(v)
	case []any:
		for i := range v {
			v[i] = mapStrings(v[i], change)
		}
	case map[string]any:
		for key := range v {
			v[key] = mapStrings(v[key], change)
		}
	}
	return value
}

// machinePath matches an absolute path after its first group. One name after a
// slash is not enough, as /compact is a command. A path goes on past a space if
// the next word holds a slash, as in C:\Program Files\pi.
var machinePath = sync.OnceValue(func() *regexp.Regexp {
	const (
		stops = `\s"'<>()` + "`"
		name  = `[^/\\` + stops + `]+`
		root  = `(?:file:///|~[/\\]|[A-Za-z]:[/\\]|\\\\` + name + `\\|/` + name + `/)`
		rest  = `(?:[^` + stops + `]*[^.,:;` + stops + `])?`
	)
	return regexp.MustCompile(`(^|[\s"'>(\[=` + "`" + `])` + root + rest + `(?: [\pL\d][\pL\d_-]*[/\\]` + rest + `)*`)
})

// calendarDate matches a date, with its weekday and time, after its first group.
// A date that ends a name, as that of a model, is wording.
var calendarDate = sync.OnceValue(func() *regexp.Regexp {
	const (
		weekday = `(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?`
		month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
		day     = `\d\d?(?:st|nd|rd|th)?`
		date    = `(?:\d{4}-\d\d-\d\d|\d{4}/\d\d/\d\d|\d\d?[/.]\d\d?[/.]\d{4}|` + month + ` ` + day + `,? \d{4}|` + day + ` ` + month + `,? \d{4})`
		zone    = `(?:Z|[+-]\d\d:?\d\d| (?:GMT|UTC)(?:[+-][\d:]*\d)?| [A-Z]{1,3}T\b)?`
		clock   = `(?:(?:T|,? | at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[ \x{202f}][AP]M)?` + zone + `)?`
	)
	return regexp.MustCompile(`(^|[^\w.-])` + weekday + date + clock)
})

// neutral takes out of a text what differs between machines and between days.
func neutral(text, workspace string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if len(workspace) > 1 { // it may hold spaces, or be one name such as /app
		spellings := regexp.QuoteMeta(workspace) + "|" + regexp.QuoteMeta(record.SlashPath(workspace))
		if whole, err := regexp.Compile(`(^|[^\w./-])(?:` + spellings + `)($|[^\w-])`); err == nil { // not for invalid UTF-8
			text = whole.ReplaceAllString(text, "${1}/the/workspace${2}")
		}
	}
	text = machinePath().ReplaceAllString(text, "${1}<path>")
	return calendarDate().ReplaceAllString(text, "${1}<date>")
}
