package search

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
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

// A Finder counts the matches of a query. Copies and filtered entries are none. It keeps only
// their lines: a session is read again when its matches are listed, so memory holds one's text at a time.
type Finder struct {
	Query
	Redactor *redact.Redactor

	calls    branch.Pairer[call]
	count    int
	time     int64        // of the current session's latest match
	lines    map[int]bool // of its matches
	sessions []Session

	// When a session is read again, wanted has the lines that remain to be listed.
	wanted map[int]bool
	listed []Match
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
func (f *Finder) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	f.calls.Remember = f.remember
	answered := f.calls.Add(e.Entry)
	switch {
	case !e.Counted(), f.wanted != nil && !f.wanted[e.Line] && f.Edited == nil: // an edit matches on the line of its call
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

func (f *Finder) result(e *work.Step, answered *branch.ToolCall[call]) {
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

// keep counts or lists the entry at a line, once however many of its calls match.
func (f *Finder) keep(e *work.Step, line int, time int64, h *hit, failed bool) {
	if f.wanted[line] {
		delete(f.wanted, line)
		s := e.Session
		m := Match{
			SessionID: s.ID, Position: record.Position{File: s.File, Line: line}, Time: time, Kind: h.Kind, Name: h.Name,
			Subject: analyze.SubjectLabel(f.Redactor, s.Cwd, h.subject), Failed: failed,
		}
		m.Excerpt, m.Found = h.excerpt()
		f.listed = append(f.listed, m)
	}
	if f.wanted != nil || f.lines[line] {
		return
	}
	if f.lines == nil {
		f.lines = make(map[int]bool)
	}
	f.lines[line], f.time = true, max(f.time, time)
	f.count++
}

// End closes a session, whose name is final only now.
func (f *Finder) End(s *record.Session) {
	f.calls.End()
	if len(f.lines) > 0 {
		f.sessions = append(f.sessions, Session{
			ID: s.ID, Name: s.Name, File: s.File, Workspace: s.Cwd, Time: f.time, MatchCount: len(f.lines),
			Source: s, lines: slices.Sorted(maps.Keys(f.lines)),
		})
	}
	f.time, f.lines = 0, nil
}

// Matched reports whether a file has a match.
func (f *Finder) Matched(file string) bool {
	return slices.ContainsFunc(f.sessions, func(s Session) bool { return s.File == file })
}
