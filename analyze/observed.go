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

// Exports gathers the debug exports among the input.
type Exports struct {
	List    []Export
	current record.Observed
}

// Add follows one entry.
func (a *Exports) Add(e *record.Entry) {
	if e.Observed != nil {
		a.current.Merge(e.Observed)
	}
}

// End closes a file.
func (a *Exports) End(s *record.Session) {
	if s.TotalsOnly && !s.OutOfScope {
		x := Export{File: s.File, Observed: a.current}
		commands := OrZero(x.Resources).Commands
		if i := slices.IndexFunc(commands, func(c record.Loaded) bool { return c.Name == "mcp" }); i >= 0 {
			x.MCPCommand = &commands[i].Source
		}
		a.List = append(a.List, x)
	}
	a.current = record.Observed{}
}
