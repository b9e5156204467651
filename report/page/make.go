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
	"piscope/analyze/why"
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
	if r.Single {
		err = d.addSession(ctx, in, r)
	} else {
		err = d.addHistory(ctx, in, r, commands)
	}
	if err != nil {
		return nil, nil, err
	}
	withheld := r.Withheld.Counts()
	d.Withheld = report.Withheld(withheld)
	warnings := in.Warnings()
	d.Warnings, d.WarningCount = analyze.First(warnings, query.ReportRows), len(warnings)
	d.SourceItems = sourceItems(d.Findings.SourceItems)
	var out bytes.Buffer
	err = Write(&out, *d, in.Redactor, r.Scrub)
	return out.Bytes(), withheld, err
}

func (d *Data) addHistory(ctx context.Context, in *query.Input, r *query.Report, commands Commands) error {
	var each summaries
	days := newDayTally(in.Zone)
	all, err := r.History(ctx, SummaryItems, each.add, days)
	if err != nil {
		return err
	}
	h := &History{Sessions: all.Sessions, Tree: all.Tree, Retros: all.Retros, Plans: report.WhatifPlans(all.Plans, commands.Line)}
	h.Tree.Roots = slices.DeleteFunc(h.Tree.Roots, func(n *agents.Node) bool { return len(n.Children) == 0 })
	h.FamilyCount, h.Tree.Roots = len(h.Tree.Roots), analyze.First(h.Tree.Roots, query.ReportRows)
	d.Findings, d.Title, d.History = all.Findings, "History of "+render.Plural(int64(h.Sessions.Count), "session"), h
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

func (d *Data) addSession(ctx context.Context, in *query.Input, r *query.Report) error {
	s := in.Sessions[0]
	events := &EventList{Covers: in.Filter.Covers, ByLine: s.Native()}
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
		p.Turns, p.Grid = Turns(one.Turns), report.ContextGrid(*p.Context)
		markWithheld(p.Turns, r.WithheldAt)
		p.ShareText()
	}
	d.Findings, d.Title, d.Session = one.Findings, cmp.Or(s.Name, s.ID, filepath.Base(s.File)), p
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

// A SourceItem is one of the costliest items of a source.
type SourceItem struct {
	why.CostlyItem
	Title string `json:"title"`
}

// sourceItems words the items of each source. A history can have hundreds of
// sources, so the light ones list fewer.
func sourceItems(sources [][]why.CostlyItem) [][]SourceItem {
	const heavy, few = 30, 2
	lists := make([][]SourceItem, len(sources))
	for i, items := range sources {
		if i >= heavy {
			items = analyze.First(items, few)
		}
		for _, item := range items {
			lists[i] = append(lists[i], SourceItem{item, report.CarriedTitle(item.Item)})
		}
	}
	return lists
}
