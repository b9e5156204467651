package render

import (
	"regexp"
	"slices"
	"strings"
)

const (
	mcpPrefix = "mcp__"
	nameLeast = 8 // the least room in which part of a name says anything
)

// longName is a name made of words, as those of tools are. It is ASCII, so a byte is a cell.
var longName = regexp.MustCompile(`[A-Za-z0-9-]+_[\w-]+`)

// A nameCutter cuts the texts of one column. Where a cut would fall in a name, it
// keeps the part of that name that tells it from the column's others.
type nameCutter struct {
	names []string // each once, without mcpPrefix
}

func newNameCutter(texts []string) *nameCutter {
	var names []string
	for _, text := range texts {
		if strings.Contains(text, "_") {
			for _, name := range longName.FindAllString(text, -1) {
				names = append(names, strings.TrimPrefix(name, mcpPrefix))
			}
		}
	}
	slices.Sort(names)
	return &nameCutter{slices.Compact(names)}
}

// cut shortens text, which is wider than width.
func (c *nameCutter) cut(text string, width int) string {
	end := fitting(text, width-1)
	if short, ok := cutInPath(text, end, width); ok {
		return short
	}
	for _, at := range longName.FindAllStringIndex(text, -1) {
		if at[0] >= end || at[1] <= end {
			continue
		}
		before, name, after := text[:at[0]], text[at[0]:at[1]], ""
		if at[1] < len(text) {
			after = ellipsis
		}
		bare, isMCP := strings.CutPrefix(name, mcpPrefix)
		room := width - TextWidth(before) - TextWidth(after)
		startsWord := before == "" || strings.HasSuffix(before, " ")
		if room >= nameLeast && startsWord && (isMCP || c.alike(bare, func(other string) bool { return strings.HasPrefix(other, text[at[0]:end]) })) {
			return before + strings.TrimSuffix(c.shorten(bare, room), after) + after
		}
	}
	return CutTo(text, width)
}

// alike reports whether a name other than this one passes a test.
func (c *nameCutter) alike(name string, test func(other string) bool) bool {
	return slices.ContainsFunc(c.names, func(other string) bool { return other != name && test(other) })
}

// shorten prefers a tool's own name after as much of its server's as fits, then any other two
// ends, then a part from the middle: the first of these that fits no other name.
func (c *nameCutter) shorten(name string, room int) string {
	kept := room - 1
	if len(name) <= kept {
		return ellipsis + name
	}
	ends := func(head int) (string, bool) {
		start, end := name[:head], name[len(name)-kept+head:]
		return start + ellipsis + end, !c.alike(name, func(other string) bool { return strings.HasPrefix(other, start) && strings.HasSuffix(other, end) })
	}
	tool := name[max(strings.Index(name, "__"), 0):]
	preferred, distinct := ends(max(kept-len(tool), 0))
	if distinct {
		return preferred
	}
	var choices []string // the middle one has most on either side of the difference
	for head := range kept + 1 {
		if short, distinct := ends(head); distinct {
			choices = append(choices, short)
		}
	}
	if len(choices) == 0 {
		for from := 1; from <= len(name)-kept; from++ {
			if part := name[from : from+kept-1]; !c.alike(name, func(other string) bool { return strings.Contains(other, part) }) {
				choices = append(choices, ellipsis+part+ellipsis)
			}
		}
	}
	if len(choices) == 0 {
		return preferred
	}
	return choices[len(choices)/2]
}
