package check

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/tokenize"
)

// Peaks is the largest context and prompt of any session. It is a consumer once
// Models is set.
type Peaks struct {
	Models analyze.Models
	// Context is the largest size that a reply measured. Prompt is chars/4 of the
	// prompt and the tool schemas.
	Context, Prompt int64
	// Estimate is chars/4 of the largest context whose reply counted only its output.
	Estimate int64
	// Share is the most of its window that a reply measured. It leaves out
	// UnknownWindow, a model whose window is unknown.
	Share         *float64
	UnknownWindow string
	// WithoutPrompt is set if the prompt of some reply is not recorded.
	WithoutPrompt bool

	sizes analyze.Table[record.Setting, int64] // of the current session
}

// Needs asks for the prompt, and what estimates a context.
func (*Peaks) Needs() work.Parts { return work.Prompts | work.Pasts }

// Add follows one entry.
func (a *Peaks) Add(e *work.Step) {
	if e.Role != record.Assistant || !e.Counted() {
		return
	}
	e.Cursor.MoveTo(e.InForce)
	a.Prompt, a.WithoutPrompt = max(a.Prompt, e.Cursor.Estimate()), a.WithoutPrompt || e.InForce == nil
	if e.ContextSize()+e.Usage.Prompt() == 0 {
		if e.Unmeasured() && e.Usage.Output > 0 {
			a.Estimate = max(a.Estimate, e.ContextEstimate())
		}
	} else {
		size := cmp.Or(e.ContextSize(), e.Usage.Tokens())
		peak := a.sizes.At(*e.Setting)
		a.Context, *peak = max(a.Context, size), max(*peak, size)
	}
}

// End closes a session, whose own record of windows is only now complete.
func (a *Peaks) End(s *record.Session) {
	for setting, size := range a.sizes.All {
		if window, _ := a.Models.Window(s, &setting); window > 0 {
			a.Share = new(max(analyze.OrZero(a.Share), float64(*size)/float64(window)))
		} else {
			a.UnknownWindow = setting.Model
		}
	}
	a.sizes = analyze.Table[record.Setting, int64]{}
}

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
