package report

import (
	"fmt"
	"slices"
	"strconv"

	"piscope/analyze"
	"piscope/analyze/turns"
	"piscope/render"
)

// ShowOptions says how to lay out turns.
type ShowOptions struct {
	// List gives a row to each turn, in place of its conversation.
	List bool
	// Failed adds the failed requests to each row, since a turn may be listed for those alone.
	Failed bool
	// Asked is the line of the place that was named, or 0.
	Asked int
	// Command is `piscope show` for this session, or for a line of it above 0.
	Command func(line int, flags ...string) string
}

// Show lays out a conversation.
func Show(r turns.Result, o ShowOptions) render.View {
	v := render.View{Title: "Conversation", CSV: turnTable(r.File, r.All(), o.Failed)}
	v.Add(showFacts(r))
	if o.Asked != r.Line {
		v.Say(render.Warn, fmt.Sprintf("No entry starts at line %d. The nearest is at line %d.", o.Asked, r.Line))
	}
	if o.Failed {
		v.CSV.Empty = "No call or request failed in these turns."
	}
	if shown := len(r.All()); o.List && shown > 0 || shown+r.OmittedCount == 0 {
		v.Add(v.CSV)
	}
	var partial *turns.Turn
	folded := 0
	for _, t := range r.All() {
		if o.List {
			break
		}
		v.Add(turnDialogue(r.File, t, r.Line))
		if folded == 0 {
			folded = firstFolded(t.Steps)
		}
		if partial == nil && t.StepsBefore+t.StepsAfter > 0 {
			partial = &t
		}
	}
	if r.OmittedCount > 0 {
		v.Say(render.Warn, fmt.Sprintf("%s left out for the budget; the next is turn %d.", render.Plural(r.OmittedCount, "turn"), r.OmittedTurns[0]))
	}
	switch {
	case r.NextLine > 0:
		v.Add(nextStep("Read on", o.Command(r.NextLine)))
	case partial != nil:
		v.Add(nextStep("The whole turn", o.Command(0, turnFlags(*partial)...)))
	case folded > 0:
		v.Add(nextStep("Unfold a line", o.Command(folded)))
	case o.List && len(r.Turns) > 0:
		v.Add(nextStep("Read one", o.Command(0, turnFlags(r.Turns[0])...)))
	}
	return v
}

func turnFlags(t turns.Turn) []string {
	if t.Number == 0 {
		return nil
	}
	return []string{"--turns", strconv.Itoa(t.Number)}
}

func showFacts(r turns.Result) *render.Facts {
	f := new(render.Facts)
	f.AddText("Session", dotted(r.Name, r.SessionID, r.Workspace))
	var shown analyze.Spend
	for _, t := range r.All() {
		shown.Merge(&t.Spend)
	}
	part := ""
	if len(r.Turns) < r.TurnCount {
		part = fmt.Sprintf("%s shown, for %s", render.Int(len(r.Turns)), spendCost(shown))
	}
	spent := spendText(r.Spend)
	if r.KnownCost() == nil {
		spent = spendTokens(r.Spend).String() + " tokens"
	}
	f.Add("Spend", render.Text(dotted(spent+" in "+render.Plural(r.TurnCount, "turn"), part)))
	if r.Unpriced > 0 {
		f.Add(unpricedLabel, render.Textf("%s tokens have no price and are not in the cost", render.Tokens(r.Unpriced)).Tone(render.Warn))
	}
	addEstimate(f, r.Estimate, r.Unpriced)
	return f
}

func turnTable(file string, list []turns.Turn, stopped bool) *render.Table {
	const estimateAt, stoppedColumn = 4, 9 // after Cost, and after Errors
	estimated := slices.ContainsFunc(list, func(t turns.Turn) bool { return t.Estimate.Tokens > 0 })
	t := &render.Table{Empty: "There is no turn to show.", Columns: []render.Column{
		{Name: "Turn"}, {Name: "Line"}, {Name: "Time", Drop: 3, Brief: render.BriefTime("15:04")}, {Name: "Cost"},
		{Key: "tokens", Only: render.CSVOnly}, {Key: "unpricedTokens", Only: render.CSVOnly},
		{Name: "Requests", Short: "Req."}, {Name: "Calls", Drop: 2}, {Name: "Errors"}, {Name: "Context", Drop: 1}, {Name: "Growth"},
		{Name: "Prompt", Fit: render.CutEnd, Least: 24, Max: 80}, {Key: "estimatedCost", Only: render.CSVOnly},
	}}
	if stopped {
		t.Columns = slices.Insert(t.Columns, stoppedColumn, render.Column{Name: "Stopped", Only: render.ScreenOnly})
	}
	hidden := slices.ContainsFunc(list, func(turn turns.Turn) bool { return turn.HiddenFailures > 0 })
	if hidden {
		t.Columns = slices.Insert(t.Columns, stoppedColumn, render.Column{Name: "Hidden", Only: render.ScreenOnly})
	}
	nested := stopped && slices.ContainsFunc(list, func(turn turns.Turn) bool { return turn.NestedErrors > 0 })
	if nested {
		t.Columns = slices.Insert(t.Columns, stoppedColumn, render.Column{Name: "Nested", Only: render.ScreenOnly})
	}
	if estimated {
		t.Columns = slices.Insert(t.Columns, estimateAt, render.Column{Name: "Estimate", Only: render.ScreenOnly})
	}
	for _, turn := range list {
		prompt := render.Text(turn.Prompt)
		if turn.Number == 0 {
			prompt = render.Text("(before the first prompt)").Tone(render.Dim)
		}
		row := []render.Cell{render.Int(turn.Number).To(turnLink(file, turn)), render.Int(turn.Line), render.Time(turn.Time), spendCost(turn.Spend),
			render.Count(turn.Tokens.Total), render.Count(turn.Unpriced), render.Count(turn.Requests), render.Count(turn.Calls), render.Count(turn.Errors),
			render.Maybe(analyze.Known(turn.Context), render.Tokens), render.Maybe(turn.Growth, growth), prompt, estimateCell(turn.Estimate)}
		if stopped {
			row = slices.Insert(row, stoppedColumn, render.Count(turn.FailedRequests+turn.StoppedReplies))
		}
		if hidden {
			row = slices.Insert(row, stoppedColumn, render.Count(turn.HiddenFailures))
		}
		if nested {
			row = slices.Insert(row, stoppedColumn, render.Count(turn.NestedErrors))
		}
		if estimated {
			row = slices.Insert(row, estimateAt, estimateCell(turn.Estimate))
		}
		t.Add(row...)
	}
	return t
}

// turnLink leads to the whole of a turn.
func turnLink(file string, t turns.Turn) render.Link {
	link := render.Link{File: file, Line: t.Line, Failed: t.Failures() > 0}
	if flags := turnFlags(t); flags != nil {
		link.Args = append([]string{"show", file}, flags...)
	}
	return link
}

func growth(tokens int64) render.Cell {
	if tokens > 0 {
		return render.Tokens(tokens).Mark("+")
	}
	return render.Tokens(tokens)
}

func turnHeading(t turns.Turn) []render.Cell {
	title := "Turn " + strconv.Itoa(t.Number)
	if t.Number == 0 {
		title = "Before the first prompt"
	}
	head := []render.Cell{render.Text(title).Tone(render.Strong)}
	if t.Time != 0 {
		head = append(head, render.Time(t.Time))
	}
	head = append(head, spendCost(t.Spend).Tone(render.Strong))
	if t.Estimate.Tokens > 0 {
		head = append(head, render.Textf("%s at list prices", estimateCell(t.Estimate)))
	}
	return append(head, factCells(TurnFacts(t))...)
}

func turnDialogue(file string, t turns.Turn, marked int) *render.Dialogue {
	d := &render.Dialogue{Heading: turnHeading(t)}
	note := func(text string) {
		if text != "" {
			d.Passages = append(d.Passages, render.Passage{Head: []render.Cell{render.Text("… " + text).Tone(render.Dim)}, Link: turnLink(file, t)})
		}
	}
	if t.StepsBefore > 0 && t.Number > 0 {
		d.Passages = append(d.Passages, stepPassages(&turns.Step{Kind: turns.Prompt, Line: t.Line, Content: turns.Content{Text: &turns.Text{Start: t.Prompt}}})...)
		d.Passages[0].Link = render.Link{File: file, Line: t.Line}
		t.StepsBefore--
	}
	note(some(t.StepsBefore, "earlier step"))
	last := 0
	for i, s := range t.Steps {
		for _, p := range stepPassages(s) {
			if s.Kind == turns.ReplyText && i > 0 && t.Steps[i-1].Kind != turns.Reply {
				p.Head = []render.Cell{render.Text("Reply").Tone(render.Info)} // or it would read as part of the text above
			}
			if p.Link.IsZero() {
				p.Link = render.Link{File: file, Line: p.Line}
			}
			if p.Line == last {
				p.Line = 0
			} else {
				last, p.Marked = p.Line, p.Line == marked
			}
			d.Passages = append(d.Passages, p)
		}
	}
	note(some(t.StepsAfter, "later step"))
	return d
}

// firstFolded is the line of the first text that is not shown whole, or 0.
func firstFolded(steps []*turns.Step) int {
	for _, s := range steps {
		switch {
		case s.Text != nil && s.Text.Omitted > 0:
			return s.Line
		case s.Result != nil && s.Result.Text != nil && s.Result.Text.Omitted > 0:
			return s.Result.Line
		}
	}
	return 0
}
