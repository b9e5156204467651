package render

import (
	"cmp"
	"strings"
	"time"
)

const (
	proseWidth = 100 // where text wraps when the output is not a terminal
	gap        = 2   // between columns
	besideGap  = 4   // between blocks that stand side by side
	besideMin  = 40  // the least width worth wrapping a right-hand block into
)

// terminal draws blocks as lines without trailing spaces.
type terminal struct {
	Options
	err error // the first failure to draw a table
}

func renderTerminal(v View, scope string, o Options) (string, error) {
	lines, err := Draw(v, scope, o)
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String(), err
}

// Draw is the lines that a terminal shows of v, each with what lies behind it.
func Draw(v View, scope string, o Options) ([]Line, error) {
	o.Location = cmp.Or(o.Location, time.UTC)
	t := &terminal{Options: o}
	lines := unlinked(t.title(v.Title, scope)...)
	for _, b := range v.Blocks {
		lines = stack(lines, t.block(b))
	}
	return lines, t.err
}

// stack puts b under a with a blank line between.
func stack(a, b []Line) []Line {
	if len(a) > 0 && len(b) > 0 {
		a = append(a, Line{})
	}
	return append(a, b...)
}

func (t *terminal) room() int { return cmp.Or(max(t.Width, 0), proseWidth) }

func (t *terminal) wrapping(indent int) wrapping {
	return wrapping{width: max(t.room()-indent, 1), wholeWords: t.Width <= 0}
}

func (t *terminal) paint(s style, text string) string {
	if !t.Color {
		return text
	}
	return s.paint(text)
}

// styled is safe text in runs of different styles.
type styled struct {
	text string
	runs []styledRun
}

type styledRun struct {
	end   int // byte offset in text
	style style
}

func (s *styled) add(text string, st style) {
	s.text += text
	if last := len(s.runs) - 1; last >= 0 && s.runs[last].style == st {
		s.runs[last].end = len(s.text)
		return
	}
	s.runs = append(s.runs, styledRun{len(s.text), st})
}

// slice paints s.text[from:to].
func (t *terminal) slice(s styled, from, to int) string {
	var b strings.Builder
	for _, r := range s.runs {
		if end := min(r.end, to); end > from {
			b.WriteString(t.paint(r.style, s.text[from:end]))
			from = end
		}
	}
	return b.String()
}

func (t *terminal) wrap(s styled, w wrapping) []string {
	var lines []string
	for _, r := range w.ranges(s.text) {
		lines = append(lines, t.slice(s, r[0], r[1]))
	}
	return lines
}

func (t *terminal) title(title, scope string) []string {
	var s styled
	s.add(t.Safe(title), style{tone: Strong})
	if title != "" && scope != "" {
		s.add(separator, style{tone: Dim})
	}
	s.add(t.Safe(scope), style{tone: Dim})
	if s.text == "" {
		return nil
	}
	return t.wrap(s, t.wrapping(0))
}

func (t *terminal) paragraph(text string, tone Tone) []string {
	if text == "" {
		return nil
	}
	var s styled
	s.add(t.Safe(text), style{tone: tone})
	return t.wrap(s, t.wrapping(0))
}

func (t *terminal) heading(text string) []Line { return unlinked(t.paragraph(text, Strong)...) }

func (t *terminal) block(b Block) []Line {
	if isEmpty(b) {
		return nil
	}
	switch b := b.(type) {
	case *Facts:
		return append(t.heading(b.Heading), t.facts(b.Items)...)
	case *Table:
		return append(t.heading(b.Heading), t.table(b)...)
	case Note:
		return linked(b.Link, t.paragraph(b.Text, b.Tone)...)
	case Prose:
		return append(t.heading(b.Heading), unlinked(t.prose(b)...)...)
	case Lines:
		return append(t.heading(b.Heading), t.lines(b.Rows)...)
	case Beside:
		return t.beside(b)
	case *Dialogue:
		return t.dialogue(b)
	default:
		return nil
	}
}

// facts aligns values after their labels. A label that would take more than
// half the width gets a line of its own.
func (t *terminal) facts(items []Fact) []Line {
	indent := gap
	for _, f := range items {
		if w := TextWidth(t.Safe(f.Label)) + gap; w <= t.room()/2 {
			indent = max(indent, w)
		}
	}
	w := t.wrapping(indent)
	w.atSeparator = true
	var all []Line
	for _, f := range items {
		var lines []string
		label := strings.TrimRight(t.Safe(f.Label), " ")
		lead := t.paint(style{tone: Dim}, label) + Spaces(indent-TextWidth(label))
		if TextWidth(label)+gap > indent {
			lines = append(lines, t.paragraph(f.Label, Dim)...)
			lead = Spaces(indent)
		}
		for _, line := range t.value(f.Value, w) {
			lines = append(lines, strings.TrimRight(lead+line, " "))
			lead = Spaces(indent)
		}
		all = append(all, linked(LinkOf(f.Value), lines...)...)
	}
	return all
}

// value wraps a fact's cells. If they end in one that must stay whole and do not
// fit, that one gets a line of its own, however long.
func (t *terminal) value(cells []Cell, w wrapping) []string {
	lines := t.wrap(t.join(cells, " "), w)
	last := len(cells) - 1
	if len(lines) == 1 || !cells[last].whole {
		return lines
	}
	whole := t.paint(cells[last].style(), t.Screen(cells[last]))
	if last == 0 {
		return []string{whole}
	}
	return append(t.value(cells[:last], w), whole)
}

// join is the screen text of cells outside a table. With nothing between them they are
// preformatted, and a bar fills its whole track so that what follows it lines up.
func (o Options) join(cells []Cell, between string) styled {
	var s styled
	for _, c := range cells {
		text := o.Screen(c)
		if between == "" && c.isBar() {
			text += Spaces(barMax - TextWidth(text))
		}
		if s.text != "" && text != "" && between != "" {
			s.add(between, style{})
		}
		s.add(text, c.style())
	}
	return s
}

// prose is indented, so that session text cannot pass for the report's own.
func (t *terminal) prose(p Prose) []string {
	var lines []string
	for _, line := range t.safeLines(p.Text) {
		if line == "" {
			lines = append(lines, "")
			continue
		}
		if p.Code {
			if p.Diff {
				line = t.paint(style{tone: diffTone(line)}, line)
			}
			lines = append(lines, Spaces(gap)+line)
			continue
		}
		text := strings.TrimLeft(line, " ")
		indent := gap + min(len(line)-len(text), t.room()/2)
		for _, part := range t.wrapping(indent).lines(text) {
			lines = append(lines, Spaces(indent)+part)
		}
	}
	return lines
}

func (t *terminal) lines(rows [][]Cell) []Line {
	lines := make([]Line, len(rows))
	for i, row := range rows {
		s := t.join(row, "")
		text, tail := strings.TrimRight(s.text, " "), ""
		if t.Width > 0 && TextWidth(text) > t.Width {
			text, tail = text[:fitting(text, t.Width-1)], ellipsis
		}
		lines[i] = Line{Text: t.slice(s, 0, len(text)) + tail, Link: LinkOf(row)}
	}
	return lines
}

func (t *terminal) beside(b Beside) []Line {
	left, right := t.block(b.Left), t.block(b.Right)
	if len(left) == 0 || len(right) == 0 {
		return stack(left, right)
	}
	offset := widest(left) + besideGap
	if over := offset + widest(right) - t.room(); over > 0 && over <= besideGap-gap {
		offset -= over
	}
	if room := t.room() - offset; widest(right) > room {
		// Facts lose nothing by wrapping; other blocks would be cut.
		if _, ok := b.Right.(*Facts); !ok || room < besideMin {
			return stack(left, right)
		}
		narrow := *t
		narrow.Width = room
		right = narrow.block(b.Right)
	}
	left = append(left, make([]Line, max(len(right)-len(left), 0))...)
	for i, line := range right {
		if line.Text != "" {
			left[i].Text += Spaces(offset-TextWidth(left[i].Text)) + line.Text
		}
		if left[i].Link.IsZero() {
			left[i].Link, left[i].Continues = line.Link, line.Continues
		}
	}
	return left
}

func widest(lines []Line) int {
	width := 0
	for _, line := range lines {
		width = max(width, TextWidth(line.Text))
	}
	return width
}
