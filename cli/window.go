package cli

import (
	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/window"
	"piscope/internal/record"
)

// windowFlags override what piscope would look up about a model.
type windowFlags struct {
	Window       *windowSize `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
	TrustProject bool        `help:"Use the project's Pi settings and configuration, and run its tokenizer command."`
}

// models looks up windows and prices, each once. window is the user's, or nil.
func (a *app) models(window *windowSize) analyze.Models {
	known := make(map[string]record.ModelInfo)
	m := analyze.Models{Lookup: func(key string) record.ModelInfo {
		info, ok := known[key]
		if !ok {
			info = a.store.Model(key)
			known[key] = info
		}
		return info
	}}
	if window != nil {
		m.GivenWindow = int64(*window)
	}
	return m
}

// limits looks up the window and the buffer in force at the end of a branch.
func (f windowFlags) limits(a *app, s *record.Session, b *branch.Branch) window.ContextLimits {
	var l window.ContextLimits
	policy := a.store.Policy(b.Setting.Model, s.Cwd, f.TrustProject)
	l.Reserve, l.AutoCompact = policy.Reserve, policy.AutoCompact
	l.Window, l.WindowSource = a.models(f.Window).Window(s, b.Setting)
	return l
}
