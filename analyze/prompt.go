package analyze

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"piscope/internal/record"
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
}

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

// A promptReplay gathers the system messages in a branch's context.
type promptReplay struct {
	changes  []placedChange
	snapshot *record.PromptChange // the latest
}

type placedChange struct {
	depth  int
	change *record.PromptChange
}

func (r *promptReplay) add(b *Branch, e *record.Entry) {
	if e.Snapshot != nil && b.Depth(e) > 0 {
		r.snapshot = e.Snapshot
	}
	if e.Prompt != nil && b.InContext(e) {
		r.changes = append(r.changes, placedChange{b.Depth(e), e.Prompt})
	}
}

func (r *promptReplay) result() prompt {
	slices.SortFunc(r.changes, func(a, b placedChange) int { return cmp.Compare(a.depth, b.depth) })
	var state promptState
	fromSnapshot := len(r.changes) == 0 && r.snapshot != nil
	if fromSnapshot {
		state.apply(r.snapshot, false)
	}
	for _, c := range r.changes {
		state.apply(c.change, false)
	}
	p := state.prompt()
	p.toolsUnknown = fromSnapshot && len(p.tools) == 0
	return p
}

// relativeTo shortens a path that is inside the workspace.
func relativeTo(workspace, file string) string {
	if record.IsWindowsPath(workspace) && record.IsWindowsPath(file) {
		if root := record.PathKey(workspace) + "/"; strings.HasPrefix(record.PathKey(file), root) {
			return record.SlashPath(file)[len(root):]
		}
		return file
	}
	if workspace == "" || file == "" || file[0] != workspace[0] { // most are not paths at all
		return file
	}
	if rest, ok := strings.CutPrefix(file, workspace); ok && len(rest) > 1 && rest[0] == '/' && !strings.Contains(rest, "/.") {
		return rest[1:]
	}
	if rest, ok := strings.CutPrefix(record.SlashPath(file), record.SlashPath(workspace)+"/"); ok {
		return path.Clean(rest)
	}
	return file
}
