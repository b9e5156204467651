package store

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// Forebears returns the other sessions that these were started by or forked from, at any
// remove, as far as they can be found. They need not be among those selected.
func (s *Store) Forebears(ctx context.Context, sessions []*record.Session) (found []*record.Session) {
	type key struct{ path, id string }
	seen := make(map[key]bool, len(sessions))
	for _, session := range sessions {
		seen[key{session.Path, session.ID}] = true
	}
	for _, session := range sessions {
		for p := s.parentOf(ctx, session); p != nil && !seen[key{p.Path, p.ID}]; p = s.parentOf(ctx, p) {
			seen[key{p.Path, p.ID}], found = true, append(found, p)
		}
	}
	return found
}

// parentOf looks where a session says that its parent is, then beside it, then in the history.
func (s *Store) parentOf(ctx context.Context, child *record.Session) *record.Session {
	recorded := scan.ParentFile(child)
	if child.Parent != nil || recorded == "" {
		return child.Parent
	}
	defer func(kept int) { s.Problems = s.Problems[:kept] }(len(s.Problems))
	beside := filepath.Join(filepath.Dir(child.Path), path.Base(record.SlashPath(recorded)))
	for _, file := range []string{child.Spawner, child.ParentFile, beside} {
		if slashed := record.SlashPath(file); file == "" || strings.HasPrefix(slashed, "//") { // Windows would call that host
			continue
		}
		if info, err := os.Stat(s.Abs(file)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		f := s.newFinder()
		if f.target(ctx, file, nil) != nil {
			continue
		}
		if found, _ := f.sessions(ctx); len(found) > 0 && found[0].Path != child.Path { // a file that is no session is no parent
			return found[0]
		}
	}
	if s.elsewhere == nil {
		history, _ := s.history(ctx) // nor has a history that cannot be read any
		s.elsewhere = scan.NewFileIndex(history)
		for _, session := range history { // some descendants name a parent by its id
			s.elsewhere[session.ID] = append(s.elsewhere[session.ID], session)
		}
	}
	return cmp.Or(s.elsewhere.Find(recorded), s.elsewhere.Find(child.Spawner))
}
