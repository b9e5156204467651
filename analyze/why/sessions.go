package why

import (
	"piscope/analyze"
	"piscope/analyze/whatif"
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

// bySession gives each session an Analysis of its own, so that what one session used
// or paid has no bearing on the advice for another. They share the whole's Attribution,
// which learns nothing across sessions.
type bySession struct {
	whole   *Analysis
	options Options
	replay  bool
	receive func(finish func(analyze.Phrasing) SessionResult)

	// Of the current session:
	analysis *Analysis
	totals   work.Totals
	leftOut  LeftOut
}

// EachSession asks, before the first entry, for each session's own result with so many items.
// Without replay, it has no tip that takes one. receive gets a function for it as the session ends. That shares only
// the Options with later sessions, so it may run on another goroutine. All must have
// returned before w is asked for a result.
func (w *Analysis) EachSession(items int, replay bool, receive func(finish func(analyze.Phrasing) SessionResult)) {
	w.sessions = &bySession{whole: w, options: w.options, replay: replay, receive: receive}
	w.sessions.options.Items, w.sessions.options.noSubjects = items, true
	w.sessions.start(w.history)
}

func (b *bySession) start(previous *whatif.History) {
	b.analysis, b.totals, b.leftOut = newAnalysis(b.options), work.Totals{}, LeftOut{}
	b.analysis.history = previous.Beside(!b.replay)
}

func (b *bySession) add(e *work.Step) {
	b.analysis.Add(e)
	b.totals.Add(e)
	spent := e.HasUsage && !e.Usage.Empty() && !e.Repeat
	b.leftOut.Filtered = b.leftOut.Filtered || spent && e.Filtered
	b.leftOut.Copies = b.leftOut.Copies || spent && e.Copy && !e.Filtered
	for i := range e.Runs {
		b.leftOut.Children = b.leftOut.Children || e.Counted() && e.Runs[i].HasUsage && e.Runs[i].Child != nil
	}
}

func (b *bySession) handOver(s *record.Session) {
	analysis, total, leftOut := b.analysis, b.totals.Result(), b.leftOut
	analysis.adviser.struggles = b.whole.struggles.Latest()
	b.start(analysis.history)
	b.receive(func(say analyze.Phrasing) SessionResult {
		return SessionResult{s, analysis.Result(total, say), leftOut}
	})
}
