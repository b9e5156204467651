package check

import (
	"piscope/analyze/branch"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/tokenize"
)

// SelectedParts are the parts that have figures of single tools.
var SelectedParts = []string{"prompt", "tools", "mcp", WordingPart}

// Selected is the share of a run that belongs to some tools. It is a consumer once
// Only is set, which finds Schemas.
type Selected struct {
	Only  *calls.Selection
	Tools calls.ToolsResult
	MCP   calls.MCPResult
	// Schemas is chars/4 of the most of their schemas that one request carried.
	Schemas int64

	sized *branch.PromptVersion // the latest
}

// Needs asks for the prompt.
func (*Selected) Needs() work.Parts { return work.Prompts }

// Add follows one entry.
func (s *Selected) Add(e *work.Step) {
	if e.Role != record.Assistant || !e.Counted() || e.InForce == s.sized {
		return
	}
	s.sized = e.InForce
	e.Cursor.MoveTo(e.InForce)
	prompt, size := e.Cursor.Prompt(), int64(0)
	for _, tool := range prompt.Tools {
		if prompt.Sends(tool.Name) && s.Only.Has(tool.Name) {
			size += int64(tokenize.FromUnits(tool.Units))
		}
	}
	s.Schemas = max(s.Schemas, size)
}

// End does nothing.
func (*Selected) End(*record.Session) {}

// selected lists only the figures of the selected tools.
func (p *profile) selected(f ProfileFacts) {
	for _, c := range f.Contexts {
		for _, tool := range c.Tools {
			if f.Selected.Only.Has(tool.Name) {
				p.whole("prompt", "tool: "+tool.Name, InTokens, tool.Tokens)
			}
		}
	}
	p.usage(f.Selected.Tools, f.Selected.MCP)
}

// narrow makes the budgets on the prompt and on errors judge the selected tools alone.
func (c *checker) narrow() {
	s := c.Selected
	c.Tools, c.Peaks.Prompt = s.Tools, s.Schemas
	c.open = min(c.open, s.Tools.Total.Unfinished)
	c.noPrompt = when(s.Schemas == 0, "no request carried the schema of a selected tool")
}
