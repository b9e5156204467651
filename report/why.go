package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/render"
)

// Why lays out where the money went and what to change. Unless all is set, it
// keeps to one screen.
func Why(r why.Result, all bool) render.View {
	if r.Selected != nil {
		return whySelected(r, all)
	}
	v := render.View{Title: "Why", CSV: whyCSV(r)}
	if r.Empty() {
		v.Say(render.Plain, "No spend was recorded.")
		return v
	}
	v.Add(whySources(r, all))
	if r.CacheLoss.Cost+r.CacheLoss.Estimate != 0 {
		v.Say(render.Plain, fmt.Sprintf("%s of that was lost to cache misses; `piscope cache` lists them.", expenseCost(r.CacheLoss, r)))
	}
	if r.Pruned > 0 {
		v.Say(render.Plain, fmt.Sprintf("The context shrank with no entry to say why, most likely by an extension's pruning of %s. Each counts only while it was sent.", render.Plural(r.Pruned, "result")))
	}
	v.Add(whyItems("Costliest items", r.Items, all))
	if all || len(r.Items) == 0 {
		v.Add(whyItems("Most carried, with no price", r.UnpricedItems, all))
	}
	shown := r.Advice
	if !all {
		shown = leadingAdvice(shown)
	}
	for i, advice := range shown {
		v.Add(whyAdvice(advice, i == 0, all))
	}
	closing := "The split and the savings are estimates. Savings overlap; `piscope whatif` finds the best combination."
	if r.RankedBy == "estimate" {
		closing = "No cost is recorded: amounts are at list prices. " + closing
	}
	if more := len(r.Advice) - len(shown); more > 0 {
		closing += fmt.Sprintf(" --all has %d more.", more)
	}
	v.Add(ledger(r.Total), render.Note{Text: closing, Tone: render.Dim})
	return v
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

// expenseCost is the recorded cost, or else the estimate, marked as one.
func expenseCost(b why.Expense, r why.Result) render.Cell {
	if b.Cost == 0 && b.Estimate > 0 {
		return dollars(b.Estimate).Estimate()
	}
	return recordedCost(b, r)
}

func recordedCost(b why.Expense, r why.Result) render.Cell {
	return spendCost(analyze.Spend{Cost: b.Cost, Unpriced: r.Unpriced})
}

func whySources(r why.Result, all bool) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: "Where it went", Fit: render.CutEnd, Max: 60}, {Name: "Tokens sent", Drop: 1}, {Name: "Cost"}, {Name: "Share"}, {Only: render.ScreenOnly},
	}}
	const most = 6
	var rest why.SourceCost
	for i, s := range r.Sources {
		if !all && i >= most && len(r.Sources) > most+1 {
			rest.Cost, rest.Estimate = rest.Cost+s.Cost, rest.Estimate+s.Estimate
			rest.Tokens, rest.Share = rest.Tokens+s.Tokens, rest.Share+s.Share
			continue
		}
		t.Add(render.Text(SourceTitle(s.Kind, s.Name)), render.Tokens(s.Tokens), expenseCost(s.Expense, r), render.Percent(s.Share), render.Bar(s.Share/r.Sources[0].Share))
		for _, subject := range s.Subjects {
			if all {
				t.Add(render.Text("· "+subject.Subject).Tone(render.Dim), render.Tokens(subject.Tokens).Tone(render.Dim), expenseCost(subject.Expense, r).Tone(render.Dim))
			}
		}
	}
	if hidden := len(r.Sources) - len(t.Rows); hidden > 0 {
		t.Add(render.Textf("%d smaller sources", hidden).Tone(render.Dim), render.Tokens(rest.Tokens), expenseCost(rest.Expense, r), render.Percent(rest.Share))
	}
	t.Total = []render.Cell{render.Text("Total"), render.Tokens(r.Tokens.Total), expenseCost(why.Expense{Cost: r.Cost, Estimate: r.Estimate.Cost}, r)}
	return t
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

func whyItems(title string, items []why.CostlyItem, all bool) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Name: title, Fit: render.CutEnd, Max: 70}, {Name: "Tokens"}, {Name: "Requests"}, {Name: "Cost"}, {Name: "At", Fit: render.CutStart},
	}}
	const most = 4
	if !all {
		items = items[:min(most, len(items))]
	}
	for _, item := range items {
		cost := render.Unknown()
		if item.Cost > 0 {
			cost = dollars(item.Cost)
		} else if item.Estimate > 0 {
			cost = dollars(item.Estimate).Estimate()
		}
		if !all && item.Subject != "" && !strings.ContainsAny(item.Subject, " *") { // a path, whose end says most
			item.Subject = path.Base(record.SlashPath(item.Subject))
		}
		t.Add(render.Text(CarriedTitle(item.Item)), render.Tokens(item.Item.Tokens), render.Int(item.Requests), cost, render.Place(item.File, item.Line))
	}
	return t
}

func whyAdvice(advice why.Advice, isFirst, all bool) *render.Facts {
	f := new(render.Facts)
	if isFirst {
		f.Heading = "What to change"
	}
	stake := render.Tokens(advice.Tokens).Estimate().String() + " tokens"
	if advice.Saving != nil {
		stake = tipSaving(advice.CautiousSaving, *advice.Saving)
	} else if advice.UnpricedSaving != nil {
		stake = tipSaving(advice.CautiousUnpricedSaving, *advice.UnpricedSaving)
	}
	f.Add(fmt.Sprintf("%-8s", stake), render.Text(advice.Evidence))
	if advice.Saving != nil && advice.UnpricedSaving != nil {
		f.Add("", render.Textf("Also %s of unpriced tokens, at list prices.", tipSaving(advice.CautiousUnpricedSaving, *advice.UnpricedSaving)))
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
