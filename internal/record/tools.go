package record

import "strings"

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
