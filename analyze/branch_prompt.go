package analyze

import (
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/tokenize"
)

// instructionsName lists the content of system messages among the sections.
const instructionsName = "instructions"

// A prompt is the system prompt and the declared tools, as a run of system
// messages leaves them.
type prompt struct {
	recorded     bool // false in sessions older than Pi 0.86
	toolsUnknown bool // the prompt comes from a snapshot that has no declarations
	content      string
	sections     []record.Section
	tools        []record.ToolDecl
	withheld     []string
}

// sends reports whether requests hold the declaration of a tool.
func (p prompt) sends(tool string) bool { return !slices.Contains(p.withheld, tool) }

// allSections is the sections, led by the content if there is any.
func (p prompt) allSections() []record.Section {
	if p.content == "" {
		return p.sections
	}
	return append([]record.Section{{Name: instructionsName, Text: p.content, Units: record.Units(p.content)}}, p.sections...)
}

// parts lists the memory files or skills of the named section.
func (p prompt) parts(section string) []record.SectionPart {
	for _, s := range p.sections {
		if s.Name == section {
			return s.Parts
		}
	}
	return nil
}

// onDemand lists the MCP servers that are offered, but have no tool declared.
func (p prompt) onDemand() []string {
	var servers []string
	for _, s := range p.sections {
		for _, server := range s.Servers {
			declared := func(t record.ToolDecl) bool { return strings.HasPrefix(t.Name, record.MCPPrefix+server+"__") }
			if !slices.ContainsFunc(p.tools, declared) {
				servers = append(servers, server)
			}
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

// units is the size that Pi gives the prompt as one system message.
func (p prompt) units() int {
	n := 0
	for _, s := range p.allSections() {
		n += s.Units
	}
	for _, t := range p.tools {
		n += t.StoredUnits + len(",")
	}
	if len(p.tools) > 0 {
		n += len("[]") - len(",")
	}
	return n
}

// sectionEstimate rounds each section by itself, as the context's categories do.
func (p prompt) sectionEstimate() (n int64) {
	for _, s := range p.allSections() {
		n += int64(tokenize.FromUnits(s.Units))
	}
	return n
}

func (p prompt) toolEstimate() (n int64) {
	for _, t := range p.tools {
		if p.sends(t.Name) {
			n += int64(tokenize.FromUnits(t.Units))
		}
	}
	return n
}
