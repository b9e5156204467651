package record

import "strings"

// The packages that start sub-agents.
const (
	SupiAgent   = "supi-agent"
	SupiReview  = "supi-review"
	PiSubagents = "pi-subagents"
	// ExampleSubagent is the example extension that ships with Pi.
	ExampleSubagent    = "subagent-example"
	TintinwebSubagents = "tintinweb-subagents"
	GotgenesSubagents  = "gotgenes-subagents"
	OhMyPi             = "oh-my-pi"
	// AppendedUsage is any extension that reports a sub-agent in a usage entry.
	AppendedUsage = "append-usage"
)

// NoProvider starts the key of a model that was named without its provider.
const NoProvider = "unknown/"

// A Link is what ties a run to its own session file.
type Link uint8

// The links.
const (
	ByPath   Link = iota // File, if there is one
	ByFolder             // the file is named ID, in the folder named after its parent
	ByName               // the session is named TYPE#TAG, and ID starts with the tag
	ByUsage              // nothing but that the file's requests add up to Usage
)

// AgentTagLength is how much of a run's ID its session's name has.
const AgentTagLength = 8

// SplitAgentName splits a session's name of the form TYPE#TAG. Both are empty for any other.
func SplitAgentName(name string) (kind, tag string) {
	at := strings.LastIndexByte(name, '#')
	if at < 1 || len(name)-at-1 != AgentTagLength || strings.Trim(name[at+1:], "0123456789abcdef") != "" {
		return "", ""
	}
	return name[:at], name[at+1:]
}

// Status is how a session, a runtime or a sub-agent's run stands. It is empty
// when that is not known.
type Status string

// The statuses.
const (
	Completed Status = "completed"
	Failed    Status = "failed"
	Aborted   Status = "aborted"
	Active    Status = "active"
	Stale     Status = "stale"
)

// An AgentRun is one sub-agent's work, as an entry of its parent reports it.
type AgentRun struct {
	Origin string // the package that ran it
	// Key tells a run that several results report. It is empty if only one can.
	Key string
	// First is set if the result is known to be that of the call that started the run.
	First bool
	// Background is set if the run may have begun before the turn that reports it.
	Background bool
	// ID is the package's own name for the run, which need not be unique.
	ID, Label, Model string
	Type             string // the kind of agent, as its package names it
	Link             Link
	Launch           string // the Entry.Launch of the result that started it, if that was an earlier one
	Status           Status
	Reason           string // what was recorded about its end
	File             string // its own session file, as recorded
	Usage            Usage
	HasUsage         bool
	// Answered is set when Model is read from the run's replies, and is not just what was asked for.
	Answered bool
	// Task is the start of what it was told to do. It is not masked, and serves only to know its file.
	Task string
	// Billed is set when the usage on the tool result itself includes Usage.
	Billed bool
	// Calls is the tool calls that the result lists for the run. Unless
	// CallsListed is set, it may have made others.
	Calls       []AgentCall
	CallsListed bool

	// The pipeline sets the rest.

	// Child is the run's own session, when that is being read too.
	Child *Session
	// Repeat is set when an earlier result reported the run's spend.
	Repeat bool
}

// An AgentCall is a sub-agent's tool call, as its parent recorded it.
type AgentCall struct {
	Tool string
	MCP  *MCPRequest // for a call to the proxy tool
	// Succeeded is set when a result that is no error was recorded too.
	Succeeded bool
}

// Charged reports whether the run's spend belongs to the result that holds it.
func (r *AgentRun) Charged() bool { return r.HasUsage && r.Child == nil && !r.Repeat }

// A DebugEvent is one of SuPi's persisted debug events. Its fields are as far
// as they could be read; Valid says whether SuPi's own reader accepts it.
type DebugEvent struct {
	Valid                            bool
	ID, Timestamp                    float64
	Source, Level, Category, Message string
	OperationID, Cwd                 *string
	Data                             string // JSON as written; empty if absent
}

// A Retro is the assessment that a SuPi sub-agent gave of its own run.
type Retro struct {
	// Valid is false for a report that SuPi's collector counts as malformed.
	// Nothing else is set then.
	Valid bool
	// Ref identifies the report across clones, exactly as the collector's does.
	Ref            string
	Source, Status string
	Timestamp      int64
	Text           *string

	RunKey, Caller, BatchID, TaskID, Label, ConversationID, FailureReason *string

	// Usage is that of the assessment, which Pi's total leaves out, and
	// TaskUsage that of the task assessed, which is billed elsewhere.
	Usage, TaskUsage *Usage
}

// A Runtime is one Pi process, as pi-agent-observer lists it.
type Runtime struct {
	File                    string // the saved list
	ID, ParentID, SessionID string
	Name, Cwd               string
	Launcher, Origin        string
	Status                  Status
	Reason                  string
}
