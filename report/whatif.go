package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/render"
)

// Whatif lays out a replay, or the plans that a search found. command spells a
// command line for the same input.
func Whatif(r whatif.Result, command func(string, *record.Session, ...string) string) render.View {
	v := render.View{Title: "What if", CSV: whatifCSV(r)}
	switch {
	case r.Recorded.Empty():
		v.Say(render.Plain, "No spend was recorded.")
		return v
	case !r.Searched:
		v.Add(replayFacts(&r), partsTable(&r), weeksTable(&r))
		addAdvice(&v, &r.Prediction)
	case len(r.Plans) == 0:
		v.Say(render.Plain, noPlanVerdict(&r))
		addAdvice(&v, &r.Prediction)
	default:
		addPlans(&v, &r, command)
	}
	if p := r.NeedsWindow; p != nil {
		v.Add(predictionFacts(&r, p, "With a known window: "+changeWords(p.Change)))
	}
	closing := ledger(analyze.Total{Spend: r.Recorded, Ledger: r.Ledger})
	for _, skipped := range r.NotReplayed {
		closing.Add("Not replayed", render.Text(skippedText(skipped)))
	}
	v.Add(closing, render.Note{Text: assumptions(&r), Tone: render.Dim})
	if len(r.Plans) > 0 && len(r.Curve) > 1 {
		v.Add(nextStep("For another threshold, edit", command("whatif", nil, thresholdFlags(r.Change)...)))
	}
	return v
}

// assumptions says what the figures rest on.
func assumptions(r *whatif.Result) (text string) {
	if r.Weighted != nil {
		text = whatif.Weighting + " "
	}
	if p := &r.Prediction; r.NeedsWindow == nil && p.CutResults == 0 && !p.Change.Compacts() && p.Change.KeepRecent == 0 && !effectOf(r, p).ranges() {
		return text + "Predictions assume that the agent does the same work."
	}
	return text + "The higher saving assumes that the agent does the same work, and the lower that it pays to get back what was dropped. " +
		"Summaries can lose instructions, and no replay measures the quality of the work."
}

var skipWords = map[whatif.Reason]string{
	whatif.SkipDelegated:   "sub-agents and tools that left only a total",
	whatif.SkipTotals:      "files with no usage by request",
	whatif.SkipUntraced:    "a context rearranged too often to follow",
	whatif.SkipImplausible: "usage that cannot be one request's",
	whatif.SkipUnpriced:    "models with no known rates",
	whatif.SkipOther:       "usage outside the conversation's requests",
}

// shown is a row in the measure that ranks the result.
func shown(r *whatif.Result, row whatif.Row) (s whatif.Shift, money func(analyze.Dollars) render.Cell) {
	switch {
	case row.Weighted != nil && r.RankedBy == analyze.ByTokens:
		return weightedShift(*row.Weighted), weightedTokens
	case row.Estimate != nil && r.RankedBy != analyze.ByCost:
		return *row.Estimate, estimated
	}
	return row.Shift, dollars
}

// weightedShift lets weighted tokens be laid out as amounts are. Only weightedTokens may print it.
func weightedShift(s whatif.TokenShift) whatif.Shift {
	return whatif.Shift{Recorded: analyze.Dollars(s.Recorded), Predicted: analyze.Dollars(s.Predicted), Saving: analyze.Dollars(s.Saving)}
}

func weightedTokens(n analyze.Dollars) render.Cell {
	if n < 0 {
		return render.Textf("-%s", render.Tokens(int64(-n)))
	}
	return render.Tokens(int64(n))
}

func estimated(d analyze.Dollars) render.Cell { return dollars(d).Estimate() }

// A saving is a shift, and what is left of it by the cautious replay.
type saving struct {
	whatif.Shift
	cautious analyze.Dollars
	money    func(analyze.Dollars) render.Cell
	unit     string // follows an amount that is not money
}

// An effect is the savings on tokens with a recorded price and on the rest.
type effect whatif.Effect

// effectOf is a prediction's effect on the whole input.
func effectOf(r *whatif.Result, p *whatif.Prediction) effect {
	return effect{
		Shift: whatif.Shift{Recorded: r.Recorded.Cost, Predicted: p.Predicted.Cost, Saving: p.Saving}, CautiousSaving: p.CautiousSaving,
		Estimate: p.Estimate, CautiousEstimate: p.CautiousEstimate, Weighted: p.Weighted,
		AddedCompactions: p.Compactions.Predicted - p.Compactions.Recorded,
	}
}

func (e effect) priced() saving { return saving{e.Shift, e.CautiousSaving, dollars, ""} }

func (e effect) unpriced() saving {
	return saving{analyze.OrZero(e.Estimate), analyze.OrZero(e.CautiousEstimate), estimated, ""}
}

func (e effect) weighted() saving {
	w := analyze.OrZero(e.Weighted)
	return saving{weightedShift(w.TokenShift), analyze.Dollars(w.CautiousSaving), weightedTokens, " weighted tokens"}
}

// leading is the one saving to show in a table. They are never added.
func (e effect) leading(by analyze.Measure) saving {
	estimate := analyze.OrZero(e.Estimate).Saving
	switch {
	case by == analyze.ByTokens && e.Weighted != nil && (e.Weighted.Saving > 0 || e.Saving == 0 && estimate == 0):
		return e.weighted()
	case e.Estimate != nil && (e.Saving == 0 || estimate > max(e.Saving, 0) || estimate > 0 && by == analyze.ByEstimate):
		return e.unpriced()
	}
	return e.priced()
}

func (e effect) ranges() bool {
	return e.priced().ranges() || e.unpriced().ranges() || e.weighted().ranges()
}

func (s saving) ranges() bool { return s.money(s.cautious).String() != s.money(s.Saving).String() }

func (s saving) amount() string {
	if !s.ranges() {
		return s.money(s.Saving).String()
	}
	return fmt.Sprintf("%s to %s", s.money(s.cautious), s.money(s.Saving))
}

func (s saving) share() string {
	low, high := savingShare(whatif.Shift{Recorded: s.Recorded, Saving: s.cautious}).String(), savingShare(s.Shift).String()
	if low == high {
		return high
	}
	return low + " to " + high
}

// String sets the prediction beside the record, with the range of the difference.
func (s saving) String() string {
	high, low := s.Saving.Rounded(analyze.ShownDecimals), s.cautious.Rounded(analyze.ShownDecimals)
	loss := saving{whatif.Shift{Recorded: s.Recorded, Saving: -s.cautious}, -s.Saving, s.money, s.unit}
	verdict := "no change"
	switch {
	case high > 0 && low < 0:
		verdict = fmt.Sprintf("saves up to %s (%s), or costs %s more", s.money(s.Saving), savingShare(s.Shift), s.money(-s.cautious))
	case high > 0:
		verdict = fmt.Sprintf("saves %s (%s)", s.amount(), s.share())
	case low < 0:
		verdict = fmt.Sprintf("costs %s more (%s)", loss.amount(), loss.share())
	}
	if s.ranges() {
		was := s.money(s.Recorded).String()
		if was == dollars(s.Recorded).String() { // no estimate
			was += " recorded"
		}
		return was + " · " + verdict
	}
	return fmt.Sprintf("%s → %s · %s", s.money(s.Recorded), s.money(s.Predicted), verdict)
}

func savingShare(s whatif.Shift) render.Cell {
	if s.Recorded == 0 {
		return render.Blank()
	}
	return render.Percent(float64(s.Saving / s.Recorded))
}

func predictionFacts(r *whatif.Result, p *whatif.Prediction, heading string) *render.Facts {
	f := &render.Facts{Heading: heading}
	if r.Recorded.KnownCost() != nil {
		f.Add("Cost", render.Text(effectOf(r, p).priced().String()).Tone(render.Strong))
	}
	if p.Estimate != nil {
		f.Add("Estimate", render.Text(effectOf(r, p).unpriced().String()+" · unpriced tokens, at list prices"))
	}
	if p.Weighted != nil {
		f.Add("Weighted", render.Text(effectOf(r, p).weighted().String()+" · tokens with no price"))
	}
	if p.OnModel != nil {
		f.Add("On that model", render.Textf("%s for the tokens with no price, at its list prices", estimated(*p.OnModel)))
	}
	was, now := r.Recorded.Tokens, p.Predicted.Tokens
	f.Add("Tokens", render.Textf("%s → %s", render.Tokens(was.Total), render.Tokens(now.Total)))
	if p.Weighted != nil {
		f.Add("Uncached", render.Textf("%s → %s", render.Tokens(was.Total-was.CacheRead), render.Tokens(now.Total-now.CacheRead)))
	}
	counts := func(label string, c whatif.Counts) {
		if c.Recorded != c.Predicted {
			f.Add(label, render.Textf("%s → %s", render.Count(c.Recorded), render.Count(c.Predicted)))
		}
	}
	counts("Compactions", p.Compactions)
	counts("Refreshes", p.Refreshes)
	if p.CutResults > 0 {
		f.Add("Results cut", render.Count(p.CutResults))
	}
	return f
}

// replayFacts are those of a change that the user gave.
func replayFacts(r *whatif.Result) *render.Facts {
	p := &r.Prediction
	f := predictionFacts(r, p, strings.Join(r.Args, " "))
	if p.BreakEven != nil {
		f.Add("Break-even", render.Text(breakEvenText(p)))
		f.Add("So far", render.Text(rereadsText(r.Rereads)))
	}
	if p.Doubtful {
		f.Add("", render.Text("That is more than the break-even, so this may not pay.").Tone(render.Warn))
	}
	return f
}

func breakEvenText(p *whatif.Prediction) string {
	drop := "compaction or cut"
	switch {
	case p.CutResults == 0:
		drop = "compaction"
	case p.Compactions.Predicted == 0:
		drop = "cut"
	}
	if *p.BreakEven == 0 {
		return "one more request after each " + drop + " would use up the saving"
	}
	return fmt.Sprintf("%s tokens read again after each %s would use up the saving", render.Tokens(*p.BreakEven).Estimate(), drop)
}

func rereadsText(r whatif.Rereads) string {
	if r.PerCompaction == nil {
		return "no compaction is on record to show how much the agent reads again"
	}
	if r.Tokens == 0 {
		return "the agent read no file again after " + render.Plural(r.Compactions, "compaction") + " on record"
	}
	return fmt.Sprintf("the agent read %s tokens of files again, on average, after %s on record",
		render.Tokens(*r.PerCompaction).Estimate(), render.Plural(r.Compactions, "compaction"))
}

var partWords = map[string]string{
	"cacheReads": "cache reads", "freshInput": "input and cache writes", "output": "output", "summaries": "writing summaries", "refreshes": "cache refreshes",
}

func shiftColumns(first string) []render.Column {
	return []render.Column{{Name: first, Fit: render.CutEnd}, {Name: "Recorded"}, {Name: "Predicted"}, {Name: "Saving"}}
}

func partsTable(r *whatif.Result) *render.Table {
	t := &render.Table{Columns: shiftColumns("Replayed spend")}
	if r.RankedBy == analyze.ByTokens && r.Weighted != nil {
		t.Columns[0].Name = "Weighted tokens"
	} else if r.RankedBy != analyze.ByCost && r.Estimate != nil {
		t.Columns[0].Name = "Unpriced work"
	}
	for _, row := range r.Parts {
		s, money := shown(r, row)
		if s != (whatif.Shift{}) {
			t.Add(render.Text(partWords[row.Key]), money(s.Recorded), money(s.Predicted), money(s.Saving))
		}
	}
	return t
}

func weeksTable(r *whatif.Result) *render.Table {
	const latest = 13
	t := &render.Table{Columns: append(shiftColumns("Week of"), render.Column{Name: "Share"}), Top: latest, Tail: true, More: "--json has them all"}
	for _, row := range r.Weeks {
		if s, money := shown(r, row); s != (whatif.Shift{}) { // a week whose work is all in another measure was not free
			t.Add(render.Text(row.Key), money(s.Recorded), money(s.Predicted), money(s.Saving), savingShare(s))
		}
	}
	if len(t.Rows) < 2 {
		return nil
	}
	return t
}

func whatifCSV(r whatif.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("change recorded predicted saving estimatedSaving compactions cutResults breakEvenTokens cautiousSaving weightedSaving cautiousWeightedSaving")}
	rows := r.Plans
	if !r.Searched {
		rows = []whatif.Prediction{r.Prediction}
	}
	for _, p := range rows {
		estimate := render.Maybe(p.Estimate, func(s whatif.Shift) render.Cell { return dollars(s.Saving) })
		t.Add(render.Text(strings.Join(p.Args, " ")), spendCost(r.Recorded), spendCost(p.Predicted), dollars(p.Saving), estimate,
			render.Count(p.Compactions.Predicted), render.Count(p.CutResults), render.Maybe(p.BreakEven, render.Tokens), dollars(p.CautiousSaving),
			render.Maybe(p.Weighted, func(w whatif.TokenEffect) render.Cell { return render.Count(w.Saving) }),
			render.Maybe(p.Weighted, func(w whatif.TokenEffect) render.Cell { return render.Count(w.CautiousSaving) }))
	}
	return t
}
