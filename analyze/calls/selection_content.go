package calls

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Owners tells which selected tool is behind a piece of the current session's
// context, where the piece's name does not: a proxied call, or an image in a result.
// It follows copied entries too, which a fork's requests carry.
type Owners struct {
	selection *Selection
	proxied   map[string]*owner // by call id
	arguments map[int][]*owner  // of the proxied calls of a reply, in order, by its line
	results   map[int]*owner    // by line
}

type owner struct {
	tool    string
	request *record.MCPRequest
}

// NewOwners follows the content of a selection's tools.
func NewOwners(s *Selection) *Owners {
	return &Owners{s, map[string]*owner{}, map[int][]*owner{}, map[int]*owner{}}
}

// Add follows one entry.
func (o *Owners) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock && b.MCP != nil {
			call := &owner{b.Tool, b.MCP}
			o.proxied[b.CallID], o.arguments[e.Line] = call, append(o.arguments[e.Line], call)
		}
	}
	if e.Role != record.ToolResult {
		return
	}
	call := o.proxied[e.CallID]
	if call == nil || e.Tool != call.tool {
		call = &owner{tool: e.Tool}
	}
	call.request, o.results[e.Line] = e.MCP.Merge(call.request), call
}

// End forgets the session.
func (o *Owners) End(*record.Session) {
	clear(o.proxied)
	clear(o.arguments)
	clear(o.results)
}

// Next names the selected tool behind a piece. Ask once for each piece, in their order.
func (o *Owners) Next(piece analyze.Origin, line int) (tool string, ok bool) {
	switch piece.Kind {
	case analyze.ToolSchema, analyze.MCPSchema:
	case analyze.CallArguments:
		if waiting := o.arguments[line]; len(waiting) > 0 && piece.Name == waiting[0].tool {
			o.arguments[line] = waiting[1:]
			return o.selection.NameOf(piece.Name, waiting[0].request)
		}
	case analyze.ToolOutput, analyze.Image:
		if call := o.results[line]; call != nil {
			return o.selection.NameOf(call.tool, call.request)
		}
	default:
		return "", false
	}
	return piece.Name, piece.Name != "" && o.selection.Has(piece.Name)
}
