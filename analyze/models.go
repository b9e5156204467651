package analyze

import "piscope/internal/record"

// Models knows what is true of a model from outside the session files.
type Models struct {
	// Lookup gives a model's window and prices.
	Lookup func(key string) record.ModelInfo
	// GivenWindow is the one that the user gave for every model, or 0.
	GivenWindow int64
}

// Window is the context window in force, in tokens or 0, and where it came from:
// the user, else the session's own record, else the model, else the one behind it.
func (m Models) Window(s *record.Session, in *record.Setting) (tokens int64, source string) {
	if m.GivenWindow > 0 {
		return m.GivenWindow, "--window"
	}
	if stored := s.Windows[record.ModelID(in.Model)]; stored > 0 {
		return stored, "session"
	}
	info := m.Lookup(in.Model)
	if info.Window == 0 {
		info = m.Lookup(in.Behind)
	}
	return info.Window, info.WindowSource
}
