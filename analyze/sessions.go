package analyze

import (
	"cmp"
	"slices"
	"strings"

	"piscope/internal/record"
)

// A SessionRow sums up one session. Its counts and spend are what it owns:
// entries copied from an older file are left to that file.
type SessionRow struct {
	ID        *string `json:"id"`
	ShortID   *string `json:"shortId"`
	Name      *string `json:"name"`
	File      string  `json:"file"`
	Workspace *string `json:"workspace"`
	// Started is the header's time, and LastActivity that of the latest entry.
	Started      *int64 `json:"started"`
	LastActivity *int64 `json:"lastActivity"`
	// Model and Thinking are the last ones in use.
	Model    *string `json:"model"`
	Thinking *string `json:"thinkingLevel"`
	Messages int64   `json:"messages"`
	// Errors is tool results that are errors, plus replies that ended in one.
	Errors int64 `json:"errors"`
	Spend
}

// SessionsResult lists sessions. Without a limit, the rows add up to the total.
type SessionsResult struct {
	Total
	Count int          `json:"sessionCount"`
	Rows  []SessionRow `json:"rows"`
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

	rows []SessionRow

	row             SessionRow
	kept            bool
	last            int64
	model, thinking string
}

// Add counts one entry.
func (a *Sessions) Add(e *record.Entry) {
	if e.Thinking != "" {
		a.thinking = e.Thinking
	}
	if e.Filtered {
		return
	}
	a.kept, a.last = true, max(a.last, e.Time)
	if e.Kind == record.ModelChange || e.Role == record.Assistant {
		a.model = e.ActiveModel
	}
	for i := range e.Charges {
		a.row.add(&e.Charges[i].Usage)
	}
	if e.Copy || e.Kind != record.Message {
		return
	}
	a.row.Messages++
	if e.Role == record.ToolResult && e.IsError || e.Role == record.Assistant && e.Stop == record.StopError {
		a.row.Errors++
	}
}

// End closes a session's row.
func (a *Sessions) End(s *record.Session) {
	if a.kept || !s.OutOfScope && !a.Narrowed {
		row := a.row
		row.ID, row.ShortID, row.Name = known(s.ID), known(s.ShortID), known(s.Name)
		row.File, row.Workspace = s.File, known(s.Cwd)
		row.Started, row.LastActivity = known(s.Created), known(cmp.Or(a.last, s.Created))
		row.Model, row.Thinking = known(cmp.Or(a.model, s.Model)), known(cmp.Or(a.thinking, s.Thinking))
		a.rows = append(a.rows, row)
	}
	*a = Sessions{Narrowed: a.Narrowed, rows: a.rows}
}

// Result sorts the rows and keeps the first limit, or all if that is 0.
func (a *Sessions) Result(total Total, order SessionOrder, limit int) SessionsResult {
	rows := slices.Clone(a.rows)
	slices.SortStableFunc(rows, func(x, y SessionRow) int {
		return cmp.Or(order.compare(&x, &y), ByActivity.compare(&x, &y), ByStart.compare(&x, &y))
	})
	return SessionsResult{Total: total, Count: len(rows), Rows: first(rows, limit)}
}

func (order SessionOrder) compare(x, y *SessionRow) int {
	switch order {
	case ByStart:
		return cmp.Compare(orZero(y.Started), orZero(x.Started))
	case ByCost:
		return dearerFirst(x.Spend, y.Spend)
	case ByTokens:
		return cmp.Compare(y.Tokens.Total, x.Tokens.Total)
	case ByMessages:
		return cmp.Compare(y.Messages, x.Messages)
	case ByErrors:
		return cmp.Compare(y.Errors, x.Errors)
	case ByName:
		return alphabetical(x.Name, y.Name)
	case ByDirectory:
		return alphabetical(x.Workspace, y.Workspace)
	}
	return cmp.Compare(orZero(y.LastActivity), orZero(x.LastActivity))
}

// alphabetical ignores case, and puts what is unknown last.
func alphabetical(x, y *string) int {
	if x == nil || y == nil {
		return cmp.Compare(orZero(y), orZero(x))
	}
	return cmp.Compare(strings.ToLower(*x), strings.ToLower(*y))
}
