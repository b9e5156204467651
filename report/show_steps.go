package report

import (
	"cmp"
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
		p.Head, p.Tone = []render.Cell{title.Tone(render.Dim), contentSize(s.Content)}, render.Dim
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
	if s.Result == nil {
		return []render.Passage{p}
	}
	passages := []render.Passage{p, outcomePassage(s.Result)}
	for _, agent := range s.Result.Agents {
		head := render.Text(strings.TrimSpace("↳ sub-agent " + agent.ShortID)).Tone(render.Accent)
		passages = append(passages, render.Passage{Line: s.Result.Line, Head: []render.Cell{head}, Link: render.Link{File: agent.Address()}})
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
	var nested analyze.Tally
	for _, call := range o.Nested {
		if call.Status == record.CallOK {
			nested.Add(call.Tool)
		} else {
			nested.Add(call.Tool + " (" + string(call.Status) + ")")
		}
	}
	if len(o.Nested) > 0 {
		p.Head = append(p.Head, render.Text("called "+counts(nested.Ranked())).Tone(render.Dim))
	}
	if o.Spend != nil {
		p.Head = append(p.Head, stepCost(o.Spend))
	}
	return p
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
