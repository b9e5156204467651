package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/change"
	"piscope/internal/record"
	"piscope/render"
)

// Split lays out the time before a split against the time after it. replay spells the whatif
// command for the earlier period.
func Split(r change.Result, replay func(args []string) string, zone *time.Location) render.View {
	v := render.View{Title: "Diff", CSV: effectsCSV(r.Change)}
	v.Add(sidesTable(r))
	for _, text := range splitCaveats(r, zone) {
		v.Say(render.Warn, text)
	}
	if r.Before.Unpriced+r.After.Unpriced > 0 { // as the caveats have said
		v.Tells = []string{record.Unpriced}
	}
	if !r.Before.Idle() && !r.After.Idle() {
		if len(r.Change) > 0 && !inTokens(r) {
			v.Add(effectsTable(r))
		}
		v.Add(verdictFacts(r))
	}
	if r.Prediction != nil {
		v.Add(forecastFacts(r, replay))
	}
	if len(r.Sessions) > 0 {
		addMovers(&v, r)
	}
	return v
}

// ScreenMovers is how many projects and sessions are shown unless all are asked for.
const ScreenMovers = 5

func addMovers(v *render.View, r change.Result) {
	projects := &render.Table{Heading: "Projects that moved most", Top: ScreenMovers, More: showAll, Columns: moveColumns(render.Column{Name: "Project", Fit: render.CutStart, Max: 48})}
	for _, p := range r.Projects {
		projects.Add(moveCells(p.Move, render.Maybe(analyze.Known(p.Project), render.Text))...)
	}
	named := render.OnScreenIf(slices.ContainsFunc(r.Sessions, func(s change.SessionMove) bool { return s.Name != "" }))
	sessions := &render.Table{Heading: "Sessions that moved most", Top: ScreenMovers, More: showAll, Columns: moveColumns(
		render.Column{Name: "Id", Fit: render.CutStart, Max: 28, Least: 28}, // a path, for a session with no id
		render.Column{Name: "Name", Only: named, Fit: render.CutEnd, Max: 40, Drop: 1},
		render.Column{Name: "Project", Fit: render.CutStart, Max: 24, Drop: 2})}
	var dirs []string
	for _, s := range r.Sessions {
		dirs = append(dirs, s.Project)
	}
	folders := newFolderLabels(dirs)
	for _, s := range r.Sessions {
		sessions.Add(moveCells(s.Move, render.Text(s.Target).Tone(render.Accent), render.Text(s.Name), render.Maybe(analyze.Known(s.Project), folders.cell))...)
	}
	v.Add(projects, sessions)
}

// inTokens is whether most of a period has no price, so that dollars would explain only the rest.
func inTokens(r change.Result) bool {
	return slices.ContainsFunc([]change.Side{r.Before, r.After}, func(s change.Side) bool {
		return analyze.Spend{Tokens: s.Tokens, Unpriced: s.Unpriced}.MostlyUnpriced()
	})
}

func sidesTable(r change.Result) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: "Period"}, {Name: "From"}, {Name: "To", Drop: 1}, {Name: "Length", Drop: 2}, {Name: "Sessions", Drop: 3}, {Name: "Prompts"}, {Name: "Cost"}, {Name: "A prompt"},
	}}
	for i, s := range []change.Side{r.Before, r.After} {
		all, each := render.Maybe(s.Cost, dollars), render.Maybe(s.CostPerPrompt, dollars)
		if inTokens(r) {
			t.Columns[6].Name = "Tokens"
			all, each = render.Tokens(s.Tokens.Total), render.Maybe(analyze.RateOf(s.Tokens.Total, s.Prompts).Rate, meanTokens)
		}
		t.Add(render.Text([]string{"Before", "After"}[i]), render.Time(s.Since), render.Time(s.Until), millis(s.Length()),
			render.Int(s.Sessions), render.Count(s.Prompts), all.Tone(render.Strong), each)
	}
	return t
}

// splitCaveats says what keeps the two totals from being like for like.
func splitCaveats(r change.Result, zone *time.Location) (caveats []string) {
	switch {
	case r.Before.Idle() && r.After.Idle():
		return []string{"Nothing was asked or spent in either period. --since and --until choose others."}
	case r.Before.Idle():
		caveats = append(caveats, "Nothing was asked or spent in the period before the split, so there is nothing to compare with. --since reaches further back.")
	case r.After.Idle():
		caveats = append(caveats, "Nothing was asked or spent in the period after the split, so there is nothing to compare.")
	case r.HistoryStart != nil && *r.HistoryStart-r.Before.Since > max(r.Before.Length()/10, (24*time.Hour).Milliseconds()):
		caveats = append(caveats, fmt.Sprintf("The oldest session is from %s, %s into the period before. The cost of a prompt is a fairer guide than the totals.",
			render.Time(*r.HistoryStart).In(zone), millis(*r.HistoryStart-r.Before.Since)))
	case math.Abs(float64(r.Before.Length()-r.After.Length())) > float64(r.After.Length())/20:
		caveats = append(caveats, "The periods differ in length. The cost of a prompt is a fairer guide than the totals.")
	}
	for i, s := range []change.Side{r.Before, r.After} {
		when := []string{"before", "after"}[i]
		if s.Cost == nil {
			caveats = append(caveats, fmt.Sprintf("None of the %s tokens %s the split has a price, so the change in spend is unknown.", render.Tokens(s.Unpriced), when))
		} else if s.Unpriced > 0 {
			caveats = append(caveats, fmt.Sprintf("%s of the %s tokens %s the split have no price and are not in the cost.", render.Tokens(s.Unpriced), render.Tokens(s.Tokens.Total), when))
		}
	}
	return caveats
}

func meanTokens(x float64) render.Cell { return render.Tokens(int64(math.Round(x))) }
func wholeCount(x float64) render.Cell { return render.Count(int64(x)) }
func twoPlaces(x float64) render.Cell  { return render.Decimal(x, 2) }

var factorWords = map[change.Factor]struct {
	name, unit string
	cell       func(float64) render.Cell
	rare       bool // left out unless it moved
}{
	change.Prompts:   {"Prompts", "", wholeCount, false},
	change.Requests:  {"Replies", "a prompt", twoPlaces, false},
	change.Context:   {"Context size", "tokens a request", meanTokens, false},
	change.CacheLoss: {"Cache loss", "tokens a request", meanTokens, false},
	change.Price:     {"Price of the models", "a million tokens", render.Cost, false},
	change.Output:    {"Output", "tokens a request", meanTokens, false},
	change.Upkeep:    {"Cache upkeep", "a prompt", render.Cost, true},
	change.Summaries: {"Summaries", "a prompt", render.Cost, true},
	change.Other:     {"Tools and sub-agents", "a prompt", render.Cost, true},
	change.Unpriced:  {"Unpriced", "of replies", render.Percent, true},
}

func effectsTable(r change.Result) *render.Table {
	t := &render.Table{Heading: "Why spend changed", Columns: []render.Column{{Name: "Factor"}, {Name: "Change"}, {Name: "Before"}, {Name: "After"}, {Name: "Unit", Drop: 1}}}
	for _, e := range r.Change {
		if w := factorWords[e.Factor]; !w.rare || e.Cost.Rounded(analyze.ShownDecimals) != 0 {
			t.Add(render.Text(w.name), costMove(e.Cost), render.Maybe(e.Before, w.cell), render.Maybe(e.After, w.cell), render.Text(w.unit).Tone(render.Dim))
		}
	}
	t.Total = []render.Cell{render.Text("Total"), costMove(*r.After.Cost - *r.Before.Cost), dollars(*r.Before.Cost), dollars(*r.After.Cost)}
	return t
}

func effectsCSV(effects []change.Effect) *render.Table {
	t := &render.Table{Columns: render.Keys("factor cost before after")}
	for _, e := range effects {
		t.Add(render.Text(string(e.Factor)), dollars(e.Cost), render.Maybe(e.Before, twoPlaces), render.Maybe(e.After, twoPlaces))
	}
	return t
}

// costMove is a change in spend, with its sign.
func costMove(d analyze.Dollars) render.Cell {
	switch x := d.Rounded(analyze.ShownDecimals); {
	case x > 0:
		return dollars(d).Mark("+").Tone(render.Warn)
	case x < 0:
		return dollars(d).Tone(render.Good)
	}
	return dollars(0).Tone(render.Dim)
}

// moreOrLess is how after stands to before, as in "12.0% less".
func moreOrLess(before, after analyze.Dollars) string {
	word, size := " more", after-before
	if size < 0 {
		word, size = " less", -size
	}
	if before == 0 {
		return dollars(size).String() + word
	}
	return render.FormatPercent(float64(size/before)) + word
}

const workDiffers = "The work differs too, so this does not prove the cause, nor that answers were as good."

func verdictFacts(r change.Result) *render.Facts {
	f := &render.Facts{Heading: "Did a change pay?"}
	f.Add("Verdict", verdictCell(r))
	for _, s := range r.Changed {
		label, text := settingWords(s)
		f.Add(label, render.Text(text))
	}
	if slices.ContainsFunc(r.Changed, func(s change.Setting) bool { return s.Name == change.LongCache || s.Name == change.Warming }) && len(r.Change) > 0 {
		var net analyze.Dollars
		for _, e := range r.Change {
			if e.Factor == change.CacheLoss || e.Factor == change.Upkeep {
				net += e.Cost
			}
		}
		f.Add("Cache, net", costMove(net), render.Text("from loss and upkeep together"))
	}
	if len(r.Changed) == 0 {
		f.Add("Settings", render.Text("No clear change shows in models, thinking, caching, compaction, tool results or MCP servers."))
	} else if r.Prediction == nil && (r.Verdict == change.Cheaper || r.Verdict == change.Dearer) {
		f.Add("Caution", render.Text(workDiffers).Tone(render.Dim))
	}
	return f
}

func verdictCell(r change.Result) render.Cell {
	switch r.Verdict {
	case change.NoPrompts:
		return render.Text("Cannot tell: a period has no prompt.")
	case change.NoPrice:
		return render.Text("Cannot tell: too many tokens have no price, and unpriced is not free.")
	case change.Same:
		return render.Text("A prompt cost the same.")
	default:
	}
	moved := "A prompt cost " + moreOrLess(*r.Before.CostPerPrompt, *r.After.CostPerPrompt)
	if r.Margin == nil {
		return render.Textf("%s, but it takes %d sessions with a prompt on each side to tell that from chance.", moved, change.FewestSessions)
	}
	moved += fmt.Sprintf(" (%s ± %s)", costMove(*r.After.CostPerPrompt-*r.Before.CostPerPrompt), dollars(*r.Margin))
	if r.Verdict == change.WithinSpread {
		return render.Text(moved + ", which is within the spread between sessions. It may be chance.")
	}
	return render.Text(moved + ", which is beyond the spread between sessions.").Tone(render.Strong)
}

var outcomeWords = map[change.Outcome]string{
	change.AsPredicted: "What followed fits the prediction.",
	change.Better:      "A prompt cost less than predicted, by more than the spread between sessions.",
	change.Worse:       "A prompt cost more than predicted, by more than the spread between sessions.",
	change.Unclear:     "Cannot tell: what followed fits the prediction, and fits no change as well.",
}

func forecastFacts(r change.Result, replay func([]string) string) *render.Facts {
	p, cost := r.Prediction, *r.Before.CostPerPrompt
	f := &render.Facts{Heading: "Predicted, and what followed"}
	f.AddText("Replayed", strings.Join(p.Args, " "))
	var left []string
	for _, s := range r.Changed {
		if label, _ := settingWords(s); !s.Replayed {
			left = append(left, label)
		}
	}
	f.AddText("Left out", strings.Join(slices.Compact(left), " · "))
	predicted, whole := lessOrMore(p.PerPrompt.Saving, cost), lessOrMore(p.Saving, 0)
	if cautious := lessOrMore(p.CautiousSaving, 0); cautious != whole {
		predicted, whole = lessOrMore(p.PerPrompt.CautiousSaving, cost)+" to "+predicted, cautious+" to "+whole
	}
	f.Add("Predicted", render.Textf("A prompt: %s · over the %s before: %s", predicted, render.Plural(r.Before.Prompts, "prompt"), whole))
	f.Add("Followed", render.Textf("A prompt: %s · over the %s after", lessOrMore(p.PerPrompt.Observed, cost), render.Plural(r.After.Prompts, "prompt")))
	f.AddText("Outcome", cmp.Or(outcomeWords[p.Outcome], fmt.Sprintf("Too few prompts to tell: it takes %d sessions with a prompt on each side.", change.FewestSessions)))
	f.Add("Caution", render.Text(workDiffers).Tone(render.Dim))
	f.Add("Repeat", render.Command(replay(p.Args)).Tone(render.Dim))
	return f
}

// lessOrMore words a saving, as in "$0.12 (8.0%) less". The share is of cost, unless that is 0.
func lessOrMore(saving, cost analyze.Dollars) string {
	word := " less"
	if saving.Rounded(analyze.ShownDecimals) == 0 {
		return "no change"
	} else if saving < 0 {
		word, saving = " more", -saving
	}
	if cost == 0 {
		return dollars(saving).String() + word
	}
	return fmt.Sprintf("%s (%s)%s", dollars(saving), render.FormatPercent(float64(saving/cost)), word)
}

func settingWords(s change.Setting) (label, text string) {
	move := func(cell func(float64) render.Cell) string {
		return fmt.Sprintf("%s → %s", cell(s.Before), cell(s.After))
	}
	switch s.Name {
	case change.Model:
		return "Model", s.Of + ": " + move(render.Percent) + " of replies"
	case change.Thinking:
		return "Thinking", s.Of + ": " + move(render.Percent) + " of replies"
	case change.LongCache:
		return "One-hour cache", move(render.Percent) + " of cache writes"
	case change.Warming:
		return "Cache warming", move(twoPlaces) + " refreshes a prompt"
	case change.CompactAt:
		return "Compaction", move(func(tokens float64) render.Cell {
			if tokens == 0 {
				return render.Text("none")
			}
			return render.Textf("at about %s tokens", meanTokens(tokens))
		})
	case change.ResultSize:
		return "Longest result", move(meanTokens) + " characters"
	default:
		return "MCP server", s.Of + ": declared in " + move(wholeCount) + " sessions"
	}
}

func moveColumns(first ...render.Column) []render.Column {
	return append(first, render.Column{Name: "Before"}, render.Column{Name: "After"}, render.Column{Name: "Change"})
}

func moveCells(m change.Move, first ...render.Cell) []render.Cell {
	moved := costMove(m.Change)
	if m.Before.MostlyUnpriced() || m.After.MostlyUnpriced() {
		moved = render.Unknown()
	}
	return append(first, leastCost(m.Before), leastCost(m.After), moved)
}
