package record

// A PromptChange is what one system message does to the prompt and the tools.
type PromptChange struct {
	Content      string // appended to the prompt
	Sections     []Section
	ToolsRemoved []string // applied before ToolsAdded
	ToolsAdded   []ToolDecl
	// ProxiedServers are the MCP servers that the added tools reach through an
	// extension, so that Pi's own settings for servers do not apply.
	ProxiedServers []string
	// Units is the size of the message as Pi measures it.
	Units int
}

// The sections whose parts are listed one by one.
const (
	MemorySection = "project_context"
	SkillsSection = "skills"
)

// A Section is a named part of the prompt.
type Section struct {
	Name, Text string
	Units      int
	Deleted    bool
	// Parts are the files of MemorySection, or the skills of SkillsSection.
	Parts []SectionPart
	// Servers are the MCP servers that the section offers to load on demand,
	// spelled as in a tool's name.
	Servers []string
	// ServerUnits is the part of Units that the list takes, in the Codemode section.
	ServerUnits int
	// Scripted are the tools that the section describes for codemode scripts. Pi
	// leaves the declaration of such a tool out of its requests.
	Scripted []string
}

// A SectionPart is a memory file or a skill.
type SectionPart struct {
	Name string // of a skill
	Path string
	Text string // a file's content, or a skill's own element of the list
}

// A ToolDecl is a tool as declared to the model.
type ToolDecl struct {
	Name, Description string
	// Schema is {name, description, parameters} as compact JSON, and Units its length.
	Schema string
	Units  int
	// StoredUnits is the length of the whole declaration, which Pi measures.
	StoredUnits int
	// Server is set for a tool of one of the ProxiedServers, and Wrapper if that
	// tool passes calls on to any of the server's own.
	Server  string
	Wrapper bool
}

// IsMCP reports whether the tool belongs to an MCP server.
func (t *ToolDecl) IsMCP() bool { return t.Server != "" || IsMCP(t.Name) }

// A LoadStatus is SuPi's list of what a session had loaded.
type LoadStatus struct {
	Registered, Active, Commands []string
}

// ServersSection is the section of the prompt that lists MCP servers.
const ServersSection = "mcp_servers"

// CodemodeServers names the list of servers in the Codemode section, where it is shown apart.
const CodemodeServers = Codemode + " (MCP servers)"
