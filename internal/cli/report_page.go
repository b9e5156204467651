package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/export"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/report"
	"piscope/tokenize"
)

// These bounds keep a page small enough to open at once and to attach.
const (
	pageRows     = 200 // of a table that has no bound of its own
	pageSessions = 3000
	pageEvents   = 100_000
	pageString   = 4000     // characters of one string
	pagePayloads = 24 << 20 // bytes of all payloads
)

// commonPage runs the analyses of both kinds of page, and the extra consumers,
// in one pass.
func (c *reportCmd) commonPage(in *input, why *analyze.Why, sessions *analyze.Sessions, extra ...scan.Consumer) (report.Page, error) {
	a := in.app
	stats, cache, tools, mcp := analyze.NewStats(), a.newCache(), analyze.NewTools(a.redactor, c.Detail), analyze.NewMCP(false)
	mcp.Redactor = a.redactor
	total, err := in.total(append([]scan.Consumer{why, sessions, stats, cache, analyze.NewCalls(tools.Call, mcp.Call), mcp}, extra...)...)
	now := a.env.Now().In(a.zone)
	_, offset := now.Zone()
	return report.Page{
		Scope: in.scope, Generated: now.UnixMilli(), Detail: c.Detail, Notes: in.notes(), Zone: a.zoneName(), Offset: offset / 60,
		Stats: stats.Result(sessions.Result(total, analyze.ByActivity, 1)), Why: why.Result(total, report.Phrasing(nil)),
		Cache: cache.Result(total, pageRows), Tools: tools.Result(0, pageRows), MCP: mcp.Result("", pageRows),
	}, err
}

// zoneName is the zone's IANA name, or empty if the system does not tell it.
func (a *app) zoneName() string {
	if name := a.zone.String(); name != "Local" {
		return name
	}
	link, _ := filepath.EvalSymlinks("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return name
}

func (a *app) withWarnings(page report.Page) report.Page {
	warnings := a.warnings()
	page.Warnings, page.WarningCount = warnings[:min(len(warnings), pageRows)], len(warnings)
	return page
}

func (c *reportCmd) rewriter(a *app, s *record.Session) *export.Rewriter {
	return export.NewRewriter(s, export.Options{Keep: export.Conversation, MaxString: pageString, Home: a.env.Home, Redactor: a.redactor})
}

func (c *reportCmd) historyPage(in *input) (report.Page, error) {
	a := in.app
	byModel, byWorkspace := analyze.NewUsage(a.zone, analyze.Day, analyze.Model), analyze.NewUsage(a.zone, analyze.Day, analyze.Workspace)
	sessions, retros := in.newSessions(), new(analyze.Retros)
	page, err := c.commonPage(in, a.newWhy(whyItems, !c.Detail), sessions, byModel, byWorkspace, counted{retros})
	if err != nil {
		return page, err
	}
	total := page.Stats.Total
	h := &report.HistoryPage{
		ByModel: report.DaySpends(byModel.Result(total, 0)), ByWorkspace: report.DaySpends(byWorkspace.Result(total, 0)),
		Sessions: sessions.Result(total, analyze.ByActivity, pageSessions), Tree: sessions.AgentTree(total, 0),
		Retros: retros.Result(a.warnings()).Page(0, pageRows),
	}
	h.Tree.Roots = slices.DeleteFunc(h.Tree.Roots, func(n *analyze.AgentNode) bool { return len(n.Children) == 0 })
	h.FamilyCount, h.Tree.Roots = len(h.Tree.Roots), h.Tree.Roots[:min(len(h.Tree.Roots), pageRows)]
	rules := c.rewriter(a, new(record.Session))
	for i := range h.Retros.Records {
		if r := &h.Retros.Records[i]; r.Text != nil && c.Detail {
			r.Text = new(rules.Text(*r.Text))
		} else {
			r.Text = nil
		}
	}
	page.Title, page.History = "History of "+report.Plural(int64(h.Sessions.Count), "session"), h
	return a.withWarnings(page), nil
}

// counted shows a consumer only the entries that the filters keep.
type counted struct{ scan.Consumer }

func (c counted) Add(e *record.Entry) {
	if !e.Filtered {
		c.Consumer.Add(e)
	}
}

func (c *reportCmd) sessionPage(in *input) (report.Page, error) {
	a, s := in.app, in.Sessions[0]
	branch, err := in.activeBranch()
	if err != nil {
		return report.Page{}, err
	}
	why, rules := a.newWhy(whyItems, !c.Detail), c.rewriter(a, s)
	composition, resources := analyze.NewComposition(branch, why), analyze.NewResources(branch)
	context := analyze.NewContext(branch, analyze.ContextOptions{Counter: tokenize.Chars(), Redactor: a.redactor})
	events := &pageEventList{detail: c.Detail, rules: rules, app: a, filter: in.filter, page: &report.SessionPage{Format: s.Format.String()}}
	source := analyze.NewEventSource(analyze.EventOptions{Branch: branch, Detail: c.Detail, Redactor: a.redactor, Private: true}, events.add)
	page, err := c.commonPage(in, why, in.newSessions(), composition, context, resources, source)
	if err != nil {
		return page, err
	}

	p := events.finish()
	p.Layers, p.Points, p.Resources, p.Exports = analyze.Layers, composition.Points, resources.Result(), in.exports.List
	if prompt := resources.Prompt(); prompt != nil && c.Detail {
		whole := export.NewRewriter(s, export.Options{Keep: export.Conversation, MaxString: 50 * pageString, Home: a.env.Home, Redactor: a.redactor})
		p.Resources.Prompt = new(whole.Text(*prompt))
	}
	if s.Format != record.DebugExport {
		limits := c.limits(a, context, s.Cwd)
		limits.Categories = record.DefaultCategories()
		p.Context = new(context.Result(limits))
		p.Grid = report.ContextGrid(*p.Context)
		for i := range p.Context.Largest {
			if item := &p.Context.Largest[i]; !c.Detail {
				item.Subject = analyze.OnlyPath(item.Subject)
			}
		}
	}
	page.Title, page.Session = cmp.Or(s.Name, s.ID, filepath.Base(s.File)), p
	return a.withWarnings(page), nil
}

// A pageEventList keeps the events of a page, and their payloads within a budget.
type pageEventList struct {
	page   *report.SessionPage
	app    *app
	rules  *export.Rewriter
	filter scan.Filter
	detail bool
	bytes  int
	line   int // of the last payload; the events of one entry share it
}

func (l *pageEventList) add(v *analyze.TimelineEvent) {
	if v.Time != nil && !l.filter.Covers(*v.Time) {
		return
	}
	p, event := l.page, report.PageEvent{TimelineEvent: *v}
	if p.EventCount++; len(p.Events) == 2*pageEvents {
		p.Events = slices.Delete(p.Events, 0, pageEvents)
	}
	if event.Payload = nil; l.detail && len(v.Payload) > 0 && l.bytes < pagePayloads {
		if shared := p.Format == record.SessionFile.String() && v.Line == l.line; !shared {
			payload := l.rules.Entry(nil, l.app.redactor.Payload(v.Payload))
			p.Payloads, l.bytes, l.line = append(p.Payloads, payload), l.bytes+len(payload), v.Line
		}
		event.PayloadIndex = new(len(p.Payloads) - 1)
	}
	p.Events = append(p.Events, event)
}

func (l *pageEventList) finish() *report.SessionPage {
	l.page.Events = l.page.Events[max(len(l.page.Events)-pageEvents, 0):]
	return l.page
}
