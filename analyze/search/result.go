package search

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// Result is what a search found: session by session, the one with the latest match
// first, and in the order of the file within each.
type Result struct {
	// MatchCount counts entries, and SessionCount the sessions that own them. Neither follows a limit.
	MatchCount   int       `json:"matchCount"`
	SessionCount int       `json:"sessionCount"`
	Sessions     []Session `json:"sessions"`
	Matches      []Match   `json:"matches"`
}

// A Session is one that has matches.
type Session struct {
	ID        string `json:"sessionId" null:"zero"`
	Name      string `json:"name" null:"zero"`
	File      string `json:"file"`
	Workspace string `json:"workspace" null:"zero"`
	// Time is that of its latest match.
	Time       int64 `json:"timestamp" null:"zero"`
	MatchCount int   `json:"matchCount"`
	// Resume is the command that opens it in Pi, unless Pi cannot open its file.
	Resume string `json:"resume" null:"zero"`

	Source *record.Session `json:"-"`
	Listed []Match         `json:"-"`
}

// The kinds of text that are searched and never sent to a model.
const (
	RequestError analyze.ItemKind = "error" // why a request failed
	SessionName  analyze.ItemKind = "name"
)

// A Match is an entry, and the first text in it that matched.
type Match struct {
	SessionID string `json:"sessionId" null:"zero"`
	record.Position
	Time int64            `json:"timestamp" null:"zero"`
	Kind analyze.ItemKind `json:"kind"`
	// Name is the tool or extension, and Subject the path or command of a call or its result.
	Name    string `json:"name" null:"zero"`
	Subject string `json:"subject" null:"zero"`
	Failed  bool   `json:"failed"`
	// Excerpt is masked text around the match, on one line. Found is the part of it that matched.
	Excerpt string `json:"excerpt"`
	Found   string `json:"-"`
}

// Result lists the first limit matches, or all if that is 0.
func (f *Finder) Result(limit int) Result {
	sessions := slices.Clone(f.sessions)
	slices.Reverse(sessions) // of two that end together, the later file
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Compare(b.Time, a.Time) })
	r := Result{SessionCount: len(sessions), Sessions: sessions}
	for _, s := range sessions {
		r.MatchCount += s.MatchCount
	}
	return r.First(cmp.Or(limit, r.MatchCount))
}

// First is r with only its first n matches listed.
func (r Result) First(n int) Result {
	sessions := r.Sessions
	r.Sessions, r.Matches = nil, nil
	for _, s := range sessions {
		if s.Listed = s.Listed[:min(len(s.Listed), n-len(r.Matches))]; len(s.Listed) > 0 {
			r.Sessions, r.Matches = append(r.Sessions, s), append(r.Matches, s.Listed...)
		}
	}
	return r
}
