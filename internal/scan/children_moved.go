package scan

import (
	"cmp"
	"path"
	"strings"

	"piscope/internal/record"
)

// promptKept is how many bytes of a session's first prompt are searched for a run's task.
const promptKept = 4096

// linkMoved finds the children of e that are no longer where it says.
func (c *children) linkMoved(e *record.Entry) {
	for i := range e.Runs {
		if child := e.Runs[i].Child; child != nil {
			c.inPlace[child] = true
		}
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		if run.Child != nil || run.File == "" && run.Link != record.ByFolder {
			continue
		}
		place := run.File // which a later report, or a resumed run, names again
		if place == "" {
			place = e.ID + "/" + run.ID
		}
		if c.moved[place] == nil && !e.Copy && run.Usage.Tokens() > 0 {
			if child := c.findMoved(e, run); child != nil {
				c.moved[place] = child
				c.claim(child, e.Time)
			}
		}
		run.Child = c.moved[place]
	}
}

// findMoved looks among the sessions begun while the run can have, for one whose
// requests add up to the run's four token counts and that is not something else's.
func (c *children) findMoved(e *record.Entry, run *record.AgentRun) *record.Session {
	c.index()
	parent, want := e.Session, tokensOf(&run.Usage)
	from := min(cmp.Or(parent.FirstEntry, e.Time), e.Time)
	c.forget(from - lead)
	if !run.Background && c.turnBegan <= e.Time {
		from = max(from, c.turnBegan)
	}
	var found *record.Session
	var best likeness
	for _, s := range c.mayHaveSpent(want, from, e.Time) {
		anothers := c.inPlace[s] || s.Parent != nil && s.Parent.ID != parent.ID && !parent.Inherited(e)
		if anothers || s.ID == parent.ID || s.Created < from || s.Created > e.Time || !c.survey(s).sum(c.claimed[s.ID], e.Time).is(want) {
			continue
		}
		if like := c.survey(s).likeness(s, parent, run); like > best {
			found, best = s, like
		}
	}
	return found
}

// A likeness is what, besides its tokens and times, makes a session a run's own.
type likeness int

const (
	contradicted likeness = iota
	uncontradicted
	sameTask
	namesRun
)

func (v *survey) likeness(s, parent *record.Session, run *record.AgentRun) likeness {
	tag := run.ID
	if key := FileKey(run.File); path.Base(key) == "session.jsonl" {
		tag, _, _ = strings.Cut(key, "/")
	}
	const telling = 6 // a shorter name turns up by chance
	ofRun := func(name string) bool { return len(tag) >= telling && strings.Contains(name, tag) }
	spawner := FileKey(s.Spawner)
	placedElsewhere := s.Subagent && s.Parent == nil && spawner != parent.PiName() && spawner != FileKey(parent.Path)
	switch {
	case ofRun(v.name):
		return namesRun
	case placedElsewhere, strings.HasPrefix(v.name, "subagent-") && len(tag) >= telling,
		s.Origin == record.PiSubagents && path.Base(FileKey(s.Path)) == "session.jsonl":
		return contradicted // its name or place is that of another run
	case ofRun(s.Path):
		return namesRun
	case run.Task == "" || v.prompt == "": // as in an export without text
		return uncontradicted
	case strings.Contains(v.prompt, run.Task):
		return sameTask
	}
	return contradicted
}
