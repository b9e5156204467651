package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Dialogue is passages of a session under a heading, each at its line of the file.
type Dialogue struct {
	Heading  []Cell
	Passages []Passage
}

// A Passage is a few words on who or what it is, then its text.
type Passage struct {
	Line   int // 0 leaves the margin empty
	Marked bool
	// Head is joined by " · ".
	Head []Cell
	// Text may have a Gap, which says what is left out before the Rest.
	Text      Prose
	Gap, Rest string
	Tone      Tone // of the text
	// Found is a part of the text that a terminal picks out.
	Found string
	// Link is what lies behind it, if its head does not say.
	Link Link
}

func (d *Dialogue) empty() bool { return d == nil || len(d.Heading)+len(d.Passages) == 0 }

// Target is where the passage leads. It has failed if its head is in the Bad tone.
func (p Passage) Target() Link {
	link := p.Link
	if link.IsZero() {
		link = LinkOf(p.Head)
	}
	link.Failed = slices.ContainsFunc(p.Head, func(c Cell) bool { return c.tone == Bad && c.text != "" })
	return link
}

// dialogue keeps line numbers in a margin, and puts a rule before session text
// so that it cannot pass for a head.
func (t *terminal) dialogue(d *Dialogue) []Line {
	margin := 0
	for _, p := range d.Passages {
		margin = max(margin, len(strconv.Itoa(p.Line))+len("> "))
	}
	heads := t.wrapping(0)
	heads.atSeparator = true
	var all []Line
	if len(d.Heading) > 0 {
		all = linked(LinkOf(d.Heading), t.wrap(t.join(d.Heading, separator), heads)...)
	}
	heads.width = max(heads.width-margin, 1)
	for _, p := range d.Passages {
		var lines []string
		if len(p.Head) > 0 {
			lead := t.margin(p, margin)
			for _, line := range t.head(p.Head, heads) {
				lines, lead = append(lines, lead+line), Spaces(margin)
			}
		}
		lines = append(lines, t.quoted(p, p.Text.Text, margin)...)
		if p.Gap != "" {
			lines = append(lines, Spaces(margin)+t.paint(style{tone: Dim}, "┊ "+t.Safe(p.Gap)))
		}
		lines = append(lines, t.quoted(p, p.Rest, margin)...)
		all = append(all, linked(p.Target(), lines...)...)
	}
	return all
}

// head wraps a passage's head, except for a place or a command at its start, which must paste.
func (t *terminal) head(cells []Cell, w wrapping) []string {
	if first := t.Screen(cells[0]); cells[0].whole && TextWidth(first) > w.width {
		lines := []string{t.paint(cells[0].style(), first)}
		if rest := t.join(cells[1:], separator); rest.text != "" {
			lines = append(lines, t.wrap(rest, w)...)
		}
		return lines
	}
	return t.wrap(t.join(cells, separator), w)
}

func (t *terminal) margin(p Passage, width int) string {
	if p.Line == 0 {
		return Spaces(width)
	}
	number, tone := strconv.Itoa(p.Line), Dim
	if p.Marked {
		number, tone = ">"+number, Warn
	}
	return Spaces(width-len(number)-1) + t.paint(style{tone: tone}, number) + " "
}

func (t *terminal) quoted(p Passage, text string, margin int) (lines []string) {
	rule := Spaces(margin) + t.paint(style{tone: Dim}, "│")
	for _, line := range t.safeLines(text) {
		if line == "" {
			lines = append(lines, rule)
			continue
		}
		tone := p.Tone
		if p.Text.Diff {
			tone = diffTone(line)
		}
		s := pickedOut(line, t.Safe(p.Found), tone)
		parts := []string{t.slice(s, 0, len(line))}
		if !p.Text.Code || t.Width > 0 { // code in a pipe keeps its lines, for grep
			parts = t.hanging(s, margin+gap, p.Text.Code)
		}
		for _, part := range parts {
			lines = append(lines, rule+" "+part)
		}
	}
	return lines
}

func pickedOut(line, found string, tone Tone) (s styled) {
	if before, after, ok := strings.Cut(line, found); ok && found != "" {
		s.add(before, style{tone: tone})
		s.add(found, style{tone: Warn})
		line = after
	}
	s.add(line, style{tone: tone})
	return s
}

// lineLead is a line's indentation, with its bullet or its sign in a diff.
var lineLead = regexp.MustCompile(`^(?: *(?:[-*]|[0-9]+\.) +|[-+]? *)`)

// hanging wraps a line under its own start, and code further in, so that the rest cannot pass for a new line.
func (t *terminal) hanging(s styled, margin int, code bool) (lines []string) {
	w := t.wrapping(margin)
	lead := len(lineLead.FindString(s.text))
	indent := lead
	if code {
		indent += gap
	}
	if indent > w.width/2 || TextWidth(s.text) <= w.width {
		return t.wrap(s, w)
	}
	w.width -= indent
	start := t.slice(s, 0, lead)
	for _, r := range w.ranges(s.text[lead:]) {
		lines, start = append(lines, start+t.slice(s, lead+r[0], lead+r[1])), Spaces(indent)
	}
	return lines
}

func diffTone(line string) Tone {
	switch {
	case strings.HasPrefix(line, "+"):
		return Good
	case strings.HasPrefix(line, "-"):
		return Bad
	case strings.HasPrefix(line, "@@"):
		return Dim
	}
	return Plain
}

func (m *Markdown) dialogue(d *Dialogue) {
	m.Add("## ", m.join(d.Heading, separator))
	for _, p := range d.Passages {
		head := m.join(p.Head, separator)
		if p.Line > 0 && head != "" {
			head = bold("Line "+strconv.Itoa(p.Line)+":") + " " + head
		}
		m.Add("", escapeLineStart(head))
		m.Prose(p.Text)
		m.Paragraph(p.Gap)
		p.Text.Text = p.Rest
		m.Prose(p.Text)
	}
}
