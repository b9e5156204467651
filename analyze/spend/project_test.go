package spend

import "testing"

func TestProjectOf(t *testing.T) {
	for workspace, want := range map[string]string{
		"/home/dev/shop/.worktrees/fix":              "/home/dev/shop",
		"/home/dev/shop/.worktrees/fix/packages/api": "/home/dev/shop",
		"/home/dev/shop/.worktrees/a/.worktrees/b":   "/home/dev/shop",
		"/home/dev/shop/.pi/worktrees/fix":           "/home/dev/shop",
		"/home/dev/shop.worktrees/fix":               "/home/dev/shop",
		"/home/dev/shop-worktrees/fix":               "/home/dev/shop",
		"/home/dev/shop__worktrees/fix":              "/home/dev/shop",
		`C:\src\Shop\.worktrees\fix`:                 `C:\src\Shop`,
	} {
		if got := ProjectOf(workspace); got != want {
			t.Errorf("%s: got %s, want %s", workspace, got, want)
		}
	}
	for _, own := range []string{
		"", "/", "/home/dev/shop", "/home/dev/shop-hotfix", "/home/dev/git-worktrees", "/home/dev/code/worktrees/fix",
		"/home/dev/.worktrees/fix", "/Users/dev/.pi/worktrees/shop/fix", `C:\Users\dev\.worktrees\fix`, "/.worktrees/fix",
	} {
		if got := ProjectOf(own); got != own {
			t.Errorf("%s was folded into %s", own, got)
		}
	}
}

func TestAProjectOnWindowsHasOneKey(t *testing.T) {
	var f Folders
	if a, b := f.Project(`C:\src\Shop`), f.Project(`c:/src/shop/.worktrees/fix`); a != `C:\src\Shop` || b != a {
		t.Errorf("got %s and %s", a, b)
	}
}
