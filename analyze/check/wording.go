package check

import (
	"encoding/json"
	"maps"
	"path"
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
	Only *calls.Selection
	// AnyPath takes every absolute path for a machine's, as golden files of version 2 did.
	AnyPath bool
	texts   map[promptText]bool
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
		clean := func(s string) string { return neutral(mask.String(s), t.workspace, w.AnyPath) }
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

// pathInText matches an absolute path after its first group. One name after a
// slash is not enough, as /compact is a command. A path goes on past a space if
// the next word holds a slash, as in C:\Program Files\pi.
var pathInText = sync.OnceValue(func() *regexp.Regexp {
	const (
		stops = `\s"'<>()` + "`"
		name  = `[^/\\` + stops + `]+`
		root  = `(?:file:///|~[/\\]|[A-Za-z]:[/\\]|\\\\` + name + `\\|/` + name + `/)`
		rest  = `(?:[^` + stops + `]*[^.,:;` + stops + `])?`
	)
	return regexp.MustCompile(`(^|[\s"'>(\[=` + "`" + `])` + root + rest + `(?: [\pL\d][\pL\d_-]*[/\\]` + rest + `)*`)
})

// machinePath matches the absolute paths that say where something is on one machine:
// by a root that no web route has, by a folder that holds users, checkouts or
// installed programs, or by a name that only Pi's own files have.
var machinePath = sync.OnceValue(func() *regexp.Regexp {
	const (
		folders = `home|Users|root|tmp|private/(?:tmp|var)|var|usr|opt|nix|snap|mnt|srv|Volumes|Library|Applications|cygdrive|__w|github/(?:home|workspace)`
		// These are routes too, so only a path to a file counts.
		routes = `app|builds?|code|data|media|repo|run|src|work|workspaces?`
		ofPi   = `/(?:node_modules|\.pi|\.agents|pi-coding-agent)(?:/|$)|/(?:AGENTS|CLAUDE|SKILL)\.(?:md|MD)$`
	)
	return regexp.MustCompile(`^[^/]|^/(?:` + folders + `)/|^/(?:` + routes + `)/.*\.[a-z]+$|` + ofPi)
})

// piPlace matches the words after which Pi's prompt says where a file is.
var piPlace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:<location>|<cwd>\s|working directory: |- (?:Main documentation|Additional docs|Examples): )$`)
})

// withoutPaths replaces the paths that differ between machines. Any other, such as /v1/users, is wording.
func withoutPaths(text, workspace string, anyPath bool) string {
	const lookBack = 32 // bytes, for piPlace
	beside := path.Dir(record.SlashPath(workspace)) + "/"
	var out strings.Builder
	done := 0
	for _, m := range pathInText().FindAllStringSubmatchIndex(text, -1) {
		start, found := m[3], text[m[3]:m[1]]
		near := strings.HasPrefix(found, theWorkspace) || strings.HasPrefix(found, beside)
		if anyPath || near || machinePath().MatchString(found) && !redact.Route(text, start) || piPlace().MatchString(text[max(start-lookBack, 0):start]) {
			out.WriteString(text[done:start] + "<path>")
			done = m[1]
		}
	}
	return out.String() + text[done:]
}

// theWorkspace stands for the workspace until paths are replaced.
const theWorkspace = "/the/workspace"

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
func neutral(text, workspace string, anyPath bool) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if len(workspace) > 1 { // it may hold spaces, or be one name such as /app
		spellings := regexp.QuoteMeta(workspace) + "|" + regexp.QuoteMeta(record.SlashPath(workspace))
		if whole, err := regexp.Compile(`(^|[^\w./-])(?:` + spellings + `)($|[^\w-])`); err == nil { // not for invalid UTF-8
			text = whole.ReplaceAllString(text, "${1}"+theWorkspace+"${2}")
		}
	}
	return calendarDate().ReplaceAllString(withoutPaths(text, workspace, anyPath), "${1}<date>")
}
