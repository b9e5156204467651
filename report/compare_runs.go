package report

import (
	"fmt"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/check"
	"piscope/render"
)

// addPerRun lays out the mean of each figure that moved, with its spread.
func addPerRun(v *render.View, r *check.PerRun, all bool) {
	t := &render.Table{Heading: "Per run", Columns: []render.Column{
		{Name: "Figure", Fit: render.CutEnd, Max: 60}, {Name: "A"}, {Name: "±"}, {Name: "B"}, {Name: "±"}, {Name: "By"}, {},
	}}
	var part string
	var beyond, within int
	for _, d := range r.Rows {
		moved, noise := d.Movement != check.Same, analyze.OrZero(d.WithinSpread)
		if moved && noise {
			within++
		} else if moved {
			beyond++
		}
		if !all && !isHeadline(d.Difference) && (noise || !isNews(d.Difference)) {
			continue
		}
		if d.Part != part {
			part = d.Part
			t.Group(part)
		}
		t.Add(slices.Concat([]render.Cell{figureName(d.Name)}, spreadCells(d.Unit, d.A), spreadCells(d.Unit, d.B), verdictCells(d))...)
	}
	closing := fmt.Sprintf("Of %s, %d moved by more than the spread, and %d within it. ± is the standard deviation between runs.",
		render.Plural(len(r.Rows), "figure"), beyond, within)
	if min(r.RunsA, r.RunsB) < 3 {
		closing += " With under three runs on a side, it says little."
	}
	if !all {
		closing += " --all shows every figure, and the totals."
	}
	v.Add(t, render.Note{Text: closing, Tone: render.Dim})
}

func spreadCells(unit check.Unit, s *check.Spread) []render.Cell {
	if s == nil {
		return []render.Cell{render.Blank(), render.Blank()}
	}
	value := func(x float64) render.Cell {
		if unit == check.InCount && x != math.Round(x) {
			return render.Decimal(x, 1)
		}
		return inUnit(unit, x)
	}
	return []render.Cell{value(s.Mean), render.Maybe(s.Deviation, value).Tone(render.Dim)}
}

func verdictCells(d check.RunDifference) []render.Cell {
	by, verdict := render.Blank(), render.Blank()
	if analyze.OrZero(d.Relative) != 0 && d.Unit != check.InRate {
		by = signed(*d.Relative, render.Percent)
	}
	switch {
	case d.Movement == check.Added, d.Movement == check.Removed:
		verdict = render.Text(string(d.Movement)).Tone(render.Info)
	case analyze.OrZero(d.Change) != 0 && analyze.OrZero(d.WithinSpread):
		verdict = render.Text("within spread").Tone(render.Dim)
	}
	return []render.Cell{by, verdict}
}

// addPerRunCSV gives the table of differences its last columns.
func addPerRunCSV(t *render.Table, r check.DiffResult) {
	t.Columns = append(t.Columns, render.Keys("beforeMean beforeDeviation afterMean afterDeviation withinSpread")...)
	perRun := make(map[[2]string]check.RunDifference)
	for _, d := range analyze.OrZero(r.PerRun).Rows {
		perRun[[2]string{d.Part, d.Name}] = d
	}
	for i, total := range r.Rows {
		d := perRun[[2]string{total.Part, total.Name}]
		t.Rows[i] = append(t.Rows[i], exactly(d.Before), exactly(analyze.OrZero(d.A).Deviation), exactly(d.After), exactly(analyze.OrZero(d.B).Deviation),
			render.Maybe(d.WithinSpread, render.Bool))
	}
}
