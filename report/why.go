package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/render"
)

// WhyOptions says how to lay out where the money went.
type WhyOptions struct {
	// All shows all that the result has, and AllItems only all its items.
	All, AllItems bool
	// Command spells another command over the same input.
	Command func(name string) string
}

// Why lays out where the money went and what to change, by default on one screen.
func Why(r why.Result, o WhyOptions) render.View {
	all, allItems := o.All, o.All || o.AllItems
	if r.Selected != nil {
		return whySelected(r, allItems)
	}
	v := render.View{Title: "Why", CSV: whyCSV(r)}
	if r.Empty() {
		v.Say(render.Plain, "No spend was recorded.")
		return v
	}
	v.Add(whySources(r, all))
	lead := render.Note{Text: strings.TrimSpace(recordedLead(r) + " " + cacheLossText(r))}
	if cacheLossText(r) != "" {
		lead.Link = render.Within("cache")
	}
	v.Add(lead)
	if r.Pruned > 0 {
		v.Say(render.Plain, fmt.Sprintf("The context shrank with no entry to say why, most likely by an extension's pruning of %s. Each counts only while it was sent.", render.Plural(r.Pruned, "result")))
	}
	v.Add(whyItems(itemsTitle(r), r.Items, r.RankedBy, allItems))
	if all || len(r.Items) == 0 {
		v.Add(whyItems("Most carried, with no price", r.UnpricedItems, r.RankedBy, allItems))
	}
	shown := r.Advice
	if !all {
		shown = leadingAdvice(shown)
	}
	for i, advice := range shown {
		v.Add(whyAdvice(advice, r.RankedBy, i == 0, all))
	}
	if more := len(r.Advice) - len(shown); more > 0 {
		v.Say(render.Dim, "… "+render.Plural(more, "more tip")+" · --all shows them")
	}
	closing := rankingText(r) + []string{
		"The split is an estimate.", "The split and the saving are estimates.", "The split and the savings are estimates. Savings overlap.",
	}[min(len(shown), 2)]
	if slices.ContainsFunc(shown, func(a why.Advice) bool { return a.Weighted != nil }) {
		closing = whatif.Weighting + " " + closing
	}
	v.Add(ledger(r.Total), render.Note{Text: closing, Tone: render.Dim})
	switch {
	case len(r.Advice) > 1:
		v.Add(nextStep("The best combination", o.Command("whatif")))
	case cacheLossText(r) != "" && (len(shown) == 0 || r.CacheLoss.Cost+r.CacheLoss.Estimate > analyze.OrZero(shown[0].Saving)+analyze.OrZero(shown[0].UnpricedSaving)):
		v.Add(nextStep("The cache misses", o.Command("cache")))
	}
	return v
}

// rankingText starts a closing note, if the ranking is not by cost.
func rankingText(r why.Result) string {
	switch {
	case r.RankedBy == analyze.ByEstimate && r.Cost == 0:
		return "No cost is recorded: amounts are at list prices. "
	case r.RankedBy == analyze.ByEstimate:
		return "Most tokens have no recorded cost, so ranks and shares are of their estimate at list prices. "
	case r.RankedBy == analyze.ByTokens && !r.Empty():
		return "Ranks and shares are of tokens sent, cached or not, for want of prices. "
	}
	return ""
}

// recordedLead names the largest source of recorded cost, which a ranking by another measure may hide.
func recordedLead(r why.Result) string {
	if r.RankedBy == analyze.ByCost || r.Cost == 0 || len(r.Sources) == 0 {
		return ""
	}
	top := slices.MaxFunc(r.Sources, func(a, b why.SourceCost) int { return cmp.Compare(a.Cost, b.Cost) })
	return fmt.Sprintf("Of the %s recorded, the largest part is %s, at %s.", dollars(r.Cost), SourceTitle(top.Kind, top.Name), dollars(top.Cost))
}

func cacheLossText(r why.Result) string {
	var lost []string
	if loss := r.CacheLoss; r.RankedBy == analyze.ByTokens && loss.Tokens > 0 {
		return fmt.Sprintf("%s tokens were paid for again after cache misses.", render.Tokens(loss.Tokens))
	}
	if r.CacheLoss.Cost > 0 {
		lost = append(lost, dollars(r.CacheLoss.Cost).String()+" of that")
	}
	switch estimate := estimated(r.CacheLoss.Estimate).String(); {
	case r.CacheLoss.Estimate == 0:
	case r.Cost == 0:
		lost = append(lost, estimate+" of that")
	default:
		lost = append(lost, estimate+" of the estimate")
	}
	if len(lost) == 0 {
		return ""
	}
	return strings.Join(lost, " and ") + " was lost to cache misses."
}

func itemsTitle(r why.Result) string {
	if r.RankedBy == analyze.ByTokens {
		return "Most carried items"
	}
	return "Costliest items"
}

// leadingAdvice is the best tip for each of the first few kinds of waste, any of which
// could otherwise fill the screen alone.
func leadingAdvice(all []why.Advice) []why.Advice {
	const most = 3
	var shown []why.Advice
	for _, advice := range all {
		if len(shown) < most && !slices.ContainsFunc(shown, func(other why.Advice) bool { return other.Rule == advice.Rule }) {
			shown = append(shown, advice)
		}
	}
	return shown
}

// SourceTitle names a source of spend in words.
func SourceTitle(kind analyze.ItemKind, name string) string {
	title := map[analyze.ItemKind]string{
		analyze.PromptText: "prompt section", analyze.ToolSchema: "tool schema", analyze.MCPSchema: "MCP schemas",
		analyze.MemoryFile: "memory file", analyze.FreshOutput: "fresh output", analyze.SummaryCalls: "writing summaries",
		analyze.Delegated: "delegated", analyze.Warming: "cache warming", analyze.OtherCalls: "other usage",
		analyze.ReplyText: "earlier replies", analyze.Image: "images", analyze.Summary: "summaries",
	}[kind]
	switch {
	case kind == analyze.ToolOutput && name != "":
		return name + " results"
	case kind == analyze.CallArguments && name != "":
		return name + " arguments"
	case name == "":
		return cmp.Or(title, itemKindName(kind))
	}
	return cmp.Or(title, itemKindName(kind)) + ": " + name
}

// expenseCost is the recorded cost, or the estimate, marked as one, where that ranks or is all there is.
func expenseCost(b why.Expense, r why.Result) render.Cell {
	if b.Estimate > 0 && (b.Cost == 0 || r.RankedBy == analyze.ByEstimate) {
		return dollars(b.Estimate).Estimate()
	}
	return recordedCost(b, r)
}

func recordedCost(b why.Expense, r why.Result) render.Cell {
	return spendCost(analyze.Spend{Cost: b.Cost, Unpriced: r.Unpriced})
}

func whySources(r why.Result, all bool) *render.Table {
	// Where the cost does not rank and there is an estimate too, each has a column.
	apart := r.RankedBy != analyze.ByCost && r.Cost > 0 && r.Estimate.Cost > 0
	t := &render.Table{Columns: []render.Column{{Name: "Where it went", Fit: render.CutEnd, Max: 60}, {Name: "Tokens sent", Drop: 1}, {Name: "Cost"}}}
	if apart {
		t.Columns = append(t.Columns, render.Column{Name: "Estimate"})
	}
	if r.RankedBy == analyze.ByTokens {
		t.Columns[1].Drop = 0
	}
	t.Columns = append(t.Columns, render.Column{Name: "Share"}, render.Column{Only: render.ScreenOnly})
	row := func(name render.Cell, b why.Expense, more ...render.Cell) []render.Cell {
		if apart {
			return append([]render.Cell{name, render.Tokens(b.Tokens), recordedCost(b, r), render.Maybe(analyze.Known(b.Estimate), estimated)}, more...)
		}
		return append([]render.Cell{name, render.Tokens(b.Tokens), expenseCost(b, r)}, more...)
	}
	const most = 6
	var rest why.SourceCost
	for i, s := range r.Sources {
		if !all && i >= most && len(r.Sources) > most+1 {
			rest.Cost, rest.Estimate = rest.Cost+s.Cost, rest.Estimate+s.Estimate
			rest.Tokens, rest.Share = rest.Tokens+s.Tokens, rest.Share+s.Share
			continue
		}
		t.Add(row(render.Text(SourceTitle(s.Kind, s.Name)).To(sourceLink(s)), s.Expense, render.Percent(s.Share), render.Bar(s.Share/r.Sources[0].Share))...)
		for _, subject := range s.Subjects {
			if all {
				cells := row(render.Text("· "+subject.Subject), subject.Expense)
				for i := range cells {
					cells[i] = cells[i].Tone(render.Dim)
				}
				t.Add(cells...)
			}
		}
	}
	if hidden := len(r.Sources) - len(t.Rows); hidden > 0 {
		t.Add(row(render.Textf("%d smaller sources", hidden).Tone(render.Dim).To(render.Within("why", "--all")), rest.Expense, render.Percent(rest.Share))...)
	}
	t.Total = row(render.Text("Total"), why.Expense{Cost: r.Cost, Estimate: r.Estimate.Cost, Tokens: r.Tokens.Total})
	return t
}

// sourceLink leads to the view that itemises a source, or else to its costliest item.
func sourceLink(s why.SourceCost) render.Link {
	switch {
	case (s.Kind == analyze.ToolOutput || s.Kind == analyze.CallArguments || s.Kind == analyze.ToolSchema) && s.Name != "":
		return render.Within("why", "--tool="+s.Name, "--all")
	case s.Kind == analyze.MCPSchema && s.Name != "":
		return render.Within("why", "--server="+s.Name, "--all")
	}
	return render.Link{File: s.Costliest.File, Line: s.Costliest.Line}
}

// CarriedTitle names one piece of content.
func CarriedTitle(item analyze.Item) string {
	switch item.Kind {
	case analyze.MCPSchema: // a source is a server, but an item is one of its tools
		return SourceTitle(analyze.ToolSchema, item.Name)
	case analyze.PromptText, analyze.ToolSchema, analyze.MemoryFile, analyze.Skill:
		return SourceTitle(item.Kind, item.Name)
	}
	return itemText(item)
}

func whyItems(title string, items []why.CostlyItem, by analyze.Measure, all bool) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: title, Fit: render.CutEnd, Max: 70}, {Name: "Tokens"}, {Name: "Requests"}, {Name: "Cost"}, {Name: "At", Fit: render.CutStart},
	}}
	if by == analyze.ByTokens {
		t.Columns[3].Name = "Sent"
	}
	const most = 4
	if !all {
		items = items[:min(most, len(items))]
	}
	for _, item := range items {
		cost := render.Unknown()
		switch {
		case by == analyze.ByTokens:
			cost = render.Tokens(item.Expense.Tokens)
		case item.Estimate > 0 && (by == analyze.ByEstimate || item.Cost == 0):
			cost = estimated(item.Estimate)
		case item.Cost > 0:
			cost = dollars(item.Cost)
		}
		if !all && item.Subject != "" && !strings.ContainsAny(item.Subject, " *") { // a path, whose end says most
			item.Subject = path.Base(record.SlashPath(item.Subject))
		}
		t.Add(render.Text(CarriedTitle(item.Item)), render.Tokens(item.Item.Tokens), render.Int(item.Requests), cost, render.Place(item.File, item.Line))
	}
	return t
}

func whyAdvice(advice why.Advice, by analyze.Measure, isFirst, all bool) *render.Facts {
	f := new(render.Facts)
	if isFirst {
		f.Heading = "What to change"
	}
	stakes := tipStakes(&advice, by)
	f.Add(fmt.Sprintf("%-8s", stakes[0].amount), render.Text(advice.Evidence).To(render.Link{File: analyze.OrZero(advice.File), Line: analyze.OrZero(advice.Line)}))
	for _, more := range stakes[1:] {
		f.Add("", render.Textf("Also %s%s.", more.amount, more.of))
	}
	if len(advice.Pastes)+len(advice.Notes) == 0 {
		f.Add("", render.Text("→ "+advice.Step).Tone(render.Good))
	}
	for _, step := range advice.Pastes {
		f.Add("", render.Text("→ "+step.Heading()+":").Tone(render.Good))
		for _, line := range packed(step.Text) {
			f.Add("", render.Command(line))
		}
	}
	for _, note := range advice.Notes {
		f.Add("", render.Text(note).Tone(render.Warn))
	}
	if advice.Command != nil {
		f.Add("", render.Text("Replayed:").Tone(render.Dim), render.Command(*advice.Command).Tone(render.Dim))
	} else {
		f.Add("", render.Text("A rule of thumb.").Tone(render.Dim))
	}
	if all && advice.File != nil {
		f.Add("", render.Place(*advice.File, analyze.OrZero(advice.Line)))
	}
	return f
}

// A stake is one of a tip's savings, which are never added.
type stake struct {
	measure    analyze.Measure
	amount, of string
}

// tipStakes lists at least one, and first the one that ranks.
func tipStakes(a *why.Advice, by analyze.Measure) (stakes []stake) {
	if a.Saving != nil {
		stakes = append(stakes, stake{analyze.ByCost, tipSaving(a.CautiousSaving, *a.Saving), " of the recorded cost"})
	}
	if a.UnpricedSaving != nil {
		stakes = append(stakes, stake{analyze.ByEstimate, tipSaving(a.CautiousUnpricedSaving, *a.UnpricedSaving), " of unpriced tokens, at list prices"})
	}
	if w := a.Weighted; w != nil {
		amounts := slices.Compact([]string{render.Tokens(w.CautiousSaving).String(), render.Tokens(w.Saving).String()})
		stakes = append(stakes, stake{analyze.ByTokens, "~" + strings.Join(amounts, "–") + " weighted", " tokens"})
	} else if len(stakes) == 0 || by == analyze.ByTokens && a.Basis == why.RuleOfThumb {
		stakes = append(stakes, stake{analyze.ByTokens, render.Tokens(a.Tokens).Estimate().String() + " tokens", ""})
	}
	if i := slices.IndexFunc(stakes, func(s stake) bool { return s.measure == by }); i > 0 {
		stakes[0], stakes[i] = stakes[i], stakes[0]
	}
	return stakes
}

// packed joins indented JSON into a few lines that fit beside a tip's saving in 80 columns.
// It breaks only where the text did, and so never within a name.
func packed(text string) (lines []string) {
	const width = 60
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(line) <= width {
			lines[last] += " " + line
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}

// tipSaving is a range from the cautious figure, if there is one and it differs.
func tipSaving(cautious *analyze.Dollars, saving analyze.Dollars) string {
	if cautious == nil || dollars(*cautious).String() == dollars(saving).String() {
		return dollars(saving).Estimate().String()
	}
	return dollars(*cautious).Estimate().String() + "–" + dollars(saving).String()
}

func whyCSV(r why.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("kind name tokensCarried cost share estimatedCost")}
	for _, s := range r.Sources {
		t.Add(render.Text(string(s.Kind)), render.Text(s.Name), render.Tokens(s.Tokens), recordedCost(s.Expense, r), render.Percent(s.Share), dollars(s.Estimate))
	}
	return t
}
