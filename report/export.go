package report

import "piscope/analyze"

// Export lays out what an export wrote and what it removed.
func Export(x analyze.ExportReport) View {
	v := View{Title: "Export"}
	if x.DryRun {
		v.Title = "Export (dry run)"
	}
	removed := &Table{
		Columns: []Column{{Name: "Removed", Key: "kind", Fit: CutEnd}, {Name: "Secret"}, {Name: "Count"}},
		Empty:   "Nothing was found to remove.",
	}
	if x.Keep == "metadata" {
		removed.Empty = ""
	}
	for _, r := range x.Removed {
		removed.Add(Text(r.Kind), secretCell(r), Count(r.Count))
	}
	v.Add(exportFacts(x), removed)
	if x.DryRun {
		v.CSV = exportPlaces(x.Places)
		v.Add(v.CSV)
	}
	if x.PlacesOmitted > 0 {
		v.Add(Note{Text: "The list of places is full: it lacks " + Plural(x.PlacesOmitted, "removal") + ". Name fewer sessions to see them."})
	}
	v.Add(Note{Text: x.Caution})
	return v
}

func secretCell(r analyze.Removal) Cell {
	if r.Secret {
		return Text("yes")
	}
	return Text("no").Tone(Dim)
}

func exportFacts(x analyze.ExportReport) *Facts {
	var size int64
	for _, file := range x.Files {
		size += file.Bytes
	}
	f, label := new(Facts), "Wrote"
	if x.DryRun {
		label = "Would write"
	}
	files := Plural(int64(len(x.Files)), "file")
	if x.Output != nil && len(x.Files) == 1 {
		files = *x.Files[0].Output
	} else if x.Output != nil {
		files += " in " + *x.Output
	}
	f.Add(label, Textf("%s · %s · %s as %s", files, Bytes(size), x.Keep, x.As))
	f.Add("Holds", Textf("%s · %s · %s tokens · %s", Plural(x.Messages, "message"), Plural(x.ToolCalls, "tool call"), Tokens(x.Tokens.Total), Cost(float64(x.Cost))))
	if x.Keep == "metadata" {
		f.Add("Left out", Text("all but ids, times, models, usage, tool names, flags and sizes"))
	}
	if x.Learned > 0 {
		f.Add("Learned", Textf("%s, masked wherever else found", Plural(int64(x.Learned), "secret")))
	}
	switch {
	case x.TotalsChecked:
		f.Add("Checked", Text("same totals as the input · a second scan found nothing"))
	case x.Checked:
		f.Add("Checked", Text("a second scan found nothing"))
	}
	return f
}

func exportPlaces(places []analyze.RemovalAt) *Table {
	t := &Table{
		Heading: "Where", Top: 20, More: "--format csv lists them all",
		Columns: []Column{
			{Name: "At", Only: ScreenOnly, Fit: CutStart}, {Key: "file", Only: CSVOnly}, {Key: "line", Only: CSVOnly},
			{Name: "Removed", Key: "kind"}, {Name: "Secret", Only: CSVOnly}, {Name: "Count"},
		},
	}
	for _, p := range places {
		t.Add(Place(p.File, p.Line), Text(p.File), Int(p.Line), Text(p.Kind), secretCell(p.Removal), Count(p.Count))
	}
	return t
}
