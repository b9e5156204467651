package record

import (
	"cmp"
	"slices"
)

// The Subtypes of the usage entry that holds all of a debug export's replies.
const (
	ReplyTotal        = "reply_total"
	RoundedReplyTotal = "reply_total_rounded" // its cost has as few as two decimals
)

// UnknownModel is the key for spend whose model was not recorded.
const UnknownModel = "unknown"

// A Summary is all that a debug export says besides its events and its spend. Its
// counts stand in for entries that the file does not have; a nil one was not recorded.
type Summary struct {
	Observed
	Messages, FailedResults *int
	Roles                   []RoleCount // may leave some messages out
	// Calls and MCPCalls include nested calls.
	Calls, MCPCalls *CallCount

	// Traced is set when the export has events, which then have its calls.
	Traced bool
	// Counted is false if another file has what the counts stand for, or a filter leaves them out.
	Counted bool
}

// A RoleCount is how many messages had one role.
type RoleCount struct {
	Role  Role
	Count int
}

// A CallCount is a number of calls, and how many of them failed.
type CallCount struct{ Calls, Failed int64 }

// Merge takes what a later line says. Exports joined into one file restate their summary, and the last stands.
func (s *Summary) Merge(part *Summary) {
	if m, old := part.MCP, s.MCP; m != nil && old != nil { // Markdown spreads it over three lines
		m.Registered, m.Declared = cmp.Or(m.Registered, old.Registered), cmp.Or(m.Declared, old.Declared)
		m.Callable, m.Hidden = cmp.Or(m.Callable, old.Callable), cmp.Or(m.Hidden, old.Hidden)
		if m.Registrations == nil {
			m.Registrations = old.Registrations
		}
	}
	s.Trace, s.Provider, s.MCP = cmp.Or(part.Trace, s.Trace), cmp.Or(part.Provider, s.Provider), cmp.Or(part.MCP, s.MCP)
	s.Resources, s.Context = cmp.Or(part.Resources, s.Resources), cmp.Or(part.Context, s.Context)
	s.Messages, s.FailedResults = cmp.Or(part.Messages, s.Messages), cmp.Or(part.FailedResults, s.FailedResults)
	s.Calls, s.MCPCalls = cmp.Or(part.Calls, s.Calls), cmp.Or(part.MCPCalls, s.MCPCalls)
	if part.Roles != nil {
		s.Roles = part.Roles
	}
}

// Observed is what a debug export says about the live process, which no session
// file records. It reaches JSON as it is. A nil field is one that the export
// does not have.
type Observed struct {
	Trace     *TraceState     `json:"trace"`
	Provider  *ProviderCounts `json:"provider"`
	MCP       *MCPInventory   `json:"mcp"`
	Resources *Inventory      `json:"resources"`
	Context   *ContextSummary `json:"context"`
}

// TraceState is the state of the extension's ring of events.
type TraceState struct {
	Enabled  *bool  `json:"enabled"`
	Recorded *int64 `json:"recorded"`
	Dropped  *int64 `json:"dropped"`
	// InternalErrors counts the extension's own failures.
	InternalErrors *int64 `json:"internalErrors"`
}

// ProviderCounts covers the whole process, whether or not tracing was on, unless FromEvents.
type ProviderCounts struct {
	// Statuses counts responses by HTTP status, in ascending order.
	Statuses          []StatusCount `json:"statuses"`
	FailedCompactions *int64        `json:"failedCompactions"`
	// FromEvents is set when Statuses counts only the events that the file holds.
	FromEvents bool `json:"fromEvents"`
}

// A StatusCount is how many responses had one HTTP status.
type StatusCount struct {
	Status int   `json:"status"`
	Count  int64 `json:"count"`
}

// AddStatus adds n responses to counts, which are in ascending order of status.
func AddStatus(counts []StatusCount, status int, n int64) []StatusCount {
	i, found := slices.BinarySearchFunc(counts, status, func(c StatusCount, status int) int { return cmp.Compare(c.Status, status) })
	if !found {
		counts = slices.Insert(counts, i, StatusCount{Status: status})
	}
	counts[i].Count += n
	return counts
}

// MCPInventory counts MCP tools by how the model could reach them, and their calls.
type MCPInventory struct {
	Registered *int64 `json:"registered"`
	Declared   *int64 `json:"declared"`
	Callable   *int64 `json:"callable"`
	Hidden     *int64 `json:"hidden"`
	// UnknownExposure counts tools whose exposure the extension did not recognise.
	UnknownExposure *int64 `json:"unknownExposure"`
	// Unresolved names tools whose server it could not tell.
	Unresolved []string `json:"unresolved"`
	// Registrations is the servers that extensions added.
	Registrations []Registration `json:"registrations"`

	Calls         *int64 `json:"calls"`
	Errors        *int64 `json:"errors"`
	MaxConcurrent *int64 `json:"maxConcurrent"`
	// Unpaired counts calls that ended without having been seen to start.
	Unpaired *int64 `json:"unpaired"`
}

// A Registration is an MCP server and the extension that registered it.
type Registration struct {
	Server    string `json:"server"`
	Extension string `json:"extension" null:"zero"`
}

// Inventory is what the process had loaded. Only the Markdown variant has the
// lists, and at most 50 of each.
type Inventory struct {
	ToolCount    *int64 `json:"toolCount"`
	ActiveCount  *int64 `json:"activeCount"`
	CommandCount *int64 `json:"commandCount"`
	SkillCount   *int64 `json:"skillCount"`

	Tools    []Loaded `json:"tools"`
	Commands []Loaded `json:"commands"`
	Skills   []Loaded `json:"skills"`
}

// Loaded is a tool, command, skill or memory file, and the path it came from.
type Loaded struct {
	Name   string `json:"name"`
	Source string `json:"source" null:"zero"`
	Active *bool  `json:"active"` // of a tool: whether it was declared
}

// ContextSummary is the shape of the context at the time of the export.
type ContextSummary struct {
	Model         *string  `json:"model"`
	Thinking      *string  `json:"thinkingLevel"`
	Messages      *int64   `json:"messages"`
	MessageBytes  *int64   `json:"messageBytes"`
	SelectedTools []string `json:"selectedTools"`
	MemoryFiles   []Loaded `json:"memoryFiles"`
}
