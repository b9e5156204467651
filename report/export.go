package report

import (
	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/render"
)

// Export lays out what an export wrote and what it removed.
func Export(x exported.Result) render.View {
	v := render.View{Title: "Export"}
	if x.DryRun {
		v.Title = "Export (dry run)"
	}
	removed := &render.Table{
		Columns: []render.Column{{Name: "Removed", Key: "kind", Fit: render.CutEnd}, {Name: "Secret"}, {Name: "Count"}},
		Empty:   "Nothing was found to remove.",
	}
	if x.Keep == "metadata" {
		removed.Empty = ""
	}
	for _, r := range x.Removed {
		removed.Add(render.Text(r.Kind), secretCell(r), render.Count(r.Count))
	}
	v.Add(exportFacts(x), removed)
	if x.DryRun {
		v.CSV = exportPlaces(x.Places)
		v.Add(v.CSV)
	}
	if x.PlacesOmitted > 0 {
		v.Say(render.Plain, "The list of places is full: it lacks "+render.Plural(x.PlacesOmitted, "removal")+". Name fewer sessions to see them.")
	}
	if r := x.StillRandom; r.Lines == 0 {
		v.Say(render.Plain, "No random-looking string was found in what is left. Ids and hashes do not count.")
	} else {
		v.Say(render.Plain, "Random-looking strings are left from "+render.Plural(r.Lines, "line")+" of the input. Look at them, or mask them by leaving out --mask known.")
		v.Add(reviewPlaces(r))
	}
	v.Say(render.Plain, x.Caution)
	return v
}

func reviewPlaces(r exported.Review) *render.Table {
	const shown = 5
	t := &render.Table{Columns: []render.Column{{Name: "Still looks random", Key: "at", Fit: render.CutStart}}}
	for _, p := range r.Places[:min(len(r.Places), shown)] {
		t.Add(render.Place(p.File, p.Line))
	}
	if r.Lines > shown {
		t.Add(render.Textf("and %s more; --json lists %s", render.Count(r.Lines-shown), render.Count(int64(len(r.Places)))).Tone(render.Dim))
	}
	return t
}

func secretCell(r exported.Removal) render.Cell {
	if r.Secret {
		return render.Text("yes")
	}
	return render.Text("no").Tone(render.Dim)
}

func exportFacts(x exported.Result) *render.Facts {
	var size int64
	for _, file := range x.Files {
		size += file.Bytes
	}
	f, label := new(render.Facts), "Wrote"
	if x.DryRun {
		label = "Would write"
	}
	files := render.Plural(len(x.Files), "file")
	if x.Output != nil && len(x.Files) == 1 {
		files = *x.Files[0].Output
	} else if x.Output != nil {
		files += " in " + *x.Output
	}
	f.Add(label, render.Textf("%s · %s · %s as %s", files, render.Bytes(size), x.Keep, x.As))
	f.Add("Holds", render.Textf("%s · %s · %s tokens · %s", render.Plural(x.Messages, "message"), render.Plural(x.ToolCalls, "tool call"), render.Tokens(x.Tokens.Total), leastCost(x.Spend)))
	if x.Keep == "metadata" {
		f.Add("Left out", render.Text("all but ids, times, models, usage, tool names, flags and sizes"))
	}
	if x.Learned > 0 {
		f.Add("Learned", render.Textf("%s, masked wherever else found", render.Plural(x.Learned, "secret")))
	}
	switch {
	case x.TotalsChecked:
		f.Add("Checked", render.Text("same totals as the input · a second scan found nothing"))
	case x.Checked:
		f.Add("Checked", render.Text("a second scan found nothing"))
	}
	return f
}

func exportPlaces(places []exported.RemovalAt) *render.Table {
	t := &render.Table{
		Heading: "Where", Top: 20, More: "--format csv lists them all",
		Columns: []render.Column{
			{Name: "At", Only: render.ScreenOnly, Fit: render.CutStart}, {Key: "file", Only: render.CSVOnly}, {Key: "line", Only: render.CSVOnly},
			{Name: "Removed", Key: "kind"}, {Name: "Secret", Only: render.CSVOnly}, {Name: "Count"},
		},
	}
	for _, p := range places {
		t.Add(render.Place(p.File, p.Line), render.Text(p.File), render.Int(p.Line), render.Text(p.Kind), secretCell(p.Removal), render.Count(p.Count))
	}
	return t
}

// TranscriptClosing is the last paragraph of the transcript of a session, or of a part of one.
func TranscriptClosing(s analyze.Spend, part bool) string {
	if s.Empty() && part {
		return "This part of the session records no spend."
	}
	if s.Empty() {
		return "The session records no spend."
	}
	line := "Spend of the whole session: " + spendText(s)
	if part {
		line = "Spend of this part of the session: " + spendText(s)
	}
	if s.Cost > 0 && s.Unpriced > 0 {
		line += "; " + render.Tokens(s.Unpriced).String() + " of those tokens have no price"
	}
	return line + "."
}
