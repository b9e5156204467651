package cli

const defaultCommand = "overview"

// startGroup holds the commands that answer most questions. The help gives the others by name.
const startGroup = "Start here:"

type command struct {
	name, group, summary string
	runner               runner
}

// commands lists every command, in the order of the help.
func commands() []command {
	const (
		spend      = "Spend:"
		read       = "Read a session:"
		extensions = "Tools and extensions:"
		share      = "Compare and share:"
		setup      = "Setup:"
	)
	return []command{
		{defaultCommand, startGroup, "Show the last 30 days at a glance (the default)", new(overviewCmd)},
		{"browse", startGroup, "Walk from a month's spend to a single call, by keys", new(browseCmd)},
		{"usage", startGroup, "Add up spend by day, model, workspace and more", new(usageCmd)},
		{"why", startGroup, "Trace spend to its causes and say what to change", new(whyCmd)},
		{"whatif", startGroup, "Replay your history under other settings, or find the best", new(whatifCmd)},
		{"search", startGroup, "Find text, failures or a file's edits in your history", new(searchCmd)},
		{"review", startGroup, "Show where a session went wrong, and what it changed", new(reviewCmd)},
		{"doctor", startGroup, "Check for trouble and say what to do about it", new(doctorCmd)},
		{"report", startGroup, "Write one HTML file to explore a session or a history", new(reportCmd)},
		{"stats", spend, "Sum up a session: spend, messages, tools, time", new(statsCmd)},
		{"sessions", spend, "List sessions with the spend that each owns", new(sessionsCmd)},
		{"tree", spend, "Show who started what: forks, children, sub-agents", new(treeCmd)},
		{"cache", spend, "Explain prompt cache misses and what they cost", new(cacheCmd)},
		{"limits", spend, "Show when a plan's limit was hit, and what used it up", new(limitsCmd)},
		{"status", spend, "Sum up a live session in one line, for a footer", new(statusCmd)},
		{"show", read, "Read a session turn by turn, or open a place in it", new(showCmd)},
		{"context", read, "Show what fills the context window", new(contextCmd)},
		{"resources", read, "List tools, skills and memory files, or the prompt", new(resourcesCmd)},
		{"timeline", read, "List the events of a session or a trace in order", new(timelineCmd)},
		{"tools", extensions, "Count tool calls, their failures and their time", new(toolsCmd)},
		{"mcp", extensions, "Show how MCP servers and their tools were used", new(mcpCmd)},
		{"traces", extensions, "List saved traces and debug exports", new(tracesCmd)},
		{"events", extensions, "List the debug events that the SuPi extensions stored", new(eventsCmd)},
		{"retros", extensions, "Collect what sub-agents said about their own runs", new(retrosCmd)},
		{"diff", share, "Compare two runs, or say why spend changed since a date", new(diffCmd)},
		{"check", share, "Gate a run on a golden file or on budgets", new(checkCmd)},
		{"export", share, "Write a copy that is fit to share, without secrets", new(exportCmd)},
		{"facts", share, "Write requests, calls or sessions as rows for a database", new(factsCmd)},
		{"completion", setup, "Print the script for Tab completion in a shell", new(completionCmd)},
	}
}
