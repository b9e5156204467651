package report

import (
	"math"
	"slices"
	"strings"

	"piscope/analyze"
)

// Overview lays out recent spend, and the commands to try next.
func Overview(r analyze.OverviewResult) View {
	v := View{Title: "piscope", CSV: &Table{Columns: append([]Column{{Key: "day"}}, spendColumns(Everywhere)...)}}
	for _, day := range r.Days {
		v.CSV.Add(append([]Cell{Text(day.Key)}, spendCells(day.Spend)...)...)
	}
	next := &Facts{Heading: "Next"}
	switch {
	case r.FileCount == 0:
		next.Add("piscope stats FILE", Text("read one session file"))
		next.Add("piscope --sessions-dir DIR", Text("read a history kept somewhere else"))
	case r.SessionCount == 0:
		v.Add(Note{Text: "Nothing happened in these days. The history has " + Plural(int64(r.FileCount), "session") + "."})
		next.Add("piscope usage --by month", Text("spend over the whole history"))
		next.Add("piscope sessions", Text("every session"))
	default:
		latest := sessionTable(r.Latest)
		v.Add(overviewFacts(r), Beside{topSpend("Model", r.Models), topSpend("Workspace", r.Workspaces)}, latest)
		next.Add("piscope stats", Text("the newest session of this workspace"))
		next.Add("piscope why", Text("where the money went, and what to change"))
		next.Add("piscope usage", Text("spend by day, model or workspace"))
	}
	next.Add("piscope --help", Text("every command"))
	v.Add(next)
	return v
}

func overviewFacts(r analyze.OverviewResult) *Facts {
	f := new(Facts)
	f.Add("Spend", Text(spendText(r.Spend)).Tone(Strong), Text("in "+Plural(int64(r.SessionCount), "session")))
	share := scaled(r.Days, func(day analyze.KeyedSpend) analyze.Spend { return day.Spend })
	levels := []rune("·▁▂▃▄▅▆▇█")
	var days strings.Builder
	for _, day := range r.Days {
		days.WriteRune(levels[int(math.Ceil(share(day.Spend)*8))])
	}
	if peak := slices.IndexFunc(r.Days, func(day analyze.KeyedSpend) bool { return share(day.Spend) == 1 }); peak >= 0 {
		f.Add("By day", Text(days.String()).Tone(Accent), Textf("most on %s: %s", r.Days[peak].Key, spendCost(r.Days[peak].Spend)))
	}
	addLedger(f, r.Total)
	return f
}

func topSpend(name string, rows []analyze.KeyedSpend) *Table {
	t := &Table{Columns: []Column{{Name: name, Fit: CutStart, Max: 28}, {Name: "Cost"}}, Top: 4}
	for _, row := range rows {
		t.Add(Text(row.Key), spendCost(row.Spend))
	}
	return t
}
