package browse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"piscope/analyze/spend"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// A page is a list of sessions or of groups, or else the output of a command.
type page struct {
	scroll
	subject subject
	filter  string
	items   []item // one for each row

	list *list

	args  []string
	doc   *report.Page
	err   error
	drawn []render.Line // the whole document
	text  []string      // what the filter leaves of it
	width int           // that it was drawn at
	size  int64         // of the subject's files, when it was read
	slow  bool          // so it is not run again unasked
	// compose draws a page that is neither, at a width.
	compose func(width int) []render.Line
	seek    int // a line of the file to put the cursor on, once drawn
}

// An item is what lies behind a row. One of link, session, group and search is set,
// or none for the row that stands for a whole list.
type item struct {
	key     string // finds the row again when the page changes
	failed  bool
	link    render.Link
	session *query.Listed
	depth   int // below the session that started it
	group   *query.Group
	search  bool
}

// A list is which sessions a page lists, and how.
type list struct {
	// in and key name the group that it is confined to, if any.
	in  spend.Dimension
	key string
	// by groups the sessions, unless it is empty.
	by    spend.Dimension
	order spend.SessionOrder
	// from is the listing that the rows were made from, and whole is what they sum up to.
	from   *query.Listing
	whole  query.Group
	groups []query.Group
	// held is set once the cursor stays with its row, rather than on the first.
	held bool
}

func (p *page) item() (item, bool) {
	if row := p.selected(); row >= 0 {
		return p.items[row], true
	}
	return item{}, false
}

// setItems replaces the rows, and leaves the reader on the one that they were on.
func (p *page) setItems(items []item, rows []span, lines int) {
	row := -1
	if old, ok := p.item(); ok {
		row = slices.IndexFunc(items, func(it item) bool { return it.key == old.key })
	}
	p.items = items
	p.replace(rows, lines, row)
}

// sessionsInSight is the targets of a list's rows on the screen. p may be nil.
func (p *page) sessionsInSight() (targets []string) {
	if p == nil || p.list == nil {
		return nil
	}
	for i := max(p.top, 0); i < min(p.top+p.height, len(p.items)); i++ {
		if s := p.items[i].session; s != nil {
			targets = append(targets, s.Target)
		}
	}
	return targets
}

func (p *page) listsTurns() bool { return slices.Contains(p.args, "--list") }

// arrange makes rows of the document's lines, followed by more. A filter leaves only the rows that match.
func (p *page) arrange(more []render.Line) {
	lines := slices.Concat(p.drawn, more)
	var items []item
	var rows []span
	seen := map[string]int{}
	p.text = nil
	for len(lines) > 0 {
		link, n := lines[0].Link, 1
		for n < len(lines) && lines[n].Continues {
			n++
		}
		row := lines[:n]
		lines = lines[n:]
		key := strings.Join(link.Args, " ")
		seen[key]++
		if p.filter != "" && !slices.ContainsFunc(row, func(l render.Line) bool { return matches(p.filter, ansi.Strip(l.Text)) }) {
			continue
		}
		if !link.IsZero() {
			items = append(items, item{key: key + "\n" + strconv.Itoa(seen[key]), link: link, failed: link.Failed})
			rows = append(rows, span{len(p.text), len(p.text) + n})
		}
		for _, line := range row {
			p.text = append(p.text, line.Text)
		}
	}
	p.setItems(items, rows, len(p.text))
	if row := slices.IndexFunc(items, func(it item) bool { return it.link.Line == p.seek }); p.seek > 0 && row >= 0 {
		p.show(row)
	}
	p.seek = 0
}

// matches reports whether text holds every word of a filter, in any case.
func matches(filter, text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// nextFailure selects the nearest failed row down (1) or up (-1), going round at the end.
func (p *page) nextFailure(by int) {
	n := len(p.items)
	for i := 1; i <= n; i++ {
		if row := (p.cursor + by*i + n) % n; p.items[row].failed {
			p.show(row)
			return
		}
	}
}
