package cli

import (
	"slices"

	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/render"
	"piscope/report"
	"piscope/report/page"
)

func (c *reportCmd) historyPage(in *input) (page.Data, error) {
	a := in.app
	byModel, byWorkspace := spend.NewUsage(a.zone, page.DayDimensions(spend.Model)...), spend.NewUsage(a.zone, page.DayDimensions(spend.Workspace)...)
	sessions, retros := in.newSessions(), new(agents.Retros)
	if c.Detail {
		sessions.Prompts = a.redactor
	}
	var each summaries
	attributed := a.newWhy(whyItems, !c.Detail)
	bySession := why.NewBySession(why.Options{Options: a.replayOptions(), Items: page.SummaryItems, PathsOnly: !c.Detail}, report.Phrasing(nil), each.add)
	data, err := c.commonPage(in, attributed, sessions, bySession, byModel, byWorkspace, counted{retros})
	if err != nil {
		return data, err
	}
	total := data.Stats.Total
	h := &page.History{
		Sessions: sessions.Result(total, spend.ByActivity, 0), Tree: agents.Tree(sessions, total, 0),
		Retros: retros.Result(a.warnings()).Page(0, pageRows), Plans: report.WhatifPlans(attributed.Plans(total), in.commandLine),
	}
	h.Tree.Roots = slices.DeleteFunc(h.Tree.Roots, func(n *agents.Node) bool { return len(n.Children) == 0 })
	h.FamilyCount, h.Tree.Roots = len(h.Tree.Roots), h.Tree.Roots[:min(len(h.Tree.Roots), pageRows)]
	rules := c.rewriter(a, new(record.Session))
	for i := range h.Retros.Records {
		if r := &h.Retros.Records[i]; r.Text != nil && c.Detail {
			r.Text = new(rules.Text(*r.Text))
		} else {
			r.Text = nil
		}
	}
	data.Title, data.History = "History of "+render.Plural(int64(h.Sessions.Count), "session"), h
	cited := citedFiles(&data)
	h.Sessions.Rows = latestOrCited(h.Sessions.Rows, cited)
	h.Links, h.Words = each.links(in, h.Sessions.Rows, cited)
	h.ByModel, h.ByWorkspace = page.DaySpends(byModel.Result(total, 0), h.Sessions.Rows), page.DaySpends(byWorkspace.Result(total, 0), h.Sessions.Rows)
	return a.withWarnings(data), nil
}

// latestOrCited bounds rows, the latest first, and leaves no finding without its session.
func latestOrCited(rows []spend.SessionRow, cited map[string]bool) []spend.SessionRow {
	latest := min(len(rows), pageSessions)
	return slices.Concat(rows[:latest], slices.DeleteFunc(rows[latest:], func(s spend.SessionRow) bool { return !cited[s.File] }))
}

// counted shows a consumer only the entries that the filters keep.
type counted struct{ work.Consumer }

func (c counted) Needs() work.Parts { return work.Needs(c.Consumer) }

func (c counted) Add(e *work.Step) {
	if !e.Filtered {
		c.Consumer.Add(e)
	}
}
