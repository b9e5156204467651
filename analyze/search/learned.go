package search

import (
	"slices"
	"strings"
	"unicode"

	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Rereader reads one session again.
type Rereader struct {
	// Secrets returns a Redactor that also knows the session's secrets, or the Finder's own if it has none.
	Secrets func(*record.Session) *redact.Redactor
	Run     func(*record.Session, *Finder)
}

// doubts reports whether a match may lie in a secret that its own text does not give away.
func (f *Finder) doubts(e *work.Step, h *hit) bool {
	switch {
	case f.Edited != nil && redact.Suspect(h.subject):
		return true
	case f.Text == nil, f.common() && len(f.Text.folded) < redact.ShortestLiteral: // too short to be a guess
		return false
	case e.Role == record.UserBash, e.Nested != nil, h.Name != "" && redact.SuspectCall(h.Name, h.subject):
		return true
	case redact.Distinctive(h.text[h.start:h.end]), strings.Contains(h.text[h.start:h.end], "\x1b"):
		return true
	case f.common():
		return redact.Distinctive(wordAround(h.text, h.start, h.end))
	}
	inWord := func(r rune) bool { return !unicode.IsSpace(r) }
	from, to := len(strings.TrimRightFunc(h.text[:h.start], inWord)), len(h.text)-len(strings.TrimLeftFunc(h.text[h.end:], inWord))
	return redact.Suspect(h.text[from:to])
}

// Verify drops the matches that lie in secrets. Call it once the pass is over. It learns only
// from the sessions in which a match is in doubt, and stops once an ordinary word has proved common.
func (f *Finder) Verify(again Rereader) {
	ordinary, sure := f.common() && !redact.Distinctive(f.Text.folded), 0
	for i := 0; i < len(f.sessions) && (!ordinary || sure < commonAfter); i++ {
		s := &f.sessions[i]
		if s.doubted {
			f.verify(s, again)
		}
		sure += s.MatchCount
	}
	f.sessions = slices.DeleteFunc(f.sessions, func(s Session) bool { return s.MatchCount == 0 })
}

func (f *Finder) verify(s *Session, again Rereader) {
	if s.redactor = again.Secrets(s.Source); s.redactor == f.Redactor {
		return
	}
	left := f.list(s, again)
	f.count -= s.MatchCount - len(left)
	s.MatchCount, s.Time, s.lines = len(left), 0, nil
	for _, m := range left {
		s.Time, s.lines = max(s.Time, m.Time), append(s.lines, m.Line)
	}
	slices.Sort(s.lines)
}

// list reads a session's matches with its secrets masked. It takes no match that only the new
// masks make, or an expression for a guess or a mask would tell if the guess is right.
func (f *Finder) list(s *Session, again Rereader) []Match {
	lister := Finder{Query: f.Query, Redactor: s.redactor, wanted: make(map[int]bool)}
	if lister.Redactor == nil {
		lister.Redactor = again.Secrets(s.Source)
	}
	if lister.Redactor != f.Redactor {
		lister.unlearned = f.Redactor
	}
	for _, line := range s.lines {
		lister.wanted[line] = true
	}
	again.Run(s.Source, &lister)
	return lister.listed
}
