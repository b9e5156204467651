package cli

const defaultCommand = "overview"

type command struct {
	name, group, summary string
	runner               runner
}

// commands lists every command, in the order of the help.
func commands() []command {
	const common, spend = "Start here:", "Spend:"
	return []command{
		{defaultCommand, common, "Show the last 30 days at a glance (the default)", new(overviewCmd)},
		{"stats", common, "Sum up a session: spend, messages, tools, time", new(statsCmd)},
		{"why", common, "Trace spend to its causes and say what to change", new(whyCmd)},
		{"whatif", common, "Replay your history under other settings, or find the best", new(whatifCmd)},
		{"context", common, "Show what fills the context window", new(contextCmd)},
		{"doctor", common, "Check for trouble and say what to do about it", new(doctorCmd)},
		{"report", common, "Write one HTML file to explore a session or a history", new(reportCmd)},
		{"search", common, "Find text, failures or a file's edits in your history", new(searchCmd)},
		{"show", common, "Read a session turn by turn, or open a place in it", new(showCmd)},
		{"status", spend, "Sum up a live session in one line, for a footer", new(statusCmd)},
		{"sessions", spend, "List sessions with the spend that each owns", new(sessionsCmd)},
		{"tree", spend, "Show who started what: forks, children, sub-agents", new(treeCmd)},
		{"usage", spend, "Add up spend by day, model, workspace and more", new(usageCmd)},
		{"resources", "Prompt:", "List tools, skills and memory files, or the prompt", new(resourcesCmd)},
		{"cache", "Prompt:", "Explain prompt cache misses and what they cost", new(cacheCmd)},
		{"tools", "Health:", "Count tool calls, their failures and their time", new(toolsCmd)},
		{"mcp", "Health:", "Show how MCP servers and their tools were used", new(mcpCmd)},
		{"timeline", "Health:", "List the events of a session or a trace in order", new(timelineCmd)},
		{"traces", "Health:", "List saved traces and debug exports", new(tracesCmd)},
		{"check", "CI:", "Gate a run on a golden file or on budgets", new(checkCmd)},
		{"diff", "CI:", "Compare two runs, or say why spend changed since a date", new(diffCmd)},
		{"retros", "Agents:", "Collect what sub-agents said about their own runs", new(retrosCmd)},
		{"events", "Agents:", "List the debug events that SuPi stored", new(eventsCmd)},
		{"export", "Sharing:", "Write a copy that is fit to share, without secrets", new(exportCmd)},
		{"facts", "Sharing:", "Write requests, calls or sessions as rows for a database", new(factsCmd)},
		{"completion", "Setup:", "Print the script for Tab completion in a shell", new(completionCmd)},
	}
}
