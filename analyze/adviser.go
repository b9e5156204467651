package analyze

import (
	"cmp"
	"strings"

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
	options  WhyOptions
	cache    *Cache
	calls    *Calls
	failures *Tools
	names    MCPNames

	// standing is what is sent with every request: tools, skills, memory files.
	standing table[origin, evidence]
	// used holds tools and skills. A use in a copied or filtered entry counts, so
	// that a filter never makes something look unused.
	used      map[origin]bool
	oversized table[string, evidence] // by tool
	rereads   evidence
	crowded   evidence
	replies   burden
	requests  int

	// Of the current session:
	skills  []record.SectionPart
	stretch evidence
}

// evidence is what a rule has seen, with the worst case to point at.
type evidence struct {
	burden
	count, requests int
	worst           Carried
}

// note adds a piece, of whose burden the given share could be saved.
func (e *evidence) note(c *Carried, share float64) {
	e.add(c, share)
	e.count, e.requests = e.count+1, e.requests+c.Requests
	if cmp.Or(cmp.Compare(c.Cost, e.worst.Cost), cmp.Compare(c.Sent, e.worst.Sent)) > 0 {
		e.worst = *c
	}
}

func (e *evidence) join(other *evidence) {
	e.merge(other.burden)
	e.count, e.requests = e.count+other.count, max(e.requests, other.requests)
	if other.worst.Sent > e.worst.Sent {
		e.worst = other.worst
	}
}

func newAdviser(o WhyOptions) *adviser {
	a := &adviser{options: o, failures: NewTools(o.Redactor, true), used: make(map[origin]bool)}
	a.cache = NewCache(func(model string) *record.Prices { return o.Models.Lookup(model).Prices })
	a.calls = NewCalls(func(c *Call) {
		if c.Status == record.CallError {
			a.failures.Call(c)
		}
	})
	return a
}

func (a *adviser) add(e *record.Entry) {
	if e.Repeat {
		return
	}
	a.cache.Add(e)
	if e.CallFailed() || e.Nested != nil || e.Event != nil { // a failure needs no pairing with its call
		a.calls.Add(e)
	}
	a.names.Add(e)
	a.noteUses(e)
	if e.Role == record.Assistant && e.Usage.Prompt() > 0 && e.Counted() {
		a.noteRequest(e)
	}
}

func (a *adviser) noteUses(e *record.Entry) {
	for _, section := range orZero(e.Prompt).Sections {
		if section.Name == record.SkillsSection {
			a.skills = section.Parts
			for _, skill := range a.skills {
				if skill.Path == "" { // as in a metadata export, where its use cannot be seen
					a.used[origin{Skill, skill.Name}] = true
				}
			}
		}
	}
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			a.used[origin{ToolSchema, b.Tool}] = true
		}
		for _, skill := range a.skills {
			if usesSkill(e, i, skill) {
				a.used[origin{Skill, skill.Name}] = true
			}
		}
	}
	for _, call := range orZero(e.Nested).Calls {
		a.used[origin{ToolSchema, call.Tool}] = true
		for _, skill := range a.skills {
			if skill.Path != "" && strings.Contains(strings.ReplaceAll(call.Subject, `\`, "/"), record.SlashPath(relativeTo(e.Session.Cwd, skill.Path))) {
				a.used[origin{Skill, skill.Name}] = true
			}
		}
	}
}

func (a *adviser) noteRequest(e *record.Entry) {
	u := &e.Usage
	a.requests++
	a.replies.merge(burden{Dollars(u.Dollars()), float64(u.Tokens())})
	size, _ := a.options.Models.Window(e.Session, e.Setting)
	tokens, window := float64(u.Prompt()), float64(size)
	if window == 0 || tokens < crowdedShare*window {
		a.endStretch()
		return
	}
	read, paid, _ := splitCost(u)
	// What is at stake is the part above half of the window.
	a.stretch.note(&Carried{Session: e.Session, Line: e.Line, Tokens: tokens, Sent: tokens, Requests: 1, Cost: Dollars(read + paid)}, 1-window/2/tokens)
}

func (a *adviser) endStretch() {
	if a.stretch.count >= crowdedStretch {
		a.crowded.join(&a.stretch)
	}
	if a.stretch.count > 0 {
		a.stretch = evidence{}
	}
}

func (a *adviser) end(s *record.Session) {
	a.cache.End(s)
	a.calls.End(s)
	a.endStretch()
	a.skills = nil
}

func (a *adviser) carried(c *Carried) {
	switch {
	case c.Kind == ToolSchema, c.Kind == MCPSchema, c.Kind == Skill, c.Kind == MemoryFile:
		a.standing.at(origin{c.Kind, c.Name}).note(c, 1)
	case c.Reread && c.Tokens >= rereadTokens:
		a.rereads.note(c, 1)
	case c.Kind == ToolOutput && c.Tokens >= oversizedTokens:
		a.oversized.at(c.Name).note(c, 1-fairResult/c.Tokens)
	}
}
