package whatif

import "piscope/analyze/calls"

// Called is what some sessions have called. Both parts are consumers.
type Called struct {
	Names calls.MCPNames
	Uses  calls.Uses
}

// ServerUnused reports whether nothing in the user's whole history may have called an MCP server.
func (h *History) ServerUnused(server string) bool {
	return server != "" && h.unused(func(c *Called) calls.Use { return c.Uses.Server(server, &c.Names) })
}

// ToolUnused reports whether nothing in the user's whole history may have called a tool.
func (h *History) ToolUnused(tool string) bool {
	return h.unused(func(c *Called) calls.Use { return c.Uses.Tool(tool) })
}

// unused looks beyond the input last, since that reads files. A history beside another
// ends before the later sessions are read, and so cannot tell.
func (h *History) unused(useIn func(*Called) calls.Use) bool {
	if h.lender != nil {
		return false
	}
	own := useIn(&h.Called)
	if own.Possible() || h.options.Elsewhere == nil {
		return !own.Possible()
	}
	rest := h.options.Elsewhere()
	return rest != nil && !own.With(useIn(rest)).Possible()
}
