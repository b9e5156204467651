package window

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// ContextResult is what the model saw at one entry. Sizes other than PiTokens
// and a measured Total are estimates by Tokenizer.
type ContextResult struct {
	File  string  `json:"file"`
	Entry *string `json:"entryId"` // the id of the leaf
	Line  *int    `json:"line"`
	Model *string `json:"model"`

	// PiTokens is Pi's own figure, which it does not know right after a compaction.
	PiTokens *int64 `json:"piTokens"`
	// Total is the larger of that and the sum of the categories, in which messages
	// are scaled down to fit a measured size. Estimated says that there is none.
	Total     int64 `json:"total"`
	Estimated bool  `json:"estimated"`
	// Pruned is nil unless the measured sizes show that results are no longer sent.
	Pruned *Pruned `json:"pruned"`

	Window       *int64        `json:"window"`
	WindowSource *string       `json:"windowSource"`
	Used         *float64      `json:"used"` // Total of Window; it can pass 1
	Health       analyze.Level `json:"health"`

	// PromptRecorded is false when the session holds no prompt or tools. Their
	// categories are then nil, and their share is in Unattributed.
	PromptRecorded bool           `json:"promptRecorded"`
	Categories     []CategorySize `json:"categories"`
	Unattributed   int64          `json:"unattributed"`
	Free           *int64         `json:"free"`
	// Buffer is nil when automatic compaction is off.
	Buffer *int64 `json:"buffer"`
	// OnDemand names the MCP servers that are offered but have no tool declared.
	OnDemand []string `json:"mcpOnDemand"`

	Tokenizer        string  `json:"tokenizer"`
	TokenizerFailure *string `json:"tokenizerFailure"`

	Sections []SectionSize `json:"sections"`
	// Tools has every declared tool, MCP ones too, costliest first.
	Tools  []ToolSize  `json:"tools"`
	Memory []NamedSize `json:"memoryFiles"`
	Skills []NamedSize `json:"skills"`
	// MessageParts splits the Messages category and adds up to it.
	MessageParts []PartSize     `json:"messageParts"`
	Largest      []analyze.Item `json:"largest"`

	// Messages and Growth are empty unless they were asked for.
	Messages []MessageSize `json:"messages"`
	Growth   *GrowthResult `json:"growth"`
}

// Pruned is an estimate of what has left the context with no entry to say so. It is in no size or list.
type Pruned struct {
	// Results counts those of which most has left. Tokens includes parts of others.
	Results int   `json:"results"`
	Tokens  int64 `json:"tokens"`
	// Line is that of the first reply to measure the loss.
	Line int `json:"line"`
}

// CategorySize is the size of one category of content.
type CategorySize struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Tokens *int64 `json:"tokens"`
}

// NamedSize is the size of a tool's schema, a memory file or a skill.
type NamedSize struct {
	Name   string `json:"name"`
	Tokens int64  `json:"tokens"`
}

// ToolSize is the size of a declared tool's schema.
type ToolSize struct {
	NamedSize
	// Sent is false for a schema that codemode keeps out of requests. It is in no total.
	Sent bool `json:"sent"`
	MCP  bool `json:"-"`
}

// SectionSize is the size of a prompt section, and the id of its category.
type SectionSize struct {
	NamedSize
	Category string `json:"category"`
	// ServerTokens is the part that lists MCP servers, in the codemode section. It
	// stays in the section's category, so that the categories equal those of /context.
	ServerTokens int64 `json:"mcpServerTokens"`
}

// PartSize is the size of one kind of content. Name is set for tool results.
type PartSize struct {
	Kind   analyze.ItemKind `json:"kind"`
	Name   string           `json:"name" null:"zero"`
	Tokens int64            `json:"tokens"`
}

// MessageSize is the size of one message in the context.
type MessageSize struct {
	Line int     `json:"line"`
	ID   *string `json:"entryId"`
	// Role is Pi's: user, assistant, toolResult, bashExecution, custom,
	// compactionSummary or branchSummary.
	Role   string `json:"role"`
	Name   string `json:"name" null:"zero"` // the tool or extension
	Tokens int64  `json:"tokens"`
	Edited bool   `json:"edited"`
	// Preview is masked, and nil unless it was asked for.
	Preview *string `json:"preview"`

	order int
}

// ContextLimits is what a session does not record about its model.
type ContextLimits struct {
	Window       int64 // 0 if unknown
	WindowSource string
	Reserve      int64
	AutoCompact  bool
	Categories   []record.Category
}

// UnsizedContext stands in for a ContextResult when the input has no sizes.
type UnsizedContext struct {
	File      string `json:"file"`
	Estimated bool   `json:"estimated"`
	// ContextResult is always nil: it gives the JSON the other keys, as unknown.
	*ContextResult
}
