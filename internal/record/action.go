package record

import (
	"bytes"
	"strings"
)

// An Action is what a call does, whichever program or extension has the tool.
type Action uint8

// The actions.
const (
	OtherAction Action = iota
	Read               // returns a file's content
	Search             // returns the lines of files that match
	Find               // returns the names of files that match
	List               // returns the names in a folder
	Edit               // changes parts of files
	Write              // gives a file all of its content
	Shell              // runs a command
	Delegate           // starts a sub-agent
)

// ChangesFiles reports whether a is an edit or a write.
func (a Action) ChangesFiles() bool { return a == Edit || a == Write }

// Arguments are a call's arguments as written. They cost nothing until Input is asked for.
type Arguments struct {
	JSON
	// Decode comes from the decoder. It may be nil if there are no arguments.
	Decode func(json string) Input
	// OnlyPath does too. It gives the path of an edit or a write that can name no other, and otherwise nothing.
	OnlyPath func(json []byte) []string
}

// Paths is Input().Paths, which for most edits and writes it finds without decoding their text.
func (a Arguments) Paths() []string {
	if a.OnlyPath != nil {
		if paths := a.OnlyPath(a.Raw); paths != nil {
			return paths
		}
	}
	return a.Input().Paths
}

// Input is what the call was given. The result may be kept.
func (a Arguments) Input() Input { return a.InputOf(string(a.Raw)) }

// InputOf is Input for a masked copy of the arguments. Whatever is shown is masked
// before it is decoded, since a secret may be told only by its key.
func (a Arguments) InputOf(json string) Input {
	if a.Decode == nil {
		return Input{}
	}
	return a.Decode(json)
}

// Clone gives arguments that outlive their entry.
func (a Arguments) Clone() Arguments {
	a.Raw = bytes.Clone(a.Raw)
	return a
}

// An Input is a call's arguments in terms that every tool shares. What the call
// does not give is empty.
type Input struct {
	// Paths are the files or folders that it names, each once, and a patch's among them.
	// They may be relative to the workspace. A URL is none.
	Paths   []string
	Command string   // of a shell call
	Content string   // of a write
	Changes []Change // of an edit
	Server  string   // whose MCP resource it reads

	// Path is the path argument as it was written, and Others the rest in order, to be shown.
	Path   string
	Others []Argument
	// Whole is set when Path with Command, Content or Changes tells all that the call asked for.
	Whole bool
}

// An Argument is a name and its value as JSON.
type Argument struct{ Name, JSON string }

// A Change is one part of an edit: a replacement, or else a patch.
type Change struct {
	Old, New string
	All      bool // every occurrence of Old is replaced
	// Patch is in the tool's own notation, in which + and - mostly start the lines that change.
	Patch string
}

// ActionOf is what a tool of that name does. It serves where there is no call to ask, as for
// a declaration, an event, or a result whose call is lost.
func ActionOf(tool string) Action {
	switch tool {
	case "read":
		return Read
	case "grep", "ast_grep":
		return Search
	case "find", "glob":
		return Find
	case "ls":
		return List
	case "edit", "apply_patch", "multi_edit":
		return Edit
	case "write":
		return Write
	case "bash", "powershell", "exec", "exec_command", "shell":
		return Shell
	case "subagent", "agent_run", "review_run", "Agent", "SubagentWorkflow", "task", "sessions_spawn":
		return Delegate
	}
	return OtherAction
}

// IsBuiltin reports whether a tool is one of those that Pi's setting defaultTools chooses from.
func IsBuiltin(tool string) bool {
	switch tool {
	case "read", "bash", "powershell", "edit", "write", "grep", "find", "ls":
		return true
	}
	return false
}

// The tools through which MCP servers are reached.
const (
	// MCPPrefix starts the name of every MCP tool.
	MCPPrefix = "mcp__"
	// ProxyTool is the one tool through which pi-mcp-adapter reaches every server.
	ProxyTool = "mcp"
	// ToolSearch declares the tools that match a query.
	ToolSearch = "tool_search"
	// ReadResource reads a resource of any server.
	ReadResource = "read_mcp_resource"
	// Codemode names the tool that runs scripts, and the section that says what they can call.
	Codemode = "codemode"
)

// IsMCP reports whether a tool's name is that of an MCP tool.
func IsMCP(tool string) bool { return strings.HasPrefix(tool, MCPPrefix) }

// IsResourceTool reports whether a tool is one of those that Pi gives all
// servers' resources, and so belongs to no one server.
func IsResourceTool(tool string) bool {
	return tool == ReadResource || tool == "list_mcp_resources" || tool == "list_mcp_resource_templates"
}
