package record

import (
	"bytes"
	"cmp"
	"strings"
)

// Kind is an entry's type. Kinds other than those below are ordinary tree nodes.
type Kind string

// The kinds of entry that Pi writes.
const (
	Message        Kind = "message"
	ModelChange    Kind = "model_change"
	ThinkingChange Kind = "thinking_level_change"
	Compaction     Kind = "compaction"
	BranchSummary  Kind = "branch_summary"
	ContextEdit    Kind = "context_edit"
	UsageEntry     Kind = "usage"
	Custom         Kind = "custom"
	CustomMessage  Kind = "custom_message"
	Label          Kind = "label"
	SessionInfo    Kind = "session_info"
)

// Known reports whether k is one of Pi's own kinds.
func (k Kind) Known() bool {
	switch k {
	case Message, ModelChange, ThinkingChange, Compaction, BranchSummary, ContextEdit,
		UsageEntry, Custom, CustomMessage, Label, SessionInfo:
		return true
	}
	return false
}

// Role is who a message is from. It is empty unless the kind is Message.
type Role string

// The roles that Pi writes.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "toolResult"
	UserBash   Role = "bashExecution"
	Extension  Role = "custom"
)

// The stop reasons that analyses act on.
const (
	StopToolUse = "toolUse"
	StopError   = "error"
	StopAborted = "aborted"
)

// CacheWarm is the Subtype of a usage entry that kept the prompt cache alive.
const CacheWarm = "cache_warm"

// An Entry is one node of a session's tree, as analyses see it. What serves only to
// place and charge it is in decode.Entry, which they cannot import.
//
// The entry, its slices and every Text and JSON in it belong to the pipeline
// and are valid only during the call that receives them. Strings and pointers
// to other structs may be kept.
type Entry struct {
	Session *Session
	Line    int
	Raw     []byte // the entry as written
	Kind    Kind
	Subtype string // the customType of an extension's entry, or the kind of a usage entry
	ID      string
	Time    int64 // when it was appended
	Marks

	// Of a message:

	Role Role
	// Started is the message's own time: when a prompt was submitted or a request began.
	Started  int64
	Duration float64 // ms; valid if Timed
	Timed    bool
	// Blocks is the content in order. A summary, a `!` command and the
	// replacement in a context edit are blocks too.
	Blocks []Block

	// Of a reply, and of whatever else spends or chooses a model:

	// Model is provider/model as requested, and BilledModel is Pi's key for the
	// spend, which prefers the model that answered.
	Model, BilledModel string
	Thinking           string // thinking level
	Stop               string
	Error              Text // why a reply failed
	Usage              Usage
	HasUsage           bool
	// Orchestration is tokens that oh-my-pi's provider spent on a reply outside its context, or nil. Usage has their cost.
	Orchestration *Usage
	// Uncounted is usage in a place that no rule covers. The pipeline leaves it
	// only on an entry that is Counted.
	Uncounted *Usage

	// Of a tool result:

	CallID, Tool string
	IsError      bool // as Pi flagged it; ask CallFailed for the outcome
	Nested       *NestedCalls
	MCP          *MCPRequest
	Loaded       []string // the tools that a search declared
	// Activated is the tools that a search added in a descendant of Pi, which has no system message to say so.
	Activated []string

	// Of a `!` command:

	// ExitCode is valid if Exited. A command that was Cancelled has none.
	ExitCode          int
	Exited, Cancelled bool

	// Of what reports sub-agents:

	Runs []AgentRun // may be kept
	// Pooled is set when Usage is what any of the session's sub-agents spent since the last such entry.
	Pooled bool
	// Launch is set on a result that started sub-agents and reports none of them: to
	// the id under which a later one may, or to an empty string.
	Launch *string

	// Of what changes the context:

	// Prompt is set on a system message, and on a compaction that restates the whole prompt.
	Prompt *PromptChange
	// Snapshot is the whole prompt as a trace or an HTML export saw it. It stands in
	// where there is no system message.
	Snapshot *PromptChange
	// Omit is set on an edit that drops its target, and on a `!!` command.
	Omit bool
	// Clears is set where the context starts afresh with no summary, as after /clear.
	Clears bool

	// Of other kinds:

	Name   Text // of a session_info entry
	Status *LoadStatus
	Debug  *DebugEvent
	Retro  *Retro
	// Event is set on every entry of a trace that stands for one of its events.
	Event *Event
}

// Marks are what the pipeline learns about an entry from those before it.
type Marks struct {
	// Index counts the entries of the file from 0, repeats included.
	Index int
	// Copy is set when an older file, or an earlier line, holds the same entry.
	// Repeat is set as well in the second case: such a line is no part of the
	// conversation at all.
	Copy, Repeat bool
	// Filtered is set outside the selected workspace, dates or model.
	Filtered bool
	// Parent is the Index of the entry's parent, and Target that of a compaction's
	// first kept entry or of an edit's target. Each is NoEntry unless that entry
	// came earlier in the file.
	Parent, Target int32
	// Jump is set when the parent is not the entry before, and NewBranch when
	// that adds a leaf to the tree. Orphan is set, with Jump, when the parent that
	// the entry names is missing: the context starts afresh there.
	Jump, NewBranch, Orphan bool
	// Rejoined is set when that parent was on a damaged line, and the entry before stands in for it.
	Rejoined bool
	// PastLeaf is set after the entry that an export recorded as its leaf.
	PastLeaf bool
	// Setting is that of the entry's branch once the entry is applied, and Before
	// that of its parent. They are never nil, and may be kept.
	Setting, Before *Setting
	// Began is the start of the call that an event starts or ends. It is nil for
	// an end whose start was not seen.
	Began *CallStart
	// Charges is what the entry adds to the total. It is empty unless Counted.
	Charges []Charge
}

// NoEntry stands in for an Index that leads nowhere.
const NoEntry = -1

// A Setting is the model and thinking level in force on a branch. Any of its
// fields is empty if the file does not tell.
type Setting struct {
	// Model is provider/model as requested, and Behind the one that last answered
	// for it, which differs for a router.
	Model, Behind string
	Thinking      string
}

// Counted reports whether the entry belongs in counts and totals.
func (m *Marks) Counted() bool { return !m.Copy && !m.Filtered }

// Position is where the entry starts.
func (e *Entry) Position() Position { return Position{e.Session.File, e.Line} }

// StartsTurn reports whether e is a prompt. A turn runs from one to the next in the file.
func (e *Entry) StartsTurn() bool { return e.Role == User && !e.Repeat }

// CallKey is CallID without the second part that OpenAI's ids have, which an export drops.
func (e *Entry) CallKey() string {
	key, _, _ := strings.Cut(e.CallID, "|")
	return key
}

// Failed reports whether e is a reply that ended in an error or was aborted.
func (e *Entry) Failed() bool { return e.Stop == StopError || e.Stop == StopAborted }

// CallFailed reports whether e is the result of a call that failed. An MCP
// call may tell its failure only in its details.
func (e *Entry) CallFailed() bool {
	return e.Role == ToolResult && (e.IsError || e.MCP != nil && e.MCP.Error != "")
}

// ContextSize is the size that Pi takes a reply to have measured, its output
// included. It is 0 for a reply that failed or counts only its output, and for any other entry.
func (e *Entry) ContextSize() int64 {
	if e.Role != Assistant || e.Failed() || e.Usage.Prompt() == 0 && e.Usage.Reported <= e.Usage.Output {
		return 0
	}
	if e.Usage.InputHoldsCache {
		return e.Usage.Sent() + e.Usage.Output
	}
	return cmp.Or(e.Usage.Reported, e.Usage.Tokens())
}

// Recorded is all that the entry itself records as spent.
func (e *Entry) Recorded() Usage {
	u := e.Usage
	if e.Orchestration != nil {
		u.Add(e.Orchestration)
	}
	return u
}

// Latency is how long a reply took in ms, if the file tells.
func (e *Entry) Latency() (float64, bool) {
	if e.Timed {
		return e.Duration, true
	}
	if e.Started == 0 || e.Time < e.Started {
		return 0, false
	}
	return float64(e.Time - e.Started), true
}

// BlockKind is the type of a piece of content.
type BlockKind uint8

// The kinds of content.
const (
	TextBlock BlockKind = iota
	ThinkingBlock
	ImageBlock
	CallBlock
	CommandBlock // a `!` command; its output follows as a TextBlock
)

// A Block is one piece of a message's content.
type Block struct {
	Kind   BlockKind
	Action Action // of a call
	// Evicted is set when text was moved out of the file after it was sent. A notice
	// stands in its place, and Units is the size that it had.
	Evicted bool
	// Text is, for a call, its subject: the path, command or query among its arguments.
	Text Text

	CallID, Tool string
	Args         Arguments
	MCP          *MCPRequest // for a call to the proxy tool or a wrapper
}

// Hollow reports whether the file holds no more of the block than its size. That is
// so of any image, of evicted text, and of what a metadata export removed, which is read as blanks.
func (b *Block) Hollow() bool {
	if b.Evicted {
		return true
	}
	if b.Kind == CallBlock {
		return bytes.HasPrefix(b.Args.Raw, []byte("{} "))
	}
	return b.Kind == ImageBlock || b.Text.Units > 0 && len(bytes.TrimLeft(b.Text.Raw, " ")) == 0
}
