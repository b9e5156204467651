package page

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/carry"
	"piscope/analyze/exported"
	"piscope/analyze/spend"
	"piscope/analyze/turns"
	"piscope/internal/record"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// pageSessions keeps a page small enough to open at once and to attach.
const pageSessions = 3000

// Commands spells the command lines that a page offers.
type Commands struct {
	Line func(name string, s *record.Session, flags ...string) string
	// Patterns gives those of a SessionLink.
	Patterns func(*record.Session) [3]string
	// Review is the command that reviews the history.
	Review string
	Limits report.LimitsOptions
}

// Make makes a page in memory, so that leaving it half done leaves no file. It also
// counts the withdrawn entries whose text the page lacks.
func Make(ctx context.Context, in *query.Input, o query.ReportOptions, commands Commands) ([]byte, []exported.Removal, error) {
	o.Say = report.Phrasing(nil)
	r, err := query.NewReport(ctx, in, o)
	if err != nil {
		return nil, nil, err
	}
	now := in.Now().In(in.Zone)
	_, offset := now.Zone()
	d := &Data{Scope: in.Scope, Generated: now.UnixMilli(), Detail: o.Detail, Notes: in.Notes(), Zone: zoneName(in.Zone), Offset: offset / 60}
	w := report.Web{Zone: in.Zone, Single: r.Single, Detail: o.Detail}
	if r.Single {
		err = d.addSession(ctx, in, r, w, commands)
	} else {
		err = d.addHistory(ctx, in, r, w, commands)
	}
	if err != nil {
		return nil, nil, err
	}
	withheld := r.Withheld.Counts()
	d.Withheld = report.Withheld(withheld)
	warnings := in.Warnings()
	d.Warnings, d.WarningCount = analyze.First(warnings, query.ReportRows), len(warnings)
	var out bytes.Buffer
	err = Write(&out, *d, in.Redactor, r.Scrub)
	return out.Bytes(), withheld, err
}

func (d *Data) addHistory(ctx context.Context, in *query.Input, r *query.Report, w report.Web, commands Commands) error {
	var each summaries
	days := newDayTally(in.Zone)
	all, err := r.History(ctx, SummaryItems, each.add, days)
	if err != nil {
		return err
	}
	h := &History{Sessions: all.Sessions, Tree: all.Tree, Retros: all.Retros, Replayed: all.SessionsReplayed}
	h.Tree.Roots = slices.DeleteFunc(h.Tree.Roots, func(n *agents.Node) bool { return len(n.Children) == 0 })
	h.FamilyCount, h.Tree.Roots = len(h.Tree.Roots), analyze.First(h.Tree.Roots, query.ReportRows)
	d.Findings, d.Title, d.History = all.Findings, "History of "+render.Plural(int64(h.Sessions.Count), "session"), h
	d.addSections(w, r, commands, nil)
	d.add(w.Plans(all.Plans, commands.Line))
	cited := citedFiles(d)
	h.Sessions.Rows = latestOrCited(h.Sessions.Rows, cited)
	h.Links, h.Words = each.links(commands.Patterns, h.Sessions.Rows, cited)
	h.Days = days.result(h.Sessions.Rows, func(s string) string { return r.Scrub(in.Redactor.String(s)) }, commands.Line("report", nil))
	return nil
}

// latestOrCited bounds rows, the latest first, and leaves no finding without its session.
func latestOrCited(rows []spend.SessionRow, cited map[string]bool) []spend.SessionRow {
	latest := min(len(rows), pageSessions)
	return slices.Concat(rows[:latest], slices.DeleteFunc(rows[latest:], func(s spend.SessionRow) bool { return !cited[s.File] }))
}

func (d *Data) addSession(ctx context.Context, in *query.Input, r *query.Report, w report.Web, commands Commands) error {
	s := in.Sessions[0]
	events := &EventList{Covers: in.Filter.Covers, OfModel: in.Filter.Model != "", ByLine: s.Native()}
	conversation := turns.Options{Steps: func(int) bool { return true }, Budget: mostTurnText}
	if r.Detail {
		events.Payload, conversation.Folds = r.Rules(s).Payload, &pageFolds
	}
	one, err := r.Session(ctx, report.CarriedTitle, events.Add, conversation)
	if err != nil {
		return err
	}
	p := events.Session(s.Format.String())
	p.Layers, p.Points, p.RequestsElsewhere = carry.Layers, one.Composition.Points, one.Composition.Elsewhere
	p.Context, p.Resources, p.Exports = one.Context, one.Resources, analyze.ExportsOf(in.Sessions)
	if p.Context != nil {
		if p.Turns, err = conversationOf(ctx, r, one.Turns); err != nil {
			return err
		}
		p.Grid = report.ContextGrid(*p.Context)
		p.ShareText()
	}
	d.Findings, d.Title, d.Session = one.Findings, cmp.Or(s.Name, s.ID, filepath.Base(s.File)), p
	p.Misses = report.WordMisses(d.Cache.Misses)
	d.addSections(w, r, commands, p.Points)
	return nil
}

// zoneName is the zone's IANA name, or empty if the system does not tell it.
func zoneName(zone *time.Location) string {
	if name := zone.String(); name != "Local" {
		return name
	}
	link, _ := filepath.EvalSymlinks("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	return name
}

// addSections lays out what the commands' views say of the findings.
func (d *Data) addSections(w report.Web, r *query.Report, commands Commands, points []carry.ContextPoint) {
	f := &d.Findings
	commands.Limits.Explained = query.ExplainedHits
	d.add(w.Why(f.Why, f.SourceItems), w.Cache(f.Cache, f.Why.Advice, points), w.Tools(f.Tools, f.MCP, f.FailedCalls, f.Why.Sources), w.Limits(f.Limits, commands.Limits))
	if f.Review != nil {
		d.add(w.Review(*f.Review, len(r.Withheld.Counts()) > 0))
	} else {
		d.add(w.TooLarge("review", "Review", "the review of its struggles and recurring obstacles", commands.Review))
	}
	if f.LimitsUnread {
		d.add(w.TooLarge("limits", "Limits", "the search of its failed requests for a provider's limits", commands.Line("limits", nil)))
	}
}

func (d *Data) add(sections ...*report.Section) {
	d.Sections = append(d.Sections, slices.DeleteFunc(sections, func(s *report.Section) bool { return s == nil })...)
}
