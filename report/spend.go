package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/render"
)

// This file holds the pieces that the views of spend share.

// screenful is how many rows a list shows unless --limit says otherwise.
const screenful = 20

const showAll = "--limit 0 shows all"

// dollars is an amount without the noise of summing floats, which CSV would show.
func dollars(d analyze.Dollars) render.Cell { return render.Cost(d.Rounded(analyze.ShownDecimals)) }

// spendCost is unknown, not $0, when none of the tokens had a price.
func spendCost(s analyze.Spend) render.Cell { return render.Maybe(s.KnownCost(), dollars) }

// leastCost is for a row with no tokens or estimate beside its cost, which may be a small part of the work.
func leastCost(s analyze.Spend) render.Cell {
	if s.Cost > 0 && s.MostlyUnpriced() {
		return dollars(s.Cost).Mark("≥")
	}
	return spendCost(s)
}

// boundedCost is for a screen that has no other word on unpriced tokens.
func boundedCost(s analyze.Spend) render.Cell {
	if s.Cost > 0 && s.Unpriced > 0 {
		return dollars(s.Cost).Mark("≥")
	}
	return spendCost(s)
}

func spendTokens(s analyze.Spend) render.Cell { return render.Tokens(s.Tokens.Total) }

// spendColumns go with spendCells. A screen that is short of room loses the
// kinds of token before their total.
func spendColumns(kinds render.Medium) []render.Column {
	return []render.Column{
		{Name: "Input", Only: kinds, Drop: 3}, {Name: "Output", Only: kinds, Drop: 2},
		{Name: "Cache read", Only: kinds, Drop: 4}, {Name: "Cache write", Only: kinds, Drop: 5},
		{Name: "Tokens"}, {Name: "Cost"}, {Key: "unpricedTokens", Only: render.CSVOnly},
	}
}

func spendCells(s analyze.Spend) []render.Cell {
	t := s.Tokens
	return []render.Cell{render.Tokens(t.Input), render.Tokens(t.Output), render.Tokens(t.CacheRead), render.Tokens(t.CacheWrite), render.Tokens(t.Total), spendCost(s), render.Count(s.Unpriced)}
}

// estimateColumn goes with estimateCell. A screen has it only if there is an estimate.
func estimateColumn(total analyze.Estimate) render.Column {
	return render.Column{Name: "Estimate", Key: "estimatedCost", Only: render.OnScreenIf(total.Tokens > 0)}
}

func estimateCell(e analyze.Estimate) render.Cell {
	if e.Tokens == 0 {
		return render.Blank()
	}
	return dollars(e.Cost).Estimate()
}

// spendText is spend in a sentence.
func spendText(s analyze.Spend) string {
	if s.KnownCost() == nil {
		return fmt.Sprintf("%s unpriced tokens", render.Tokens(s.Tokens.Total))
	}
	return fmt.Sprintf("%s (%s tokens)", dollars(s.Cost), render.Tokens(s.Tokens.Total))
}

// addLedger shows how a total was reached, and what its cost leaves out.
func addLedger(f *render.Facts, t analyze.Total) {
	addAdjustments(f, t)
	addUnpriced(f, t.Spend)
	addEstimate(f, t.Estimate, t.Unpriced)
}

func addUnpriced(f *render.Facts, s analyze.Spend) {
	if s.Unpriced > 0 {
		f.Add(unpricedLabel, render.Textf("%s of %s tokens have no price and are not in the cost", render.Tokens(s.Unpriced), render.Tokens(s.Tokens.Total)).Tone(render.Warn))
	}
}

// addEstimate follows a fact that gives the unpriced tokens.
func addEstimate(f *render.Facts, e analyze.Estimate, unpriced int64) {
	which := "those tokens"
	if e.Tokens < unpriced {
		which = render.FormatTokens(e.Tokens) + " of " + which
	}
	if e.Tokens > 0 {
		f.Add("Estimate", estimateCell(e), render.Text("at list prices for "+which))
	}
}

// addAdjustments shows where a total differs from the sum of what the files record.
func addAdjustments(f *render.Facts, t analyze.Total) {
	l := t.Ledger
	amount, unit := spendCost, render.Blank()
	if l.Copies.Cost == 0 && l.Delegated.Cost == 0 {
		amount, unit = spendTokens, render.Text("tokens")
	} else if l.Copies.Cost == 0 { // copies with no price put nothing into Recorded
		l.Copies = analyze.Spend{}
	}
	if !l.Copies.Empty() || !l.Delegated.Empty() {
		f.Add("Ledger", render.Textf("%s recorded − %s copies + %s delegated =", amount(l.Recorded), amount(l.Copies), amount(l.Delegated)),
			amount(t.Spend).Tone(render.Strong), unit)
	}
	if at := t.FirstUncounted; !t.Uncounted.Empty() {
		f.Add("Uncounted", render.Text(spendText(t.Uncounted)+" that no rule covers, in no total; first at").Tone(render.Warn), render.Place(at.File, at.Line))
	}
}

func ledger(t analyze.Total) *render.Facts {
	f := new(render.Facts)
	addLedger(f, t)
	return f
}

// scaled returns a bar maker that is full at the largest of rows.
func scaled[T any](rows []T, size func(T) float64) func(T) float64 {
	most := math.SmallestNonzeroFloat64
	for _, row := range rows {
		most = max(most, size(row))
	}
	return func(row T) float64 { return size(row) / most }
}

// heaviestFirst is a copy of rows in the order for a screen.
func heaviestFirst(rows []analyze.KeyedSpend, by analyze.Measure) []analyze.KeyedSpend {
	return slices.SortedStableFunc(slices.Values(rows), by.HeavierFirst)
}

// limited notes the rows that --limit left out, since a total still covers them.
func limited(shown, of int) render.Note {
	if shown >= of {
		return render.Note{}
	}
	return render.Note{Text: fmt.Sprintf("Showing %s of %s rows; the total covers all.", render.Int(shown), render.Int(of)), Tone: render.Dim}
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}

// some is "3 things", or nothing for none.
func some[N int | int64](n N, one string) string {
	if n == 0 {
		return ""
	}
	return render.Plural(n, one)
}

func counts(list []analyze.Count) string {
	const most = 12
	var parts []string
	for _, c := range list[:min(most, len(list))] {
		parts = append(parts, render.Count(c.Count).String()+" "+c.Key)
	}
	if len(list) > most {
		parts = append(parts, fmt.Sprintf("%d more kinds", len(list)-most))
	}
	return dotted(parts...)
}

func millis(ms int64) render.Cell { return render.Duration(float64(ms)) }

func ratio(r analyze.Rate) render.Cell { return render.Ratio(r.Count, r.Of) }

// tokenShare is a rate of tokens, with both sides kept short.
func tokenShare(r analyze.Rate) string {
	return fmt.Sprintf("%s (%s of %s)", render.Maybe(r.Rate, render.Percent), render.Tokens(r.Count), render.Tokens(r.Of))
}

// took makes cells of durations, which may be upper bounds.
func took(atMost bool) func(ms float64) render.Cell {
	if atMost {
		return func(ms float64) render.Cell { return render.Duration(ms).AtMost() }
	}
	return render.Duration
}

// ifAny is render.Maybe for a value that is simply absent, rather than unknown, when nil.
func ifAny[T any](v *T, cell func(T) render.Cell) render.Cell {
	if v == nil {
		return render.Blank()
	}
	return cell(*v)
}

// optional is text that is simply absent, rather than unknown, when nil.
func optional(s *string) render.Cell { return render.Text(analyze.OrZero(s)) }

// modelName drops the provider, for a narrow column.
func modelName(key string) render.Cell {
	if key == record.NoModel {
		return spendKey(key)
	}
	return render.Text(record.ModelID(key))
}

// spendKey is what spend is listed under. Pi's key for spend with no model would pass for a provider's model.
func spendKey(key string) render.Cell {
	if key == record.NoModel {
		return render.Keyed("(no model)", key).Tone(render.Dim)
	}
	return render.Text(key)
}

// nextStep closes a screen with a command. A screen has at most one.
func nextStep(label, command string) *render.Facts {
	f := &render.Facts{Closing: true}
	f.Add(label, render.Command(command))
	return f
}
