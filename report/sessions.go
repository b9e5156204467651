package report

import (
	"path"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// Sessions lays out a list of sessions.
func Sessions(r analyze.SessionsResult) View {
	t := sessionTable(r.Rows)
	t.Top, t.More, t.Empty = screenful, showAll, "No sessions match."
	if r.Count > 1 {
		spend := spendCells(r.Spend)
		if r.Matching != nil {
			spend = spendCells(*r.Matching)
		}
		t.Total = slices.Concat([]Cell{Text("Total"), Blank(), Text(Plural(int64(r.Count), "session"))},
			make([]Cell, len(t.Columns)-len(spend)-3), spend)
	}
	v := View{Title: "Sessions"}
	v.Add(t, limited(len(r.Rows), r.Count), matchedLedger(r.Total, r.Matching))
	return v
}

// matchedLedger is the ledger, or the share of its total that a filter chose.
func matchedLedger(t analyze.Total, matching *analyze.Spend) *Facts {
	if matching == nil {
		return ledger(t)
	}
	f := new(Facts)
	f.Add("Matching", Text(spendText(*matching)).Tone(Strong), Textf("of %s in scope", spendText(t.Spend)))
	return f
}

func sessionTable(rows []analyze.SessionRow) *Table {
	spend := spendColumns(CSVOnly)
	spend[4].Drop = 5
	workspaceDrop := 4 // early, unless it tells rows apart
	if slices.ContainsFunc(rows, func(s analyze.SessionRow) bool { return orZero(s.Workspace) != orZero(rows[0].Workspace) }) {
		workspaceDrop = 2
	}
	started := CSVOnly // most histories have nothing to say in these columns
	if slices.ContainsFunc(rows, func(s analyze.SessionRow) bool { return s.RuntimeID != nil }) {
		started = Everywhere
	}
	t := &Table{Columns: append([]Column{
		{Name: "Id", Key: "shortId", Max: 36}, {Key: "id", Only: CSVOnly}, {Name: "Name", Fit: CutEnd, Max: 40, Least: 10},
		{Name: "Workspace", Only: ScreenOnly, Fit: CutEnd, Max: 16, Least: 9, Drop: workspaceDrop}, {Key: "workspace", Only: CSVOnly}, {Key: "file", Only: CSVOnly},
		{Name: "Last activity", Short: "Ago", Brief: briefAge}, {Name: "Status", Brief: briefStatus},
		{Name: "Reason", Key: "statusReason", Fit: CutEnd, Max: 60, Drop: 6},
		{Key: "parentId", Only: CSVOnly}, {Name: "Origin", Only: started, Max: 20, Drop: 1}, {Name: "Launcher", Only: started, Max: 12, Drop: 1},
		{Name: "Model", Only: ScreenOnly, Fit: CutEnd, Max: 28, Least: 10, Drop: 3, Brief: briefModel}, {Key: "model", Only: CSVOnly},
		{Name: "Messages", Short: "Msgs", Drop: 3}, {Name: "Errors", Short: "Errs", Drop: 2},
	}, spend...)}
	for _, s := range rows {
		t.Add(append([]Cell{
			Maybe(s.ShortID, Text).Tone(Accent), Maybe(s.ID, Text), optional(s.Name),
			Maybe(s.Workspace, folderName), Maybe(s.Workspace, Text), Text(s.File),
			Maybe(s.LastActivity, Time), Maybe(s.Status, statusCell), optional(s.Reason).Tone(Dim),
			optional(s.ParentID), optional(s.Origin), optional(s.Launcher), Maybe(s.Model, modelName), Maybe(s.Model, Text),
		}, sessionWorkCells(s.SessionWork)...)...)
	}
	return t
}

func sessionWorkCells(w *analyze.SessionWork) []Cell {
	if w == nil {
		return slices.Repeat([]Cell{Unknown()}, 2+len(spendColumns(CSVOnly)))
	}
	errors := Count(w.Errors)
	if w.Errors == 0 {
		errors = errors.Tone(Dim)
	}
	return append([]Cell{Count(w.Messages), errors}, spendCells(w.Spend)...)
}

// briefStatus leaves words to the statuses that need attention.
func briefStatus(text string, _ Cell, _ Options) string {
	return strings.Replace(text, string(record.Completed), "✓", 1)
}

func folderName(dir string) Cell { return Text(path.Base(record.SlashPath(dir))) }

func statusCell(status record.Status) Cell {
	cell := Text(string(status))
	switch status {
	case record.Failed:
		return cell.Tone(Bad)
	case record.Aborted, record.Stale:
		return cell.Tone(Warn)
	case record.Active:
		return cell.Tone(Good)
	default:
		return cell
	}
}
