package store

import (
	"io"

	"piscope/internal/decode"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// newest returns the session in scope that was active last, or none. A person's
// own session is preferred to a sub-agent's, and to a backup.
func newest(sessions []*record.Session) []*record.Session {
	candidates := withoutBackups(keep(sessions, func(s *record.Session) bool { return !s.OutOfScope }))
	if own := keep(candidates, func(s *record.Session) bool { return !s.Subagent }); len(own) > 0 {
		candidates = own
	}
	if len(candidates) <= 1 {
		return candidates
	}
	var best *record.Session
	var latest int64
	for _, s := range candidates {
		if at := lastActivity(s); at >= latest {
			best, latest = s, at
		}
	}
	return []*record.Session{best}
}

// lastActivity prefers the time in the file to that of the file, which changes
// when a history is copied or Pi migrates it.
func lastActivity(s *record.Session) int64 {
	f, err := scan.Open(s.Path)
	if err != nil {
		return s.Created
	}
	defer f.Close()
	return max(s.Created, new(decode.Tails).LastTime(io.NewSectionReader(f, s.Offset, s.Size), s.Size))
}
