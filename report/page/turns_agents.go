package page

import (
	"context"
	"fmt"

	"piscope/analyze/turns"
	"piscope/internal/record"
	"piscope/query"
	"piscope/report"
)

// An Agent is a sub-agent's run. It has Parts, or NoSteps to say why not.
type Agent struct {
	Name  string        `json:"name"`
	Facts []report.Fact `json:"facts"`
	// ID names its own session, whose lines Parts have. Cut counts the steps before those.
	ID      string `json:"id,omitzero"`
	Parts   []Step `json:"parts,omitzero"`
	Cut     int    `json:"cut,omitzero"`
	NoSteps string `json:"noSteps,omitzero"`

	session *record.Session
}

const withdrawnAgent = "Its steps are left out with the work that was withdrawn."

func shortAgents(agents []turns.Agent, r *turns.Reader) (list []Agent) {
	for _, a := range agents {
		list = append(list, Agent{Name: shortLabel(a.Name, r), Facts: report.AgentFacts(a), NoSteps: report.NoAgentSteps(a), session: a.Session})
	}
	return list
}

// addAgentSteps reads the file of each sub-agent in list. All of them share a half of the session's bounds.
func addAgentSteps(ctx context.Context, list []Turn, r *query.Report, o turns.Options) error {
	shares := 2 * max(r.AgentCount(), 1)
	o.Budget = max(o.Budget/shares, 1)
	shownAt := map[*record.Session]int{}
	for s := range eachStep(list) {
		for i := range s.Agents {
			a := &s.Agents[i]
			if a.session == nil {
				continue
			}
			if line, shown := shownAt[a.session]; shown {
				a.NoSteps = fmt.Sprintf("Its steps are with its first report, at line %d.", line)
				continue
			}
			shownAt[a.session] = s.Line
			if err := a.readSteps(ctx, r, o, mostSteps/shares); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Agent) readSteps(ctx context.Context, r *query.Report, o turns.Options, room int) error {
	reader, withheld, err := r.AgentTurns(ctx, a.session, o)
	if reader == nil || err != nil {
		a.NoSteps = withdrawnAgent
		return err
	}
	own := shortTurns(reader.Result(turns.Choice{}).Turns, reader, room)
	for s := range eachStep(own) {
		for i := range s.Agents {
			s.Agents[i].NoSteps = "For its steps, run `piscope show " + a.session.ShortID + "`."
		}
	}
	markWithheld(own, withheld)
	for _, t := range own {
		if !t.Inherited { // or it would repeat the parent, with what the user has since withdrawn there
			a.Parts, a.Cut = append(a.Parts, t.Parts...), a.Cut+t.StepsBefore
		}
	}
	a.ID, a.NoSteps = a.session.ShortID, ""
	if len(a.Parts)+a.Cut == 0 {
		a.NoSteps = "Its file has no steps in the range of this report."
	}
	return nil
}
