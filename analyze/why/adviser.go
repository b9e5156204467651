package why

import (
	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// The thresholds of the rules. docs/why.md gives each with its reason.
const (
	manyRequests    = 20
	oversizedTokens = 8000
	// fairResult is the size that a narrower call is assumed to return.
	fairResult     = 2000
	rereadTokens   = 200
	crowdedShare   = 0.8
	crowdedStretch = 10
	manyFailures   = 3
	memoryTokens   = 1000
	memoryShare    = 0.05
)

// An adviser gathers the evidence that the rules judge.
type adviser struct {
	options  Options
	failures *calls.Tools

	// standing is what is sent with every request: tools, skills, memory files.
	standing analyze.Table[analyze.Origin, evidence]
	// used holds tools and skills. A use in a copied or filtered entry counts, so
	// that a filter never makes something look unused.
	used      map[analyze.Origin]bool
	oversized analyze.Table[string, evidence] // by tool
	rereads   evidence
	crowded   evidence
	replies   expense
	requests  int

	// Of the current session:
	skills  []record.SectionPart
	stretch evidence
}

// evidence is what a rule has seen, with the worst case to point at.
type evidence struct {
	expense
	count, requests int
	worst           carry.Carried
}

// note adds a piece, of whose expense the given share could be saved.
func (e *evidence) note(c *carry.Carried, share float64) {
	e.add(c, share)
	e.count, e.requests = e.count+1, e.requests+c.Requests
	if expenseOf(c).compare(expenseOf(&e.worst)) > 0 {
		e.worst = *c
	}
}

func (e *evidence) join(other *evidence) {
	e.merge(other.expense)
	e.count, e.requests = e.count+other.count, max(e.requests, other.requests)
	if other.worst.Sent > e.worst.Sent {
		e.worst = other.worst
	}
}

func newAdviser(o Options) *adviser {
	return &adviser{options: o, failures: calls.NewTools(o.Redactor, true), used: make(map[analyze.Origin]bool)}
}

func (a *adviser) add(e *work.Step) {
	if e.Repeat {
		return
	}
	a.noteUses(e)
	if e.SentContext() && e.Counted() {
		a.noteRequest(e)
	}
}

func (a *adviser) noteUses(e *work.Step) {
	for _, section := range analyze.OrZero(e.Prompt).Sections {
		if section.Name == record.SkillsSection {
			a.skills = section.Parts
		}
	}
	for _, skill := range a.skills {
		if skill.Path == "" || calls.SkillUses(e, skill) > 0 { // a metadata export has no path, so a use cannot be seen
			a.used[analyze.Origin{Kind: analyze.Skill, Name: skill.Name}] = true
		}
	}
	for i := range e.Calls {
		a.used[analyze.Origin{Kind: analyze.ToolSchema, Name: e.Calls[i].Tool}] = true
	}
	for _, call := range analyze.OrZero(e.Nested).Calls {
		a.used[analyze.Origin{Kind: analyze.ToolSchema, Name: call.Tool}] = true
	}
}

func (a *adviser) noteRequest(e *work.Step) {
	u := &e.Usage
	paid := expense{cost: analyze.Dollars(u.Dollars()), sent: float64(u.Tokens())}
	if len(e.Charges) > 0 {
		paid.estimate = analyze.Dollars(e.Charges[0].Estimate.Total)
	}
	a.requests++
	a.replies.merge(paid)
	var size int64
	if paid.cost+paid.estimate == 0 { // where there is a price, the replay says whether compacting sooner pays
		if window, source := a.options.Models.Window(e.Session, e.Setting); source != analyze.WindowFromRequests {
			size = window
		}
	}
	tokens, window := float64(u.Prompt()), float64(size)
	if window == 0 || tokens < crowdedShare*window || !a.options.Models.Plausible(e.Entry) {
		a.endStretch()
		return
	}
	// What is at stake is the part above half of the window.
	a.stretch.note(&carry.Carried{Session: e.Session, Line: e.Line, Tokens: tokens, Sent: tokens, Requests: 1}, 1-window/2/tokens)
}

func (a *adviser) endStretch() {
	if a.stretch.count >= crowdedStretch {
		a.crowded.join(&a.stretch)
	}
	a.stretch = evidence{}
}

func (a *adviser) end() {
	a.endStretch()
	a.skills = nil
}

func (a *adviser) carried(c *carry.Carried) {
	switch {
	case c.Kind == analyze.ToolSchema, c.Kind == analyze.MCPSchema, c.Kind == analyze.Skill, c.Kind == analyze.MemoryFile:
		a.standing.At(analyze.Origin{Kind: c.Kind, Name: c.Name}).note(c, 1)
	case c.Reread && c.Tokens >= rereadTokens:
		a.rereads.note(c, 1)
	case c.Kind == analyze.ToolOutput && c.Tokens >= oversizedTokens:
		a.oversized.At(c.Name).note(c, 1-fairResult/c.Tokens)
	}
}
