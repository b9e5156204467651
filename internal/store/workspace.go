package store

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// resolved is a directory without its symlinks, if it is on this machine.
func resolved(dir string) string {
	if record.IsWindowsPath(dir) { // a network share would be contacted
		return dir
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

// within returns a test of whether a directory is the workspace or below it.
func within(workspace string) func(dir string) bool {
	root := resolved(workspace)
	inside := make(map[string]bool)
	return func(dir string) bool {
		if _, known := inside[dir]; !known {
			target := resolved(dir)
			prefix := func(p string) string { return strings.TrimSuffix(record.PathKeyOn(target, p), "/") + "/" }
			inside[dir] = dir != "" && strings.HasPrefix(prefix(target), prefix(root))
		}
		return inside[dir]
	}
}

// withRelatives drops the sessions marked OutOfScope, except for relatives of
// the others: a fork must not be charged for what it copied from one of those.
func withRelatives(sessions []*record.Session) []*record.Session {
	return related(sessions, make(families), inScope)
}

// withSources is withRelatives, and also keeps what starts with the same entry:
// no header leads to a source that was renamed, or past a fork that is gone.
// A chance match only costs the reading.
func withSources(sessions []*record.Session) []*record.Session {
	return related(sessions, sameStart(sessions), inScope)
}

// Kin returns, in order, the sessions that are wanted and those that they may share entries with.
func Kin(sessions []*record.Session, wanted func(*record.Session) bool) []*record.Session {
	return related(sessions, sameStart(sessions), wanted)
}

func inScope(s *record.Session) bool { return !s.OutOfScope }

func sameStart(sessions []*record.Session) families {
	kin := make(families)
	for _, s := range sessions {
		if s.FirstEntry != 0 {
			kin.join(scan.FileKey(s.Path), "first:"+strconv.FormatInt(s.FirstEntry, 10))
		}
	}
	return kin
}

// related adds to kin the links that headers give, and keeps the families with a member that is needed.
func related(sessions []*record.Session, kin families, needed func(*record.Session) bool) []*record.Session {
	for _, s := range sessions {
		if s.ID != "" {
			kin.join(scan.FileKey(s.Path), "id:"+s.ID)
		}
		if s.Joined {
			kin.join(scan.FileKey(s.Path), s.PiName())
		}
		if parent := scan.ParentFile(s); parent != "" { // joins siblings too, though their parent is gone
			kin.join(scan.FileKey(s.Path), scan.FileKey(parent))
			kin.join(scan.FileKey(s.Path), "id:"+parent)
		}
	}
	wanted := make(map[string]bool)
	for _, s := range sessions {
		if needed(s) {
			wanted[kin.root(scan.FileKey(s.Path))] = true
		}
	}
	return keep(sessions, func(s *record.Session) bool { return wanted[kin.root(scan.FileKey(s.Path))] })
}

// families is a union-find over file keys and session ids.
type families map[string]string

func (f families) root(key string) string {
	root := key
	for f[root] != "" {
		root = f[root]
	}
	for key != root {
		key, f[key] = f[key], root
	}
	return root
}

func (f families) join(a, b string) {
	a, b = f.root(a), f.root(b)
	if a != b {
		f[a] = b
	}
}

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
