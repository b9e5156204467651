package report

import (
	"math"
	"strings"

	"piscope/analyze"
)

// Diff lays out two runs side by side. Unless all is set, it keeps the headline
// figures and whatever moved.
func Diff(r analyze.DiffResult, all bool) View {
	sides := new(Facts)
	sides.Add("A", Text(r.A))
	sides.Add("B", Text(r.B))
	var shown []analyze.Difference
	for _, d := range r.Rows {
		headline := d.Part == "spend" && (d.Name == "cost" || d.Name == "tokens")
		// A count of zero for a tool that only one side called repeats the row above it.
		echo := strings.HasSuffix(d.Name, ": error rate") && d.Movement != analyze.Changed ||
			strings.HasSuffix(d.Name, ": errors") && orZero(d.Before)+orZero(d.After) == 0
		if all || headline || d.Movement != analyze.Same && !echo {
			shown = append(shown, d)
		}
	}
	v := View{Title: "Diff", CSV: differencesCSV(r.Rows)}
	v.Add(sides, differences(shown, "A", "B"))
	if !all {
		v.Add(Note{Text: Int(r.Moved).String() + " of " + Plural(int64(len(r.Rows)), "figure") + " moved. --all shows every one.", Tone: Dim})
	}
	return v
}

func inUnit(unit analyze.Unit, x float64) Cell {
	switch unit {
	case analyze.InDollars:
		return Cost(x)
	case analyze.InRate:
		return Percent(x)
	case analyze.InMillis:
		return Duration(x)
	}
	return Count(int64(math.Round(x)))
}

func signed(x float64, cell Cell) Cell {
	cell.mark = "+"
	if x < 0 {
		cell.mark = "−"
	}
	return cell
}

func differences(rows []analyze.Difference, before, after string) *Table {
	t := &Table{Columns: []Column{{Name: "Figure", Fit: CutEnd, Max: 60}, {Name: before}, {Name: after}, {Name: "Change"}, {Name: "By"}}}
	for i, d := range rows {
		if i == 0 || d.Part != rows[i-1].Part {
			t.Group(d.Part)
		}
		value := func(x float64) Cell { return inUnit(d.Unit, x) }
		cells := []Cell{Text(d.Name), Maybe(d.Before, value), Maybe(d.After, value), Blank(), Blank()}
		switch {
		case d.Movement == analyze.Added:
			cells[1], cells[3] = Blank(), Text("added").Tone(Info)
		case d.Movement == analyze.Removed:
			cells[2], cells[3] = Blank(), Text("removed").Tone(Info)
		case orZero(d.Change) != 0:
			if cells[3] = signed(*d.Change, value(math.Abs(*d.Change))); d.Relative != nil && d.Unit != analyze.InRate {
				cells[4] = signed(*d.Relative, Percent(math.Abs(*d.Relative)))
			}
		}
		t.Add(cells...)
	}
	return t
}

func exactly(x *float64) Cell { return Maybe(x, func(x float64) Cell { return Decimal(x, 6) }) }

func differencesCSV(rows []analyze.Difference) *Table {
	t := &Table{Columns: []Column{{Key: "part"}, {Key: "name"}, {Key: "unit"}, {Key: "result"}, {Key: "before"}, {Key: "after"}, {Key: "change"}}}
	for _, d := range rows {
		t.Add(Text(d.Part), Text(d.Name), Text(string(d.Unit)), Text(string(d.Movement)), exactly(d.Before), exactly(d.After), exactly(d.Change))
	}
	return t
}

// Check lays out the verdict on a run, fit for a CI job's summary as Markdown.
func Check(r analyze.CheckResult) View {
	golden := orZero(r.Golden)
	v := View{Title: "Check passed", CSV: differencesCSV(golden.Moved)}
	if !r.Passed {
		v.Title = "Check failed"
	}
	budgets := &Table{Columns: []Column{{Name: "Result"}, {Name: "Budget", Fit: CutEnd}, {Name: "Limit"}, {Name: "Actual"}}}
	reasons := new(Facts)
	for _, b := range r.Budgets {
		result, name := Text("pass").Tone(Good), strings.TrimSpace(b.Budget+" "+b.Tool)
		if !b.Passed {
			result = Text("FAIL").Tone(Bad)
		}
		if b.Unjudged != nil {
			reasons.Add(name, Text("cannot be judged: "+*b.Unjudged))
		}
		value := func(x float64) Cell { return inUnit(b.Unit, x) }
		budgets.Add(result, Text(name), value(b.Limit), Maybe(b.Actual, value))
		v.CSV.Add(Text("budget"), Text(name), Text(string(b.Unit)), Text(strings.ToLower(result.String())), exactly(&b.Limit), exactly(b.Actual), Blank())
	}
	v.Add(budgets, reasons)
	if r.Golden != nil {
		v.Add(goldenNote(golden), differences(golden.Moved, "Golden", "Now"))
	}
	return v
}

func goldenNote(g analyze.GoldenResult) Note {
	figures, within := Plural(int64(g.Compared), "figure"), ""
	if g.Tolerance > 0 {
		within = " within " + Percent(g.Tolerance).String()
	}
	switch {
	case g.Updated:
		return Note{Text: "Wrote " + figures + " to " + g.File + "."}
	case g.Passed:
		return Note{Text: figures + " match " + g.File + within + ".", Tone: Good}
	case g.Compared == 0:
		return Note{Text: "There are no sessions to compare with " + g.File + ".", Tone: Bad}
	}
	return Note{Text: Int(len(g.Moved)).String() + " of " + figures + " do not match " + g.File + within + ". If that is intended, run again with --update.", Tone: Bad}
}
