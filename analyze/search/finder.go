package search

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Query is what to look for. An entry must meet every part that is set.
type Query struct {
	Text *Pattern
	// Failed keeps failed requests, and the results of failed calls whose arguments or output match,
	// with or without an error flag.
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

	count    int
	time     int64        // of the current session's latest match
	lines    map[int]bool // of its matches
	doubted  bool         // one of them may lie in a secret that only the rest of the session gives away
	sessions []Session

	// When a session is read again, wanted has the lines that remain to be listed.
	wanted map[int]bool
	listed []Match
	prompt string // of the current turn, in a search for edits
	// unlearned is the Redactor of the first pass, if this one knows more.
	unlearned *redact.Redactor
}

// Needs asks for the arguments if a match in them counts only once the outcome is known,
// and for verdicts where they choose or label a match.
func (f *Finder) Needs() work.Parts {
	parts := work.Calls
	if f.Failed || f.Edited != nil {
		parts |= work.Arguments
	}
	if f.Failed && f.Edited == nil || f.wanted != nil {
		parts |= work.Verdicts
	}
	return parts
}

// Add searches one entry.
func (f *Finder) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	if f.Edited != nil && f.wanted != nil && e.StartsTurn() {
		f.prompt = e.Preview(f.Redactor, analyze.PreviewLength)
	}
	switch {
	case !e.Counted(), f.wanted != nil && !f.wanted[e.Line] && f.Edited == nil: // an edit matches on the line of its call
	case e.Role == record.ToolResult:
		f.result(e)
	case f.Edited != nil, f.Failed && !e.Failed() && !e.Verdict.IsHidden():
	default:
		if h := f.inMessage(e); h != nil {
			f.keep(e, e.Line, e.Time, h, e.Failed())
		}
	}
}

// edited is the file by which a call is an edit of the query's path, or empty.
func (f *Finder) edited(c *work.Call) string {
	if f.Edited == nil || !c.Action.ChangesFiles() {
		return ""
	}
	for _, path := range c.Args.Paths() {
		if f.Edited.covers(c.Session.Cwd, f.Redactor.String(path)) {
			return path
		}
	}
	return ""
}

func (f *Finder) result(e *work.Step) {
	c, failed := e.Call, e.CallFailed()
	var h *hit
	switch edited := f.edited(c); {
	case f.Failed && !failed && !e.Verdict.IsHidden(), f.Edited != nil && edited == "":
	case f.Edited != nil && !f.Failed:
		if asked := f.inCall(c.Tool, c.MCP, c.Args.Raw, c.Subject); asked != nil && !failed && c.Counted {
			asked.subject = cmp.Or(asked.subject, edited)
			f.keep(e, c.CallLine, c.Asked, asked, false)
		}
	default:
		if h = f.inResult(e); h == nil && f.Failed && c.Batch != nil {
			h = f.inCall(c.Tool, c.MCP, c.Args.Raw, c.Subject)
		}
		if h != nil {
			h.subject = cmp.Or(c.Subject(), edited)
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
			Subject: analyze.SubjectLabel(f.Redactor, s.Cwd, h.subject), Failed: failed, Hidden: e.Verdict.IsHidden(), Prompt: f.prompt,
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
	f.doubted = f.doubted || f.doubts(e, h)
	f.count++
}

// End closes a session, whose name is final only now.
func (f *Finder) End(s *record.Session) {
	if len(f.lines) > 0 {
		f.sessions = append(f.sessions, Session{
			ID: s.ID, Name: s.Name, File: s.File, Workspace: s.Cwd, Time: f.time, MatchCount: len(f.lines),
			Source: s, lines: slices.Sorted(maps.Keys(f.lines)), doubted: f.doubted,
		})
	}
	f.time, f.lines, f.doubted = 0, nil, false
}

// Matched reports whether a file has a match.
func (f *Finder) Matched(file string) bool {
	return slices.ContainsFunc(f.sessions, func(s Session) bool { return s.File == file })
}
