package check

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Peaks is the largest context and prompt of any session. It is a consumer once
// Models is set.
type Peaks struct {
	Models analyze.Models
	// Context is the largest size that a reply measured. Prompt is chars/4 of the
	// prompt and the tool schemas.
	Context, Prompt int64
	// Share is the most of its window that a reply measured. It leaves out
	// UnknownWindow, a model whose window is unknown.
	Share         *float64
	UnknownWindow string
	// WithoutPrompt counts the sessions with a reply whose prompt is not recorded.
	WithoutPrompt int

	// Of the current session:
	sizes    analyze.Table[record.Setting, int64]
	noPrompt bool
}

// Needs asks for the prompt.
func (*Peaks) Needs() work.Parts { return work.Prompts }

// Add follows one entry.
func (a *Peaks) Add(e *work.Step) {
	if e.Role != record.Assistant || !e.Counted() {
		return
	}
	e.Cursor.MoveTo(e.InForce)
	a.Prompt, a.noPrompt = max(a.Prompt, e.Cursor.Estimate()), a.noPrompt || e.InForce == nil
	if size := cmp.Or(e.ContextSize(), e.Usage.Tokens()); size > 0 {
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
	if a.noPrompt {
		a.WithoutPrompt++
	}
	a.sizes, a.noPrompt = analyze.Table[record.Setting, int64]{}, false
}
