package store

import (
	"os"
	"slices"
	"strings"

	"piscope/internal/record"
)

// Resumable reports whether Pi can be pointed at a session's file. Pi rewrites what
// it opens, so that is only one session, as Pi lays it out, and no descendant's.
func (s *Store) Resumable(session *record.Session) bool {
	file := s.Abs(session.File)
	if _, err := os.Stat(file); err != nil || !session.Native() || session.Joined || session.HeaderLine != 1 {
		return false
	}
	const newestVersion = 3
	return strings.HasSuffix(file, ".jsonl") && session.Version <= newestVersion &&
		(!s.descendants || !slices.ContainsFunc(s.Descendants(), func(d Descendant) bool { return strings.HasPrefix(file, d.Path) }))
}
