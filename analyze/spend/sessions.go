package spend

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A SessionRow sums up one session. Its counts and spend are what it owns:
// entries copied from an older file are left to that file.
type SessionRow struct {
	ID      *string `json:"id"`
	ShortID *string `json:"shortId"`
	Name    *string `json:"name"`
	// FirstPrompt is its masked start, if text was asked for. A fork's is the first of its own.
	FirstPrompt *string `json:"firstPrompt"`
	File        string  `json:"file"`
	Workspace   *string `json:"workspace"`
	// Started is the header's time, or in an export the first entry's. LastActivity is the latest entry's, and never earlier.
	Started      *int64 `json:"started"`
	LastActivity *int64 `json:"lastActivity"`
	// MainModel is the model that spent most, with unpriced tokens at their estimate. One with no price at all is weighed by its tokens.
	MainModel *string `json:"mainModel"`
	// Model and Thinking are those in force on the active branch.
	Model    *string `json:"model"`
	Thinking *string `json:"thinkingLevel"`
	ParentID *string `json:"parentId"`
	// Origin is the package that started it. Only the observer tells the next two.
	Origin    *string `json:"origin"`
	Launcher  *string `json:"launcher"`
	RuntimeID *string `json:"runtimeId"`
	Standing
	// SessionWork is nil for a runtime whose session was not found. File is then
	// the saved list.
	*SessionWork
}

// SessionWork is the counts and spend that a session owns.
type SessionWork struct {
	Messages int64 `json:"messages"`
	// Errors is failed tool calls, plus replies that ended in one.
	Errors int64 `json:"errors"`
	analyze.Spend
}

// SessionsResult lists sessions. Without a limit, the rows add up to Matching if
// that is set, and otherwise to the total.
type SessionsResult struct {
	analyze.Total
	// Matching is the spend of the sessions that an AgentFilter chose.
	Matching *analyze.Spend `json:"matching"`
	Count    int            `json:"sessionCount"`
	Rows     []SessionRow   `json:"rows"`
}

// SessionOrder is a way to sort sessions.
type SessionOrder string

// The orders. All but names and workspaces put the largest or latest first.
const (
	ByActivity  SessionOrder = "activity"
	ByStart     SessionOrder = "started"
	ByCost      SessionOrder = "cost"
	ByTokens    SessionOrder = "tokens"
	ByMessages  SessionOrder = "messages"
	ByErrors    SessionOrder = "errors"
	ByName      SessionOrder = "name"
	ByDirectory SessionOrder = "workspace"
)

// Sessions accumulates a row for each session that the filter leaves something of.
type Sessions struct {
	// Narrowed says that dates or a model are being filtered on, which a
	// session with no entries cannot match.
	Narrowed bool
	Clock    Clock
	Filter   AgentFilter
	// Runtimes are joined to the sessions by id.
	Runtimes []record.Runtime
	// Prompts, if set, asks for each first prompt and masks it.
	Prompts *redact.Redactor

	files   []*sessionFile
	runs    analyze.Table[runKey, reportedRun]
	current sessionFile
	models  analyze.SpendBy // of the current session
}

// A sessionFile is what is kept of one session.
type sessionFile struct {
	*record.Session
	work           SessionWork
	direct         analyze.Spend // work's spend without that of the runs it reports
	mainModel      string
	prompt         firstPrompt
	listed, forked bool
	last           int64          // of the entries that the filter keeps
	setting        record.Setting // at the last of those, or at the leaf of an export

	// A status is that of the whole file, whatever is filtered.
	end     ending
	written int64
}

// Add counts one entry.
func (a *Sessions) Add(e *work.Step) {
	f := &a.current
	if !e.Repeat {
		f.end.follow(e)
		f.written, f.forked = max(f.written, e.Time), f.forked || e.Copy || e.Session.Inherited(e.Entry)
	}
	if a.Prompts != nil {
		f.prompt.follow(e, a.Prompts)
	}
	if len(e.Runs) > 0 && !e.Copy {
		a.addRuns(e)
	}
	if e.Filtered {
		return
	}
	f.listed, f.last = true, max(f.last, e.Time)
	if !e.Repeat && !e.PastLeaf {
		f.setting = *e.Setting
	}
	for i := range e.Charges {
		c := &e.Charges[i]
		f.work.Add(&c.Usage)
		if c.Model != record.NoModel && c.Model != record.UnknownModel && !c.Usage.Empty() {
			a.models.AddRequest(c.Model, c)
		}
		if len(e.Runs) == 0 {
			f.direct.Add(&c.Usage)
		}
	}
	if e.Copy || e.Kind != record.Message {
		return
	}
	f.work.Messages++
	if e.CallFailed() || e.Role == record.Assistant && e.Stop == record.StopError {
		f.work.Errors++
	}
}

// End closes a session's row.
func (a *Sessions) End(s *record.Session) {
	f := a.current
	f.Session, f.written = s, cmp.Or(max(f.written, s.Created), s.Modified)
	f.listed = f.listed || !s.OutOfScope && !a.Narrowed
	f.mainModel = mainModel(a.models.Values())
	a.files, a.current, a.models = append(a.files, &f), sessionFile{}, analyze.SpendBy{}
}

// mainModel is the key of the model that spent most, or empty. Without estimates, a cent on one
// model would outweigh a day on a subscription. Where even that is lacking, only tokens compare.
func mainModel(spent []analyze.KeyedSpend) string {
	if len(spent) == 0 {
		return ""
	}
	worth := func(m analyze.KeyedSpend) analyze.Dollars { return m.Cost + m.Estimate.Cost }
	most := slices.MaxFunc(spent, func(x, y analyze.KeyedSpend) int {
		return cmp.Or(cmp.Compare(worth(x), worth(y)), cmp.Compare(x.Tokens.Total, y.Tokens.Total))
	})
	for _, m := range spent {
		if worth(m) == 0 && m.Tokens.Total > most.Tokens.Total {
			most = m
		}
	}
	return most.Key
}

// lastActivity takes the time of a session's latest entry. A fork that added none was last active when it was made.
func lastActivity(s *record.Session, latest int64) int64 { return max(latest, s.Began()) }

// Result sorts the rows and keeps the first limit, or all if that is 0.
func (a *Sessions) Result(total analyze.Total, order SessionOrder, limit int) SessionsResult {
	var rows []SessionRow
	var matching analyze.Spend
	for _, g := range a.Agents() {
		if hasRow := g.File != nil || g.runtime != nil && g.Holder == nil; hasRow && a.Filter.Keeps(g) {
			row := g.Row()
			rows = append(rows, row)
			matching.Merge(new(analyze.OrZero(row.SessionWork).Spend))
		}
	}
	slices.SortStableFunc(rows, func(x, y SessionRow) int {
		return cmp.Or(order.Compare(&x, &y), ByActivity.Compare(&x, &y), ByStart.Compare(&x, &y))
	})
	r := SessionsResult{Total: total, Count: len(rows), Rows: analyze.First(rows, limit)}
	if a.Filter.Narrows() {
		r.Matching = &matching
	}
	return r
}

// Row is the agent as a list of sessions shows it.
func (g *Agent) Row() SessionRow {
	row := SessionRow{
		ID: analyze.Known(g.SessionID), ShortID: analyze.Known(g.ShortID), Name: analyze.Known(g.Name), Workspace: analyze.Known(g.Cwd),
		Started: analyze.Known(g.Started), LastActivity: analyze.Known(g.Last), Model: analyze.Known(g.Model),
		ParentID: analyze.Known(g.ParentID), Origin: analyze.Known(g.Origin), Launcher: analyze.Known(g.Launcher), Standing: g.Standing,
	}
	if r := g.runtime; r != nil {
		row.RuntimeID, row.File = analyze.Known(r.ID), r.File
	}
	if f := g.File; f != nil {
		row.ShortID, row.File, row.SessionWork = analyze.Known(f.ShortID), f.File, &f.work
		row.MainModel, row.FirstPrompt = analyze.Known(f.mainModel), analyze.Known(f.prompt.text)
		row.Thinking = analyze.Known(cmp.Or(f.setting.Thinking, f.Thinking))
	}
	return row
}

// Compare is negative if x comes before y.
func (order SessionOrder) Compare(x, y *SessionRow) int {
	wx, wy := analyze.OrZero(x.SessionWork), analyze.OrZero(y.SessionWork)
	switch order {
	case ByStart:
		return cmp.Compare(analyze.OrZero(y.Started), analyze.OrZero(x.Started))
	case ByCost:
		return analyze.CostlierFirst(wx.Spend, wy.Spend)
	case ByTokens:
		return cmp.Compare(wy.Tokens.Total, wx.Tokens.Total)
	case ByMessages:
		return cmp.Compare(wy.Messages, wx.Messages)
	case ByErrors:
		return cmp.Compare(wy.Errors, wx.Errors)
	case ByName:
		return alphabetical(cmp.Or(x.Name, x.FirstPrompt), cmp.Or(y.Name, y.FirstPrompt))
	case ByDirectory:
		return alphabetical(x.Workspace, y.Workspace)
	}
	return cmp.Compare(analyze.OrZero(y.LastActivity), analyze.OrZero(x.LastActivity))
}

// alphabetical ignores case, and puts what is unknown last.
func alphabetical(x, y *string) int {
	if x == nil || y == nil {
		return cmp.Compare(analyze.OrZero(y), analyze.OrZero(x))
	}
	return cmp.Compare(strings.ToLower(*x), strings.ToLower(*y))
}

// A firstPrompt is the masked start of a session's first prompt with text. A
// fork's is the first of its own, since it shares the others with its source.
type firstPrompt struct {
	text string
	own  bool
}

func (p *firstPrompt) follow(e *work.Step, r *redact.Redactor) {
	if p.own || !e.StartsTurn() {
		return
	}
	own := !e.Session.Inherited(e.Entry)
	if !own && p.text != "" {
		return
	}
	if text := e.Preview(r, analyze.PreviewLength); text != "" {
		p.text, p.own = text, own
	}
}

// FirstPrompts accumulates only what a SessionRow has as its FirstPrompt.
type FirstPrompts struct {
	Redactor *redact.Redactor
	Of       map[*record.Session]string

	current firstPrompt
}

// Add looks at one entry.
func (a *FirstPrompts) Add(e *work.Step) { a.current.follow(e, a.Redactor) }

// End keeps a session's prompt.
func (a *FirstPrompts) End(s *record.Session) { a.Of[s], a.current = a.current.text, firstPrompt{} }
