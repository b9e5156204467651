package report

import (
	"cmp"
	"strings"

	"piscope/analyze"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/render"
)

// kindNames leaves out thinking, image and summary, which are words already.
var kindNames = map[analyze.ItemKind]string{
	analyze.UserText: "user text", analyze.ReplyText: "reply text", analyze.CallArguments: "tool call", analyze.ToolOutput: "tool result",
	analyze.UserCommand: "! command", analyze.ExtensionText: "extension message", analyze.PromptText: "prompt change",
}

// itemKindName is a kind of content in words.
func itemKindName(k analyze.ItemKind) string { return cmp.Or(kindNames[k], string(k)) }

// itemTitle names an item without its subject: "read result", "user text".
func itemTitle(k analyze.ItemKind, name string) string {
	kind := itemKindName(k)
	if name == "" {
		return kind
	}
	return name + " " + kind[strings.LastIndexByte(kind, ' ')+1:]
}

// itemText names an item in full: "read result: main.go".
func itemText(item analyze.Item) string {
	if item.Subject == "" {
		return itemTitle(item.Kind, item.Name)
	}
	return itemTitle(item.Kind, item.Name) + ": " + item.Subject
}

// A sizeList is the items of one category.
type sizeList struct {
	id, category, column string
	fit                  render.Fit
	items                []window.NamedSize
}

func sizeLists(r window.ContextResult) []sizeList {
	var tools, mcp, withheld []window.NamedSize
	for _, t := range r.Tools {
		switch {
		case !t.Sent:
			withheld = append(withheld, t.NamedSize)
		case t.MCP:
			mcp = append(mcp, t.NamedSize)
		default:
			tools = append(tools, t.NamedSize)
		}
	}
	return []sizeList{
		{"tool", record.CategoryTools, "Tool", render.CutEnd, tools},
		{"mcpTool", record.CategoryMCP, "MCP tool", render.CutEnd, mcp},
		{"unsentTool", "", "Tool not sent (codemode only)", render.CutEnd, withheld},
		{"memoryFile", record.CategoryMemory, "Memory file", render.CutStart, r.Memory},
		{"skill", record.CategorySkills, "Skill", render.CutEnd, r.Skills},
	}
}

func addContextItems(v *render.View, r window.ContextResult, key contextKey) {
	for _, list := range sizeLists(r) {
		t := &render.Table{Columns: []render.Column{{Name: list.column, Fit: list.fit}, {Name: "Tokens"}}}
		for _, item := range list.items {
			t.Add(render.Text(item.Name), render.Tokens(item.Tokens).Estimate())
		}
		v.Add(t)
	}
	sections := &render.Table{Columns: []render.Column{{Name: "Prompt section", Fit: render.CutEnd}, {Name: "Tokens"}, {Name: "Category", Fit: render.CutEnd}}}
	for _, s := range r.Sections {
		sections.Add(render.Text(s.Name), render.Tokens(s.Tokens).Estimate(), render.Text(key.label(s.Category, s.Category)))
		if s.ServerTokens > 0 {
			sections.Add(render.Text("└ its list of MCP servers").Tone(render.Dim), render.Tokens(s.ServerTokens).Estimate().Tone(render.Dim))
		}
	}
	largest := &render.Table{Columns: []render.Column{{Name: "Line"}, {Name: "Tokens"}, {Name: "Largest items", Fit: render.CutEnd}}}
	for _, item := range r.Largest {
		largest.Add(render.Int(item.Line).To(render.Link{File: r.File, Line: item.Line}), render.Tokens(item.Tokens).Estimate(), render.Text(itemText(item)))
	}
	v.Add(sections, messagePartTable(r.MessageParts), largest)
}

func messagePartTable(parts []window.PartSize) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: "Message content", Fit: render.CutEnd}, {Name: "Tokens"}, {Name: "Share"}, {Drop: 1}}}
	var total int64
	for _, p := range parts {
		total += p.Tokens
	}
	for _, p := range parts {
		share := float64(p.Tokens) / float64(total)
		t.Add(render.Text(itemTitle(p.Kind, p.Name)).To(render.Within("context", "--detail")), render.Tokens(p.Tokens).Estimate(), render.Percent(share), render.Bar(share))
	}
	return t
}

// contextItemsCSV puts every list in one table. The lists overlap, so only rows
// of the same list may be added up.
func contextItemsCSV(r window.ContextResult, key contextKey) *render.Table {
	t := &render.Table{Columns: render.Keys("list category kind name tokens subject line")}
	add := func(list, category string, kind analyze.ItemKind, name string, rest ...render.Cell) {
		t.Add(append([]render.Cell{render.Text(list), render.Text(category), render.Text(string(kind)), render.Text(name)}, rest...)...)
	}
	for _, s := range contextSlices(r) {
		add("category", s.id, "", key.label(s.id, s.label), render.Maybe(s.tokens, render.Tokens))
	}
	for _, list := range sizeLists(r) {
		for _, item := range list.items {
			add(list.id, list.category, "", item.Name, render.Tokens(item.Tokens))
		}
	}
	for _, s := range r.Sections {
		add("section", s.Category, "", s.Name, render.Tokens(s.Tokens))
	}
	for _, p := range r.MessageParts {
		add("messagePart", record.CategoryMessages, p.Kind, p.Name, render.Tokens(p.Tokens))
	}
	for _, item := range r.Largest {
		add("largest", record.CategoryMessages, item.Kind, item.Name, render.Tokens(item.Tokens), render.Text(item.Subject), render.Int(item.Line))
	}
	return t
}
