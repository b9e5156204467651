package report

// Saved says where a report was written.
func Saved(r SavedResult) View {
	v := View{Title: "Report", CSV: &Table{Columns: []Column{{Key: "file"}, {Key: "bytes"}}}}
	v.CSV.Add(Text(r.File), Bytes(r.Bytes))
	f := new(Facts)
	f.Add("Wrote", Text(r.File), Textf("(%s)", Bytes(r.Bytes)))
	if r.Detail {
		f.Add("Holds", Text("conversation text, masked by pattern, which cannot promise to find every secret"))
	} else {
		f.Add("Holds", Text("figures, names and paths; --detail adds conversation text"))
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
