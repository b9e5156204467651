package analyze

import (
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

// ExportsOf lists the debug exports among sessions that have been read.
func ExportsOf(sessions []*record.Session) (list []Export) {
	for _, s := range sessions {
		if s.Summary == nil || s.OutOfScope {
			continue
		}
		x := Export{File: s.File, Observed: s.Summary.Observed}
		commands := OrZero(x.Resources).Commands
		if i := slices.IndexFunc(commands, func(c record.Loaded) bool { return c.Name == "mcp" }); i >= 0 {
			x.MCPCommand = &commands[i].Source
		}
		list = append(list, x)
	}
	return list
}

// Statuses counts the responses among a trace's events by HTTP status, in ascending order.
type Statuses []record.StatusCount

// Add counts an entry once, unless it is from a debug export, which has a count of its own.
func (s *Statuses) Add(e *record.Entry) {
	if e.Event != nil && e.Event.HTTPStatus != 0 && e.Counted() && !e.Session.TotalsOnly {
		*s = record.AddStatus(*s, e.Event.HTTPStatus, 1)
	}
}
