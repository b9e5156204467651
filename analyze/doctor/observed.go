package doctor

import (
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
)

// observed judges what only a trace can tell.
func (d diagnosis) observed() []Finding {
	found := d.refusals(d.Statuses)
	for _, x := range d.Exports {
		for _, f := range slices.Concat(d.observedProcess(x), d.observedMCP(x)) {
			found = append(found, f.at(record.Position{File: x.File}))
		}
	}
	return found
}

func (d diagnosis) observedProcess(x analyze.Export) []Finding {
	var found []Finding
	trace, provider := analyze.OrZero(x.Trace), analyze.OrZero(x.Provider)
	if trace.Enabled != nil && !*trace.Enabled {
		found = append(found, finding("tracing", analyze.Info, "Tracing was off, so the export may lack events.").
			advise("Run /debug trace on before the work, and export again."))
	}
	if n := analyze.OrZero(trace.InternalErrors); n > 0 {
		found = append(found, finding("debug-errors", analyze.Warn, "The debug extension met %s of its own.", d.say.Plural(n, "error")).
			advise("Its figures may be incomplete; compare them with the session file's."))
	}
	found = append(found, d.refusals(provider.Statuses)...)
	if n := analyze.OrZero(provider.FailedCompactions); n > 0 {
		found = append(found, finding("compaction", analyze.Warn, "%s failed.", d.say.Plural(n, "compaction")).
			advise("Run /compact by hand to see the reason."))
	}
	return found
}

func (d diagnosis) refusals(statuses []record.StatusCount) []Finding {
	var refused []string
	for _, s := range statuses {
		if s.Status >= 400 {
			refused = append(refused, d.say.Count(s.Count)+" × "+d.say.Count(int64(s.Status)))
		}
	}
	if len(refused) == 0 {
		return nil
	}
	return []Finding{finding("http", analyze.Info, "The provider turned down requests: %s.", strings.Join(refused, ", ")).
		see(d.say.Command("timeline", nil) + " --category provider")}
}

func (d diagnosis) observedMCP(x analyze.Export) []Finding {
	if x.MCP == nil {
		return []Finding{finding("mcp-inventory", analyze.Unknown, "The export has no list of MCP tools.").advise("Run /mcp in Pi.")}
	}
	var found []Finding
	more := d.say.Command("mcp", nil)
	note := func(check string, n int64, noun, what string) {
		if n > 0 {
			found = append(found, finding(check, analyze.Info, "%s %s.", d.say.Plural(n, noun), what).see(more))
		}
	}
	note("mcp-hidden", analyze.OrZero(x.MCP.Hidden), "MCP tool", "hidden from the model")
	note("mcp-exposure", analyze.OrZero(x.MCP.UnknownExposure), "MCP tool", "with an exposure that was not recognised")
	note("mcp-registered", int64(len(x.MCP.Registrations)), "MCP server", "registered by extensions")
	note("mcp-unpaired", analyze.OrZero(x.MCP.Unpaired), "MCP call", "ended with no start on record")
	if len(x.MCP.Unresolved) > 0 {
		found = append(found, finding("mcp-inventory", analyze.Warn, "The extension could not tell the server of %s.", d.list(x.MCP.Unresolved)).see(more))
	}
	switch {
	case x.MCPCommand == nil:
		return append(found, finding("mcp-command", analyze.Unknown, "The export does not say what provides /mcp.").
			advise("The Markdown export lists commands: /debug export markdown."))
	case strings.HasPrefix(*x.MCPCommand, "builtin:"):
		return append(found, finding("mcp-command", analyze.OK, "/mcp is Pi's own."))
	}
	return append(found, finding("mcp-command", analyze.Info, "/mcp is provided by %s.", *x.MCPCommand).
		advise("Servers that this extension runs are not in the counts of Pi's own MCP tools."))
}
