package decode

import (
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// promptChange reads a system message.
func (d *Decoder) promptChange() *record.PromptChange {
	if d.peek() != '{' {
		d.skip()
		return nil
	}
	p := new(record.PromptChange)
	var sizes []byte
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "content":
			var texts []string
			for _, b := range d.blocks() {
				texts = append(texts, b.Text.String())
				p.Units += b.Text.Units
			}
			p.Content = strings.Join(texts, "\n")
		case "sections":
			for more := d.object(); more; more = d.member() {
				s := d.section(string(d.key()))
				p.Sections, p.Units = append(p.Sections, s), p.Units+s.Units
			}
		case "toolsAdded":
			list := d.json()
			p.ToolsAdded, p.Units = toolDecls(list.Raw), p.Units+list.Units
		case "toolsRemoved":
			for _, tool := range toolDecls(d.raw()) {
				p.ToolsRemoved = append(p.ToolsRemoved, tool.Name)
			}
		case SizePrefix + "prompt":
			sizes = d.raw()
		default:
			d.skip()
		}
	}
	adapterDeclarations(p)
	if sizes != nil && !d.bad {
		applyPromptSizes(p, gjson.ParseBytes(sizes))
	}
	return p
}

func (s *scanner) section(name string) record.Section {
	deleted := s.peek() == 'n'
	text := s.text()
	section := record.Section{Name: name, Text: text.String(), Units: text.Units, Deleted: deleted}
	switch name {
	case record.MemorySection:
		section.Parts = memoryFiles(section.Text)
	case record.SkillsSection:
		section.Parts = skills(section.Text)
	case record.ServersSection:
		section.Servers = listedServers(section.Text)
	case record.Codemode:
		section.Servers, section.Scripted = listedServers(section.Text), scriptedTools(section.Text)
		section.ServerUnits = serverUnits(section)
	}
	return section
}

func toolDecls(list []byte) []record.ToolDecl {
	var tools []record.ToolDecl
	s := scanner{b: list}
	for more := s.array(); more; more = s.element() {
		if tool := toolDecl(s.json()); tool.Name != "" {
			tools = append(tools, tool)
		}
	}
	return tools
}

func toolDecl(stored record.JSON) record.ToolDecl {
	empty := record.JSON{Raw: []byte(`""`), Units: 2}
	name, description, parameters := empty, empty, record.JSON{Raw: []byte("{}"), Units: 2}
	s := scanner{b: stored.Raw}
	for more := s.object(); more; more = s.member() {
		switch string(s.key()) {
		case "name":
			name = s.json()
		case "description":
			description = s.json()
		case "parameters":
			parameters = s.json()
		default:
			s.skip()
		}
	}
	const frame = len(`{"name":,"description":,"parameters":}`)
	return record.ToolDecl{
		Name: stringOf(name.Raw), Description: stringOf(description.Raw), StoredUnits: stored.Units,
		Schema: `{"name":` + name.String() + `,"description":` + description.String() + `,"parameters":` + parameters.String() + `}`,
		Units:  frame + name.Units + description.Units + parameters.Units,
	}
}

func stringOf(value []byte) string {
	s := scanner{b: value}
	return s.string()
}

// memoryFiles splits the section of AGENTS.md files. Nothing in it is escaped,
// so a closing tag counts only where another file or the section's end follows.
func memoryFiles(section string) []record.SectionPart {
	const opening, closing = `<project_instructions path="`, "\n</project_instructions>"
	_, body, found := strings.Cut(section, opening)
	if !found {
		return nil
	}
	if end := strings.LastIndex(body, closing); end >= 0 {
		body = body[:end]
	}
	var files []record.SectionPart
	for file := range strings.SplitSeq(body, closing+"\n\n"+opening) {
		head, content, _ := strings.Cut(file, "\n")
		files = append(files, record.SectionPart{Path: strings.TrimSuffix(head, `">`), Text: content})
	}
	return files
}

func skills(section string) []record.SectionPart {
	var list []record.SectionPart
	unescape := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'").Replace
	for {
		body, rest := element(section, "skill")
		if body == "" {
			return list
		}
		name, _ := element(body, "name")
		location, _ := element(body, "location")
		list = append(list, record.SectionPart{Name: unescape(name), Path: unescape(location), Text: "  <skill>" + body + "</skill>"})
		section = rest
	}
}

// element returns the content of the first such tag, and what follows it.
func element(text, tag string) (content, rest string) {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	content, rest, _ = strings.Cut(text, "</"+tag+">")
	return content, rest
}

// listedServers reads lines of the form "- mcp__name (how): summary".
func listedServers(section string) []string {
	var servers []string
	for line := range strings.Lines(section) {
		if rest, ok := strings.CutPrefix(line, "- "+record.MCPPrefix); ok {
			servers = append(servers, rest[:strings.IndexAny(rest+" ", " :\n")])
		}
	}
	return servers
}

// serverUnits sizes the list of servers, which is all of a section that describes no tool.
func serverUnits(s record.Section) (units int) {
	if len(s.Servers) > 0 && len(s.Scripted) == 0 {
		return s.Units
	}
	for line := range strings.Lines(s.Text) {
		if strings.HasPrefix(line, "- "+record.MCPPrefix) {
			units += record.Units(line)
		}
	}
	return units
}

// scriptedTools reads headings of the form "### `identifier`", which the tool's
// name follows in brackets if it is no identifier.
func scriptedTools(section string) []string {
	var tools []string
	for line := range strings.Lines(section) {
		if rest, ok := strings.CutPrefix(line, "### `"); ok {
			spellings := strings.Split(rest, "`")
			tools = append(tools, spellings[max(len(spellings)-2, 0)])
		}
	}
	return tools
}
