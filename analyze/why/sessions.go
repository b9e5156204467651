package why

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A SessionResult is the Result of one session of a history. It has no Subjects, and
// covers only the spend that the session adds to the history's total.
type SessionResult struct {
	Session *record.Session
	Result
	LeftOut LeftOut
}

// LeftOut says which of a file's spend is not in its SessionResult, though an analysis
// of that file alone could count it.
type LeftOut struct {
	// Copies are counted under the file that had them first.
	Copies bool `json:"copies" null:"zero"`
	// Children are sub-agents that are counted under their own files.
	Children bool `json:"children" null:"zero"`
	Filtered bool `json:"filtered" null:"zero"`
}

// BySession gives each session an Analysis of its own, so that what one session
// used or paid has no bearing on the advice for another.
type BySession struct {
	options Options
	say     analyze.Phrasing
	receive func(SessionResult)

	// Of the current session:
	analysis *Analysis
	totals   analyze.Totals
	leftOut  LeftOut
}

// NewBySession returns an accumulator that hands over each session's result as it ends.
func NewBySession(o Options, say analyze.Phrasing, receive func(SessionResult)) *BySession {
	o.noSubjects = true
	return &BySession{options: o, say: say, receive: receive, analysis: New(o)}
}

// Add follows one entry.
func (b *BySession) Add(e *work.Step) {
	b.analysis.Add(e)
	b.totals.Add(e.Entry)
	spent := e.HasUsage && !e.Usage.Empty() && !e.Repeat
	b.leftOut.Filtered = b.leftOut.Filtered || spent && e.Filtered
	b.leftOut.Copies = b.leftOut.Copies || spent && e.Copy && !e.Filtered
	for i := range e.Runs {
		b.leftOut.Children = b.leftOut.Children || e.Counted() && e.Runs[i].HasUsage && e.Runs[i].Child != nil
	}
}

// Needs is what an Analysis needs.
func (b *BySession) Needs() work.Parts { return b.analysis.Needs() }

// Call counts one call.
func (b *BySession) Call(c *work.Call) { b.analysis.Call(c) }

// End closes a session.
func (b *BySession) End(s *record.Session) {
	b.analysis.End(s)
	b.receive(SessionResult{s, b.analysis.Result(b.totals.Result(), b.say), b.leftOut})
	b.analysis, b.totals, b.leftOut = New(b.options), analyze.Totals{}, LeftOut{}
}
