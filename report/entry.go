package report

import (
	"cmp"
	"path"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
)

// An Entry is a row of the browser's lists: a session, a group of them or their total.
// A figure that is still being read is blank.
type Entry struct {
	Name, Relation, Project, Model, Active, Errors, Sessions, Cost, Share render.Cell
	// Status is blank for a session that simply ended.
	Status     render.Cell
	StatusTone render.Tone
}

// SessionEntry is the row of a session. hidden is whether it has hidden failures.
func SessionEntry(s spend.SessionRow, relation spend.Relation, hidden bool) Entry {
	e := Entry{Name: optional(cmp.Or(s.Name, s.FirstPrompt, s.ShortID, &s.File)), Active: render.Maybe(s.LastActivity, render.Time)}
	if relation != spend.RelationRoot {
		e.Relation = render.Text(string(relation))
	}
	if s.Workspace != nil {
		e.Project = render.Text(folderName(*s.Workspace))
	}
	if model := cmp.Or(s.MainModel, s.Model); model != nil {
		e.Model = render.Text(record.ModelID(*model))
	}
	if status := analyze.OrZero(s.Status); status != record.Completed {
		e.Status, e.StatusTone = render.Text(string(status)), statusTones[status]
	}
	if s.SessionWork != nil {
		e.Cost = costOrTokens(s.Spend)
		if s.Errors > 0 {
			e.Errors = render.Count(s.Errors)
		} else if hidden {
			e.Errors = render.Text("hidden")
		}
	}
	return e
}

// GroupEntry is the row of the sessions that share a key, whose spend is part of a whole.
func GroupEntry(by spend.Dimension, key string, sessions int, spent *analyze.Spend, whole analyze.Spend) Entry {
	e := Entry{Name: render.Text(cmp.Or(key, "(no "+string(by)+")")), Sessions: render.Int(sessions), Cost: costOrTokens(*spent)}
	if whole.Cost > 0 {
		e.Share = render.Bar(float64(spent.Cost) / float64(whole.Cost))
	}
	return e
}

// TotalEntry is the row of all the sessions of a list. spent is nil until it is known.
func TotalEntry(sessions int, spent *analyze.Spend) Entry {
	e := Entry{Name: render.Text("Total of " + render.Plural(sessions, "session"))}
	if spent != nil {
		e.Cost = costOrTokens(*spent)
	}
	return e
}

// costOrTokens gives work with no price a size all the same.
func costOrTokens(s analyze.Spend) render.Cell {
	if s.KnownCost() == nil {
		return render.Textf("%s tok", render.Tokens(s.Tokens.Total))
	}
	return boundedCost(s)
}

func folderName(dir string) string { return path.Base(strings.ReplaceAll(dir, `\`, "/")) }
