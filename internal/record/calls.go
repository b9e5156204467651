package record

// CallStatus is how a tool call ended.
type CallStatus string

// The statuses, spelled as Pi spells those of nested calls.
const (
	CallOK         CallStatus = "ok"
	CallError      CallStatus = "error"
	CallUnfinished CallStatus = "unfinished"
)

// ProxyTool is the one tool through which pi-mcp-adapter reaches every server.
const ProxyTool = "mcp"

// NestedCalls is what a script called, as its own result lists it.
type NestedCalls struct {
	Calls []NestedCall
	// Complete is false when Pi left out calls or arguments, or a call was still running.
	Complete bool
}

// A NestedCall is a call made by another call. It has no result of its own.
type NestedCall struct {
	ID, Tool string
	Subject  string
	Status   CallStatus
	Duration float64 // ms; valid if Timed
	Timed    bool
	Error    string
	MCP      *MCPRequest // for a call to the proxy tool
}

// An MCPRequest is what a call's arguments or a result's details say about the
// server behind it. Any field may be empty.
type MCPRequest struct {
	Server, Tool string // in the server's own spelling
	// Mode is the kind of request to the proxy tool: "call", "status", "search"...
	Mode string
	// Error is the proxy tool's code for a failure, which it does not flag as one.
	Error string
}
