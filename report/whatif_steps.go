package report

import (
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/render"
)

// predictionAdvice is the notes, and the text that makes the change.
func predictionAdvice(p *whatif.Prediction) (blocks []render.Block) {
	if top := p.TopSession; top != nil {
		f := new(render.Facts)
		f.Add("Top session", render.Textf("%s of the saving is in", render.Percent(top.Share)), render.Place(top.File, 0))
		blocks = append(blocks, f)
	}
	for _, note := range p.Notes {
		blocks = append(blocks, render.Note{Text: note, Tone: render.Warn})
	}
	if p.Saving+analyze.OrZero(p.Estimate).Saving <= 0 {
		return blocks
	}
	for _, step := range p.Steps {
		blocks = append(blocks, stepProse(step))
	}
	return blocks
}

func stepProse(step whatif.Step) render.Prose {
	heading := "Merge into " + step.Where + " in Pi's agent directory"
	switch step.Where {
	case whatif.InShell:
		heading = "In your shell's profile"
	case whatif.InMCP:
		heading = "Add to each server's entry in mcp.json, Pi's or the project's (- may be _ here)"
	case whatif.InExtension:
		heading = "Save as " + step.Where + " in Pi's agent directory"
	}
	return render.Prose{Heading: heading, Text: step.Text, Code: true}
}

// lesserPlan is a plan after the first, with only the text that the first lacks.
func lesserPlan(r *whatif.Result, i int, command func(string, *record.Session, ...string) string) []render.Block {
	p := &r.Plans[i]
	f := &render.Facts{Heading: fmt.Sprintf("Plan %d", i+1)}
	if p.BreakEven != nil {
		f.Add("Break-even", render.Text(breakEvenText(p)))
	}
	blocks := []render.Block{f}
	var shared []string
	for _, step := range p.Steps {
		if slices.Contains(r.Plans[0].Steps, step) {
			shared = append(shared, step.Where)
		} else {
			blocks = append(blocks, stepProse(step))
		}
	}
	if len(shared) > 0 {
		f.Add("Steps", render.Textf("from plan 1, the text for: %s", strings.Join(shared, ", ")))
	}
	f.Add("Figures", render.Command(command("whatif", nil, p.Args...)).Tone(render.Dim))
	return blocks
}
