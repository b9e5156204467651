package spend

import (
	"cmp"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// workTrail is what a Usage remembers of the current session, to give prompts and edits their rows.
type workTrail struct {
	prompts waitingPrompts[groupKey]
	asked   map[*work.Batch]*WorkCounts // the row of each reply that made calls
}

// WithWork makes a count what the work was like, which also gives a row to a group that spent nothing.
func (a *Usage) WithWork() { a.trail = &workTrail{asked: make(map[*work.Batch]*WorkCounts)} }

func (a *Usage) addWork(e *work.Step) {
	t := a.trail
	a.countPrompts(t.prompts.givenUp(e))
	switch {
	case e.Repeat, e.Session.TotalsOnly:
	case e.IsUserPrompt() && e.Counted():
		t.prompts.list = append(t.prompts.list, a.workKeys(e))
	case e.Role == record.Assistant:
		if e.Counted() {
			a.addReply(e)
		}
		a.countPrompts(t.prompts.answered(e))
	case e.Call != nil && e.Call.Counted:
		a.addResult(e)
	}
}

// addReply also moves the waiting prompts to the reply's model and level. They keep their own time.
func (a *Usage) addReply(e *work.Step) {
	keys := a.workKeys(e)
	row := &a.rows.At(keys).work
	row.addReply(e)
	if len(e.Calls) > 0 {
		a.trail.asked[e.Calls[0].Batch] = row
	}
	for k, d := range a.by {
		if d == Model || d == Provider || d == Thinking {
			for i := range a.trail.prompts.list {
				a.trail.prompts.list[i][k] = keys[k]
			}
		}
	}
}

// addResult gives edits to the reply that asked for them, if the file has it.
func (a *Usage) addResult(e *work.Step) {
	var n WorkCounts
	if n.addEdits(e.Call); n.Edits == 0 {
		return
	}
	row := a.trail.asked[e.Call.Batch]
	if row == nil {
		row = &a.rows.At(a.workKeys(e)).work
	}
	row.merge(&n)
}

func (a *Usage) countPrompts(prompts []groupKey) {
	for _, keys := range prompts {
		a.rows.At(keys).work.Prompts++
	}
}

// workKeys are those of a reply's own charge, and for another entry those that a reply there would have.
func (a *Usage) workKeys(e *work.Step) groupKey {
	c := record.Charge{Source: record.FromReplies, Model: cmp.Or(e.Setting.Behind, e.Setting.Model, record.UnknownModel)}
	if e.Role == record.Assistant {
		c.Model = e.AllCharges()[0].Model
	}
	agent := ""
	if a.agentTypes != nil {
		agent = pendingKey(e.Session)
	}
	return a.keys(e, &c, agent)
}

func (a *Usage) endWork() {
	a.countPrompts(a.trail.prompts.take())
	clear(a.trail.asked)
}
