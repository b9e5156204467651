package search

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Query is what to look for. An entry must meet every part that is set.
type Query struct {
	Text *Pattern
	// Failed keeps failed requests, and the results of failed calls whose arguments or output match.
	Failed bool
	// Edited keeps the calls that changed a path; with Failed, those that failed to.
	Edited *Path
	Kinds  []analyze.ItemKind
	// Tool keeps the calls and results of the tools that it accepts.
	Tool func(tool string, request *record.MCPRequest) bool
}

// Sieve stops the session files that cannot have a match.
func (q *Query) Sieve() *Sieve {
	if q.Edited != nil && q.Edited.Sieve != nil {
		return q.Edited.Sieve
	}
	return analyze.OrZero(q.Text).Sieve
}

// A Finder collects the matches of a query. Copies and filtered entries are none.
type Finder struct {
	Query
	Redactor *redact.Redactor
	// PerSession, if above 0, is how many matches of a session are listed.
	PerSession int

	calls    branch.Pairer[call]
	current  Session
	lines    map[int]bool // of the current session's matches
	sessions []Session
}

// A call is what is kept of one until its result comes.
type call struct {
	subject record.Text
	time    int64
	// edits is set if it is an edit of the query's path.
	edits bool
	// hit is a match in its arguments, when that counts only once the outcome is known.
	hit *hit
}

// Add searches one entry.
func (f *Finder) Add(e *record.Entry) {
	if e.Repeat {
		return
	}
	f.calls.Remember = f.remember
	answered := f.calls.Add(e)
	switch {
	case !e.Counted():
	case e.Role == record.ToolResult:
		f.result(e, answered)
	case f.Edited != nil, f.Failed && !e.Failed():
	default:
		if h := f.inMessage(e); h != nil {
			f.keep(e, e.Line, e.Time, h, e.Failed())
		}
	}
}

func (f *Finder) remember(e *record.Entry, b *record.Block) call {
	c := call{subject: record.Text{Raw: slices.Clone(b.Text.Raw)}, time: e.Time}
	c.edits = f.edits(e.Session, b.Tool, b.Text.String)
	if c.edits || f.Failed && f.Edited == nil {
		c.hit = f.inCall(b)
	}
	return c
}

func (f *Finder) edits(s *record.Session, tool string, path func() string) bool {
	return f.Edited != nil && (tool == "edit" || tool == "write") && f.Edited.covers(s.Cwd, f.Redactor.String(path()))
}

func (f *Finder) result(e *record.Entry, answered *branch.ToolCall[call]) {
	asked, failed := analyze.OrZero(answered).Data, e.CallFailed()
	var h *hit
	switch {
	case f.Failed && !failed:
	case f.Edited != nil && !f.Failed:
		if asked.hit != nil && !failed && answered.Batch.Counted {
			asked.hit.subject = asked.subject.String()
			f.keep(e, answered.Batch.At.Line, asked.time, asked.hit, false)
		}
	case f.Edited == nil || asked.edits:
		if h = cmp.Or(f.inResult(e), asked.hit); h != nil {
			h.subject = asked.subject.String()
		}
	}
	if h == nil {
		h, failed = f.inNested(e)
	}
	if h != nil {
		f.keep(e, e.Line, e.Time, h, failed)
	}
}

// keep counts the entry at a line, once however many of its calls match.
func (f *Finder) keep(e *record.Entry, line int, time int64, h *hit, failed bool) {
	if f.lines[line] {
		return
	}
	if f.lines == nil {
		f.lines = make(map[int]bool)
	}
	f.lines[line] = true
	s, c := e.Session, &f.current
	c.MatchCount++
	c.Time = max(c.Time, time)
	if f.PerSession > 0 && len(c.Listed) == f.PerSession {
		return
	}
	m := Match{
		SessionID: s.ID, Position: record.Position{File: s.File, Line: line}, Time: time, Kind: h.Kind, Name: h.Name,
		Subject: analyze.SubjectLabel(f.Redactor, s.Cwd, h.subject), Failed: failed,
	}
	m.Excerpt, m.Found = h.excerpt()
	c.Listed = append(c.Listed, m)
}

// End closes a session, whose name is final only now.
func (f *Finder) End(s *record.Session) {
	f.calls.End()
	if c := f.current; c.MatchCount > 0 {
		c.ID, c.Name, c.File, c.Workspace, c.Source = s.ID, s.Name, s.File, s.Cwd, s
		f.sessions = append(f.sessions, c)
	}
	f.current, f.lines = Session{}, nil
}

// Matched reports whether a file has a match.
func (f *Finder) Matched(file string) bool {
	return slices.ContainsFunc(f.sessions, func(s Session) bool { return s.File == file })
}
