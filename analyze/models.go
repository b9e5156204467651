package analyze

import "piscope/internal/record"

// Models knows what is true of a model from outside the session files.
type Models struct {
	// Lookup gives a model's window and prices.
	Lookup func(key string) record.ModelInfo
	// GivenWindow is the one that the user gave for every model, or 0.
	GivenWindow int64
}

// WindowFromRequests is the source of a window that is known only to hold what was sent.
const WindowFromRequests = "requests"

// Window is the context window in force, in tokens or 0, and where it came from:
// the user, else the session's own record, else the model, else the one behind it.
// Listed windows change between releases, so one gives way to requests clearly beyond it.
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
	listed := info.Window > 0 && !info.WindowChosen()
	if sent := s.Sent[in.Model]; listed && sent > info.Window+info.Window/20 {
		return sent, WindowFromRequests
	}
	return info.Window, info.WindowSource
}

// How many windows a prompt may fill and still be believed. A window that the user
// set may be a preference far below the model's limit, so it proves less.
const (
	listedWindowSlack = 1.2
	chosenWindowSlack = 5
	// A sum of calls would have read from the cache what the first of them sent.
	unreadSlack = 2
)

// Plausible reports whether a reply's usage can be that of one request. Some provider
// extensions sum the usage of several calls, or count cached tokens in the input too.
func (m Models) Plausible(e *record.Entry) bool {
	u := &e.Usage
	if u.InputHoldsCache {
		return false
	}
	window, source := m.Window(e.Session, e.Setting)
	slack := listedWindowSlack
	if u.CacheRead == 0 {
		slack = unreadSlack
	}
	most := slack * float64(window)
	if m.GivenWindow > 0 {
		most = chosenWindowSlack * float64(window)
	} else if source == record.SourceModelsFile {
		// Sessions from before the user lowered a window had the listed one.
		if info := m.Lookup(e.Setting.Model); info.Window == 0 || info.WindowChosen() {
			most = max(chosenWindowSlack*float64(window), slack*float64(info.ListedWindow))
		}
	}
	return window == 0 || float64(u.Prompt()) <= most
}
