package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/render"
)

// OverviewSteps are the commands that an overview may end with.
type OverviewSteps struct {
	Why, Months string
	// Elsewhere reads a history in another folder. It is empty if a better step follows the view.
	Elsewhere string
	// Split compares the period with the one before.
	Split string
}

// Overview lays out recent spend, and the command to try next.
func Overview(r spend.OverviewResult, next OverviewSteps, zone *time.Location) render.View {
	v := render.View{Title: "piscope", CSV: &render.Table{Columns: append([]render.Column{{Key: "day"}}, spendColumns(render.Everywhere)...)}}
	for _, day := range r.Days {
		v.CSV.Add(append([]render.Cell{render.Text(day.Key)}, spendCells(day.Spend)...)...)
	}
	switch {
	case r.FileCount == 0:
		if next.Elsewhere != "" {
			v.Add(nextStep("If the history is elsewhere", next.Elsewhere))
		}
	case r.SessionCount == 0:
		v.Say(render.Plain, "Nothing happened in these days. The history has "+render.Plural(r.FileCount, "session")+".")
		if !r.Previous.Empty() {
			v.Say(render.Plain, "The period before had "+spendText(r.Previous.Spend)+".")
		}
		v.Add(nextStep("The whole history", next.Months))
	default:
		latest := sessionTable(r.Latest)
		v.Add(overviewFacts(r, zone), render.Beside{Left: topSpend("Model", r.Models, r.Measure()), Right: topSpend("Workspace", r.Workspaces, r.Measure())}, latest)
		if p := r.Previous; !p.Partial && p.Cost > 0 && r.Cost > p.Cost {
			v.Add(nextStep("Why it rose", next.Split))
		} else {
			v.Add(nextStep("Where it went, and what to change", next.Why))
		}
	}
	return v
}

func overviewFacts(r spend.OverviewResult, zone *time.Location) *render.Facts {
	f := new(render.Facts)
	f.Add("Spend", render.Text(spendText(r.Spend)).Tone(render.Strong), render.Text("in "+render.Plural(r.SessionCount, "session")))
	addDays(f, r.Days, r.Measure())
	f.Add("Previous", render.Text(previousText(r, zone)))
	if p := r.Projection; p != nil && !p.SoFar.Empty() {
		f.Add("Projection", projectionCells(p, zone)...)
	}
	addLedger(f, r.Total)
	return f
}

// addDays draws a mark for each day, or for each run of days if there are too many.
func addDays(f *render.Facts, days []analyze.KeyedSpend, by analyze.Measure) {
	const mostMarks = 31
	if len(days) < 2 {
		return
	}
	step := (len(days) + mostMarks - 1) / mostMarks
	var runs []analyze.KeyedSpend
	for chunk := range slices.Chunk(days, step) {
		run := analyze.KeyedSpend{Key: chunk[0].Key}
		for i := range chunk {
			run.Merge(&chunk[i].Spend)
			run.Estimate.Cost += chunk[i].Estimate.Cost
		}
		runs = append(runs, run)
	}
	share := scaled(runs, func(run analyze.KeyedSpend) float64 { return by.Weigh(&run) })
	levels := []rune("·▁▂▃▄▅▆▇█")
	var marks strings.Builder
	for _, run := range runs {
		marks.WriteRune(levels[int(math.Ceil(share(run)*8))])
	}
	label, most := "By day", "most on"
	if step > 1 {
		label, most = "By "+render.Plural(step, "day"), "most from"
	}
	if peak := slices.IndexFunc(runs, func(run analyze.KeyedSpend) bool { return share(run) == 1 }); peak >= 0 {
		size := spendCost(runs[peak].Spend).String()
		if runs[peak].MostlyUnpriced() {
			size = spendTokens(runs[peak].Spend).String() + " tokens"
		}
		f.Add(label, render.Text(marks.String()).Tone(render.Accent), render.Textf("%s %s: %s", most, runs[peak].Key, size))
	}
}

func dateIn(ms int64, zone *time.Location) string {
	return time.UnixMilli(ms).In(zone).Format(time.DateOnly)
}

func previousText(r spend.OverviewResult, zone *time.Location) string {
	p := r.Previous
	if p.Length() <= 0 {
		return "nothing"
	}
	when := fmt.Sprintf("in the %s from %s", millis(p.Length()), dateIn(p.Since, zone))
	switch {
	case p.Empty():
		return "nothing " + when
	case p.KnownCost() == nil:
		return spendText(p.Spend) + " " + when
	}
	text := dollars(p.Cost).String() + " " + when
	switch {
	case p.Partial:
		return dotted(text, "the history covers only part of that")
	case r.KnownCost() == nil:
		return text
	case (r.Cost - p.Cost).Rounded(analyze.ShownDecimals) == 0:
		text = dotted(text, "this period cost the same")
	default:
		text = dotted(text, "this period cost "+moreOrLess(p.Cost, r.Cost))
	}
	if p.Unpriced+r.Unpriced > 0 {
		text += ", unpriced tokens aside"
	}
	return text
}

func projectionCells(p *spend.Projection, zone *time.Location) []render.Cell {
	switch {
	case p.SoFar.KnownCost() == nil:
		return []render.Cell{render.Textf("none for %s: its tokens have no price", p.Month)}
	case p.Cost == nil:
		return []render.Cell{render.Textf("too early for %s · %s so far", p.Month, dollars(p.SoFar.Cost))}
	}
	text := fmt.Sprintf("for %s · %s so far · %s a day since %s", p.Month, dollars(p.SoFar.Cost), dollars(*p.PerDay), dateIn(p.PaceSince, zone))
	if p.SoFar.Unpriced > 0 {
		text = dotted(text, "unpriced tokens aside")
	}
	return []render.Cell{dollars(*p.Cost).Estimate(), render.Text(text)}
}

func topSpend(name string, rows []analyze.KeyedSpend, by analyze.Measure) *render.Table {
	t := &render.Table{Columns: []render.Column{{Name: name, Fit: render.CutStart, Max: 28}, {Name: "Cost"}}, Top: 4}
	t.Columns = slices.Insert(t.Columns, 1, render.Column{Name: "Tokens", Only: render.OnScreenIf(by != analyze.ByCost)})
	for _, row := range heaviestFirst(rows, by) {
		cost := leastCost(row.Spend)
		if row.KnownCost() == nil && row.Estimate.Tokens == row.Unpriced {
			cost = estimated(row.Estimate.Cost)
		}
		t.Add(spendKey(row.Key), spendTokens(row.Spend), cost)
	}
	return t
}
