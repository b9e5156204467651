package report

import (
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/report/render"
)

// Overview lays out recent spend, and the commands to try next.
func Overview(r spend.OverviewResult) render.View {
	v := render.View{Title: "piscope", CSV: &render.Table{Columns: append([]render.Column{{Key: "day"}}, spendColumns(render.Everywhere)...)}}
	for _, day := range r.Days {
		v.CSV.Add(append([]render.Cell{render.Text(day.Key)}, spendCells(day.Spend)...)...)
	}
	next := &render.Facts{Heading: "Next"}
	switch {
	case r.FileCount == 0:
		next.Add("piscope stats FILE", render.Text("read one session file"))
		next.Add("piscope --sessions-dir DIR", render.Text("read a history kept somewhere else"))
	case r.SessionCount == 0:
		v.Add(render.Note{Text: "Nothing happened in these days. The history has " + render.Plural(int64(r.FileCount), "session") + "."})
		next.Add("piscope usage --by month", render.Text("spend over the whole history"))
		next.Add("piscope sessions", render.Text("every session"))
	default:
		latest := sessionTable(r.Latest)
		v.Add(overviewFacts(r), render.Beside{Left: topSpend("Model", r.Models), Right: topSpend("Workspace", r.Workspaces)}, latest)
		next.Add("piscope stats", render.Text("the newest session of this workspace"))
		next.Add("piscope why", render.Text("where the money went, and what to change"))
		next.Add("piscope usage", render.Text("spend by day, model or workspace"))
	}
	next.Add("piscope --help", render.Text("every command"))
	v.Add(next)
	return v
}

func overviewFacts(r spend.OverviewResult) *render.Facts {
	f := new(render.Facts)
	f.Add("Spend", render.Text(spendText(r.Spend)).Tone(render.Strong), render.Text("in "+render.Plural(int64(r.SessionCount), "session")))
	share := scaled(r.Days, func(day analyze.KeyedSpend) analyze.Spend { return day.Spend })
	levels := []rune("·▁▂▃▄▅▆▇█")
	var days strings.Builder
	for _, day := range r.Days {
		days.WriteRune(levels[int(math.Ceil(share(day.Spend)*8))])
	}
	if peak := slices.IndexFunc(r.Days, func(day analyze.KeyedSpend) bool { return share(day.Spend) == 1 }); peak >= 0 {
		f.Add("By day", render.Text(days.String()).Tone(render.Accent), render.Textf("most on %s: %s", r.Days[peak].Key, spendCost(r.Days[peak].Spend)))
	}
	addLedger(f, r.Total)
	return f
}

func topSpend(name string, rows []analyze.KeyedSpend) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: name, Fit: render.CutStart, Max: 28}, {Name: "Cost"}}, Top: 4}
	for _, row := range rows {
		t.Add(spendKey(row.Key), spendCost(row.Spend))
	}
	return t
}
