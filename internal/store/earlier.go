package store

import (
	"slices"

	"piscope/internal/record"
)

// endedEarlier returns the sessions that need no reading for a period that starts at since:
// those known to end before it, and not related to one that may not.
func endedEarlier(sessions []*record.Session, since int64) map[*record.Session]bool {
	recent := func(s *record.Session) bool { return s.LastEntry == 0 || s.LastEntry >= since }
	if slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.Trace }) {
		return nil // a trace may repeat or sum up any session
	}
	if !slices.ContainsFunc(sessions, func(s *record.Session) bool { return !recent(s) }) {
		return nil
	}
	earlier := make(map[*record.Session]bool, len(sessions))
	for _, s := range sessions {
		earlier[s] = true
	}
	for _, s := range related(sessions, sameStart(sessions), recent) {
		delete(earlier, s)
	}
	return earlier
}
