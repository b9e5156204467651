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

// Plans is what a search of whatif found, in the terminal's words, for a page to lay out.
type Plans struct {
	List []Plan `json:"list"`
	// Verdict says why List is empty.
	Verdict     string   `json:"verdict"`
	NotReplayed []string `json:"notReplayed"`
	// Notes are those of the search when it found no plan.
	Notes       []string `json:"notes"`
	Assumptions string   `json:"assumptions"`
	// Period follows each saving, if that leaves out older work.
	Period string `json:"period"`
}

// A Plan is one set of changes, with all of its figures and steps.
type Plan struct {
	Title   string `json:"title"`
	Saves   string `json:"saves"`
	Share   string `json:"share"`
	GivesUp string `json:"givesUp"`
	// The first row of each of Tables, and of Curve, is its head.
	Facts      []Labelled           `json:"facts"`
	Tables     [][][]string         `json:"tables"`
	Curve      [][]string           `json:"curve"`
	Notes      []string             `json:"notes"`
	TopSession *whatif.SessionShare `json:"topSession"`
	Steps      []Labelled           `json:"steps"`
	Command    string               `json:"command"`
}

// Labelled is a figure with its name, or a text to paste with its heading.
type Labelled struct {
	render.Tuple
	Label, Text string
}

// WhatifPlans words the result of a search. command is as for Whatif.
func WhatifPlans(r whatif.Result, command func(string, *record.Session, ...string) string) Plans {
	plans := Plans{Verdict: noPlanVerdict(&r), Assumptions: assumptions(&r), Period: periodWords(&r)}
	if len(r.Plans) == 0 {
		plans.Notes = r.Notes
	}
	for _, skipped := range r.NotReplayed {
		plans.NotReplayed = append(plans.NotReplayed, skippedText(skipped))
	}
	for i := range r.Plans {
		p := &r.Plans[i]
		if i == 0 {
			p = &r.Prediction // with the notes of the search
		}
		saves := planEffect(&r, p).leading(r.RankedBy)
		plan := Plan{
			Title: changeWords(p.Change), Saves: saves.amount() + saves.unit, Share: saves.share(), GivesUp: givenUp(&r, p),
			Notes: p.Notes, TopSession: p.TopSession, Command: command("whatif", nil, p.Args...),
		}
		for _, fact := range predictionFacts(&r, p, "").Items {
			plan.Facts = append(plan.Facts, Labelled{Label: fact.Label, Text: fact.Value[0].String()})
		}
		own := r
		own.Prediction = *p
		for _, t := range []*render.Table{partsTable(&own), weeksTable(&own)} {
			if t != nil {
				plan.Tables = append(plan.Tables, tableText(t))
			}
		}
		if i == 0 && len(r.Curve) > 1 {
			plan.Curve = tableText(curveTable(&r))
		}
		for _, step := range p.Steps {
			prose := stepProse(step)
			plan.Steps = append(plan.Steps, Labelled{Label: prose.Heading, Text: prose.Text})
		}
		plans.List = append(plans.List, plan)
	}
	return plans
}

func skippedText(skipped analyze.KeyedSpend) string {
	return spendText(skipped.Spend) + ": " + skipWords[whatif.Reason(skipped.Key)]
}

func tableText(t *render.Table) [][]string {
	rows := make([][]string, 1+len(t.Rows))
	for _, column := range t.Columns {
		rows[0] = append(rows[0], column.Name)
	}
	for i, row := range t.Rows {
		for _, cell := range row {
			rows[1+i] = append(rows[1+i], cell.String())
		}
	}
	return rows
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
