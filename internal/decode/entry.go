package decode

import "piscope/internal/record"

// An Entry is a record.Entry with what the pipeline needs to place it in its file and
// to charge it. The pipeline turns that into marks and charges, and hands on only the record.
type Entry struct {
	record.Entry

	ParentID string
	// EventID is the id that the session file gives the entry of a trace, where the event tells it.
	// Most do not, so such an entry has no ID, and a trace is one chain in file order.
	EventID string
	// Ref is the id of a compaction's first kept entry, or of an edit's target.
	// Version 1 has RefIndex instead: a position among the lines that Pi can parse.
	Ref      string
	RefIndex int
	// Aside is set on a record with no id among entries that have them. The next
	// entry names the one before it as its parent.
	Aside bool

	Response uint64 // a hash of the provider's id for a reply, or 0
	// Revision is set on an entry that restates the usage of the reply at Ref.
	Revision *Revision

	// The rest is said of the whole session.

	Window *Window
	// AgentType is set on the entry in which a sub-agent says what kind it is.
	AgentType string
	// Summary is the part that this line of a debug export holds.
	Summary *record.Summary
}

// A Revision is a later figure for a reply's usage.
type Revision struct {
	Total record.Usage
	// Children is set when what it adds was spent by the reply's sub-agents.
	Children bool
}

// A Window is the context window that an extension or a trace saw for a model.
type Window struct {
	ModelID string // without its provider
	Tokens  int64
}
