package search

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Result is what a search found: session by session, the one with the latest match
// first, and in the order of the file within each.
type Result struct {
	// MatchCount counts entries, and SessionCount the sessions that own them. Neither follows a limit.
	MatchCount   int       `json:"matchCount"`
	SessionCount int       `json:"sessionCount"`
	Sessions     []Session `json:"sessions"`
	// Matches are those of Sessions, in their order.
	Matches iter.Seq[Match] `json:"matches"`
	// Listed is how many Matches there are.
	Listed int `json:"-"`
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
	// Matches reads the session again for those that are listed.
	Matches  func() []Match `json:"-"`
	lines    []int          // of those
	doubted  bool
	redactor *redact.Redactor // knows its secrets; nil until they are learned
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
	// Hidden is set if a command has no error flag, but its output shows that it failed.
	Hidden bool `json:"hiddenFailure"`
	// Excerpt is masked text around the match, on one line. Found is the part of it that matched.
	Excerpt string `json:"excerpt"`
	Found   string `json:"-"`
	// Prompt is the start of the one that led to an edit. Only a search for edits has it.
	Prompt string `json:"prompt" null:"zero"`
}

// Result lists the first matches of each session: perSession of them, or all if that is 0.
// A session is read again only when its matches are asked for.
func (f *Finder) Result(perSession int, again Rereader) Result {
	sessions := slices.Clone(f.sessions)
	slices.Reverse(sessions) // of two that end together, the later file
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Compare(b.Time, a.Time) })
	for i := range sessions {
		s := &sessions[i]
		if perSession > 0 {
			s.lines = s.lines[:min(len(s.lines), perSession)]
		}
		s.Matches = func() []Match { return f.list(s, again) }
	}
	return Result{MatchCount: f.count, SessionCount: len(sessions), Sessions: sessions}.First(f.count)
}

// First is r with only its first n matches listed.
func (r Result) First(n int) Result {
	sessions := r.Sessions
	r.Sessions, r.Listed = nil, 0
	for _, s := range sessions {
		all, shown := s.Matches, min(len(s.lines), n-r.Listed)
		if shown == 0 {
			break
		}
		s.lines, s.Matches = s.lines[:shown], func() []Match {
			list := all()
			return list[:min(len(list), shown)]
		}
		r.Sessions, r.Listed = append(r.Sessions, s), r.Listed+shown
	}
	r.Matches = func(yield func(Match) bool) {
		for _, s := range r.Sessions {
			for _, m := range s.Matches() {
				if !yield(m) {
					return
				}
			}
		}
	}
	return r
}

// Kept is r with each session read at most once, for a caller that goes over the matches again.
func (r Result) Kept() Result {
	r.Sessions = slices.Clone(r.Sessions)
	for i := range r.Sessions {
		r.Sessions[i].Matches = sync.OnceValue(r.Sessions[i].Matches)
	}
	return r.First(r.Listed)
}
