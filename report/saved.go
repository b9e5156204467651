package report

import (
	"strings"

	"piscope/analyze/exported"
	"piscope/render"
)

// Saved says where a report was written.
func Saved(r SavedResult) render.View {
	v := render.View{Title: "Report", CSV: &render.Table{Columns: render.Keys("file bytes")}}
	v.CSV.Add(render.Text(r.File), render.Bytes(r.Bytes))
	f := new(render.Facts)
	f.Add("Wrote", render.Text(r.File), render.Textf("(%s)", render.Bytes(r.Bytes)))
	if r.Detail {
		f.Add("Holds", render.Text("conversation text, masked by pattern, which cannot promise to find every secret"))
	} else {
		f.Add("Holds", render.Text("figures, names and paths; --detail adds conversation text"))
	}
	if len(r.Withheld) > 0 {
		f.Add("Left out", render.Text(Withheld(r.Withheld)))
	}
	v.Add(f)
	return v
}

// Withheld words the withdrawn entries whose text a page lacks. It is empty if there is none.
func Withheld(counts []exported.Removal) string {
	if len(counts) == 0 {
		return ""
	}
	var kinds []string
	for _, c := range counts {
		kinds = append(kinds, c.Kind+": "+render.Count(c.Count).String())
	}
	return "the text of withdrawn entries (" + strings.Join(kinds, ", ") + "), whose figures still count; --keep everything keeps it"
}

// SavedResult is the outcome of writing a report.
type SavedResult struct {
	File   string `json:"file"`
	Bytes  int64  `json:"bytes"`
	Detail bool   `json:"detail"`
	// Withheld counts the entries that the user withdrew, whose text is left out.
	Withheld []exported.Removal `json:"withheld"`
}
