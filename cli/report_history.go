package cli

import (
	"slices"

	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/report/page"
	"piscope/report/render"
)

func (c *reportCmd) historyPage(in *input) (page.Data, error) {
	a := in.app
	byModel, byWorkspace := spend.NewUsage(a.zone, spend.Day, spend.Model), spend.NewUsage(a.zone, spend.Day, spend.Workspace)
	sessions, retros := in.newSessions(), new(agents.Retros)
	data, err := c.commonPage(in, a.newWhy(whyItems, !c.Detail), sessions, byModel, byWorkspace, counted{retros})
	if err != nil {
		return data, err
	}
	total := data.Stats.Total
	h := &page.History{
		ByModel: page.DaySpends(byModel.Result(total, 0)), ByWorkspace: page.DaySpends(byWorkspace.Result(total, 0)),
		Sessions: sessions.Result(total, spend.ByActivity, pageSessions), Tree: agents.Tree(sessions, total, 0),
		Retros: retros.Result(a.warnings()).Page(0, pageRows),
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
	return a.withWarnings(data), nil
}

// counted shows a consumer only the entries that the filters keep.
type counted struct{ scan.Consumer }

func (c counted) Add(e *record.Entry) {
	if !e.Filtered {
		c.Consumer.Add(e)
	}
}
