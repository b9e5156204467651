package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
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
		v.Add(predictionFacts(&r, &r.Prediction, strings.Join(r.Args, " ")), partsTable(&r), weeksTable(&r))
		addAdvice(&v, &r.Prediction)
	case len(r.Plans) == 0:
		v.Say(render.Plain, noPlanVerdict(&r))
	default:
		v.Add(plansTable(&r))
		best := &r.Plans[0]
		v.Add(predictionFacts(&r, best, "Plan 1"), partsTable(&r), weeksTable(&r))
		addAdvice(&v, best)
		for i := 1; i < len(r.Plans); i++ {
			v.Add(lesserPlan(&r, i, command)...)
		}
	}
	closing := ledger(analyze.Total{Spend: r.Recorded, Ledger: r.Ledger})
	for _, skipped := range r.NotReplayed {
		closing.Add("Not replayed", render.Text(skippedText(skipped)))
	}
	v.Add(closing, render.Note{Text: "Predictions assume that the agent does the same work. Your settings were not changed.", Tone: render.Dim})
	return v
}

func noPlanVerdict(r *whatif.Result) string {
	switch {
	case len(r.Plans) > 0:
		return ""
	case !slices.ContainsFunc(r.Parts, func(p whatif.Row) bool { return p.Recorded > 0 || analyze.OrZero(p.Estimate).Recorded > 0 }):
		return "Nothing here can be replayed."
	}
	return "No plan pays: nothing that was tried saves enough to be worth a change. The search covers the cache's lifetime, " +
		"warming, compacting at 60k tokens or more, and unused MCP servers."
}

var skipWords = map[whatif.Reason]string{
	whatif.SkipDelegated:   "sub-agents and tools that left only a total",
	whatif.SkipTotals:      "files with no usage by request",
	whatif.SkipUntraced:    "a context rearranged too often to follow",
	whatif.SkipImplausible: "usage that cannot be one request's",
	whatif.SkipUnpriced:    "models with no known rates",
	whatif.SkipOther:       "usage outside the conversation's requests",
}

// shown is the amounts to lead with: the recorded ones, or where no spend has a price, the estimate.
func shown(r *whatif.Result, recorded whatif.Shift, estimate *whatif.Shift) (s whatif.Shift, money func(analyze.Dollars) render.Cell) {
	if r.Recorded.Cost == 0 && estimate != nil {
		return *estimate, estimated
	}
	return recorded, dollars
}

func estimated(d analyze.Dollars) render.Cell { return dollars(d).Estimate() }

func costShift(r *whatif.Result, p *whatif.Prediction) whatif.Shift {
	return whatif.Shift{Recorded: r.Recorded.Cost, Predicted: p.Predicted.Cost, Saving: p.Saving}
}

func savingShare(s whatif.Shift) render.Cell {
	if s.Recorded == 0 {
		return render.Blank()
	}
	return render.Percent(float64(s.Saving / s.Recorded))
}

func shiftText(s whatif.Shift) string {
	verdict := "no change"
	switch {
	case s.Saving.Rounded(analyze.ShownDecimals) > 0:
		verdict = fmt.Sprintf("saves %s (%s)", dollars(s.Saving), savingShare(s))
	case s.Saving.Rounded(analyze.ShownDecimals) < 0:
		s.Saving = -s.Saving
		verdict = fmt.Sprintf("costs %s more (%s)", dollars(s.Saving), savingShare(s))
	}
	return fmt.Sprintf("%s → %s · %s", dollars(s.Recorded), dollars(s.Predicted), verdict)
}

func plansTable(r *whatif.Result) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: "#"}, {Name: "Plan", Fit: render.Wrap, Least: 22}, {Name: "Saves"}, {Name: "Share"}, {Name: "Gives up", Fit: render.Wrap, Least: 20},
	}}
	for i := range r.Plans {
		p := &r.Plans[i]
		saves, share := planSaving(r, p)
		t.Add(render.Int(i+1), render.Text(changeWords(p.Change)), saves.Tone(render.Good), share, render.Text(cmp.Or(givenUp(p), "nothing")))
	}
	return t
}

func planSaving(r *whatif.Result, p *whatif.Prediction) (amount, share render.Cell) {
	s, money := shown(r, costShift(r, p), p.Estimate)
	if s.Saving == 0 && p.Estimate != nil { // it saves only on the unpriced tokens
		s, money = *p.Estimate, estimated
	}
	return money(s.Saving), savingShare(s)
}

func changeWords(c whatif.Change) string {
	var words []string
	add := func(applies bool, format string, value any) {
		if applies {
			words = append(words, fmt.Sprintf(format, value))
		}
	}
	add(c.CompactAt > 0, "compact at %s", render.Tokens(c.CompactAt))
	for _, model := range slices.Sorted(maps.Keys(c.CompactModelAt)) {
		words = append(words, fmt.Sprintf("compact %s at %s", model, render.Tokens(c.CompactModelAt[model])))
	}
	add(c.CapResults > 0, "cut results at %s", render.Tokens(c.CapResults))
	add(c.Cache != "", "%s cache", c.Cache)
	add(c.Warming != "", "warming %s", c.Warming)
	add(len(c.Without) > 0, "without %s", strings.Join(c.Without, " and "))
	return strings.Join(words, ", ")
}

func givenUp(p *whatif.Prediction) string {
	var lost []string
	if more := p.Compactions.Predicted - p.Compactions.Recorded; more > 0 {
		lost = append(lost, render.Plural(more, "more compaction"))
	} else if p.Change.CompactAt > 0 && p.BreakEven != nil {
		lost = append(lost, "earlier compactions")
	}
	if p.CutResults > 0 {
		lost = append(lost, render.Plural(p.CutResults, "result")+" cut")
	}
	return strings.Join(lost, ", ")
}

func predictionFacts(r *whatif.Result, p *whatif.Prediction, heading string) *render.Facts {
	f := &render.Facts{Heading: heading}
	if r.Recorded.KnownCost() != nil {
		f.Add("Cost", render.Text(shiftText(costShift(r, p))).Tone(render.Strong))
	}
	if p.Estimate != nil {
		f.Add("Estimate", render.Text(shiftText(*p.Estimate)+" · unpriced tokens, at list prices"))
	}
	f.Add("Tokens", render.Textf("%s → %s", render.Tokens(r.Recorded.Tokens.Total), render.Tokens(p.Predicted.Tokens.Total)))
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
	for _, row := range r.Parts {
		s, money := shown(r, row.Shift, row.Estimate)
		if s != (whatif.Shift{}) {
			t.Add(render.Text(partWords[row.Key]), money(s.Recorded), money(s.Predicted), money(s.Saving))
		}
	}
	return t
}

func weeksTable(r *whatif.Result) *render.Table {
	if len(r.Weeks) < 2 {
		return nil
	}
	const latest = 13
	t := &render.Table{Columns: append(shiftColumns("Week of"), render.Column{Name: "Share"}), Top: latest, Tail: true, More: "--json has them all"}
	for _, row := range r.Weeks {
		s, money := shown(r, row.Shift, row.Estimate)
		t.Add(render.Text(row.Key), money(s.Recorded), money(s.Predicted), money(s.Saving), savingShare(s))
	}
	return t
}

func whatifCSV(r whatif.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("change recorded predicted saving estimatedSaving compactions cutResults breakEvenTokens")}
	rows := r.Plans
	if !r.Searched {
		rows = []whatif.Prediction{r.Prediction}
	}
	for _, p := range rows {
		estimate := render.Maybe(p.Estimate, func(s whatif.Shift) render.Cell { return dollars(s.Saving) })
		t.Add(render.Text(strings.Join(p.Args, " ")), spendCost(r.Recorded), spendCost(p.Predicted), dollars(p.Saving), estimate,
			render.Count(p.Compactions.Predicted), render.Count(p.CutResults), render.Maybe(p.BreakEven, render.Tokens))
	}
	return t
}
