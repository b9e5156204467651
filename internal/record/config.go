package record

// A Config is what Pi's files say in one workspace, as far as a step of advice depends on it.
type Config struct {
	// Settings are those of one file: the project's if it is trusted, or with no workspace the
	// global one. Each is JSON, by its keys joined with dots.
	Settings     map[string]string
	SettingsFile string
	// Servers are the MCP servers in force, global ones included.
	Servers []ServerEntry
	// Adapter is set if pi-mcp-adapter is installed, which then connects to them in place of Pi.
	Adapter bool
}

// A ServerEntry is an MCP server as it is configured.
type ServerEntry struct {
	Name string
	// File has the last word on whether it is on. It is empty for the agent directory's mcp.json.
	File string
	Off  bool
}

// compactionRoom is the tokens that a threshold must leave above those that a compaction keeps:
// for the prompt, the tools, a summary and a little work.
const compactionRoom = 10_000

// LeastThreshold is the lowest at which Pi gets work done between compactions, in tokens.
func (p Policy) LeastThreshold() int64 { return p.KeepRecent + compactionRoom }
