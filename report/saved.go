package report

import "piscope/render"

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
	v.Add(f)
	return v
}

// SavedResult is the outcome of writing a report.
type SavedResult struct {
	File   string `json:"file"`
	Bytes  int64  `json:"bytes"`
	Detail bool   `json:"detail"`
}
