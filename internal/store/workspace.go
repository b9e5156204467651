package store

import (
	"path/filepath"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// workspacePath resolves --workspace. The history may come from another system,
// so a path that is absolute on any system is taken as it is.
func (s *Store) workspacePath(dir string) string {
	if isWindowsPath(dir) || strings.HasPrefix(dir, "/") {
		return dir
	}
	return s.Abs(dir)
}

func isWindowsPath(p string) bool {
	return len(p) >= 2 && (p[1] == ':' || p[:2] == `\\`)
}

// canonical spells a directory so that equal directories compare equal, and a
// directory is a prefix of those below it.
func canonical(dir string) string {
	if isWindowsPath(dir) { // not resolved: a network share would be contacted
		dir = strings.ToLower(dir)
	} else if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return strings.TrimSuffix(record.SlashPath(dir), "/") + "/"
}

// narrow keeps the sessions of a workspace and the directories below it. Their
// relatives elsewhere stay too, marked OutOfScope: a fork made here of a session
// from there must not be charged for what it copied.
func narrow(sessions []*record.Session, workspace string) []*record.Session {
	root := canonical(workspace)
	inside := make(map[string]bool)
	kin := make(families)
	for _, s := range sessions {
		if _, known := inside[s.Cwd]; !known {
			inside[s.Cwd] = s.Cwd != "" && strings.HasPrefix(canonical(s.Cwd), root)
		}
		s.OutOfScope = !inside[s.Cwd]
		if s.ID != "" {
			kin.join(scan.FileKey(s.Path), "id:"+s.ID)
		}
		if s.ParentFile != "" { // joins siblings too, though their parent is gone
			kin.join(scan.FileKey(s.Path), scan.FileKey(s.ParentFile))
		}
	}
	wanted := make(map[string]bool)
	for _, s := range sessions {
		if !s.OutOfScope {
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
	if a, b = f.root(a), f.root(b); a != b {
		f[a] = b
	}
}
