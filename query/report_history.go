package query

import (
	"context"
	"sync"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/spend"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A HistoryReport is the report of many sessions.
type HistoryReport struct {
	Findings
	// ByModel and ByWorkspace are keyed by day, that, session and file.
	ByModel, ByWorkspace spend.UsageResult
	Sessions             spend.SessionsResult
	Tree                 agents.TreeResult
	Retros               agents.RetrosResult
	Plans                whatif.Result
}

// History reports on many sessions. each gets what Why says of each one, with so many items,
// in order and on a goroutine of its own.
func (r *Report) History(ctx context.Context, items int, each func(why.SessionResult)) (h HistoryReport, err error) {
	in := r.in
	daily := func(by spend.Dimension) *spend.Usage {
		return spend.NewUsage(in.Zone, spend.Day, by, spend.Session, spend.File)
	}
	byModel, byWorkspace, sessions, retros := daily(spend.Model), daily(spend.Workspace), in.newSessions(), new(agents.Retros)
	if r.Detail {
		sessions.Prompts = in.Redactor
	}
	attributed := r.newWhy()
	// The pass has one goroutine for all its analyses, so each session's replays get another.
	const mostWaiting = 64
	ended := make(chan func(analyze.Phrasing) why.SessionResult, mostWaiting)
	attributed.EachSession(items, func(finish func(analyze.Phrasing) why.SessionResult) { ended <- finish })
	var finisher sync.WaitGroup
	finisher.Go(func() {
		for finish := range ended {
			each(finish(r.Say))
		}
	})
	h.Findings, err = r.findings(ctx, attributed, sessions, byModel, byWorkspace, counted{retros})
	close(ended)
	finisher.Wait()
	if err != nil {
		return h, err
	}
	total := h.Stats.Total
	h.Sessions, h.Tree, h.Plans = sessions.Result(total, spend.ByActivity, 0), agents.Tree(sessions, total, 0), attributed.Plans(total)
	h.ByModel, h.ByWorkspace = byModel.Result(total, 0), byWorkspace.Result(total, 0)
	h.Retros = retros.Result(in.Warnings()).Page(0, ReportRows)
	rules := r.Rules(new(record.Session))
	for i := range h.Retros.Records {
		if retro := &h.Retros.Records[i]; retro.Text != nil && r.Detail {
			retro.Text = new(rules.Text(*retro.Text))
		} else {
			retro.Text = nil
		}
	}
	return h, nil
}

// counted shows a consumer only the entries that the filters keep.
type counted struct{ work.Consumer }

func (c counted) Needs() work.Parts { return work.Needs(c.Consumer) }

func (c counted) Add(e *work.Step) {
	if !e.Filtered {
		c.Consumer.Add(e)
	}
}
