package cli

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/analyze/change"
	"piscope/analyze/limits"
	"piscope/analyze/spend"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// This file stands a first prompt in for a missing name, in each result that lists sessions.

// showsPrompts reports whether a person is reading. Output that may be saved or passed on has no prompt unasked.
func (a *app) showsPrompts(l layout) bool {
	return a.env.Width > 0 && l.options().Format == render.FormatTable
}

// showPrompts fills in the rows that unnamed gives, if prompts are shown.
func (in *input) showPrompts(l layout, unnamed func() []query.Unnamed) error {
	if !in.app.showsPrompts(l) {
		return nil
	}
	return query.ShowFirstPrompts(in.app.ctx, in.Input, unnamed())
}

// onScreen is how many rows a table has that shows top of them unless --limit is given; 0 is all.
func (f listFlags) onScreen(top int) int {
	if f.Limit != nil {
		return 0
	}
	return top
}

// titled is a row that shows the prompt in a text of its own.
func titled(id, file string, title *string) query.Unnamed {
	return query.Unnamed{Key: cmp.Or(id, file), File: file, Show: func(prompt string) { *title = report.PromptTitle(prompt) }}
}

func unnamedSessions(list []spend.SessionRow) (rows []query.Unnamed) {
	for i := range list {
		s := &list[i]
		rows = append(rows, query.Unnamed{Key: cmp.Or(analyze.OrZero(s.ID), s.File), File: s.File, Show: func(prompt string) { s.FirstPrompt = &prompt }})
	}
	return rows
}

func unnamedNodes(nodes []*agents.Node) (rows []query.Unnamed) {
	for _, n := range nodes {
		if n.File != nil && !n.Named {
			rows = append(rows, titled(analyze.OrZero(n.SessionID), *n.File, &n.Label))
		}
	}
	return rows
}

func unnamedUsage(r spend.UsageResult, shown int) (rows []query.Unnamed) {
	at, list := slices.Index(r.By, spend.Session), analyze.First(r.Rows, shown)
	if r.By[0].IsPeriod() {
		list = r.Rows[len(r.Rows)-len(list):]
	}
	for i := range list {
		if row := &list[i]; at >= 0 && row.Label != nil {
			rows = append(rows, query.Unnamed{Key: row.Keys[at], Show: func(prompt string) { row.Label = new(*row.Label + " " + report.PromptTitle(prompt)) }})
		}
	}
	return rows
}

func unnamedMovers(moves []change.SessionMove) (rows []query.Unnamed) {
	for i := range moves {
		rows = append(rows, titled(moves[i].ID, moves[i].File, &moves[i].Name))
	}
	return rows
}

func unnamedBeforeHits(hits []limits.Hit) (rows []query.Unnamed) {
	for i := range hits {
		parts := analyze.First(analyze.OrZero(hits[i].UsedOn).Sessions, report.HitSessions)
		for j := range parts {
			rows = append(rows, titled(parts[j].Source.ID, parts[j].File, &parts[j].Name))
		}
	}
	return rows
}
