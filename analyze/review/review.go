package review

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// The longest quotes, in characters: of the first prompt and the last reply, and of anything else.
const (
	summaryLength = 280
	quoteLength   = 200
)

// greetingLength is in bytes. A prompt no longer, such as "hi" or "/model", says nothing of the task.
const greetingLength = 10

// A Form says how much a Reviewer gathers.
type Form uint8

// The forms.
const (
	OneSession Form = iota
	History
	// HistoryFailures leaves out files and commits too.
	HistoryFailures
)

// A Reviewer accumulates a Result. Copies and filtered entries are no part of it.
type Reviewer struct {
	redactor *redact.Redactor
	form     Form
	// session is nil for a history.
	session     *Session
	sessions    int
	withoutText int
	hollow      bool // the current session has an emptied call
	counted     bool // the current session has a message that counts

	changes       changes
	lastCheck     *Check
	hidden        []HiddenFailure
	interruptions []Interruption
	unanswered    int // how many of the last interruptions wait for a prompt
}

// New returns a Reviewer that masks what it quotes with r.
func New(r *redact.Redactor, form Form) *Reviewer {
	a := &Reviewer{redactor: r, form: form, changes: changes{redactor: r, withTurns: form == OneSession, asked: map[int][]string{}}}
	if form == OneSession {
		a.session = new(Session)
	}
	return a
}

// Needs asks how commands ended.
func (*Reviewer) Needs() work.Parts { return work.Verdicts }

// Add takes one entry.
func (a *Reviewer) Add(e *work.Step) {
	if a.form != HistoryFailures {
		a.changes.ask(e) // a filter may keep only the result
	}
	if !e.Counted() || e.Role == "" || e.Role == record.System {
		return
	}
	a.counted = true
	if a.session != nil {
		a.session.follow(e, a.redactor)
	}
	switch e.Role {
	case record.User, record.Assistant:
		a.followInterruptions(e)
		a.hollow = a.hollow || slices.ContainsFunc(e.Blocks, func(b record.Block) bool { return b.Kind == record.CallBlock && b.Hollow() })
	case record.ToolResult:
		a.call(e, e.Call)
		for i := range e.Call.Inner {
			a.call(e, &e.Call.Inner[i])
		}
	case record.UserBash:
		a.ran(e, e.Verdict, func() string { return record.Said(e.Blocks)[0] })
	}
	if a.form != HistoryFailures {
		a.changes.commit(e)
	}
}

func (a *Reviewer) call(e *work.Step, c *work.Call) {
	if a.form != HistoryFailures && a.changes.edit(c, e.Turn.Number) && a.lastCheck != nil {
		a.lastCheck.EditsAfter++
	}
	a.ran(e, c.Verdict, c.Subject)
}

// ran notes a command that was a check or hid a failure. v is nil for what is no command.
func (a *Reviewer) ran(e *work.Step, v *shell.Verdict, command func() string) {
	quote := func(text string) string { return a.redactor.Preview(text, quoteLength) }
	if n := len(a.hidden); v.IsHidden() && (n == 0 || a.hidden[n-1].Position != e.Position()) {
		f := HiddenFailure{Position: e.Position()}
		if a.session != nil {
			f.Command, f.Obstacle = quote(command()), quote(v.Obstacle)
		}
		a.hidden = append(a.hidden, f)
	}
	c := v.Check()
	if c == nil || a.session == nil || v.Aborted && c.Outcome == shell.Unknown {
		return
	}
	a.lastCheck = &Check{Position: e.Position(), Kind: c.Kind, Name: quote(c.Key), Command: quote(command())}
	if c.Outcome != shell.Unknown {
		a.lastCheck.Passed = new(c.Outcome == shell.Passed)
	}
	if c.Outcome == shell.Failed {
		a.lastCheck.Hidden, a.lastCheck.Obstacle = v.Hidden, quote(v.Obstacle)
	}
}

func (a *Reviewer) followInterruptions(e *work.Step) {
	if e.Stop == record.StopAborted {
		a.interruptions = append(a.interruptions, Interruption{Position: e.Position(), Turn: e.Turn.Number})
		a.unanswered++
		return
	}
	if e.Role == record.User && a.unanswered > 0 && a.session != nil {
		next := quoteOf(e, a.redactor, quoteLength)
		for i := len(a.interruptions) - a.unanswered; i < len(a.interruptions); i++ {
			a.interruptions[i].Next = next
		}
	}
	a.unanswered = 0
}

func quoteOf(e *work.Step, r *redact.Redactor, runes int) *Quote {
	return &Quote{Line: e.Line, Turn: e.Turn.Number, Text: e.Preview(r, runes)}
}

// follow takes a message that counts.
func (s *Session) follow(e *work.Step, r *redact.Redactor) {
	if s.LastActivity = max(s.LastActivity, e.Time); s.Started == 0 {
		s.Started = e.Time
	}
	switch {
	case e.Role == record.User:
		s.TurnCount, s.LastTurn = s.TurnCount+1, e.Turn.Number
		s.prompt(e, r)
	case e.Role == record.Assistant && slices.ContainsFunc(e.Blocks, func(b record.Block) bool { return b.Kind == record.TextBlock }):
		if q := quoteOf(e, r, summaryLength); q.Text != "" {
			s.LastReply = q
		}
	}
}

func (s *Session) prompt(e *work.Step, r *redact.Redactor) {
	inherited := e.Session.Inherited(e.Entry)
	if s.FirstPrompt == nil || s.inherited && !inherited {
		if q := quoteOf(e, r, summaryLength); q.Text != "" {
			s.FirstPrompt, s.LaterPrompt, s.inherited = q, nil, inherited
		}
	} else if s.LaterPrompt == nil && len(s.FirstPrompt.Text) <= greetingLength {
		if q := quoteOf(e, r, summaryLength); len(q.Text) > greetingLength {
			s.LaterPrompt = q
		}
	}
}

// End closes a session, whose name is final only now.
func (a *Reviewer) End(s *record.Session) {
	if a.counted {
		a.sessions++
	}
	if a.hollow {
		a.withoutText++
	}
	if one := a.session; one != nil && !s.OutOfScope {
		one.ID, one.Name, one.File, one.Workspace, one.Source = s.ID, s.Name, s.File, s.Cwd, s
	}
	a.changes.end()
	a.counted, a.hollow, a.unanswered = false, false, 0
}

// Result joins what the Reviewer found to the struggles of the same pass.
func (a *Reviewer) Result(total analyze.Total, f *StruggleFinder) Result {
	r := Result{
		SessionCount: a.sessions, WithoutText: a.withoutText, Total: total, Session: a.session, LastCheck: a.lastCheck, Struggles: f.Struggles(), Recurring: f.Recurring(),
		Files: a.changes.mostEditedFirst(), Commits: a.changes.commits, Interruptions: a.interruptions, HiddenFailures: a.hidden,
	}
	for i := range r.Struggles {
		r.InStruggles.Merge(&r.Struggles[i].Spend)
	}
	r.Counts = Counts{len(r.Struggles), len(r.Recurring), len(r.Files), len(r.Commits), len(r.Interruptions), len(r.HiddenFailures)}
	return r
}
