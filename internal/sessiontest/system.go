package sessiontest

import (
	"encoding/json"
	"slices"
)

// System sets or changes the prompt and the declared tools.
type System struct {
	Content  string
	Sections []Section
	Tools    []Tool   // added
	Remove   []string // names of the tools removed
}

// Section is a named part of the prompt. An empty Text deletes the section.
type Section struct{ Name, Text string }

// Tagged returns a section as Pi stores all but the preamble: between tags of its name.
func Tagged(name, body string) Section {
	return Section{name, "<" + name + ">\n" + body + "\n</" + name + ">"}
}

// Tool declares a tool to the model. Parameters is its JSON Schema.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

type systemMessage struct {
	Role         string            `json:"role"`
	Content      string            `json:"content"`
	Sections     json.RawMessage   `json:"sections,omitempty"`
	Timestamp    int64             `json:"timestamp"`
	ToolsAdded   []Tool            `json:"toolsAdded,omitempty"`
	ToolsRemoved []json.RawMessage `json:"toolsRemoved,omitempty"`
}

// System appends a system message.
func (s *Session) System(sys System) string {
	return s.message(s.systemMessage(sys), entry{system: &sys})
}

func (s *Session) systemMessage(sys System) *systemMessage {
	m := &systemMessage{Role: "system", Content: sys.Content, Timestamp: s.now.UnixMilli(), ToolsAdded: sys.Tools}
	var pairs []any
	for _, sec := range sys.Sections {
		pairs = append(pairs, sec.Name, nullIfEmpty(sec.Text))
	}
	if pairs != nil {
		m.Sections = Object(pairs...)
	}
	for _, name := range sys.Remove {
		m.ToolsRemoved = append(m.ToolsRemoved, Object("name", name))
	}
	return m
}

// promptInForce replays the system messages on the path to e.
func (e *entry) promptInForce() System {
	var cur System
	for _, e := range pathTo(e) {
		if e.system != nil {
			cur.apply(*e.system)
		}
	}
	return cur
}

func (sys *System) apply(change System) {
	if sys.Content != "" && change.Content != "" {
		sys.Content += "\n\n"
	}
	sys.Content += change.Content
	for _, sec := range change.Sections {
		sys.Sections = upsert(sys.Sections, sec, func(old Section) bool { return old.Name == sec.Name })
	}
	sys.Sections = slices.DeleteFunc(sys.Sections, func(sec Section) bool { return sec.Text == "" })
	sys.Tools = slices.DeleteFunc(sys.Tools, func(t Tool) bool { return slices.Contains(change.Remove, t.Name) })
	for _, t := range change.Tools {
		sys.Tools = upsert(sys.Tools, t, func(old Tool) bool { return old.Name == t.Name })
	}
}

// upsert puts v in place of the first match, or else at the end.
func upsert[T any](list []T, v T, match func(T) bool) []T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		list[i] = v
		return list
	}
	return append(list, v)
}
