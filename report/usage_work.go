package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/render"
)

// workColumns are what --work adds to CSV. They go with workCells.
func workColumns() []render.Column {
	columns := render.Keys(`prompts requestsPerPrompt tokensPerPrompt costPerPrompt outputTokensPerSecond timedReplies
		attempts providerErrors aborts edits failedEdits thin`)
	for i := range columns {
		columns[i].Only = render.CSVOnly
	}
	return columns
}

func workCells(w *spend.Work) []render.Cell {
	return []render.Cell{
		render.Count(w.Prompts), decimalRate(w.RequestsPerPrompt, 1), decimalRate(w.TokensPerPrompt, 0), render.Maybe(w.CostPerPrompt, dollars),
		decimalRate(w.OutputTokensPerSecond, 0), render.Count(w.Timed), render.Count(w.Attempts), render.Count(w.ProviderErrors),
		render.Count(w.Aborts), render.Count(w.Edits), render.Count(w.FailedEdits), render.Text(strings.Join(w.Thin, " ")),
	}
}

func decimalRate(rate *float64, places int) render.Cell {
	return render.Maybe(rate, func(x float64) render.Cell { return render.Decimal(x, places) })
}

// addWork shows what the work was like, in two tables because one would not fit a terminal.
func addWork(v *render.View, r spend.UsageResult, top int) {
	// Summaries and sums have spend, and no prompts or replies to show.
	r.Rows = slices.DeleteFunc(slices.Clone(r.Rows), func(row spend.UsageRow) bool {
		return row.Work == nil || row.Work.WorkCounts == spend.WorkCounts{}
	})
	if len(r.Rows) == 0 {
		v.Say(render.Dim, "No prompts or replies were recorded for these rows, so what the work was like is unknown.")
		return
	}
	v.Add(workTable(r, top, "For each prompt, and output tokens a second", paceCells, []render.Column{
		{Name: "Prompts"}, {Name: "Requests"}, {Name: "Tokens"}, {Name: "Cost"}, {Name: "Output/s"}, {Name: "Timed"},
	}))
	v.Add(workTable(r, top, "Provider errors, your aborts and failed edits", failureCells, []render.Column{
		{Name: "Replies"}, {Name: "Errors"}, {Name: "Rate", Drop: 2}, {Name: "Aborts"}, {Name: "Rate", Drop: 3},
		{Name: "Edits"}, {Name: "Failed"}, {Name: "Rate", Drop: 1},
	}))
	note := "The tasks differ from row to row, so these figures do not say which is better."
	if slices.ContainsFunc(r.Rows, func(row spend.UsageRow) bool { return len(row.Work.Thin) > 0 }) || len(r.Work.Thin) > 0 {
		note = fmt.Sprintf("* Over fewer than %d prompts, replies or edits: too few to compare. %s", spend.EnoughToCompare, note)
	}
	v.Say(render.Dim, note)
}

// workTable has a column for the last key, and puts the other keys above their rows.
func workTable(r spend.UsageResult, top int, heading string, cells func(*spend.Work, analyze.Spend) []render.Cell, columns []render.Column) *render.Table {
	last := len(r.By) - 1
	keyColumns := dimensionColumns(r.By[last])
	key := keyColumns[len(keyColumns)-1]
	if r.By[last] == spend.Model {
		key.Brief, key.Fit = briefModels(r.Rows, last)
	}
	key.Least = 12
	t := &render.Table{Heading: heading, Columns: append([]render.Column{key}, columns...), Top: top, Tail: r.By[0].IsPeriod(), More: showAll}
	for i, row := range r.Rows {
		names := make([]string, len(row.Keys))
		for k, key := range row.Keys {
			names[k] = spendKey(key).String()
			if r.By[k] == spend.Session {
				names[k] = cmp.Or(analyze.OrZero(row.Label), key)
			}
		}
		if last > 0 && (i == 0 || !slices.Equal(row.Keys[:last], r.Rows[i-1].Keys[:last])) {
			t.Group(strings.Join(names[:last], " · "))
		}
		t.Add(append([]render.Cell{render.Text(names[last])}, cells(row.Work, row.Spend)...)...)
	}
	t.Total = append([]render.Cell{render.Text("Total")}, cells(r.Work, r.Spend)...)
	return t
}

// briefModels shortens the models in the rows' key k. Two providers of one model must stay apart,
// since comparing them is the point, so those keep the provider and wrap rather than lose it.
func briefModels(rows []spend.UsageRow, k int) (render.Brief, render.Fit) {
	fit, firstOf, shared := render.CutEnd, map[string]string{}, map[string]bool{}
	for i := range rows {
		model := rows[i].Keys[k]
		brief := render.BriefModel(model, render.Cell{}, render.Options{})
		if firstOf[brief] = cmp.Or(firstOf[brief], model); firstOf[brief] != model {
			fit, shared[brief] = render.Wrap, true
		}
	}
	return func(text string, c render.Cell, o render.Options) string {
		brief := render.BriefModel(text, c, o)
		if at := strings.LastIndexByte(text, '/'); at > 0 && shared[brief] {
			return brief + " " + text[:at]
		}
		return brief
	}, fit
}

// overCount is a rate over so many: blank if none, and marked if few. A bound goes between the mark and the figure.
func overCount(rate render.Cell, count int64, bound string) render.Cell {
	switch {
	case count == 0:
		return render.Blank()
	case spend.IsThin(count):
		return rate.Mark("*" + bound).Tone(render.Dim)
	}
	return rate.Mark(bound)
}

func paceCells(w *spend.Work, s analyze.Spend) []render.Cell {
	bound, speed := "", render.Unknown()
	if s.Unpriced > 0 {
		bound = "≥"
	}
	if w.Timed > 0 {
		speed = overCount(decimalRate(w.OutputTokensPerSecond, 0), w.Timed, "")
	}
	return []render.Cell{
		render.Count(w.Prompts), overCount(decimalRate(w.RequestsPerPrompt, 1), w.Prompts, ""),
		overCount(render.Maybe(w.TokensPerPrompt, func(x float64) render.Cell { return render.Tokens(int64(x + 0.5)) }), w.Prompts, ""),
		overCount(render.Maybe(w.CostPerPrompt, dollars), w.Prompts, bound), speed, render.Count(w.Timed),
	}
}

func failureCells(w *spend.Work, _ analyze.Spend) []render.Cell {
	rate := func(count, of int64) render.Cell {
		return overCount(render.Maybe(analyze.RateOf(count, of).Rate, render.Percent), of, "")
	}
	return []render.Cell{
		render.Count(w.Attempts), render.Count(w.ProviderErrors), rate(w.ProviderErrors, w.Attempts), render.Count(w.Aborts), rate(w.Aborts, w.Attempts),
		render.Count(w.Edits), render.Count(w.FailedEdits), rate(w.FailedEdits, w.Edits),
	}
}
