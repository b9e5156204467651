package report

import (
	"slices"
	"strings"

	"piscope/analyze/turns"
	"piscope/internal/record"
	"piscope/render"
)

// A Fact is a few words about a turn or a step, which the terminal and the page both show.
type Fact struct {
	Text string `json:"text"`
	Tone string `json:"tone,omitzero"` // a key of factTones
}

var factTones = map[string]render.Tone{"bad": render.Bad, "warn": render.Warn, "muted": render.Dim}

func factCells(facts []Fact) (cells []render.Cell) {
	for _, f := range facts {
		cells = append(cells, render.Text(f.Text).Tone(factTones[f.Tone]))
	}
	return cells
}

// spokenFacts leaves out those with nothing to say.
func spokenFacts(facts ...Fact) []Fact {
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

// TurnFacts words what a turn did, without its time and cost.
func TurnFacts(t turns.Turn) []Fact {
	var context, abandoned, inherited string
	if t.Growth != nil {
		context = render.Textf("context %s (%s)", render.Tokens(t.Context), growth(*t.Growth)).String()
	}
	if t.Abandoned {
		abandoned = "abandoned branch"
	} else if t.AbandonedReplies > 0 {
		abandoned = some(t.AbandonedReplies, "request") + " abandoned"
	}
	if t.Inherited {
		inherited = "inherited by this fork"
	}
	return spokenFacts(Fact{Text: some(t.Requests, "request")}, Fact{Text: some(t.Calls, "call")},
		Fact{some(t.Errors, "failed call"), "bad"}, Fact{some(t.NestedErrors, "failed nested call"), "bad"},
		Fact{some(t.HiddenFailures, "hidden failure"), "bad"}, Fact{some(t.FailedRequests, "failed request"), "bad"},
		Fact{some(t.StoppedReplies, "stopped reply"), "bad"}, Fact{Text: context}, Fact{abandoned, "warn"}, Fact{inherited, "muted"})
}

// AgentFacts words a sub-agent's model, status and cost, and says which of them is not recorded.
func AgentFacts(a turns.Agent) []Fact {
	model, status, cost := Fact{"model not recorded", "muted"}, Fact{"status not recorded", "muted"}, Fact{"cost not recorded", "muted"}
	if a.Model != "" {
		model = Fact{Text: record.ModelID(a.Model)}
	}
	if a.Status == record.Failed || a.Status == record.Aborted {
		status = Fact{string(a.Status), "bad"}
	} else if a.Status != "" {
		status = Fact{Text: string(a.Status)}
	}
	if a.Spend != nil {
		cost = Fact{Text: stepCost(a.Spend).String()}
	}
	if a.Apart {
		cost.Text += " in its own file, not in this total"
	} else if a.Repeat {
		cost.Text += ", counted earlier"
	}
	return []Fact{model, status, cost}
}

// NoAgentSteps says why a sub-agent whose file was not found has no steps, and what is known instead.
func NoAgentSteps(a turns.Agent) string {
	why := "No steps: no session file of its own was recorded or found."
	if a.HadFile {
		why = "No steps: its session file was not found."
	}
	if len(a.Calls) > 0 {
		why += " It called " + counts(a.Calls) + "."
	}
	return why
}

// agentPassages has a row for each sub-agent of an entry, which leads to its file.
func agentPassages(line int, agents []turns.Agent) (passages []render.Passage) {
	for _, a := range agents {
		p := render.Passage{Line: line, Tone: render.Dim}
		p.Head = append(p.Head, render.Text(strings.TrimSpace("↳ sub-agent "+a.Name)).Tone(render.Accent))
		p.Head = append(p.Head, factCells(AgentFacts(a))...)
		if a.Session == nil {
			p.Text.Text = NoAgentSteps(a)
		} else {
			p.Head, p.Link = append(p.Head, render.Text("session "+a.Session.ShortID).Tone(render.Dim)), render.Link{File: a.Session.Address()}
		}
		passages = append(passages, p)
	}
	return passages
}

// nestedFailures has a row for each call that failed inside a script.
func nestedFailures(o *turns.Outcome) (passages []render.Passage) {
	for _, call := range o.Nested {
		if call.Status == record.CallError {
			p := passage(o.Line, call.Error)
			p.Head, p.Text.Code = []render.Cell{render.Text("◂ nested " + call.Tool + " failed").Tone(render.Bad)}, true
			passages = append(passages, p)
		}
	}
	return passages
}
