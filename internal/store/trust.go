package store

import "path/filepath"

// Trusted reports whether the user has told Pi to trust the project in dir: the
// nearest saved decision at or above it, else the global default. Unlike Pi, it
// does not trust a directory merely for having nothing to gate.
func (s *Store) Trusted(dir string) bool {
	// A session that records no directory has no project.
	if dir == "" {
		return false
	}
	decisions := readOnce[map[string]*bool](s, filepath.Join(s.AgentDir, "trust.json"), s.readJSON)
	if decisions.broken {
		// The file may hold a refusal that the default would overrule.
		return false
	}
	dir = s.Abs(dir)
	if canonical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = canonical
	}
	for {
		if decision := decisions.value[dir]; decision != nil {
			return *decision
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return s.globalSettings().DefaultProjectTrust == "always"
		}
		dir = parent
	}
}
