package doctor

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/review"
	"piscope/analyze/window"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Facts is everything that [Diagnose] judges. [Examiner.Facts] fills in the
// first group of fields, and other analyses supply the second.
type Facts struct {
	Contexts   []ContextUse // one for each session with an entry in scope
	Provider   ProviderErrors
	Statuses   analyze.Statuses // of loop traces
	Unanswered UnansweredCalls
	Hidden     HiddenFailures
	Loops      review.Loops
	Struggles  []review.Struggle // no finding quotes them

	Total    analyze.Total
	Tools    calls.ToolsResult
	MCP      calls.MCPResult
	Cache    cache.Result
	Exports  []analyze.Export
	Problems []record.Problem
	// Thresholds are today's, and may repeat.
	Thresholds []Threshold
	// Uncounted is the usage that no rule covers, by the sort of entry that holds it.
	Uncounted analyze.Table[string, uncountedUse]
}

// ContextUse is how full a session's context was at its last usable reply.
type ContextUse struct {
	Session *record.Session
	Line    int   // of the reply, or of what outdated it
	Tokens  int64 // 0 if unknown
	// Estimated is set if the reply reports no prompt tokens, so that Tokens is chars/4.
	Estimated bool
	// Outdated names what has changed the context since that reply, if anything.
	Outdated string
	record.Setting
	// Window is 0 if unknown.
	Window       int64
	WindowSource string
}

func (c ContextUse) level() analyze.Level {
	if c.Tokens == 0 || c.Window <= 0 {
		return analyze.Unknown
	}
	return window.Health(c.Tokens, c.Window, c.WindowSource)
}

func (c ContextUse) share() float64 { return float64(c.Tokens) / float64(c.Window) }

// UnansweredCalls tells apart the calls that have no result.
type UnansweredCalls struct {
	// NeverRun counts those of failed or aborted replies, which Pi does not run.
	NeverRun int64
	// Last is the latest of the others. Damaged is set if the file of any of them has lost a line.
	Last    record.Position
	Damaged bool
}

// Examiner gathers the facts about health that no other analysis has.
type Examiner struct {
	Models  analyze.Models
	facts   Facts
	session sessionState
	finder  *review.StruggleFinder
}

type sessionState struct {
	inScope bool
	use     ContextUse
	errors  providerWatch
}

// Needs asks for what tells a struggle, and what estimates a context.
func (d *Examiner) Needs() work.Parts {
	return d.struggles().Needs() | work.Verdicts | work.Prompts | work.Pasts
}

// Add follows one entry.
func (d *Examiner) Add(e *work.Step) {
	d.facts.Statuses.Add(e.Entry)
	d.struggles().Add(e)
	if e.Repeat {
		return
	}
	d.session.errors.follow(e, &d.facts.Provider)
	d.followUncounted(e)
	d.facts.Hidden.follow(e)
	s := &d.session
	if !e.Filtered && !e.PastLeaf { // copies too: a fork's context holds what it inherited
		s.inScope = true
		s.use.follow(e)
	}
}

func (c *ContextUse) follow(e *work.Step) {
	c.Setting = *e.Setting
	switch size := e.ContextSize(); {
	case size > 0:
		c.Tokens, c.Line, c.Outdated, c.Estimated = size, e.Line, "", false
	case e.Unmeasured() && e.Usage.Output > 0:
		c.Tokens, c.Line, c.Outdated, c.Estimated = e.ContextEstimate(), e.Line, "", true
	case e.Kind == record.Compaction:
		c.Tokens, c.Line, c.Outdated = 0, e.Line, "compaction"
	case e.Clears:
		c.Tokens, c.Line, c.Outdated = 0, e.Line, "reset"
	case e.Jump && c.Tokens > 0:
		c.Tokens, c.Line, c.Outdated = 0, e.Line, "change of branch"
	}
}

type uncountedUse struct {
	analyze.Spend
	first record.Position
}

func (d *Examiner) followUncounted(e *work.Step) {
	if e.Uncounted == nil {
		return
	}
	place := "entries of type " + cmp.Or(e.Subtype, string(e.Kind))
	if e.Role == record.ToolResult {
		place = "results of " + e.Tool
	} else if e.Role != "" {
		place = cmp.Or(e.Subtype, string(e.Role)) + " messages"
	}
	use := d.facts.Uncounted.At(place)
	use.Add(e.Uncounted)
	use.first = cmp.Or(use.first, e.Position())
}

// Call notes where a call went unanswered.
func (d *Examiner) Call(c *work.Call) {
	switch u := &d.facts.Unanswered; {
	case c.Status != record.CallUnfinished:
	case c.Batch != nil && c.Batch.Failed:
		u.NeverRun++
	default:
		u.Last, u.Damaged = c.Position(), u.Damaged || c.Session.BrokenLines > 0
	}
}

// End closes a session.
func (d *Examiner) End(session *record.Session) {
	s := &d.session
	s.errors.end(&d.facts.Provider)
	if s.inScope {
		use := s.use
		use.Session = session
		use.Window, use.WindowSource = d.Models.Window(session, &use.Setting)
		d.facts.Contexts = append(d.facts.Contexts, use)
	}
	*s = sessionState{}
	d.struggles().End(session)
}

func (d *Examiner) struggles() *review.StruggleFinder {
	if d.finder == nil {
		d.finder = review.NewStruggleFinder(nil, review.StruggleOptions{})
	}
	return d.finder
}

// Facts is what has been gathered.
func (d *Examiner) Facts() Facts {
	d.facts.Loops, d.facts.Struggles = d.struggles().Loops(), d.struggles().Struggles()
	return d.facts
}
