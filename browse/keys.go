package browse

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
)

// A binding is some keys and what they do. The footer and the help are both made from these.
type binding struct {
	keys  string // as Bubble Tea names them
	label string
	hint  string // in the footer, unless it is empty
	help  string
	// applies is nil for a key that always does.
	applies func(*Model) bool
	do      func(m *Model, key string) tea.Cmd
}

func plain(do func(*Model)) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd { do(m); return nil }
}

// bindings are in the order of the footer, which drops hints from the end.
func bindings() []binding {
	onRow := func(m *Model) bool { return m.page().selected() >= 0 }
	walking := func(m *Model) bool { return m.help == nil }
	inSession := func(m *Model) bool { target, _ := m.place(); return target != "" }
	return []binding{
		{"enter right l", "enter", "open", "Open what is behind the row (also → and l)", onRow, plain((*Model).open)},
		{"esc left h backspace", "esc", "back", "Come back to the same place (also ← and h)", (*Model).canGoBack, plain((*Model).back)},
		{"tab shift+tab 1 2 3 4 5 6 7 8", "tab", "views", "Next view of what is selected (also shift+tab, and 1 to 8)", walking, (*Model).switchTab},
		{"/", "/", "find", "Filter the rows as you type; tab then searches the history's text", walking, plain(func(m *Model) { m.typing = true })},
		{"n N", "n", "failure", "Next failure, hidden ones too (N: the one before)", (*Model).hasFailure, (*Model).jump},
		{"b", "b", "group", "Group the sessions by day, project or model", (*Model).canGroup, plain((*Model).group)},
		{"s", "s", "sort", "Sort sessions, days or turns another way", (*Model).canSort, plain((*Model).sort)},
		{"y", "y", "copy", "Copy the place, for `piscope show`", inSession, (*Model).copyPlace},
		{"r", "r", "resume", "Leave, with the command that resumes the session in Pi", inSession, (*Model).resume},
		{"c", "c", "", "Copy the command that prints this view", walking, func(m *Model, _ string) tea.Cmd { return m.copy(m.commandLine()) }},
		{"R", "R", "", "Read this view again; all but slow ones follow Pi unasked", walking, plain(func(m *Model) { m.page().doc, m.page().width = nil, 0 })},
		{"w", "w", "", "Show the warnings about what was read", (*Model).hasWarnings, plain((*Model).showWarnings)},
		{"up down k j", "↑ ↓", "", "Move (also k, j and the wheel; a click selects, and another opens)", nil, (*Model).move},
		{"pgup pgdown space ctrl+b ctrl+f ctrl+u ctrl+d", "pgup pgdn", "", "Move a page (also space; ctrl+u and ctrl+d for half)", nil, (*Model).move},
		{"home end g G", "home end", "", "Go to the start or the end (also g and G)", nil, (*Model).move},
		{"?", "?", "", "Show these keys", nil, plain((*Model).toggleHelp)},
		{"q", "q", "", "Leave (also ctrl+c)", nil, func(*Model, string) tea.Cmd { return tea.Quit }},
	}
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case key == "ctrl+c":
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case m.typing:
		m.edit(key, msg.Text)
		return nil
	}
	for _, b := range bindings() {
		if slices.Contains(strings.Fields(b.keys), key) && (b.applies == nil || b.applies(m)) {
			return b.do(m, key)
		}
	}
	return nil
}

// edit takes a key while a filter is typed.
func (m *Model) edit(key, text string) {
	filter := m.page().filter
	switch key {
	case "enter":
		m.typing = false
		m.open()
	case "esc":
		m.typing = false
		m.setFilter("")
	case "tab":
		m.search()
	case "up", "down", "pgup", "pgdown":
		m.move(key)
	case "backspace":
		_, n := utf8.DecodeLastRuneInString(filter)
		m.typing = n > 0
		m.setFilter(filter[:len(filter)-n])
	case "ctrl+u":
		m.setFilter("")
	case "ctrl+w":
		m.setFilter(filter[:strings.LastIndexByte(strings.TrimRight(filter, " "), ' ')+1])
	default:
		if text != "" {
			m.setFilter(filter + text)
		}
	}
}

func (m *Model) move(key string) tea.Cmd {
	switch p := m.page(); key {
	case "up", "k":
		p.step(-1)
	case "down", "j":
		p.step(1)
	case "pgup", "ctrl+b":
		p.leap(-p.height)
	case "pgdown", "ctrl+f", "space":
		p.leap(p.height)
	case "ctrl+u":
		p.leap(-p.height / 2)
	case "ctrl+d":
		p.leap(p.height / 2)
	case "home", "g":
		p.leap(-p.lines)
	case "end", "G":
		p.leap(p.lines)
	}
	return nil
}

func (m *Model) wheel(button tea.MouseButton) {
	const lines = 3
	switch button {
	case tea.MouseWheelUp:
		m.page().leap(-lines)
	case tea.MouseWheelDown:
		m.page().leap(lines)
	}
}

// click selects a tab or a row, and opens a row that was selected.
func (m *Model) click(at tea.Mouse) {
	const tabLine = 1
	p := m.page()
	line := at.Y - tabLine - 1
	if p.list != nil {
		line-- // the heading
	}
	switch {
	case at.Button != tea.MouseLeft || m.help != nil:
	case at.Y == tabLine:
		end := len("- ")
		for i, label := range m.tabLabels() {
			if end += len("[" + label + "] "); at.X < end {
				m.typing = false
				m.turnTo(m.tabNames()[i])
				return
			}
		}
	case line >= 0 && line < p.height && at.X < m.panes().main.width && len(p.rows) > 0:
		row := p.rowAt(p.top + line)
		if r := p.rows[row]; p.top+line < r.from || p.top+line >= r.to {
			return
		}
		if row == p.selected() {
			m.typing = false
			m.open()
		}
		p.cursor = row
	}
}

func (m *Model) canGoBack() bool {
	return len(m.stack) > 1 || m.page() != m.frame().main || m.page().filter != ""
}

func (m *Model) switchTab(key string) tea.Cmd {
	names := m.tabNames()
	if key == "shift+tab" {
		slices.Reverse(names)
	}
	if n, err := strconv.Atoi(key); err != nil {
		m.turnTo(after(names, m.frame().tab))
	} else if n <= len(names) {
		m.turnTo(names[n-1])
	}
	return nil
}

func (m *Model) hasFailure() bool {
	return slices.ContainsFunc(m.page().items, func(it item) bool { return it.failed })
}

func (m *Model) jump(key string) tea.Cmd {
	if key == "N" {
		m.page().nextFailure(-1)
	} else {
		m.page().nextFailure(1)
	}
	return nil
}

func (m *Model) canGroup() bool { return m.page().list != nil && m.page().list.in == "" }

func (m *Model) group() {
	p := m.page()
	*p.list, p.filter = list{by: after(groupings, p.list.by), order: spend.ByActivity}, ""
}

func (m *Model) canSort() bool {
	p := m.page()
	return p.listsTurns() || p.list != nil && (p.list.by == "" || p.list.by == spend.Day)
}

func (m *Model) sort() {
	p := m.page()
	if l := p.list; l != nil {
		choices := orders
		if l.by != "" {
			choices = orders[:2]
		}
		l.order, l.from, l.held = after(choices, l.order), nil, false
		return
	}
	args := p.subject.command(turnsTab)
	if !slices.Contains(p.args, "--sort") {
		args = append(args, "--sort", "cost")
	}
	sorted, f := &page{subject: p.subject, args: args, filter: p.filter}, m.frame()
	if f.tab == "" {
		f.main = sorted
	} else {
		f.tabs[f.tab] = sorted
	}
}

// place is the session that the cursor is in, and the line if it is on one.
func (m *Model) place() (target string, line int) {
	p := m.page()
	switch it, _ := p.item(); {
	case it.session != nil:
		return it.session.Target, 0
	default:
		if target, line = m.placeOf(it.link); target != "" {
			return target, line
		}
	}
	return p.subject.target, 0
}

func (m *Model) copyPlace(string) tea.Cmd {
	place, line := m.place()
	if line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	return m.copy(render.ShellWord(m.Options.Safe(m.short(place))))
}

// copy asks the terminal to put safe text on the clipboard.
func (m *Model) copy(text string) tea.Cmd {
	m.notice = "Copied " + text
	return tea.SetClipboard(text)
}

// resumed is the command that opens a session in Pi, or why there is none.
type resumed struct {
	command string
	err     error
}

func (m *Model) resume(string) tea.Cmd {
	target, _ := m.place()
	return func() tea.Msg {
		command, err := m.Resume(m.ctx, target)
		return resumed{command, err}
	}
}

func (m *Model) toggleHelp() {
	if m.help != nil {
		m.help = nil
		return
	}
	m.help = &page{subject: subject{title: "Keys"}, compose: func(width int) (lines []render.Line) {
		const labelWidth = 11
		for _, b := range bindings() {
			label := b.label
			for _, text := range m.wrap(render.Plain, b.help, max(width-labelWidth, 1)) {
				lines, label = append(lines, render.Line{Text: m.paint(render.Accent, fit(label, labelWidth)) + text}), ""
			}
		}
		return lines
	}}
}

// problems are the warnings about what the page shows, and how to mask them.
func (m *Model) problems() ([]record.Problem, render.Options) {
	switch p := m.page(); {
	case p.doc != nil:
		return p.doc.Warnings, p.doc.Options
	case p.list != nil:
		return m.listing.Warnings, m.Options
	}
	return nil, m.Options
}

func (m *Model) hasWarnings() bool {
	problems, _ := m.problems()
	return len(problems) > 0
}

func (m *Model) showWarnings() {
	const most = 1000
	problems, o := m.problems()
	m.help = &page{subject: subject{title: "Warnings"}, compose: func(width int) []render.Line { return m.warnings(problems, most, o, width) }}
}
