package record

import "cmp"

// CallStatus is how a tool call ended.
type CallStatus string

// The statuses, spelled as Pi spells those of nested calls.
const (
	CallOK         CallStatus = "ok"
	CallError      CallStatus = "error"
	CallUnfinished CallStatus = "unfinished"
)

// NestedCalls is what a script called, as its own result lists it.
type NestedCalls struct {
	Calls []NestedCall
	// Complete is false when Pi left out calls or arguments, or a call was still running.
	Complete bool
}

// A NestedCall is a call made by another call. It has no result of its own.
type NestedCall struct {
	ID, Tool string
	Action   Action
	Args     Arguments // valid only as long as its entry
	Subject  string
	Status   CallStatus
	Duration float64 // ms; valid if Timed
	Timed    bool
	Error    string
	MCP      *MCPRequest // for a proxied call
}

// An MCPRequest is what a call's arguments or a result's details say about the
// server behind it. Any field may be empty.
type MCPRequest struct {
	Server, Tool string // in the server's own spelling
	// Mode is ProxiedCall, or another kind of request to the proxy tool: "status", "search"...
	Mode string
	// Alias is a name by which other calls may ask for the same tool.
	Alias string
	// Error is the code of a failure, which the result may not flag as one.
	Error string
}

const (
	// ProxiedCall is the Mode of a call that a proxy, wrapper or script passed on to a server's tool.
	ProxiedCall = "call"
	// ToolFailed is the Error of a call that reached its tool.
	ToolFailed = "tool_error"
)

// Proxied reports whether r, and not the name that was called, tells the tool. r may be nil.
func (r *MCPRequest) Proxied() bool { return r != nil && r.Mode == ProxiedCall }

// Merge completes what a result says with what its call asked. Either may be nil.
func (r *MCPRequest) Merge(asked *MCPRequest) *MCPRequest {
	if r == nil || asked == nil {
		return cmp.Or(r, asked)
	}
	both := *r
	both.Server, both.Tool, both.Mode = cmp.Or(r.Server, asked.Server), cmp.Or(r.Tool, asked.Tool), cmp.Or(r.Mode, asked.Mode)
	return &both
}
