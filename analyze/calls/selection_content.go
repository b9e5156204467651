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
