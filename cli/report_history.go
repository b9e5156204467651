package cli

import (
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/report"
)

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
