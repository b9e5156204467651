package analyze

import (
	"cmp"
	"slices"

	"piscope/internal/record"
)

// An Export is what one debug export observed. Exports are never added up: each
// describes a process at one moment.
type Export struct {
	File string `json:"file"`
	record.Observed
	// MCPCommand is the path of what provides /mcp: "builtin:mcp" for Pi itself.
	MCPCommand *string `json:"mcpCommand"`
}

// Exports gathers the debug exports among the input.
type Exports struct {
	List   []Export
	traced Statuses
}

// Add follows one entry.
func (a *Exports) Add(e *record.Entry) {
	a.traced.count(e)
}

// End closes a file.
func (a *Exports) End(s *record.Session) {
	if s.Summary != nil && !s.OutOfScope {
		x := Export{File: s.File, Observed: s.Summary.Observed}
		if x.Provider == nil && len(a.traced) > 0 {
			x.Provider = &record.ProviderCounts{Statuses: a.traced, FromEvents: true}
		}
		commands := OrZero(x.Resources).Commands
		if i := slices.IndexFunc(commands, func(c record.Loaded) bool { return c.Name == "mcp" }); i >= 0 {
			x.MCPCommand = &commands[i].Source
		}
		a.List = append(a.List, x)
	}
	a.traced = nil
}

// Statuses counts the responses among a trace's events by HTTP status, in ascending order.
type Statuses []record.StatusCount

// Add counts an entry once, unless it is from a debug export, which has a count of its own.
func (s *Statuses) Add(e *record.Entry) {
	if e.Counted() && !e.Session.TotalsOnly {
		s.count(e)
	}
}

func (s *Statuses) count(e *record.Entry) {
	if e.Event == nil || e.Event.HTTPStatus == 0 || e.Repeat {
		return
	}
	i, found := slices.BinarySearchFunc(*s, e.Event.HTTPStatus, func(c record.StatusCount, status int) int { return cmp.Compare(c.Status, status) })
	if !found {
		*s = slices.Insert(*s, i, record.StatusCount{Status: e.Event.HTTPStatus})
	}
	(*s)[i].Count++
}
