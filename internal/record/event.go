package record

// TraceEvent is the kind of an entry that only carries an Event. An event that
// stands for a session entry, such as the end of a message, has that entry's kind.
const TraceEvent Kind = "event"

// The categories of event.
const (
	SessionEvents  = "session"
	AgentEvents    = "agent"
	PromptEvents   = "prompt"
	ToolEvents     = "tool"
	ProviderEvents = "provider"
)

// The types of event that start and end a tool call.
const (
	CallStarted = "tool_execution_start"
	CallEnded   = "tool_execution_end"
)

// A CallStart is the event at which a tool call began.
type CallStart struct {
	Line int
	Time int64
}

// An Event is one step of a trace. Payload is valid only as long as its Entry.
type Event struct {
	// NamesTarget is set when the entry names another as its target, though the trace may not tell which that is.
	NamesTarget bool
	// TokensAfter is Pi's estimate of the context that a compaction left, or 0.
	TokensAfter int64

	// Tools is what a request to the provider declares.
	Tools []ToolDecl

	// ID is the same in every file that has the event. It is empty in a stream.
	ID             string
	Time           int64
	Category, Type string
	// Summary is the stored one, if the format has any. It may quote the conversation.
	Summary string
	// Payload is JSON as written, and PayloadBytes its size once compact. It is
	// not safe to show: it can hold secrets and HTTP header values.
	Payload      []byte
	PayloadBytes int
	Origin       Origin

	// Run and Turn are nil where the event does not state them.
	Run, Turn *int
	Role      Role   // of the message that it is about
	Delta     string // the kind of a message_update, such as text_delta

	CallID, ParentCallID, Tool string
	IsError                    bool
	Duration                   float64 // ms; valid if Timed
	Timed                      bool
	HTTPStatus                 int
}

// Unfinished reports whether the payload holds a reply or a result only as far as it had come.
func (e *Event) Unfinished(format Traits) bool {
	ofReply := e.Type == "message_update" || e.Type == "message_start" && e.Role == Assistant
	return ofReply && !format.LateReplies || e.Type == "tool_execution_update"
}

// An Origin is the Herdr pane that an event came from. Any part may be empty.
type Origin struct {
	Workspace, Tab, Pane string
}
