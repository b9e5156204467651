package report

import (
	"path"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/report/render"
)

// Sessions lays out a list of sessions.
func Sessions(r spend.SessionsResult) render.View {
	t := sessionTable(r.Rows)
	t.Top, t.More, t.Empty = screenful, showAll, "No sessions match."
	if r.Count > 1 {
		spent := spendCells(r.Spend)
		if r.Matching != nil {
			spent = spendCells(*r.Matching)
		}
		t.Total = slices.Concat([]render.Cell{render.Text("Total"), render.Blank(), render.Text(render.Plural(int64(r.Count), "session"))},
			make([]render.Cell, len(t.Columns)-len(spent)-3), spent)
	}
	v := render.View{Title: "Sessions"}
	v.Add(t, limited(len(r.Rows), r.Count), matchedLedger(r.Total, r.Matching))
	return v
}

// matchedLedger is the ledger, or the share of its total that a filter chose.
func matchedLedger(t analyze.Total, matching *analyze.Spend) *render.Facts {
	if matching == nil {
		return ledger(t)
	}
	f := new(render.Facts)
	f.Add("Matching", render.Text(spendText(*matching)).Tone(render.Strong), render.Textf("of %s in scope", spendText(t.Spend)))
	return f
}

func sessionTable(rows []spend.SessionRow) *render.Table {
	spent := spendColumns(render.CSVOnly)
	spent[4].Drop = 5
	workspaceDrop := 4 // early, unless it tells rows apart
	if slices.ContainsFunc(rows, func(s spend.SessionRow) bool { return orZero(s.Workspace) != orZero(rows[0].Workspace) }) {
		workspaceDrop = 2
	}
	started := render.CSVOnly // most histories have nothing to say in these columns
	if slices.ContainsFunc(rows, func(s spend.SessionRow) bool { return s.RuntimeID != nil }) {
		started = render.Everywhere
	}
	t := &render.Table{Columns: append([]render.Column{
		{Name: "Id", Key: "shortId", Max: 36}, {Key: "id", Only: render.CSVOnly}, {Name: "Name", Fit: render.CutEnd, Max: 40, Least: 10},
		{Name: "Workspace", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 16, Least: 9, Drop: workspaceDrop}, {Key: "workspace", Only: render.CSVOnly}, {Key: "file", Only: render.CSVOnly},
		{Name: "Last activity", Short: "Ago", Brief: render.BriefAge}, {Name: "Status", Brief: briefStatus},
		{Name: "Reason", Key: "statusReason", Fit: render.CutEnd, Max: 60, Drop: 6},
		{Key: "parentId", Only: render.CSVOnly}, {Name: "Origin", Only: started, Max: 20, Drop: 1}, {Name: "Launcher", Only: started, Max: 12, Drop: 1},
		{Name: "Model", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 28, Least: 10, Drop: 3, Brief: render.BriefModel}, {Key: "model", Only: render.CSVOnly},
		{Name: "Messages", Short: "Msgs", Drop: 3}, {Name: "Errors", Short: "Errs", Drop: 2},
	}, spent...)}
	for _, s := range rows {
		t.Add(append([]render.Cell{
			render.Maybe(s.ShortID, render.Text).Tone(render.Accent), render.Maybe(s.ID, render.Text), optional(s.Name),
			render.Maybe(s.Workspace, folderName), render.Maybe(s.Workspace, render.Text), render.Text(s.File),
			render.Maybe(s.LastActivity, render.Time), render.Maybe(s.Status, statusCell), optional(s.Reason).Tone(render.Dim),
			optional(s.ParentID), optional(s.Origin), optional(s.Launcher), render.Maybe(s.Model, modelName), render.Maybe(s.Model, render.Text),
		}, sessionWorkCells(s.SessionWork)...)...)
	}
	return t
}

func sessionWorkCells(w *spend.SessionWork) []render.Cell {
	if w == nil {
		return slices.Repeat([]render.Cell{render.Unknown()}, 2+len(spendColumns(render.CSVOnly)))
	}
	errors := render.Count(w.Errors)
	if w.Errors == 0 {
		errors = errors.Tone(render.Dim)
	}
	return append([]render.Cell{render.Count(w.Messages), errors}, spendCells(w.Spend)...)
}

// briefStatus leaves words to the statuses that need attention.
func briefStatus(text string, _ render.Cell, _ render.Options) string {
	return strings.Replace(text, string(record.Completed), "✓", 1)
}

func folderName(dir string) render.Cell { return render.Text(path.Base(record.SlashPath(dir))) }

func statusCell(status record.Status) render.Cell {
	cell := render.Text(string(status))
	switch status {
	case record.Failed:
		return cell.Tone(render.Bad)
	case record.Aborted, record.Stale:
		return cell.Tone(render.Warn)
	case record.Active:
		return cell.Tone(render.Good)
	default:
		return cell
	}
}
