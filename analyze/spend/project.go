package spend

import (
	"cmp"

	"piscope/internal/record"
)

// Folders gives workspaces and projects the keys to group them by. All spellings
// of a Windows or macOS folder get the first one met. The zero value is ready to use.
type Folders struct {
	spellings map[string]string // by spelling, and by PathKey
}

// Workspace is the key of a workspace, or empty if that is.
func (f *Folders) Workspace(dir string) string {
	if !record.HasSpellings(dir) {
		return dir
	}
	if f.spellings == nil {
		f.spellings = make(map[string]string)
	}
	if f.spellings[dir] == "" {
		key := record.PathKey(dir)
		f.spellings[key] = cmp.Or(f.spellings[key], dir)
		f.spellings[dir] = f.spellings[key]
	}
	return f.spellings[dir]
}

// Project is the key of a session's project.
func (f *Folders) Project(s *record.Session) string { return f.Workspace(cmp.Or(s.Project, s.Cwd)) }
