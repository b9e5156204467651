package report

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/render"
)

// Sessions lays out a list of sessions. detail says that first prompts were asked for.
func Sessions(r spend.SessionsResult, order spend.SessionOrder, detail bool) render.View {
	t := sessionTable(r.Rows)
	t.Top, t.More, t.Empty = ScreenSessions, showAll, "No sessions match."
	for i, c := range t.Columns {
		if strings.EqualFold(c.Name, string(order)) { // what the rows are sorted by stays
			t.Columns[i].Drop = 0
		}
		if c.Name == "Reason" && r.Matching != nil { // with --status, even its start is worth the room
			t.Columns[i].Least = 0
		}
	}
	if r.Count > 1 {
		spent := spendCells(r.Spend)
		if r.Matching != nil {
			spent = spendCells(*r.Matching)
		}
		t.Total = slices.Concat([]render.Cell{render.Text("Total"), render.Blank(), render.Blank(), render.Text(render.Plural(r.Count, "session"))},
			make([]render.Cell, len(t.Columns)-len(spent)-4-lastSessionColumns), spent)
	}
	v := render.View{Title: "Sessions"}
	v.Add(t, limited(len(r.Rows), r.Count))
	unnamed := func(s spend.SessionRow) bool { return s.Name == nil && analyze.OrZero(s.SessionWork).Messages > 0 }
	if !detail && slices.ContainsFunc(analyze.First(r.Rows, screenful), unnamed) {
		v.Say(render.Dim, "Add --detail to see the first prompt of each session that has no name.")
	}
	v.Add(matchedLedger(r.Total, r.Matching))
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

// lastSessionColumns is how many follow the spend, in CSV only.
const lastSessionColumns = 2

func sessionTable(rows []spend.SessionRow) *render.Table {
	spent := spendColumns(render.CSVOnly)
	spent[4].Drop = 5
	var dirs []string
	for _, s := range rows {
		dirs = append(dirs, analyze.OrZero(s.Workspace))
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	folders := newFolderLabels(dirs)
	workspace := folders.column()
	workspace.Drop = 5 // early, unless it tells rows apart
	if len(dirs) > 1 {
		workspace.Drop = 2
	}
	// Most histories have nothing to say in these columns.
	started := render.OnScreenIf(slices.ContainsFunc(rows, func(s spend.SessionRow) bool { return s.RuntimeID != nil }))
	t := &render.Table{Columns: slices.Concat([]render.Column{
		{Name: "Id", Key: "shortId", Max: 36}, {Key: "id", Only: render.CSVOnly}, {Key: "name", Only: render.CSVOnly},
		{Name: "Name", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 60, Least: 20},
		workspace, {Key: "workspace", Only: render.CSVOnly}, {Key: "file", Only: render.CSVOnly},
		{Name: "Last activity", Short: "Ago", Brief: render.BriefAge}, {Name: "Status", Brief: briefStatus},
		{Name: "Reason", Key: "statusReason", Fit: render.CutEnd, Max: 60, Least: 60, Drop: 6},
		{Key: "parentId", Only: render.CSVOnly}, {Name: "Origin", Only: started, Max: 20, Drop: 1}, {Name: "Launcher", Only: started, Max: 12, Drop: 1},
		{Name: "Model", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 28, Least: 10, Drop: 3, Brief: render.BriefModel}, {Key: "model", Only: render.CSVOnly},
		{Name: "Messages", Short: "Msgs", Drop: 4}, {Name: "Errors", Short: "Errs", Drop: 3},
	}, spent, []render.Column{{Key: "mainModel", Only: render.CSVOnly}, {Key: "firstPrompt", Only: render.CSVOnly}})}
	for _, s := range rows {
		t.Add(slices.Concat([]render.Cell{
			render.Maybe(s.ShortID, render.Text).Tone(render.Accent).To(render.Link{File: s.File}), render.Maybe(s.ID, render.Text), optional(s.Name), sessionName(s),
			render.Maybe(s.Workspace, folders.cell), render.Maybe(s.Workspace, render.Text), render.Text(s.File),
			render.Maybe(s.LastActivity, render.Time), render.Maybe(s.Status, statusCell), optional(s.Reason).Tone(render.Dim),
			optional(s.ParentID), optional(s.Origin), optional(s.Launcher), render.Maybe(cmp.Or(s.MainModel, s.Model), modelName), render.Maybe(s.Model, render.Text),
		}, sessionWorkCells(s.SessionWork), []render.Cell{optional(s.MainModel), optional(s.FirstPrompt)})...)
	}
	return t
}

func sessionWorkCells(w *spend.SessionWork) []render.Cell {
	if w == nil {
		return slices.Repeat([]render.Cell{render.Unknown()}, 2+len(spendColumns(render.CSVOnly)))
	}
	spent := spendCells(w.Spend)
	spent[len(spent)-2] = leastCost(w.Spend)
	return append([]render.Cell{render.Count(w.Messages), dimZero(w.Errors)}, spent...)
}

// briefStatus claims no success: a session is completed when its last reply is, whatever became of the work.
func briefStatus(text string, _ render.Cell, _ render.Options) string {
	return strings.Replace(text, string(record.Completed), "ended", 1)
}

// sessionName is the name, or else the first prompt.
func sessionName(s spend.SessionRow) render.Cell {
	if s.Name == nil && s.FirstPrompt != nil {
		return render.Text(PromptTitle(*s.FirstPrompt))
	}
	return optional(s.Name)
}

// PromptTitle marks a first prompt that stands in for a name.
func PromptTitle(prompt string) string { return "› " + prompt }

var statusTones = map[record.Status]render.Tone{record.Failed: render.Bad, record.Aborted: render.Warn, record.Stale: render.Warn, record.Active: render.Good}

func statusCell(status record.Status) render.Cell {
	return render.Text(string(status)).Tone(statusTones[status])
}

// ScreenSessions is how many sessions a table shows unless all are asked for.
const ScreenSessions = screenful
