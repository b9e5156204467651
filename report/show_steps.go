package report

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/turns"
	"piscope/internal/record"
	"piscope/render"
)

var stepTitles = map[turns.Kind]string{
	turns.Prompt: "You", turns.Command: "You ran", turns.Thinking: "Thinking", turns.Compaction: "Compaction",
	turns.BranchSummary: "Branch summary", turns.Extension: "Extension", turns.PromptChange: "System prompt",
	turns.Edit: "Context edit", turns.Other: "Entry",
}

// stepPassages is a step, and then its result if it has one.
func stepPassages(s *turns.Step) []render.Passage {
	p := passage(s.Line, s.Text)
	title := render.Text(strings.TrimSpace(stepTitles[s.Kind] + " " + s.Name))
	switch s.Kind {
	case turns.Prompt, turns.Command:
		p.Head = []render.Cell{title.Tone(render.Info), imageCount(s.Content)}
	case turns.Reply:
		p.Head = []render.Cell{render.Text(cmp.Or(record.ModelID(s.Name), "Reply")).Tone(render.Info)}
	case turns.ReplyText:
	case turns.Call:
		p.Head = []render.Cell{render.Text(strings.TrimSpace("▸ " + s.Name + " " + s.Subject)).Tone(render.Accent)}
		if s.Result == nil {
			p.Head = append(p.Head, render.Text("no result").Tone(render.Warn))
		}
	case turns.Failure:
		p.Head, p.Tone = []render.Cell{render.Text("Stopped early: " + s.Name).Tone(render.Bad)}, render.Bad
	case turns.Setting:
		p.Head = []render.Cell{render.Textf("Set %s to %s", s.Name, s.Subject).Tone(render.Dim)}
	default:
		p.Head, p.Tone = []render.Cell{title.Tone(render.Dim), render.Text(s.Subject).Tone(render.Dim), contentSize(s.Content)}, render.Dim
	}
	p.Text.Code, p.Text.Diff = s.Kind == turns.Call || s.Kind == turns.Command || s.Kind == turns.Other, s.Diff
	if s.Spend != nil {
		p.Head = append(p.Head, stepCost(s.Spend))
	}
	if s.Context > 0 {
		p.Head = append(p.Head, render.Textf("context %s", render.Tokens(s.Context)).Tone(render.Dim))
	}
	if s.Jump {
		p.Head = append(p.Head, render.Text("continues from an earlier point").Tone(render.Warn))
	}
	if s.Abandoned {
		p.Head = append(p.Head, render.Text("abandoned").Tone(render.Warn))
	}
	passages := append([]render.Passage{p}, agentPassages(s.Line, s.Agents)...)
	if o := s.Result; o != nil {
		return slices.Concat(passages, []render.Passage{outcomePassage(o)}, nestedFailures(o), agentPassages(o.Line, o.Agents))
	}
	return passages
}

func outcomePassage(o *turns.Outcome) render.Passage {
	p := passage(o.Line, o.Text)
	p.Text.Code, p.Tone = true, render.Dim
	p.Head = []render.Cell{render.Text("◂ result").Tone(render.Dim)}
	if o.Failed {
		p.Head[0], p.Tone = render.Text("◂ failed").Tone(render.Bad), render.Plain
	} else if o.Hidden {
		p.Head[0], p.Tone = render.Text("◂ hidden failure").Tone(render.Bad), render.Plain
	}
	p.Head = append(p.Head, contentSize(o.Content), imageCount(o.Content))
	if o.Duration != nil {
		p.Head = append(p.Head, render.Duration(*o.Duration).Tone(render.Dim))
	}
	p.Head = append(p.Head, render.Text(Called(o.Nested)).Tone(render.Dim))
	if o.Spend != nil {
		p.Head = append(p.Head, stepCost(o.Spend))
	}
	return p
}

// Called sums up the calls that a script made, or is empty if it made none.
func Called(calls []turns.NestedCall) string {
	if len(calls) == 0 {
		return ""
	}
	var nested analyze.Tally
	for _, call := range calls {
		if call.Status == record.CallOK {
			nested.Add(call.Tool)
		} else {
			nested.Add(call.Tool + " (" + string(call.Status) + ")")
		}
	}
	return "called " + counts(nested.Ranked())
}

func passage(line int, text *turns.Text) render.Passage {
	t := analyze.OrZero(text)
	p := render.Passage{Line: line, Text: render.Prose{Text: t.Start}, Rest: t.End}
	switch {
	case t.OmittedLines > 1:
		p.Gap = render.Plural(t.OmittedLines, "line") + " folded"
	case t.Omitted > 0:
		p.Gap = render.Plural(t.Omitted, "character") + " folded"
	}
	return p
}

func stepCost(s *analyze.Spend) render.Cell {
	if s.KnownCost() == nil {
		return render.Text("no price").Tone(render.Dim)
	}
	return dollars(s.Cost)
}

func contentSize(c turns.Content) render.Cell {
	if c.Size == 0 {
		return render.Blank()
	}
	return render.Textf("%s tokens", render.Tokens(c.Size).Estimate()).Tone(render.Dim)
}

func imageCount(c turns.Content) render.Cell {
	return render.Text(some(c.Images, "image")).Tone(render.Dim)
}
