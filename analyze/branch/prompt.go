package branch

import (
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/tokenize"
)

// instructionsName lists the content of system messages among the sections.
const instructionsName = "instructions"

// A Prompt is the system prompt and the declared tools, as a run of system
// messages leaves them.
type Prompt struct {
	Recorded     bool // false in sessions older than Pi 0.86
	ToolsUnknown bool // the prompt comes from a snapshot that has no declarations
	content      string
	Sections     []record.Section
	Tools        []record.ToolDecl
	withheld     []string
}

// Sends reports whether requests hold the declaration of a tool.
func (p Prompt) Sends(tool string) bool { return !slices.Contains(p.withheld, tool) }

// AllSections is the sections, led by the content if there is any.
func (p Prompt) AllSections() []record.Section {
	if p.content == "" {
		return p.Sections
	}
	return append([]record.Section{{Name: instructionsName, Text: p.content, Units: record.Units(p.content)}}, p.Sections...)
}

// Parts lists the memory files or skills of the named section.
func (p Prompt) Parts(section string) []record.SectionPart {
	for _, s := range p.Sections {
		if s.Name == section {
			return s.Parts
		}
	}
	return nil
}

// OnDemand lists the MCP servers that are offered, but have no tool declared.
func (p Prompt) OnDemand() []string {
	var servers, names []string
	for _, t := range p.Tools {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	for _, s := range p.Sections {
		for _, server := range s.Servers {
			prefix := record.MCPPrefix + server + "__"
			if i, _ := slices.BinarySearch(names, prefix); i == len(names) || !strings.HasPrefix(names[i], prefix) {
				servers = append(servers, server)
			}
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

// Units is the size that Pi gives the prompt as one system message.
func (p Prompt) Units() int {
	n := 0
	for _, s := range p.AllSections() {
		n += s.Units
	}
	for _, t := range p.Tools {
		n += t.StoredUnits + len(",")
	}
	if len(p.Tools) > 0 {
		n += len("[]") - len(",")
	}
	return n
}

// SectionEstimate rounds each section by itself, as the context's categories do.
func (p Prompt) SectionEstimate() (n int64) {
	for _, s := range p.AllSections() {
		n += int64(tokenize.FromUnits(s.Units))
	}
	return n
}

// ToolEstimate is chars/4 of the tool schemas that Pi sends.
func (p Prompt) ToolEstimate() (n int64) {
	for _, t := range p.Tools {
		if p.Sends(t.Name) {
			n += int64(tokenize.FromUnits(t.Units))
		}
	}
	return n
}
