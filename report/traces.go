package report

import (
	"path"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// Traces lays out a list of saved traces.
func Traces(r analyze.TracesResult) View {
	t := &Table{
		Columns: []Column{
			{Name: "#", Key: "number"}, {Name: "File", Only: ScreenOnly, Fit: CutStart}, {Key: "file", Only: CSVOnly},
			{Name: "Format"}, {Name: "Time"}, {Name: "Events", Key: "eventCount"}, {Name: "Size", Key: "bytes"},
			{Key: "problem", Only: CSVOnly},
		},
		Top: screenful, More: showAll, Empty: "No saved traces in " + strings.Join(r.Folders, " or ") + ".",
	}
	unreadable := &Facts{Heading: "Cannot be read"}
	for _, row := range r.Rows {
		name := path.Base(record.SlashPath(row.File))
		t.Add(Int(row.Number).Tone(Accent), Text(name), Text(row.File), Maybe(row.Format, Text), Maybe(row.Time, Time),
			Maybe(row.EventCount, Count), Maybe(row.Bytes, Bytes), optional(row.Problem))
		if row.Problem != nil {
			unreadable.Add(Int(row.Number).String(), Textf("%s: %s", name, *row.Problem))
		}
	}
	v := View{Title: "Traces"}
	v.Add(t, limited(len(r.Rows), r.Count), unreadable)
	if len(r.Rows) > 0 && r.Rows[0].Target != nil {
		v.Add(Note{Text: "A number works as a target: piscope timeline " + *r.Rows[0].Target, Tone: Dim})
	}
	return v
}
