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

func skippedText(skipped analyze.KeyedSpend) string {
	return spendText(skipped.Spend) + ": " + skipWords[whatif.Reason(skipped.Key)]
}

// addAdvice adds the notes, and the text that makes the change.
func addAdvice(v *render.View, p *whatif.Prediction) {
	if top := p.TopSession; top != nil {
		f := new(render.Facts)
		f.Add("Top session", render.Textf("%s of the saving is in", render.Percent(top.Share)), render.Place(top.File, 0))
		v.Add(f)
	}
	for _, note := range p.Notes {
		v.Say(render.Warn, note)
	}
	if p.Recent == nil && p.Saving+analyze.OrZero(p.Estimate).Saving <= 0 && !p.Pays() {
		return
	}
	for _, step := range p.Steps {
		v.Add(stepProse(step))
	}
}

// lesserPlan is a plan after the first, with only the text that the first lacks.
func lesserPlan(r *whatif.Result, i int, command func(string, *record.Session, ...string) string) []render.Block {
	p := &r.Plans[i]
	f := &render.Facts{Heading: fmt.Sprintf("Plan %d", i+1)}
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
