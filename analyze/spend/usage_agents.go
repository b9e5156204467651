package spend

import (
	"cmp"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// The keys of spend by agent that name no type of sub-agent.
const (
	mainAgent  = "main"
	retroAgent = "retrospective"
)

// pending starts a key that stands for a file's type of agent. That is known only
// at the end: the parent that tells it may be read after the child.
const pending = "\x00"

func pendingKey(s *record.Session) string { return pending + s.ID + pending + s.Path }

// addByAgent counts e's charges under the sub-agents that it reports, and the
// rest under its file.
func (a *Usage) addByAgent(e *work.Step) {
	var unbilled []string // the agent of each run that has a delegated charge, in the order of those
	for i := range e.Runs {
		run := &e.Runs[i]
		if run.Child != nil {
			a.agentTypes[pendingKey(run.Child)] = cmp.Or(run.Type, run.Origin)
		}
		if run.Charged() && !run.Billed && !run.Usage.Empty() {
			unbilled = append(unbilled, cmp.Or(run.Type, run.Origin))
		}
	}
	for r := range e.Requests {
		agent := analyze.UnknownKey
		switch {
		case r.Source != record.FromDelegated:
			a.addRecorded(e, *r.Charge)
			continue
		case len(unbilled) > 0:
			agent, unbilled = unbilled[0], unbilled[1:]
		case e.Retro != nil:
			agent = retroAgent
		}
		a.add(e, r.Charge, agent).Requests++
	}
}

// addRecorded shares the charge that Pi recorded for e among the runs that it bills.
// It stays one request, which goes to the first row that gets a share.
func (a *Usage) addRecorded(e *work.Step, c record.Charge) {
	owner, requests := pendingKey(e.Session), int64(1)
	if e.Pooled {
		owner = analyze.UnknownKey
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		agent := cmp.Or(run.Type, run.Origin)
		if run.Billed && len(e.Runs) == 1 {
			owner = agent
		} else if run.Billed && run.Charged() {
			if share := takeShare(&c.Usage, run); !share.Empty() {
				a.add(e, &record.Charge{Source: c.Source, Model: c.Model, Usage: share}, agent).Requests += requests
				requests = 0
			}
		}
	}
	if requests > 0 || !c.Usage.Empty() {
		a.add(e, &c, owner).Requests += requests
	}
}

// takeShare takes a run's usage out of what a result bills. Details may claim more than that.
func takeShare(billed *record.Usage, run *record.AgentRun) record.Usage {
	left := billed.Minus(&run.Usage)
	share := billed.Minus(&left)
	*billed = left
	return share
}

// noteAgent keeps what a file says of its own type of agent.
func (a *Usage) noteAgent(s *record.Session) {
	key, own := pendingKey(s), mainAgent
	if kind, _ := record.SplitAgentName(s.Name); kind != "" && s.ParentFile != "" {
		own = kind
	} else if s.Subagent {
		own = cmp.Or(s.AgentType, analyze.UnknownKey)
	}
	a.agentTypes[key] = cmp.Or(a.agentTypes[key], own)
}

// finalRows is the rows under their final keys: a file's type of agent, a turn's commit, and
// for a run's model that has no provider, the one provider that other rows have for it.
func (a *Usage) finalRows() *analyze.Table[groupKey, groupSums] {
	var rows analyze.Table[groupKey, groupSums]
	for keys, spend := range a.rows.All {
		for k, d := range a.by {
			switch {
			case d == AgentType && strings.HasPrefix(keys[k], pending):
				keys[k] = a.agentTypes[keys[k]]
			case d == Commit:
				keys[k] = a.commits.resolve(keys[k])
			case d == Model && a.bareModels[keys[k]]:
				keys[k] = WithProvider(keys[k], a.keysAt(k))
			}
		}
		rows.At(keys).merge(spend)
	}
	return &rows
}

func (a *Usage) keysAt(k int) (list []string) {
	for _, keys := range a.rows.Keys {
		list = append(list, keys[k])
	}
	return list
}

// HasBareModel reports whether a run named the model of one of e's charges without a provider.
func HasBareModel(e *work.Step, c *record.Charge) bool {
	return (c.Source == record.FromDelegated || len(e.Runs) > 0) && strings.HasPrefix(c.Model, record.NoProvider)
}

// WithProvider completes a bare model, if just one of the known models has its id.
func WithProvider(model string, known []string) string {
	found := ""
	for _, key := range known {
		if _, id, _ := strings.Cut(key, "/"); key != model && record.NoProvider+id == model {
			if found != "" && found != key {
				return model
			}
			found = key
		}
	}
	return cmp.Or(found, model)
}
