package report

import (
	"cmp"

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
}

// A Plan is one set of changes, with all of its figures and steps.
type Plan struct {
	Title    string `json:"title"`
	Saves    string `json:"saves"`
	Share    string `json:"share"`
	GivesUp  string `json:"givesUp"`
	Doubtful bool   `json:"doubtful"`
	// The first row of each of Tables is its head.
	Facts      []Labelled           `json:"facts"`
	Tables     [][][]string         `json:"tables"`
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
	plans := Plans{Verdict: noPlanVerdict(&r)}
	for _, skipped := range r.NotReplayed {
		plans.NotReplayed = append(plans.NotReplayed, skippedText(skipped))
	}
	for i := range r.Plans {
		p := &r.Plans[i]
		saves, share := planSaving(&r, p)
		plan := Plan{
			Title: changeWords(p.Change), Saves: saves.String(), Share: share.String(), GivesUp: cmp.Or(givenUp(p), "nothing"),
			Doubtful: p.Doubtful, Notes: p.Notes, TopSession: p.TopSession, Command: command("whatif", nil, p.Args...),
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
