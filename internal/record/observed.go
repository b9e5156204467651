package record

import "cmp"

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

// Merge takes the parts that other has.
func (o *Observed) Merge(other *Observed) {
	o.Trace, o.Provider = cmp.Or(other.Trace, o.Trace), cmp.Or(other.Provider, o.Provider)
	o.MCP, o.Resources, o.Context = cmp.Or(other.MCP, o.MCP), cmp.Or(other.Resources, o.Resources), cmp.Or(other.Context, o.Context)
}
