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
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Child != nil {
			a.agentTypes[pendingKey(run.Child)] = cmp.Or(run.Type, run.Origin)
		}
	}
	charges := e.Charges
	if len(charges) == 0 {
		return
	}
	var own record.Charge
	if e.HasUsage {
		own, charges = charges[0], charges[1:]
	}
	owner := pendingKey(e.Session)
	if e.Pooled {
		owner = analyze.UnknownKey
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		agent := cmp.Or(run.Type, run.Origin)
		switch {
		case run.Billed && len(e.Runs) == 1:
			owner = agent
		case run.Charged() && run.Billed:
			a.add(e, &record.Charge{Source: own.Source, Model: own.Model, Usage: takeShare(&own.Usage, run)}, agent)
		case run.Charged():
			a.add(e, &charges[0], agent)
			charges = charges[1:]
		}
	}
	a.add(e, &own, owner)
	unnamed := analyze.UnknownKey
	if e.Retro != nil {
		unnamed = retroAgent
	}
	for i := range charges {
		a.add(e, &charges[i], unnamed)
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

// settled is the rows under their final keys: a file's type of agent, a turn's commit, and
// for a run's model that has no provider, the one provider that other rows have for it.
func (a *Usage) settled() *analyze.Table[groupKey, analyze.KeyedSpend] {
	var rows analyze.Table[groupKey, analyze.KeyedSpend]
	for keys, spend := range a.rows.All {
		for k, d := range a.by {
			switch {
			case d == AgentType && strings.HasPrefix(keys[k], pending):
				keys[k] = a.agentTypes[keys[k]]
			case d == Commit:
				keys[k] = a.commits.resolve(keys[k])
			case d == Model && a.bareModels[keys[k]]:
				keys[k] = a.withProvider(k, keys[k])
			}
		}
		row := rows.At(keys)
		row.Calls += spend.Calls
		row.Merge(&spend.Spend)
		row.Estimate.Cost += spend.Estimate.Cost
		row.Estimate.Tokens += spend.Estimate.Tokens
	}
	return &rows
}

func (a *Usage) withProvider(k int, model string) string {
	found := ""
	for _, keys := range a.rows.Keys {
		if _, id, _ := strings.Cut(keys[k], "/"); keys[k] != model && record.NoProvider+id == model {
			if found != "" && found != keys[k] {
				return model
			}
			found = keys[k]
		}
	}
	return cmp.Or(found, model)
}
