package browse

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// A Model is the state of a browser. Besides a terminal's messages, it takes a *query.Listing.
type Model struct {
	Config
	ctx     context.Context
	listing *query.Listing
	files   map[string]*query.Listed // by target
	names   map[string]string        // the ids that can stand for targets
	bytes   int64                    // of all the files
	stack   []*frame
	preview *page
	help    *page // the keys or the warnings, over the rest; or nil

	jobs    map[*page]context.CancelFunc
	visible atomic.Pointer[[]string] // the targets in sight, for the feed
	working sync.RWMutex             // read-locked by each job

	now           time.Time // that ages count from
	width, height int
	shades        bool   // the terminal has greys to mark a row with
	shade         uint8  // the grey that suits its background, or 0 if that is unknown
	typing        bool   // keys go to the filter
	notice        string // safe; shown until the next key
	parting       string
}

// A frame is one level of the walk: a page, and the tabs that were opened from it.
type frame struct {
	title string // safe
	main  *page
	tab   string // empty for the main page
	tabs  map[string]*page
}

// New returns a browser on the list of sessions. Its work ends with ctx.
func New(ctx context.Context, c Config) *Model {
	m := &Model{Config: c, ctx: ctx, listing: new(query.Listing), jobs: map[*page]context.CancelFunc{}}
	m.push("piscope", listPage(subject{scope: c.Scope}, list{}))
	return m
}

func (m *Model) push(title string, p *page) {
	m.stack = append(m.stack, &frame{title: title, main: p})
}

func (m *Model) frame() *frame { return m.stack[len(m.stack)-1] }

// page is the one that keys act on.
func (m *Model) page() *page {
	f := m.frame()
	switch {
	case m.help != nil:
		return m.help
	case f.tab != "":
		return f.tabs[f.tab]
	}
	return f.main
}

// Init asks whether the terminal is light or dark. Nothing waits for the answer.
func (*Model) Init() tea.Cmd { return tea.RequestBackgroundColor }

// Update takes one message.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	m.now = m.Now()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		m.shades = msg.Profile >= colorprofile.ANSI256
	case tea.BackgroundColorMsg:
		m.shade = lightShade
		if msg.IsDark() {
			m.shade = darkShade
		}
	case tea.KeyPressMsg:
		m.hold()
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.typing {
			m.setFilter(m.page().filter + render.Clean(msg.Content))
		}
	case tea.MouseWheelMsg:
		m.hold()
		m.wheel(msg.Button)
	case tea.MouseClickMsg:
		m.hold()
		m.click(tea.Mouse(msg))
	case *query.Listing:
		m.take(msg)
	case drawn:
		m.finish(msg)
	case resumed:
		if msg.err == nil {
			m.parting = msg.command
			return m, tea.Quit
		}
		m.notice = m.Options.Safe(msg.err.Error())
	}
	return m, tea.Batch(cmd, m.sync())
}

// hold notes that the reader has acted, so that rows which arrive later leave the cursor alone.
func (m *Model) hold() {
	m.notice = ""
	if p := m.page(); p.list != nil && len(p.items) > 1 {
		p.list.held = true
	}
}

func (m *Model) take(l *query.Listing) {
	m.listing, m.files, m.bytes = l, make(map[string]*query.Listed, len(l.Rows)), 0
	for i := range l.Rows {
		m.files[l.Rows[i].Target] = &l.Rows[i]
		m.bytes += l.Rows[i].Size
	}
	m.names = m.Scope.shortNames(l.Rows)
	for _, f := range m.stack {
		for _, p := range []*page{f.main, f.tabs[turnsTab]} {
			if p != nil && p.doc != nil && p.listsTurns() {
				m.arrange(p)
			}
		}
	}
}

// sizeOf changes when a session's file does, or for no target when any does. It is -1 for one that is not listed.
func (m *Model) sizeOf(target string) int64 {
	if target == "" {
		return m.bytes
	}
	if s := m.files[target]; s != nil {
		return s.Size
	}
	return -1
}

// sync brings the pages in sight up to date, and cancels the work of all others.
func (m *Model) sync() tea.Cmd {
	if m.width == 0 {
		return nil
	}
	p, panes := m.page(), m.panes()
	p.resize(panes.main.rows(p))
	if p.list != nil && p.list.from != m.listing {
		m.fill(p)
	}
	if p == m.help && p.width != panes.main.textWidth() {
		p.width = panes.main.textWidth()
		p.drawn = p.compose(p.width)
		m.arrange(p)
	}
	m.choosePreview(p, panes.preview)
	m.visible.Store(new(slices.Concat(p.sessionsInSight(), m.preview.sessionsInSight())))
	for other, cancel := range m.jobs {
		if other != p && other != m.preview {
			cancel()
		}
	}
	if m.preview != nil && len(m.jobs) == 0 { // one at a time, however fast the cursor moves
		return m.load(m.preview, panes.preview.textWidth())
	}
	return m.load(p, panes.main.textWidth())
}

// choosePreview makes the preview that of the selected row: a session's review, or what a group holds.
func (m *Model) choosePreview(p *page, pane pane) {
	it, ok := p.item()
	if p.list == nil || !ok || it.search || pane.height == 0 {
		m.preview = nil
		return
	}
	var want *page
	switch {
	case it.session != nil:
		s := m.sessionSubject(it.session.Target)
		want = &page{subject: s, args: s.command("review")}
	case it.group != nil:
		want = listPage(subject{}, list{in: p.list.by, key: it.group.Key})
	case p.list.by == "" && p.list.in == "":
		want = listPage(subject{}, list{by: spend.Project})
	default:
		want = listPage(subject{}, list{in: p.list.in, key: p.list.key})
	}
	if m.preview == nil || !m.preview.sameAs(want) {
		m.preview = want
	}
	m.preview.resize(pane.rows(m.preview))
	if l := m.preview.list; l != nil && l.from != m.listing {
		m.fill(m.preview)
	}
}

func (p *page) sameAs(other *page) bool {
	if p.list == nil || other.list == nil {
		return slices.Equal(p.args, other.args)
	}
	return p.list.in == other.list.in && p.list.key == other.list.key && p.list.by == other.list.by
}

// drawn is the outcome of a job.
type drawn struct {
	page      *page
	doc       *report.Page
	lines     []render.Line
	width     int
	size      int64
	slow      bool
	err       error
	cancelled bool
}

// quickRun is the longest that a page about many sessions may take and still follow them unasked.
const quickRun = 300 * time.Millisecond

// load runs a page's command if it has not run or its files have changed, and draws it if
// that or the width has.
func (m *Model) load(p *page, width int) tea.Cmd {
	size := m.sizeOf(p.subject.target)
	if p.slow && p.doc != nil {
		size = p.size
	}
	if p.args == nil || m.jobs[p] != nil || p.width == width && p.size == size {
		return nil
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.jobs[p] = cancel
	args, d := p.args, drawn{page: p, width: width, size: size, slow: p.slow}
	if p.size == size {
		d.doc = p.doc
	}
	many := p.subject.target == ""
	return func() (msg tea.Msg) {
		m.working.RLock()
		defer m.working.RUnlock()
		defer func() {
			if cause := recover(); cause != nil {
				d.err = fmt.Errorf("piscope failed on this view: %v", cause)
			}
			d.cancelled = ctx.Err() != nil
			msg = d
		}()
		if d.doc == nil && ctx.Err() == nil {
			start := m.Now()
			d.doc, d.err = m.Run(ctx, args)
			d.slow = many && m.Now().Sub(start) > quickRun
		}
		if d.err == nil && ctx.Err() == nil {
			d.lines = m.draw(d.doc, args, width)
		}
		return d
	}
}

func (m *Model) finish(d drawn) {
	p := d.page
	m.jobs[p]()
	delete(m.jobs, p)
	if d.cancelled {
		return
	}
	p.doc, p.err, p.drawn, p.width, p.size, p.slow = d.doc, d.err, d.lines, d.width, d.size, d.slow
	m.arrange(p)
}

func (m *Model) arrange(p *page) {
	switch {
	case p.list != nil:
		m.fill(p)
	case p.listsTurns() && p.err == nil:
		p.arrange(m.offspring(p.subject.target, p.width))
	default:
		p.arrange(nil)
	}
}

func (m *Model) setFilter(text string) {
	p := m.page()
	p.filter = text
	if p.list != nil && text != "" {
		p.list.held = false
	}
	m.arrange(p)
}

func (m *Model) sessionSubject(target string) subject {
	s := subject{target: target, title: filepath.Base(m.Options.Safe(target))}
	if row := m.files[target]; row != nil {
		s.title = m.Options.Screen(report.SessionEntry(row.SessionRow, row.Relation, row.Hidden).Name)
	}
	return s
}

// subject is what the tabs are about: the selected row of a list, or else what the page is.
func (m *Model) subject() subject {
	f := m.frame()
	if f.tab != "" {
		return f.tabs[f.tab].subject
	}
	p := f.main
	it, _ := p.item()
	switch {
	case it.session != nil:
		return m.sessionSubject(it.session.Target)
	case it.group != nil:
		scope := m.Scope.narrowed(p.list.by, *it.group, p.list.groups)
		s := subject{title: m.Options.Screen(m.entry(p.list, it).Name), scope: scope}
		if it.group.Key == record.NoModel {
			s.title = "Sessions with " + s.title
		}
		return s
	}
	return p.subject
}

// open goes to what is behind the selected row.
func (m *Model) open() {
	p := m.page()
	it, ok := p.item()
	switch {
	case !ok:
	case it.search:
		m.search()
	case it.session != nil:
		s := m.subject()
		m.push(s.title, &page{subject: s, args: s.command(turnsTab)})
	case it.group != nil:
		s := m.subject()
		m.push(s.title, listPage(s, list{in: p.list.by, key: it.group.Key}))
	case p.list != nil:
		m.turnTo(m.subject().tabs()[0])
	default:
		m.follow(p, it.link)
	}
}

// follow opens a link.
func (m *Model) follow(from *page, link render.Link) {
	if slices.Equal(link.Args, from.args) {
		m.notice = "This is the whole of it."
		return
	}
	target, line := m.placeOf(link)
	next, title := &page{subject: from.subject, args: link.Args, seek: line}, m.Options.Safe(link.Args[0])
	if target != "" {
		next.subject = m.sessionSubject(target)
		title = next.subject.title
	}
	for _, word := range link.Args { // what narrows a view names it best
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "--") && target == "" {
			title = m.safeOn(from, value)
		}
	}
	part := ""
	if i := slices.Index(link.Args, "--turns"); i >= 0 && i+1 < len(link.Args) {
		part, next.seek = "turn "+m.Options.Safe(link.Args[i+1]), 0
	} else if line > 0 {
		part = "line " + strconv.Itoa(line)
	}
	if part != "" && target == from.subject.target {
		title = part
	} else if part != "" {
		title += ", " + part
	}
	m.push(title, next)
}

var placeWord = regexp.MustCompile(`^(.+):([0-9]+)$`)

// placeOf is the session that a link leads into, if any, and the line if it leads to one.
func (m *Model) placeOf(link render.Link) (target string, line int) {
	if len(link.Args) < 2 || link.Args[0] != "show" {
		return link.File, link.Line
	}
	target, line = link.Args[1], link.Line
	if parts := placeWord.FindStringSubmatch(target); parts != nil && m.files[target] == nil {
		target = parts[1]
		line, _ = strconv.Atoi(parts[2]) // one too large for an int is no line of any file
	}
	if m.files[target] == nil {
		for listed, name := range m.names {
			if name == target {
				return listed, line
			}
		}
	}
	return target, line
}

// searchRows is enough matches to walk, and few enough to draw at once.
const searchRows = "200"

// safeOn masks text that a page's links hold, with the secrets that the page learned.
func (m *Model) safeOn(p *page, text string) string {
	if p.doc != nil {
		return p.doc.Options.Safe(text)
	}
	return m.Options.Safe(text)
}

// short is a target or a place as a person would type it.
func (m *Model) short(word string) string {
	if name, ok := m.names[word]; ok {
		return name
	}
	if i := strings.LastIndexByte(word, ':'); i > 0 && m.names[word[:i]] != "" {
		return m.names[word[:i]] + word[i:]
	}
	return word
}

// search looks for the filter's text in the sessions of the nearest list.
func (m *Model) search() {
	text := m.page().filter
	if strings.TrimSpace(text) == "" {
		return
	}
	var s subject
	for _, f := range m.stack {
		if f.main.list != nil {
			s = f.main.subject
		}
	}
	words := []string{"search", text}
	if rest, ok := strings.CutPrefix(text, "-"); ok { // which would be taken for a flag
		words = []string{"search", "--regex", "[-]" + regexp.QuoteMeta(rest)}
	}
	m.typing = false
	m.push("“"+m.Options.Safe(text)+"”", &page{subject: s, args: append(s.scope.command(words...), "--limit", searchRows)})
}

// back undoes the last step: a filter, a tab or a level.
func (m *Model) back() {
	switch f := m.frame(); {
	case m.page().filter != "":
		m.setFilter("")
	case m.help != nil:
		m.help = nil
	case f.tab != "":
		f.tab = ""
	case len(m.stack) > 1:
		m.stack = slices.Delete(m.stack, len(m.stack)-1, len(m.stack))
	}
}

// turnTo shows a tab, or the main page for "". A tab keeps its place while its subject stays.
func (m *Model) turnTo(tab string) {
	f, s := m.frame(), m.subject()
	if f.tabs == nil {
		f.tabs = map[string]*page{}
	}
	if p := f.tabs[tab]; tab != "" && (p == nil || p.subject.title != s.title || p.subject.target != s.target) {
		f.tabs[tab] = &page{subject: s, args: s.command(tab)}
	}
	f.tab = tab
}

// tabNames starts with the main page's. From a place in a session, its turns are a tab too.
func (m *Model) tabNames() []string {
	names := []string{""}
	if p := m.frame().main; p.subject.target != "" && !p.listsTurns() {
		names = append(names, turnsTab)
	}
	return append(names, m.subject().tabs()...)
}
