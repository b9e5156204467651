package browse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

var (
	groupings = []spend.Dimension{"", spend.Day, spend.Project, spend.Model}
	orders    = []spend.SessionOrder{spend.ByActivity, spend.ByCost, spend.ByErrors, spend.ByName}
)

// after is the choice that follows one, going round.
func after[T comparable](choices []T, now T) T {
	return choices[(slices.Index(choices, now)+1)%len(choices)]
}

func listPage(s subject, l list) *page {
	l.order = spend.ByActivity
	return &page{subject: s, list: &l}
}

// fill makes a list's rows from the latest listing. The first stands for them all.
func (m *Model) fill(p *page) {
	l := p.list
	l.from, l.groups = m.listing, nil
	l.whole = query.Group{Rows: m.listing.Rows, Spend: analyze.OrZero(m.listing.Total)}
	if l.in != "" {
		groups := m.listing.Groups(l.in)
		l.whole = query.Group{}
		if i := slices.IndexFunc(groups, func(g query.Group) bool { return g.Key == l.key }); i >= 0 {
			l.whole = groups[i]
		}
	}
	var items []item
	if p.filter == "" && len(l.whole.Rows) > 0 {
		items = append(items, item{})
	}
	if l.by != "" {
		l.groups = m.listing.Groups(l.by)
		items = append(items, m.groupItems(l, p.filter)...)
	} else {
		items = append(items, sessionItems(l.whole.Rows, l.order, p.filter)...)
	}
	if p.filter != "" {
		items = append(items, item{key: "search", search: true})
	}
	rows := make([]span, len(items))
	for i := range rows {
		rows[i] = span{i, i + 1}
	}
	p.setItems(items, rows, len(rows))
	if !l.held {
		p.top, p.cursor = 0, 0
		if p.filter == "" && len(items) > 1 {
			p.cursor = 1
		}
		l.held = m.listing.Total != nil
	}
}

func (m *Model) groupItems(l *list, filter string) (items []item) {
	for i := range l.groups {
		if g := &l.groups[i]; matches(filter, m.Options.Safe(g.Key)) {
			items = append(items, item{key: "group " + g.Key, group: g})
		}
	}
	if l.order == spend.ByCost {
		slices.SortStableFunc(items, func(a, b item) int { return analyze.CostlierFirst(a.group.Spend, b.group.Spend) })
	}
	return items
}

// sessionItems orders sessions. In the order of activity, each is followed by those that it started.
func sessionItems(rows []query.Listed, order spend.SessionOrder, filter string) (items []item) {
	listed := map[string]bool{}
	for i := range rows {
		s := &rows[i]
		if filter != "" && !matches(filter, sessionWords(s)) {
			continue
		}
		listed[s.File] = true
		failed := s.SessionWork != nil && s.Errors > 0 || s.Hidden || analyze.OrZero(s.Status) == record.Failed
		items = append(items, item{key: "session " + s.Target, session: s, failed: failed})
	}
	if order != spend.ByActivity {
		slices.SortStableFunc(items, func(a, b item) int { return order.Compare(&a.session.SessionRow, &b.session.SessionRow) })
		return items
	}
	children := map[string][]int{}
	for i, it := range items {
		children[it.session.Parent] = append(children[it.session.Parent], i)
	}
	nested, placed := make([]item, 0, len(items)), make([]bool, len(items))
	var place func(i, depth int)
	place = func(i, depth int) {
		if placed[i] {
			return
		}
		placed[i], items[i].depth = true, depth
		nested = append(nested, items[i])
		for _, child := range children[items[i].session.File] {
			place(child, depth+1)
		}
	}
	for i, it := range items {
		if !listed[it.session.Parent] {
			place(i, 0)
		}
	}
	for i := range items { // files that name each other as parents
		place(i, 0)
	}
	return nested
}

func sessionWords(s *query.Listed) string {
	var words []string
	for _, word := range []*string{s.Name, s.FirstPrompt, s.Workspace, s.MainModel, s.ShortID} {
		words = append(words, analyze.OrZero(word))
	}
	return strings.Join(append(words, string(s.Relation), string(analyze.OrZero(s.Status))), " ")
}

// entry is the cells of a list's row.
func (m *Model) entry(l *list, it item) report.Entry {
	switch {
	case it.session != nil:
		return report.SessionEntry(it.session.SessionRow, it.session.Relation, it.session.Hidden)
	case it.group != nil:
		return report.GroupEntry(l.by, it.group.Key, len(it.group.Rows), &it.group.Spend, l.whole.Spend)
	case m.listing.Total == nil:
		return report.TotalEntry(len(l.whole.Rows), nil)
	}
	return report.TotalEntry(len(l.whole.Rows), &l.whole.Spend)
}

// A column is one cell of each entry. One that needs more room than there is gives way to the name.
type column struct {
	title        string
	width, needs int
	right        bool
	tone         render.Tone
	cell         func(report.Entry) render.Cell
}

var (
	costColumn     = column{"Cost", 10, 0, true, render.Plain, func(e report.Entry) render.Cell { return e.Cost }}
	sessionColumns = []column{
		{"Project", 14, 70, false, render.Dim, func(e report.Entry) render.Cell { return e.Project }},
		{"Model", 18, 104, false, render.Dim, func(e report.Entry) render.Cell { return e.Model }},
		{"Ago", 4, 40, true, render.Dim, func(e report.Entry) render.Cell { return e.Active }},
		{"Errors", 6, 50, true, render.Bad, func(e report.Entry) render.Cell { return e.Errors }},
		costColumn,
	}
	groupColumns = []column{
		{"Sessions", 8, 40, true, render.Dim, func(e report.Entry) render.Cell { return e.Sessions }},
		costColumn,
		{"", 20, 70, false, render.Accent, func(e report.Entry) render.Cell { return e.Share }},
	}
)

func (l *list) columns(width int) (columns []column, nameWidth int) {
	all := sessionColumns
	if l.by != "" {
		all = groupColumns
	}
	nameWidth = width
	for _, c := range all {
		if width >= c.needs {
			columns, nameWidth = append(columns, c), nameWidth-c.width-gap
		}
	}
	return columns, max(nameWidth, 1)
}

func (c column) fit(text string) string {
	if c.right {
		text = render.Spaces(c.width-render.TextWidth(text)) + text
	}
	return render.Spaces(gap) + fit(text, c.width)
}

func (m *Model) listHeading(l *list, width int) string {
	columns, nameWidth := l.columns(width)
	title := cmp.Or(string(l.by), "session")
	title = strings.ToUpper(title[:1]) + title[1:]
	if l.order != spend.ByActivity {
		title += ", by " + string(l.order)
	}
	parts := []string{fit(title, nameWidth)}
	for _, c := range columns {
		parts = append(parts, c.fit(c.title))
	}
	return m.paint(render.Dim, strings.Join(parts, ""))
}

// listRow draws one row. Only those in sight are drawn, so columns have fixed widths.
func (m *Model) listRow(p *page, it item, width int) string {
	o := m.Options
	o.Now = m.now
	if it.search {
		return m.paint(render.Accent, "Search the text of these sessions for “"+o.Safe(p.filter)+"”")
	}
	e := m.entry(p.list, it)
	columns, nameWidth := p.list.columns(width)
	name, lead, note := o.Screen(e.Name), "", ""
	if it.depth > 0 {
		lead = render.Spaces(gap*(min(it.depth, 4)-1)) + "└ "
	}
	if kind := o.Screen(e.Relation); kind != "" {
		lead += kind + " "
	}
	if status := o.Screen(e.Status); status != "" {
		note = " " + status
	}
	if over := render.TextWidth(name) - nameWidth; it.group != nil && over > 0 { // a path or a model is told by its end
		name = ansi.TruncateLeft(name, over+1, "…")
	}
	name = render.CutTo(name, max(nameWidth-render.TextWidth(lead+note), 1))
	if it.session == nil && it.group == nil {
		name = m.paint(render.Strong, name)
	}
	parts := []string{fit(m.paint(render.Dim, lead)+name+m.paint(e.StatusTone, note), nameWidth)}
	for _, c := range columns {
		text := o.Screen(c.cell(e))
		if c.title == "Ago" && text != "" {
			text = render.BriefAge(text, e.Active, o)
		}
		parts = append(parts, m.paint(c.tone, c.fit(text)))
	}
	return strings.Join(parts, "")
}

// offspring is rows for the sessions that a session started, to follow its turns.
func (m *Model) offspring(target string, width int) (lines []render.Line) {
	p, parent := listPage(subject{}, list{}), m.files[target]
	for i := range m.listing.Rows {
		s := &m.listing.Rows[i]
		if parent == nil || s.Parent != parent.File {
			continue
		}
		if lines == nil {
			lines = []render.Line{{}, {Text: m.listHeading(p.list, width)}}
		}
		link := render.Link{File: s.File, Args: []string{"show", s.Target, "--list"}}
		lines = append(lines, render.Line{Text: m.listRow(p, item{session: s, depth: 1}, width), Link: link})
	}
	return lines
}
