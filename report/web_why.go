package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/render"
)

// unusedCacheRule is the tip whose step several models can share.
const unusedCacheRule = "cache-unused"

var unattributedNote = aside("Unattributed is what the provider counted and nothing in the file accounts for, such as a system prompt or tool schemas that were not recorded.")

// Why lays out the sources, the costliest items and the tips. items has those of each source.
func (w Web) Why(r why.Result, items [][]why.CostlyItem) *Section {
	if len(r.Sources) == 0 {
		return nil
	}
	s := &Section{ID: "why", Title: "Where it went", Lead: "What enters the context is sent again with every later request, until a compaction. " +
		rankingText(r) + "The split is an estimate."}
	bare := r
	bare.Sources = slices.Clone(r.Sources)
	for i, source := range r.Sources {
		const heavy, few = 30, 2 // a history can have hundreds of sources
		own := items[i]
		if i >= heavy {
			own, source.Subjects = analyze.First(own, few), analyze.First(source.Subjects, few)
		}
		s.Details, bare.Sources[i].Subjects = append(s.Details, w.source(r, source, own)), nil
	}
	sources := headed(whySources(bare, true), "By source", 8)
	sources.Columns[0].Name = "Source"
	linkColumn(sources, "Source", func(i int) render.Link { return render.Part("source", s.Details[i].Name) })
	var unknown, scaled render.Note
	if slices.ContainsFunc(r.Sources, func(s why.SourceCost) bool { return s.Kind == analyze.Unattributed }) {
		unknown = unattributedNote
	}
	if len(r.Items)+len(r.UnpricedItems) > 0 {
		scaled = aside("Tokens are scaled to the provider's counts, so they can differ from sizes elsewhere on the page, which are characters ÷ 4.")
	}
	s.Blocks = w.blocks(sources, unknown, render.Note{Text: recordedLead(r)}, headed(whyItems("Item", r.Items, r.RankedBy, true), itemsTitle(r), 5),
		headed(whyItems("Item", r.UnpricedItems, r.RankedBy, true), "Most carried, with no price", 5), scaled)
	for i := range r.Advice {
		s.Offers = append(s.Offers, w.tip(r, i))
	}
	if slices.ContainsFunc(r.Advice, func(a why.Advice) bool { return a.Weighted != nil }) {
		s.Closing = w.blocks(aside(whatif.Weighting))
	}
	return s
}

func (w Web) source(r why.Result, s why.SourceCost, items []why.CostlyItem) Detail {
	name := SourceTitle(s.Kind, s.Name)
	var others, calls render.Note
	rest := s.Expense
	for _, item := range items {
		rest = why.Expense{Cost: rest.Cost - item.Cost, Estimate: rest.Estimate - item.Estimate}
	}
	if len(items) > 0 && max(rest.Cost, rest.Estimate) >= 0.0001 {
		others = aside(fmt.Sprintf("These are its costliest items. The others come to %s.", expenseCost(rest, r)))
	}
	if s.Kind == analyze.Unattributed {
		others = unattributedNote
	}
	subjects := &render.Table{Heading: "Its heaviest files or commands, each added up", Top: 5, Columns: []render.Column{{Name: "Name", Fit: render.Wrap}, {Name: "Tokens sent"}, {Name: "Cost"}}}
	if s.Kind == analyze.MCPSchema {
		subjects.Heading = "Its heaviest tools"
	}
	for _, subject := range s.Subjects {
		subjects.Add(render.Maybe(analyze.Known(subject.Subject), render.Text), render.Tokens(subject.Tokens), expenseCost(subject.Expense, r))
	}
	if w.Single && s.Name != "" && (s.Kind == analyze.ToolOutput || s.Kind == analyze.CallArguments) {
		calls = render.Note{Text: "Every call of " + s.Name, Link: w.toolPart(s.Name)}
	}
	title := fmt.Sprintf("%s: %s for %s tokens in all", name, expenseCost(s.Expense, r), render.Tokens(s.Tokens))
	return Detail{"source", name, title, w.blocks(whyItems("Item", items, r.RankedBy, true), others, subjects, calls)}
}

func (w Web) tip(r why.Result, i int) Offer {
	a := &r.Advice[i]
	stakes := tipStakes(a, r.RankedBy)
	offer := Offer{Saves: stakes[0].amount, About: "to save, by a rule of thumb"}
	if a.Basis != why.RuleOfThumb {
		offer.About = "to save, by whatif " + strings.Join(a.Whatif, " ")
	}
	v := new(render.View)
	v.Say(render.Plain, a.Evidence)
	for _, more := range stakes[1:] {
		v.Say(render.Plain, fmt.Sprintf("Also %s%s.", more.amount, more.of))
	}
	switch first := slices.IndexFunc(r.Advice, func(b why.Advice) bool { return b.Rule == unusedCacheRule && b.Step == a.Step }); {
	case first >= 0 && first < i:
		v.Say(render.Good, fmt.Sprintf("The step is that of tip %d.", first+1))
	case len(a.Pastes)+len(a.Notes) == 0:
		v.Say(render.Good, a.Step)
	}
	for _, step := range a.Pastes {
		v.Add(stepProse(step))
	}
	for _, note := range a.Notes {
		v.Say(render.Warn, note)
	}
	if a.File != nil {
		at := new(render.Facts)
		at.Add("", render.Place(*a.File, analyze.OrZero(a.Line)))
		v.Add(at)
	}
	offer.Blocks = w.blocks(v.Blocks...)
	return offer
}

// Plans lays out what a search of whatif found, each plan in full. command is as for Whatif.
func (w Web) Plans(r whatif.Result, command func(string, *record.Session, ...string) string) *Section {
	if r.Recorded.Empty() {
		return nil
	}
	s := &Section{ID: "whatif", Title: "What if", Lead: "Each request, replayed under other settings. A plan's saving counts its changes together. " + assumptions(&r)}
	v := new(render.View)
	if len(r.Plans) == 0 {
		v.Say(render.Plain, noPlanVerdict(&r))
		addAdvice(v, &r.Prediction)
	}
	if p := r.NeedsWindow; p != nil {
		v.Add(predictionFacts(&r, p, "With a known window: "+changeWords(p.Change)))
	}
	s.Blocks = w.blocks(v.Blocks...)
	for i := range r.Plans {
		s.Offers = append(s.Offers, w.plan(r, i, command))
	}
	for _, skipped := range r.NotReplayed {
		s.Closing = append(s.Closing, w.blocks(aside("Not replayed: "+skippedText(skipped)+"."))...)
	}
	return s
}

func (w Web) plan(r whatif.Result, i int, command func(string, *record.Session, ...string) string) Offer {
	if i > 0 { // the first has the notes of the search
		r.Prediction = r.Plans[i]
	}
	p, v, heading := &r.Prediction, new(render.View), ""
	if r.Recent != nil {
		heading = "On the whole history"
	}
	v.Add(predictionFacts(&r, p, heading))
	addAdvice(v, p)
	if i == 0 && len(r.Curve) > 1 {
		v.Add(curveTable(&r))
	}
	v.Add(partsTable(&r), weeksTable(&r), render.Prose{Heading: "To replay it", Text: command("whatif", nil, p.Args...), Code: true})
	saves := planEffect(&r, p).leading(r.RankedBy)
	return Offer{
		Saves: saves.amount() + saves.unit, About: fmt.Sprintf("to save%s (%s)", periodWords(&r), saves.share()),
		Title: changeWords(p.Change) + " · gives up: " + givenUp(&r, p), Blocks: w.blocks(v.Blocks...),
	}
}
