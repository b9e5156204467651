package spend

import (
	"cmp"
	"regexp"

	"piscope/internal/record"
)

var (
	// worktreePath is a project's folder, then where git's users and agents keep its worktrees:
	// shop/.worktrees/fix, shop/.pi/worktrees/fix, or beside it, as in shop.worktrees/fix.
	worktreePath = regexp.MustCompile(`(?i)^(.*?[^/\\])(?:[/\\]\.worktrees?|[/\\]\.[^/\\]+[/\\]worktrees|(?:[.-]|__?)worktrees)[/\\][^/\\]`)
	// homePath is no project: the worktrees kept in it come from any repository.
	homePath = regexp.MustCompile(`(?i)^(?:[a-z]:|/root|(?:[a-z]:|/var|/mnt/[a-z])?[/\\](?:home|users)[/\\][^/\\]+)$`)
)

// ProjectOf is the folder of the project that a workspace belongs to: the one
// that it is a worktree of, or else itself. Only the path tells, so a workspace
// has the same project under every filter and on every machine.
func ProjectOf(workspace string) string {
	if m := worktreePath.FindStringSubmatch(workspace); m != nil && !homePath.MatchString(m[1]) {
		return m[1]
	}
	return workspace
}

// Folders gives workspaces and projects the keys to group them by. All spellings
// of a Windows or macOS folder get the first one met. The zero value is ready to use.
type Folders struct {
	spellings map[string]string // by spelling, and by PathKey
	projects  map[string]string // by workspace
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

// Project is the key of a workspace's project. It is cheap enough to ask for each entry.
func (f *Folders) Project(workspace string) string {
	project, known := f.projects[workspace]
	if !known {
		if f.projects == nil {
			f.projects = make(map[string]string)
		}
		project = f.Workspace(ProjectOf(workspace))
		f.projects[workspace] = project
	}
	return project
}
