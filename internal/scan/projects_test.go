package scan

import (
	"testing"

	"piscope/internal/record"
)

func TestProjectOfAWorkspace(t *testing.T) {
	want := map[string]string{
		"/home/dev/shop/.worktrees/fix":              "/home/dev/shop",
		"/home/dev/shop/.worktrees/fix/packages/api": "/home/dev/shop",
		"/home/dev/shop/.worktrees/a/.worktrees/b":   "/home/dev/shop",
		"/home/dev/shop/.pi/worktrees/fix":           "/home/dev/shop",
		"/home/dev/shop.worktrees/fix":               "/home/dev/shop",
		"/home/dev/shop-worktrees/fix/packages/api":  "/home/dev/shop",
		"/home/dev/shop__worktrees/fix":              "/home/dev/shop",
		"/home/dev/blog-worktrees/fix":               "/home/dev/blog",
		`C:\src\Shop\.worktrees\fix`:                 `C:\src\Shop`,
		"/home/dev/agent-worktrees/shop/fix":         "/home/dev/agent-worktrees/shop",
		"/home/dev/team-worktrees/shop/fix":          "/home/dev/team-worktrees/shop",
		"/home/dev/team-worktrees/shop/cart":         "/home/dev/team-worktrees/shop",
		"/home/dev/team-worktrees/blog/draft":        "/home/dev/team-worktrees/blog",
	}
	for _, own := range []string{
		"", "/", "/home/dev/shop", "/home/dev/shop-hotfix", "/home/dev/git-worktrees", "/home/dev/code/worktrees/fix", "/home/dev/agent-worktrees/fix",
		"/home/dev/.worktrees/fix", "/Users/dev/.pi/worktrees/shop/fix", `C:\Users\dev\.worktrees\fix`, "/.worktrees/fix", "/tmp/scratch",
	} {
		want[own] = own
	}
	var sessions []*record.Session
	for workspace := range want {
		sessions = append(sessions, &record.Session{Cwd: workspace})
	}
	placeProjects(sessions)
	for _, s := range sessions {
		if s.Project != want[s.Cwd] {
			t.Errorf("%s: got %s, want %s", s.Cwd, s.Project, want[s.Cwd])
		}
	}
}

func TestAChildInATemporaryFolderWorksOnItsParentsProject(t *testing.T) {
	for workspace, want := range map[string]string{
		"/tmp/pi-agent-1": "/src/shop", "/private/var/folders/x/T/pi-1": "/src/shop", `C:\Users\dev\AppData\Local\Temp\pi-1`: "/src/shop",
		"/home/dev/.pi/worktrees/shop/fix": "/src/shop", "/src/blog": "/src/blog", "/src/blog/.worktrees/fix": "/src/blog",
	} {
		parent := &record.Session{Cwd: "/src/shop/.worktrees/fix", FirstEntry: 1}
		child, fork := &record.Session{Cwd: workspace, Parent: parent, FirstEntry: 2}, &record.Session{Cwd: "/tmp/try", Parent: parent, FirstEntry: 1}
		placeProjects([]*record.Session{parent, child, fork})
		if child.Project != want || fork.Project != "/tmp/try" {
			t.Errorf("%s: got %s, want %s; the fork has %s", workspace, child.Project, want, fork.Project)
		}
	}
}
