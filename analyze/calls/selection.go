package calls

import (
	"maps"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Selection is the tools that a Selector chooses in one input. It is a consumer
// that needs a pass of its own, as a later file may tell a tool's server. It learns
// from copied and filtered entries too.
type Selection struct {
	record.Selector
	Names   MCPNames
	seen    map[string]bool                 // every tool declared or called
	offered analyze.Table[string, struct{}] // the servers that prompts list
}

// NewSelection returns a selection that has seen nothing yet.
func NewSelection(s record.Selector) *Selection {
	return &Selection{Selector: s, seen: map[string]bool{}}
}

// Add notes the tools and servers that an entry names.
func (s *Selection) Add(e *work.Step) {
	s.Names.Add(e)
	for _, t := range analyze.OrZero(e.Prompt).ToolsAdded {
		s.seen[t.Name] = true
	}
	for _, section := range analyze.OrZero(e.Prompt).Sections {
		s.Offer(section.Servers)
	}
	for i := range e.Blocks {
		s.seen[e.Blocks[i].Tool] = true
	}
	for _, call := range analyze.OrZero(e.Nested).Calls {
		s.seen[call.Tool] = true
	}
	if e.Event != nil {
		s.seen[e.Event.Tool] = true
	}
	s.seen[e.Tool] = true
}

// Offer notes servers that a prompt lists.
func (s *Selection) Offer(servers []string) {
	for _, server := range servers {
		s.offered.At(server)
	}
}

// End does nothing: names hold across sessions.
func (*Selection) End(*record.Session) {}

// Has reports whether a tool is selected, by Pi's name for it.
func (s *Selection) Has(tool string) bool {
	_, ok := s.NameOf(tool, nil)
	return ok
}

// HasServer reports whether a server is selected as a whole.
func (s *Selection) HasServer(server string) bool {
	return slices.ContainsFunc(s.Servers, func(pattern string) bool { return matchesServer(pattern, server) })
}

// NameOf reports whether a call is selected, and names its tool. A proxied
// call gets the name of the tool that it went to. The request may be nil.
func (s *Selection) NameOf(tool string, request *record.MCPRequest) (name string, ok bool) {
	id, ok := s.Names.ServerTool(tool, request)
	if !ok {
		return tool, s.matches(tool)
	}
	return s.nameOfMCP(routeOf(tool, request), id)
}

func (s *Selection) nameOfMCP(r mcpRoute, id MCPIdentity) (name string, ok bool) {
	name = r.name
	if r.proxied {
		name = piName(r.name, id)
	}
	wholeServer := s.HasServer(id.Server) || id.Server != "" && s.matches(record.MCPPrefix+id.Server)
	if wholeServer || s.matches(name) || !record.IsMCP(name) && s.matches(piName(name, id)) {
		return name, true
	}
	return r.name, s.matches(r.name)
}

// piName is the name that Pi itself would give a server's tool, else the one that was called.
func piName(called string, id MCPIdentity) string {
	if id.Server == "" {
		return called
	}
	return record.MCPPrefix + ServerKey(id.Server) + "__" + ServerKey(id.Tool)
}

func (s *Selection) matches(tool string) bool {
	return slices.ContainsFunc(s.Tools, func(pattern string) bool { return MatchesTool(pattern, tool) })
}

// KnownTools lists, sorted, every tool that was declared or called.
func (s *Selection) KnownTools() []string {
	known := maps.Clone(s.seen)
	for _, ask := range s.Names.asked.Keys {
		if ask.use && ask.name != record.ReadResource && (ask.proxied || !record.IsMCP(ask.name)) {
			known[piName(ask.name, s.Names.resolveCall(ask.mcpRoute))] = true
		}
	}
	delete(known, "")
	return slices.Sorted(maps.Keys(known))
}

// Undeclared lists the selected servers that a prompt offers and that have no tool declared.
func (s *Selection) Undeclared() (servers []string) {
	for _, server := range s.offered.Keys {
		if !s.Names.Declares(server) && s.reaches(server) {
			servers = append(servers, server)
		}
	}
	return servers
}

// reaches reports whether a server is selected, or a pattern spells the start of its tools' names.
func (s *Selection) reaches(server string) bool {
	name := record.MCPPrefix + server
	return s.HasServer(server) || s.matches(name) || s.matches(name+"__") ||
		slices.ContainsFunc(s.Tools, func(pattern string) bool { return strings.HasPrefix(Folded(pattern), Folded(name+"__")) })
}

// UnmatchedTool is the first pattern that matches none of the tools, or empty.
func (s *Selection) UnmatchedTool(tools []string) string {
	return firstUnmatched(s.Tools, tools, func(pattern, tool string) bool {
		server := s.Names.Resolve(tool).Server
		return MatchesTool(pattern, tool) || server != "" && MatchesTool(pattern, record.MCPPrefix+server)
	})
}

// UnmatchedServer is the first name that matches none of the servers, or empty.
func (s *Selection) UnmatchedServer(servers []string) string {
	return firstUnmatched(s.Servers, servers, matchesServer)
}

func firstUnmatched(patterns, names []string, matches func(pattern, name string) bool) string {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(pattern, name) }) {
			return pattern
		}
	}
	return ""
}

// SameSelector reports whether two selectors differ at most in spelling.
func SameSelector(a, b record.Selector) bool {
	keys := func(patterns []string, key func(string) string) []string {
		set := map[string]bool{}
		for _, pattern := range patterns {
			set[key(pattern)] = true
		}
		return slices.Sorted(maps.Keys(set))
	}
	return slices.Equal(keys(a.Tools, Folded), keys(b.Tools, Folded)) && slices.Equal(keys(a.Servers, patternKey), keys(b.Servers, patternKey))
}

// MatchesTool lets * stand for any text, in any spelling of the tool.
func MatchesTool(pattern, tool string) bool { return wildcardMatch(Folded(pattern), Folded(tool)) }

// Folded drops what spellings of one tool differ in: case, and the marks that Pi
// turns into underscores. It keeps each *.
func Folded(name string) string { return patternKey(strings.ToLower(name)) }

func matchesServer(pattern, server string) bool {
	return server != "" && wildcardMatch(patternKey(pattern), ServerKey(server))
}

// patternKey is ServerKey for a name that may hold a *.
func patternKey(pattern string) string {
	parts := strings.Split(pattern, "*")
	for i, part := range parts {
		parts[i] = ServerKey(part)
	}
	return strings.Join(parts, "*")
}

// wildcardMatch, unlike path.Match, crosses slashes and has no syntax that could
// make a pattern match nothing.
func wildcardMatch(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// Owners tells which selected tool is behind a piece of the current session's
// context, where the piece's name does not: a proxied call, or an image in a result.
// It follows copied entries too, which a fork's requests carry.
type Owners struct {
	selection *Selection
	arguments map[int][]*work.Call // the proxied calls of a reply, in order, by its line
	results   map[int]*work.Call   // by the line of the result
}

// NewOwners follows the content of a selection's tools.
func NewOwners(s *Selection) *Owners {
	return &Owners{s, map[int][]*work.Call{}, map[int]*work.Call{}}
}

// Add follows one step, which must have its calls.
func (o *Owners) Add(e *work.Step) {
	for i := range e.Calls {
		if call := &e.Calls[i]; call.MCP != nil {
			o.arguments[e.Line] = append(o.arguments[e.Line], call)
		}
	}
	if e.Call != nil {
		o.results[e.Line] = e.Call
	}
}

// End forgets the session.
func (o *Owners) End(*record.Session) {
	clear(o.arguments)
	clear(o.results)
}

// Next names the selected tool behind a piece. Ask once for each piece, in their order.
func (o *Owners) Next(piece analyze.Origin, line int) (tool string, ok bool) {
	switch piece.Kind {
	case analyze.ToolSchema, analyze.MCPSchema:
	case analyze.CallArguments:
		if waiting := o.arguments[line]; len(waiting) > 0 && piece.Name == waiting[0].Tool {
			o.arguments[line] = waiting[1:]
			return o.selection.NameOf(piece.Name, waiting[0].MCP)
		}
	case analyze.ToolOutput, analyze.Image:
		if call := o.results[line]; call != nil {
			return o.selection.NameOf(call.Tool, call.MCP)
		}
	default:
		return "", false
	}
	return piece.Name, piece.Name != "" && o.selection.Has(piece.Name)
}
