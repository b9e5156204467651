package report

import (
	"slices"

	"piscope/analyze"
)

// Sessions lays out a list of sessions.
func Sessions(r analyze.SessionsResult) View {
	t := sessionTable(r.Rows)
	t.Top, t.More, t.Empty = screenful, showAll, "No sessions match."
	if r.Count > 1 {
		spend := spendCells(r.Spend)
		t.Total = slices.Concat([]Cell{Text("Total"), Blank(), Text(Plural(int64(r.Count), "session"))},
			make([]Cell, len(t.Columns)-len(spend)-3), spend)
	}
	v := View{Title: "Sessions"}
	v.Add(t, limited(len(r.Rows), r.Count), ledger(r.Total))
	return v
}

func sessionTable(rows []analyze.SessionRow) *Table {
	spend := spendColumns(CSVOnly)
	spend[4].Drop = 3
	t := &Table{Columns: append([]Column{
		{Name: "Id", Key: "shortId", Max: 36}, {Key: "id", Only: CSVOnly}, {Name: "Name", Fit: CutEnd, Max: 40},
		{Name: "Workspace", Fit: CutStart, Max: 40, Drop: 1}, {Key: "file", Only: CSVOnly}, {Name: "Last activity"},
		{Name: "Model", Only: ScreenOnly, Fit: CutEnd, Max: 28, Drop: 5}, {Key: "model", Only: CSVOnly},
		{Name: "Messages", Drop: 4}, {Name: "Errors", Drop: 2},
	}, spend...)}
	for _, s := range rows {
		errors := Count(s.Errors)
		if s.Errors == 0 {
			errors = errors.Tone(Dim)
		}
		t.Add(append([]Cell{
			Maybe(s.ShortID, Text).Tone(Accent), Maybe(s.ID, Text), optional(s.Name), Maybe(s.Workspace, Text), Text(s.File),
			Maybe(s.LastActivity, Time), Maybe(s.Model, modelName), Maybe(s.Model, Text), Count(s.Messages), errors,
		}, spendCells(s.Spend)...)...)
	}
	return t
}
