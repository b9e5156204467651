package cli

import "piscope/analyze"

// windowFlags override what piscope would look up about a model.
type windowFlags struct {
	Window       *windowSize `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
	TrustProject bool        `help:"Use the project's Pi settings and configuration, and run its tokenizer command."`
}

// window is a context window in tokens, or 0, and where it came from: --window,
// else what the session stored, else the first of models that is known.
func (a *app) window(flag *windowSize, stored int64, models ...string) (tokens int64, source string) {
	if flag != nil {
		return int64(*flag), "--window"
	}
	if stored > 0 {
		return stored, "session"
	}
	for _, model := range models {
		if info := a.store.Model(model); info.Window > 0 {
			return info.Window, info.WindowSource
		}
	}
	return 0, ""
}

// limits looks up the window and the buffer of the context's model.
func (f windowFlags) limits(a *app, context *analyze.Context, workspace string) analyze.ContextLimits {
	var l analyze.ContextLimits
	inUse, behind := context.Models()
	l.Reserve, l.AutoCompact = a.store.Reserve(inUse, workspace, f.TrustProject)
	l.Window, l.WindowSource = a.window(f.Window, context.StoredWindow(inUse), inUse, behind)
	return l
}
