package report

import (
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/render"
)

// Diff lays out two runs side by side. Unless all is set, it keeps the headline
// figures and whatever moved.
func Diff(r check.DiffResult, all bool) render.View {
	sides := new(render.Facts)
	a, b := []render.Cell{render.Text(r.A)}, []render.Cell{render.Text(r.B)}
	if runs := r.PerRun; runs != nil {
		a, b = append(a, render.Text("· "+render.Plural(runs.RunsA, "run"))), append(b, render.Text("· "+render.Plural(runs.RunsB, "run")))
	}
	sides.Add("A", a...)
	sides.Add("B", b...)
	shown := slices.DeleteFunc(slices.Clone(r.Rows), func(d check.Difference) bool { return !all && !isHeadline(d) && !isNews(d) })
	v := render.View{Title: "Diff", CSV: differencesCSV(r.Rows)}
	addPerRunCSV(v.CSV, r)
	if r.PerRun != nil { // totals mislead when the sides have different numbers of runs
		v.Add(sides)
		sayUndeclared(&v, r.Undeclared)
		if all {
			totals := differences(shown, "A", "B")
			totals.Heading = "Totals"
			v.Add(totals)
		}
		addPerRun(&v, r.PerRun, all)
		return v
	}
	v.Add(sides, differences(shown, "A", "B"))
	addWording(&v, shown)
	sayUndeclared(&v, r.Undeclared)
	if !all {
		v.Say(render.Dim, render.Int(r.Moved).String()+" of "+render.Plural(len(r.Rows), "figure")+" moved. --all shows every one.")
	}
	return v
}

func isHeadline(d check.Difference) bool {
	return d.Part == "spend" && (d.Name == "cost" || d.Name == "tokens")
}

// isNews is false for what did not move, and for what repeats the row above it, as a
// count of zero does for a tool that only one side called.
func isNews(d check.Difference) bool {
	rateEchoes := strings.HasSuffix(d.Name, ": error rate") && d.Movement != check.Changed
	countEchoes := strings.HasSuffix(d.Name, ": errors") && analyze.OrZero(d.Before)+analyze.OrZero(d.After) == 0
	return d.Movement != check.Same && !rateEchoes && !countEchoes
}

func inUnit(unit check.Unit, x float64) render.Cell {
	switch unit {
	case check.InDollars:
		return render.Cost(x)
	case check.InRate:
		return render.Percent(x)
	case check.InMillis:
		return render.Duration(x)
	}
	return render.Count(int64(math.Round(x)))
}

// signed is a change in the form that cell gives its size.
func signed(x float64, cell func(float64) render.Cell) render.Cell {
	if x < 0 {
		return cell(-x).Mark("−")
	}
	return cell(x).Mark("+")
}

func differences(rows []check.Difference, before, after string) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: "Figure", Fit: render.CutEnd, Max: 60}, {Name: before}, {Name: after}, {Name: "Change"}, {Name: "By"}}}
	for i, d := range rows {
		if i == 0 || d.Part != rows[i-1].Part {
			t.Group(d.Part)
		}
		value := func(x float64) render.Cell { return inUnit(d.Unit, x) }
		cells := []render.Cell{figureName(d.Name), render.Maybe(d.Before, value), render.Maybe(d.After, value), render.Blank(), render.Blank()}
		switch {
		case d.Movement == check.Added:
			cells[1], cells[3] = render.Blank(), render.Text("added").Tone(render.Info)
		case d.Movement == check.Removed:
			cells[2], cells[3] = render.Blank(), render.Text("removed").Tone(render.Info)
		case d.Diff != "":
			cells[3] = render.Text("reworded").Tone(render.Info)
		case analyze.OrZero(d.Change) != 0:
			cells[3] = signed(*d.Change, value)
			if d.Relative != nil && d.Unit != check.InRate {
				cells[4] = signed(*d.Relative, render.Percent)
			}
		}
		t.Add(cells...)
	}
	return t
}

func exactly(x *float64) render.Cell {
	return render.Maybe(x, func(x float64) render.Cell { return render.Decimal(x, 6) })
}

func differencesCSV(rows []check.Difference) *render.Table {
	t := &render.Table{Columns: render.Keys("part name unit result before after change")}
	for _, d := range rows {
		t.Add(render.Text(d.Part), render.Text(d.Name), render.Text(string(d.Unit)), render.Text(string(d.Movement)), exactly(d.Before), exactly(d.After), exactly(d.Change))
	}
	return t
}

// Check lays out the verdict on a run, fit for a CI job's summary as Markdown.
func Check(r check.Result) render.View {
	golden := analyze.OrZero(r.Golden)
	v := render.View{Title: "Check passed", CSV: differencesCSV(golden.Moved)}
	if !r.Passed {
		v.Title = "Check failed"
	}
	budgets := &render.Table{Columns: []render.Column{{Name: "Result"}, {Name: "Budget", Fit: render.CutEnd}, {Name: "Limit"}, {Name: "Actual"}}}
	reasons := new(render.Facts)
	judgesCost := slices.Contains(golden.Parts, "spend")
	for _, b := range r.Budgets {
		result, name := render.Text("pass").Tone(render.Good), strings.TrimSpace(b.Budget+" "+b.Tool)
		if !b.Passed {
			result = render.Text("FAIL").Tone(render.Bad)
		}
		judgesCost = judgesCost || b.Unit == check.InDollars && b.Unjudged == nil
		if b.Unjudged != nil {
			reasons.Add(name, render.Text("cannot be judged: "+*b.Unjudged))
		}
		if b.Reason != nil {
			reasons.Add(name, render.Text(*b.Reason))
		}
		value := func(x float64) render.Cell { return inUnit(b.Unit, x) }
		budgets.Add(result, render.Text(name), value(b.Limit), render.Maybe(b.Actual, value))
		v.CSV.Add(render.Text("budget"), render.Text(name), render.Text(string(b.Unit)), render.Text(strings.ToLower(result.String())), exactly(&b.Limit), exactly(b.Actual), render.Blank())
	}
	if !judgesCost { // so no verdict rests on what the cost leaves out
		v.Tells = []string{record.Unpriced}
	}
	v.Add(budgets, reasons)
	if r.Selection != nil && len(r.Budgets) > 0 {
		v.Say(render.Dim, "The selection narrows max-prompt-tokens and max-tool-error-rate. Other budgets judge the whole run.")
	}
	if r.Golden != nil {
		v.Add(goldenNote(golden), differences(golden.Moved, "Golden", "Now"))
		if !golden.Updated {
			addWording(&v, golden.Moved)
		}
	}
	sayUndeclared(&v, r.Undeclared)
	return v
}

func goldenNote(g check.GoldenResult) render.Note {
	figures, within := render.Plural(g.Compared, "figure"), ""
	if g.Tolerance > 0 {
		within = " within " + render.Percent(g.Tolerance).String()
	}
	switch {
	case g.Updated:
		return render.Note{Text: "Wrote " + figures + " to " + g.File + "."}
	case g.Passed:
		return render.Note{Text: figures + " match " + g.File + within + ".", Tone: render.Good}
	case g.Unjudged != nil:
		return render.Note{Text: "The run cannot be judged against " + g.File + ": " + *g.Unjudged + ".", Tone: render.Bad}
	}
	return render.Note{Text: render.Int(len(g.Moved)).String() + " of " + figures + " do not match " + g.File + within + ". If that is intended, run again with --update.", Tone: render.Bad}
}

// figureName rewords the figure of spend with no model. Golden files hold it under Pi's key.
func figureName(name string) render.Cell {
	if name == "model: "+record.NoModel {
		return render.Keyed("tokens with no model", name)
	}
	return render.Text(name)
}

// addWording shows how each text among the rows changed.
func addWording(v *render.View, rows []check.Difference) {
	for _, d := range rows {
		if d.Diff != "" {
			v.Add(render.Prose{Heading: d.Name, Text: d.Diff, Code: true, Diff: true})
		}
	}
}
