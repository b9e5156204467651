package browse

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
	"piscope/report"
)

const (
	gap         = 2
	gutter      = 2   // for the cursor
	chromeLines = 4   // the trail and the tabs above, the command and the keys below
	besideWidth = 120 // from which the preview stands beside the list
	belowHeight = 16  // of the body, from which it fits below it

	darkShade, lightShade = 237, 254 // greys of the 256-colour palette
)

// A pane is the room for a page.
type pane struct{ width, height int }

func (p pane) textWidth() int { return max(p.width-gutter-1, 1) }

// rows is how many of a page's lines fit, below a list's heading.
func (p pane) rows(of *page) int {
	if of.list != nil {
		return max(p.height-1, 1)
	}
	return max(p.height, 1)
}

type panes struct {
	main, preview pane
	beside        bool
}

func (m *Model) panes() panes {
	body := pane{m.width, max(m.height-chromeLines, 1)}
	switch {
	case m.page().list == nil:
	case body.width >= besideWidth:
		left := body.width * 11 / 20
		return panes{pane{left, body.height}, pane{body.width - left - 1, body.height}, true}
	case body.height >= belowHeight:
		below := body.height * 2 / 5
		return panes{main: pane{body.width, body.height - below - 1}, preview: pane{body.width, below}}
	}
	return panes{main: body}
}

// View draws the screen.
func (m *Model) View() tea.View {
	v := tea.NewView(m.screen())
	v.AltScreen, v.MouseMode = true, tea.MouseModeCellMotion
	return v
}

func (m *Model) screen() string {
	if m.width == 0 {
		return ""
	}
	panes := m.panes()
	body, preview := m.body(m.page(), panes.main), m.body(m.preview, panes.preview)
	if panes.beside {
		for i := range body {
			body[i] += m.paint(render.Dim, "│") + preview[i]
		}
	} else if len(preview) > 0 {
		body = slices.Concat(body, []string{m.rule("", "")}, preview)
	}
	lines := slices.Concat([]string{m.trail(), m.tabBar()}, body, []string{m.commandBar(), m.keyBar()})
	for i, line := range lines {
		lines[i] = strings.TrimRight(fit(line, m.width), " ")
	}
	return strings.Join(lines[:min(len(lines), m.height)], "\n")
}

// fit cuts or pads safe text, painted or not, to a width.
func fit(text string, width int) string {
	if render.TextWidth(text) > width {
		text = ansi.Truncate(text, width, "…")
	}
	return text + render.Spaces(width-render.TextWidth(text))
}

func (m *Model) paint(tone render.Tone, text string) string {
	if !m.Options.Color {
		return text
	}
	return tone.Paint(text)
}

// draw is a document's lines and then its warnings. The trail stands in for its title.
func (m *Model) draw(doc *report.Page, args []string, width int) []render.Line {
	lines := doc.Lines(width)
	if i := slices.IndexFunc(lines, func(l render.Line) bool { return l.Text == "" }); i >= 0 {
		lines = lines[i+1:]
	}
	if slices.Contains(args, "--list") || slices.Contains(args, "--turns") { // Enter does what their hints say
		for n := len(lines) - 1; n >= 0 && lines[n].Link.File == "" && !lines[n].Link.IsZero(); n-- {
			lines = lines[:n]
		}
	}
	for len(lines) > 0 && lines[len(lines)-1].Text == "" {
		lines = lines[:len(lines)-1]
	}
	const most = 3
	return append(lines, m.warnings(doc.Warnings, most, doc.Options, width)...)
}

func (m *Model) warnings(problems []record.Problem, most int, o render.Options, width int) (lines []render.Line) {
	for i, w := range problems[:min(len(problems), most)] {
		if i == 0 {
			lines = append(lines, render.Line{})
		}
		text := w.Message
		if w.File != "" {
			text = o.Screen(render.Place(w.File, w.Line)) + ": " + text
		}
		for _, line := range m.wrap(render.Warn, "warning: "+o.Safe(text), width) {
			lines = append(lines, render.Line{Text: line})
		}
	}
	if more := len(problems) - most; more > 0 {
		lines = append(lines, render.Line{Text: m.paint(render.Warn, render.Plural(more, "more warning"))})
	}
	return lines
}

func (m *Model) wrap(tone render.Tone, safe string, width int) []string {
	lines := strings.Split(ansi.Wrap(safe, width, ""), "\n")
	for i, line := range lines {
		lines[i] = m.paint(tone, line)
	}
	return lines
}

// body fills a pane with a page, which may be nil.
func (m *Model) body(p *page, in pane) []string {
	lines := make([]string, 0, in.height)
	add := func(text string) { lines = append(lines, fit(render.Spaces(gutter)+text, in.width)) }
	if tone, message := m.message(p); message != "" {
		add("")
		for _, line := range m.wrap(tone, message, in.textWidth()) {
			add(line)
		}
	} else if p != nil {
		var row span
		if i := p.selected(); i >= 0 && p != m.preview {
			row = p.rows[i]
		}
		if p.list != nil {
			add(m.listHeading(p.list, in.textWidth()))
		}
		for i := p.top; i < min(p.lines, p.top+p.height); i++ {
			if text := m.line(p, i, in.textWidth()); i >= row.from && i < row.to {
				lines = append(lines, m.marked(fit(" "+text, in.width-1), i == row.from))
			} else {
				add(text)
			}
		}
	}
	for len(lines) < in.height {
		add("")
	}
	return lines[:in.height]
}

func (m *Model) line(p *page, i, width int) string {
	if p.list != nil {
		return m.listRow(p, p.items[i], width)
	}
	return p.text[i]
}

// message is safe text to show in place of a page that has no lines.
func (m *Model) message(p *page) (render.Tone, string) {
	switch {
	case p == nil, p.lines > 0:
		return render.Plain, ""
	case p.err != nil:
		return render.Bad, m.Options.Safe(p.err.Error())
	case p.list != nil && m.listing.Err != nil:
		return render.Bad, m.Options.Safe(m.listing.Err.Error())
	case p.list != nil && m.listing.Total != nil:
		return render.Dim, "Nothing yet: " + m.Options.Safe(m.listing.Scope) + ". Sessions appear here as Pi writes them."
	case p.doc != nil && p.filter != "":
		return render.Dim, "No row matches."
	}
	return render.Dim, "Reading…"
}

var styleChange = regexp.MustCompile("\x1b\\[[0-9;]*m")

// marked is a line of the selected row. Its first is shaded if a grey that suits the
// terminal is known, and is otherwise in reverse, which suits any.
func (m *Model) marked(text string, first bool) string {
	bar := m.paint(render.Accent, "▌")
	switch {
	case !first:
		return bar + text
	case m.Options.Color && m.shades && m.shade != 0:
		shade := ansi.Style{}.BackgroundColor(ansi.IndexedColor(m.shade)).String()
		return bar + shade + styleChange.ReplaceAllString(text, "${0}"+shade) + ansi.ResetStyle
	}
	return bar + ansi.Style{}.Reverse(true).Styled(ansi.Strip(text))
}

// trail names the levels that led here, and says what is being read.
func (m *Model) trail() string {
	var titles []string
	for _, f := range m.stack {
		titles = append(titles, f.title)
		if f.tab != "" && f.main.list != nil && f.tabs[f.tab].subject.title != f.main.subject.title {
			titles = append(titles, f.tabs[f.tab].subject.title)
		}
		if f.tab != "" && f != m.frame() {
			titles = append(titles, f.tab)
		}
	}
	if len(titles) == 1 && m.listing.Scope != "" {
		titles = append(titles, m.Options.Safe(m.listing.Scope))
	}
	const between = " › "
	status := m.status()
	room := m.width - render.TextWidth(status) - 2*gap
	for most := room; most > 8 && render.TextWidth(strings.Join(titles, between)) > room; most-- {
		for i, title := range titles {
			titles[i] = ansi.Truncate(title, most, "…")
		}
	}
	for len(titles) > 1 && render.TextWidth(strings.Join(titles, between)) > room {
		titles = titles[1:]
	}
	last := len(titles) - 1
	trail := m.paint(render.Strong, titles[last])
	if last > 0 {
		trail = m.paint(render.Dim, strings.Join(titles[:last], between)+between) + trail
	}
	return " " + fit(trail, max(room, 0)) + render.Spaces(gap) + status
}

func (m *Model) status() string {
	p := m.page()
	problems, _ := m.problems()
	switch {
	case p.list != nil && m.listing.Err != nil:
		return m.paint(render.Bad, render.CutTo(m.Options.Safe(m.listing.Err.Error()), m.width/2))
	case p.list != nil && m.listing.Total == nil:
		return m.paint(render.Dim, "reading…")
	case p.slow && p.doc == nil && p.lines > 0:
		return m.paint(render.Dim, "reading…")
	case p.slow && p.size > 0 && p.size != m.bytes:
		return m.paint(render.Warn, "files changed (R)")
	case len(problems) > 0:
		return m.paint(render.Warn, render.Plural(len(problems), "warning")+" (w)")
	}
	return ""
}

// rule is a line across the screen, with painted text set into each end.
func (m *Model) rule(left, right string) string {
	dashes := func(n int) string { return m.paint(render.Dim, strings.Repeat("─", max(n, 0))) }
	return dashes(1) + left + dashes(m.width-render.TextWidth(left+right)-2) + right + dashes(1)
}

func (m *Model) tabBar() string {
	if m.help != nil {
		return m.rule(m.paint(render.Strong, " "+m.help.subject.title+" "), "")
	}
	tabs := m.tabLabels()
	at := slices.Index(m.tabNames(), m.frame().tab)
	for i, label := range tabs {
		if tabs[i] = " " + label + " "; i == at {
			tabs[i] = m.paint(render.Accent, "["+label+"]")
		}
	}
	return m.rule(" "+strings.Join(tabs, " ")+" ", m.paint(render.Dim, m.page().position()))
}

func (m *Model) tabLabels() []string {
	labels := m.tabNames()
	if labels[0] = m.frame().main.name(); slices.Contains(labels[1:], labels[0]) {
		labels[0] = "detail"
	}
	return labels
}

// name is what the first tab calls a page.
func (p *page) name() string {
	switch {
	case p.list != nil:
		return cmp.Or(string(p.list.by), "session") + "s"
	case p.listsTurns():
		return "turns"
	case p.args[0] == "show":
		return "steps"
	}
	return p.args[0]
}

// position says how much has been seen of a page that does not fit.
func (p *page) position() string {
	if p.lines <= p.height {
		return ""
	}
	return " " + strconv.Itoa(100*min(p.top+p.height, p.lines)/p.lines) + "% "
}

// commandLine is the command that prints the page, as safe text.
func (m *Model) commandLine() string {
	p := m.page()
	args := p.args
	if l := p.list; l != nil && l.by != "" {
		args = append(p.subject.scope.command("usage"), "--by", string(l.by))
	} else if l != nil {
		args = append(p.subject.scope.command("sessions"), "--detail")
		if l.order != spend.ByActivity {
			args = append(args, "--sort", string(l.order))
		}
	}
	words := append([]string{"piscope"}, args...)
	for _, flag := range m.Flags {
		if !slices.Contains(args, flag[0]) {
			words = append(words, flag...)
		}
	}
	for i, word := range words {
		word = m.short(word)
		for _, f := range m.stack { // a link's words come from the pages that led here
			word = m.safeOn(cmp.Or(f.tabs[f.tab], f.main), word)
		}
		words[i] = render.ShellWord(word)
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "--") {
			words[i] = render.ShellWord(flag) + "=" + render.ShellWord(value)
		}
	}
	return strings.Join(words, " ")
}

func (m *Model) commandBar() string {
	if m.help != nil {
		return m.rule("", "")
	}
	words, room := strings.Split("$ "+m.commandLine(), " "), max(m.width-4, 2)
	words = words[:min(len(words), room)]
	for i, word := range words { // the start of a path says least
		const least = 14
		over := render.TextWidth(strings.Join(words, " ")) - room
		if cut := min(over+1, render.TextWidth(word)-least); over > 0 && cut > 1 {
			words[i] = ansi.TruncateLeft(word, cut, "…")
		}
	}
	line := ansi.Truncate(strings.Join(words, " "), room, "…")
	return m.rule(" "+m.paint(render.Dim, line)+" ", "")
}

func (m *Model) keyBar() string {
	hint := func(key, text string) string {
		return fmt.Sprintf(" %s %s ", m.paint(render.Accent, key), m.paint(render.Dim, text))
	}
	left, right := "", hint("?", "keys")+hint("q", "quit")
	filter := m.Options.Safe(m.page().filter)
	switch {
	case m.notice != "":
		return " " + m.notice
	case m.typing:
		left, right = " /"+filter+"▏", hint("enter", "open")+hint("tab", "search all text")+hint("esc", "clear")
		if render.TextWidth(left+right) > m.width {
			return ansi.TruncateLeft(left, render.TextWidth(left)-m.width, "")
		}
	default:
		if filter != "" {
			left = " " + m.paint(render.Warn, "/"+filter) + " "
		}
		for _, b := range bindings() {
			if more := hint(b.label, b.hint); b.hint != "" && b.applies(m) && render.TextWidth(left+more+right) <= m.width {
				left += more
			}
		}
	}
	return left + render.Spaces(m.width-render.TextWidth(left+right)) + right
}
