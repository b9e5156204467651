package report

import (
	"path"
	"strings"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/render"
)

// Traces lays out a list of saved traces.
func Traces(r timeline.TracesResult) render.View {
	t := &render.Table{
		Columns: []render.Column{
			{Name: "#", Key: "number"}, {Name: "File", Only: render.ScreenOnly, Fit: render.CutStart}, {Key: "file", Only: render.CSVOnly},
			{Name: "Format"}, {Name: "Time"}, {Name: "Events", Key: "eventCount"}, {Name: "Size", Key: "bytes"},
			{Key: "problem", Only: render.CSVOnly},
		},
		Top: screenful, More: showAll, Empty: "No saved traces in " + strings.Join(r.Folders, " or ") + ".",
	}
	unreadable := &render.Facts{Heading: "Cannot be read"}
	for _, row := range r.Rows {
		name := path.Base(record.SlashPath(row.File))
		t.Add(render.Int(row.Number).Tone(render.Accent), render.Text(name), render.Text(row.File), render.Maybe(row.Format, render.Text), render.Maybe(row.Time, render.Time),
			render.Maybe(row.EventCount, render.Count), render.Maybe(row.Bytes, render.Bytes), optional(row.Problem))
		if row.Problem != nil {
			unreadable.Add(render.Int(row.Number).String(), render.Textf("%s: %s", name, *row.Problem))
		}
	}
	v := render.View{Title: "Traces"}
	v.Add(t, limited(len(r.Rows), r.Count), unreadable)
	if len(r.Rows) > 0 && r.Rows[0].Target != nil {
		v.Say(render.Dim, "A number works as a target: `piscope timeline "+*r.Rows[0].Target+"`")
	}
	return v
}
