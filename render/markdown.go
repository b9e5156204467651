package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown collects the paragraphs of a GitHub-flavoured Markdown document.
type Markdown struct {
	Options
	parts []string
}

func renderMarkdown(v View, scope string, o Options) string {
	m := &Markdown{Options: o}
	title := m.Text(v.Title)
	if title != "" && scope != "" {
		title += separator
	}
	m.Add("# ", title+m.Text(scope))
	for _, b := range v.Blocks {
		m.block(b)
	}
	if len(m.parts) == 0 {
		return ""
	}
	return strings.Join(m.parts, "\n\n") + "\n"
}

// Take returns the paragraphs gathered and forgets them. A blank line goes between two.
func (m *Markdown) Take() []string {
	parts := m.parts
	m.parts = nil
	return parts
}

// Add appends text, which is Markdown already, after a prefix such as "## ". It skips empty text.
func (m *Markdown) Add(prefix, text string) {
	if text != "" {
		m.parts = append(m.parts, prefix+text)
	}
}

// Text is s masked, cleaned and escaped for use within a line.
func (m *Markdown) Text(s string) string { return escapeMarkdown(m.Safe(s)) }

// Paragraph appends untrusted text.
func (m *Markdown) Paragraph(s string) { m.Add("", escapeLineStart(m.Text(s))) }

func (m *Markdown) block(b Block) {
	if isEmpty(b) {
		return
	}
	switch b := b.(type) {
	case *Facts:
		m.Add("## ", m.Text(b.Heading))
		m.Facts(b.Items)
	case *Table:
		m.Add("## ", m.Text(b.Heading))
		m.table(b)
	case Note:
		m.Paragraph(b.Text)
	case Prose:
		m.Add("## ", m.Text(b.Heading))
		m.Prose(b)
	case Lines:
		m.Add("## ", m.Text(b.Heading))
		lines := make([]string, len(b.Rows))
		for i, row := range b.Rows {
			lines[i] = strings.TrimRight(m.Options.join(row, "").text, " ")
		}
		m.fence(lines, false)
	case Beside:
		m.block(b.Left)
		m.block(b.Right)
	case *Dialogue:
		m.dialogue(b)
	}
}

// Facts appends a list of labelled values.
func (m *Markdown) Facts(items []Fact) {
	lines := make([]string, len(items))
	for i, f := range items {
		value := m.join(f.Value, " ")
		if label := m.Text(f.Label); label != "" {
			value = bold(label+":") + " " + value
		} else {
			value = escapeLineStart(value)
		}
		lines[i] = strings.TrimRight("- "+value, " ")
	}
	m.Add("", strings.Join(lines, "\n"))
}

// join is the cells that have any text, escaped for use within a line.
func (m *Markdown) join(cells []Cell, between string) string {
	return escapeMarkdown(m.Options.join(cells, between).text)
}

// Prose appends session text, quoted, or fenced if it is code.
func (m *Markdown) Prose(p Prose) {
	lines := m.safeLines(p.Text)
	if p.Code {
		m.fence(lines, p.Diff)
		return
	}
	for i, line := range lines {
		line = escapeLineStart(escapeMarkdown(line))
		if line != "" && i+1 < len(lines) && strings.TrimSpace(lines[i+1]) != "" {
			line += `\` // a hard line break
		}
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	m.Add("", strings.Join(lines, "\n"))
}

// fence uses more backticks than the text has in a row, so nothing closes it early.
func (m *Markdown) fence(lines []string, diff bool) {
	if len(lines) == 0 {
		return
	}
	text := strings.Join(lines, "\n")
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	language := "text"
	if diff {
		language = "diff"
	}
	m.Add("", fence+language+"\n"+text+"\n"+fence)
}

func (m *Markdown) table(t *Table) {
	if len(t.Rows) == 0 {
		m.Paragraph(t.Empty)
		return
	}
	var lines []string
	line := func(cell func(i int) string) {
		var cells []string
		for i, c := range t.Columns {
			if c.Only != CSVOnly {
				cells = append(cells, cell(i))
			}
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	line(func(i int) string { return m.Text(t.Columns[i].Name) })
	line(func(i int) string {
		if t.alignsRight(i) {
			return "---:"
		}
		return "---"
	})
	first := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Only != CSVOnly })
	e := t.excerpt(m.AllRows)
	for n, row := range e.rows {
		if title := e.titles[n]; title != "" {
			line(func(i int) string {
				if i == first {
					return bold(m.Text(title))
				}
				return ""
			})
		}
		line(func(i int) string { return m.cell(cellAt(row, i), t.Columns[i]) })
	}
	if len(t.Total) > 0 {
		line(func(i int) string { return m.cell(cellAt(t.Total, i).Tone(Strong), t.Columns[i]) })
	}
	if t.Tail {
		m.Paragraph(e.more)
	}
	m.Add("", strings.Join(lines, "\n"))
	if !t.Tail {
		m.Paragraph(e.more)
	}
}

func (m *Markdown) cell(c Cell, column Column) string {
	if c.isBar() {
		// Markdown collapses spaces, so a shade holds the offset.
		return strings.ReplaceAll(drawBar(c.x, c.to, barMax/2), " ", "░")
	}
	text := m.Screen(c)
	const longest = 1000 // a page has no width to fit, so this only stops a runaway value
	if column.Max > 0 && column.Fit != Wrap {
		text = CutTo(text, longest)
	}
	text = escapeMarkdown(text)
	if c.tone == Strong {
		return bold(text)
	}
	return text
}

func bold(s string) string {
	if s == "" {
		return ""
	}
	return "**" + s + "**"
}

// linkBreak is a zero-width space. Mentions, addresses and issue numbers are
// linked after backslash escapes are resolved, so those cannot stop them.
const linkBreak = "&#8203;"

// escapeMarkdown trims a cleaned line and makes it literal inline text. It
// leaves a character alone where it can have no meaning, as in snake_case.
func escapeMarkdown(s string) string {
	s = strings.TrimSpace(s)
	var b strings.Builder
	before := ' '
	for i, r := range s {
		rest := s[i+utf8.RuneLen(r):]
		after, _ := utf8.DecodeRuneInString(rest)
		endsScheme := r == ':' && strings.HasPrefix(rest, "//")
		if endsScheme || isMarkup(s[:i], before, r, after) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		mention := r == '@' && rest != "" && after != ' '
		issue := r == '#' && unicode.IsDigit(after)
		if mention || issue {
			b.WriteString(linkBreak)
		}
		before = r
	}
	return b.String()
}

func isMarkup(head string, before, r, after rune) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	switch r {
	case '\\', '`', '*', '[', ']', '<', '>', '|', '&', '#':
		return true
	case '_':
		return !inWord(before) || !inWord(after)
	case '~': // after a space it cannot close a strikethrough
		return before != ' ' || after == '~'
	case '$': // before a digit it cannot close a formula
		return !unicode.IsDigit(after)
	case '.':
		return len(head) >= 3 && strings.EqualFold(head[len(head)-3:], "www")
	default:
		return false
	}
}

// escapeLineStart stops escaped text from opening a list, rule or heading.
func escapeLineStart(s string) string {
	rest := strings.TrimLeft(s, "0123456789")
	digits := s[:len(s)-len(rest)]
	if rest == "" {
		return s
	}
	opensBlock := digits == "" && strings.ContainsRune("-+=:", rune(rest[0]))
	numbered := digits != "" && strings.ContainsRune(".)", rune(rest[0]))
	opensItem := numbered && (len(rest) == 1 || rest[1] == ' ')
	if opensBlock || opensItem {
		return digits + `\` + rest
	}
	return s
}
