package analyze

import (
	"slices"
	"strings"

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
	if s.Format == record.DebugExport && !s.OutOfScope {
		x := Export{File: s.File, Observed: a.current}
		commands := orZero(x.Resources).Commands
		if i := slices.IndexFunc(commands, func(c record.Loaded) bool { return c.Name == "mcp" }); i >= 0 {
			x.MCPCommand = &commands[i].Source
		}
		a.List = append(a.List, x)
	}
	a.current = record.Observed{}
}

// UnsizedContext stands in for a ContextResult when the input has no sizes.
type UnsizedContext struct {
	File         string         `json:"file"`
	PiTokens     *int64         `json:"piTokens"`
	Total        *int64         `json:"total"`
	Estimated    bool           `json:"estimated"`
	Window       *int64         `json:"window"`
	Unattributed *int64         `json:"unattributed"`
	Free         *int64         `json:"free"`
	Buffer       *int64         `json:"buffer"`
	Categories   []CategorySize `json:"categories"`
	Sections     []SectionSize  `json:"sections"`
	Tools        []NamedSize    `json:"tools"`
}

// observed judges what only a debug export can tell.
func (d diagnosis) observed() []Finding {
	var found []Finding
	for _, x := range d.Exports {
		for _, f := range slices.Concat(d.observedProcess(x), d.observedMCP(x)) {
			found = append(found, f.at(record.Position{File: x.File}))
		}
	}
	return found
}

func (d diagnosis) observedProcess(x Export) []Finding {
	var found []Finding
	trace, provider := orZero(x.Trace), orZero(x.Provider)
	if trace.Enabled != nil && !*trace.Enabled {
		found = append(found, finding("tracing", Info, "Tracing was off, so the export may lack events.").
			advise("Run /debug trace on before the work, and export again."))
	}
	if n := orZero(trace.InternalErrors); n > 0 {
		found = append(found, finding("debug-errors", Warn, "The debug extension met %s of its own.", d.say.Plural(n, "error")).
			advise("Its figures may be incomplete; compare them with the session file's."))
	}
	var refused []string
	for _, s := range provider.Statuses {
		if s.Status >= 400 {
			refused = append(refused, d.say.Count(s.Count)+" × "+d.say.Count(int64(s.Status)))
		}
	}
	if len(refused) > 0 {
		found = append(found, finding("http", Info, "The provider turned down requests: %s.", strings.Join(refused, ", ")).
			see(d.say.Command("timeline", nil)+" --category provider"))
	}
	if n := orZero(provider.FailedCompactions); n > 0 {
		found = append(found, finding("compaction", Warn, "%s failed.", d.say.Plural(n, "compaction")).
			advise("Run /compact by hand to see the reason."))
	}
	return found
}

func (d diagnosis) observedMCP(x Export) []Finding {
	if x.MCP == nil {
		return []Finding{finding("mcp-inventory", Unknown, "The export has no list of MCP tools.").advise("Run /mcp in Pi.")}
	}
	var found []Finding
	more := d.say.Command("mcp", nil)
	note := func(check string, n int64, noun, what string) {
		if n > 0 {
			found = append(found, finding(check, Info, "%s %s.", d.say.Plural(n, noun), what).see(more))
		}
	}
	note("mcp-hidden", orZero(x.MCP.Hidden), "MCP tool", "hidden from the model")
	note("mcp-exposure", orZero(x.MCP.UnknownExposure), "MCP tool", "with an exposure that was not recognised")
	note("mcp-registered", int64(len(x.MCP.Registrations)), "MCP server", "registered by extensions")
	note("mcp-unpaired", orZero(x.MCP.Unpaired), "MCP call", "ended with no start on record")
	if len(x.MCP.Unresolved) > 0 {
		found = append(found, finding("mcp-inventory", Warn, "The extension could not tell the server of %s.", d.list(x.MCP.Unresolved)).see(more))
	}
	switch {
	case x.MCPCommand == nil:
		return append(found, finding("mcp-command", Unknown, "The export does not say what provides /mcp.").
			advise("The Markdown export lists commands: /debug export markdown."))
	case strings.HasPrefix(*x.MCPCommand, "builtin:"):
		return append(found, finding("mcp-command", OK, "/mcp is Pi's own."))
	}
	return append(found, finding("mcp-command", Info, "/mcp is provided by %s.", *x.MCPCommand).
		advise("Servers that this extension runs are not in the counts of Pi's own MCP tools."))
}
