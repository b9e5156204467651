package scan

import (
	"regexp"
	"strings"
	"sync"

	"piscope/internal/record"
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// worktreePath is a project's folder, then where git's users and agents keep its worktrees:
	// shop/.worktrees/fix, shop/.pi/worktrees/fix, or beside it, as in shop.worktrees/fix. The groups
	// are the folder, a dash or underscore that joins it to "worktrees", and what follows the next name.
	worktreePath = lazyPattern(`(?i)^(.*?[^/\\])(?:[/\\]\.worktrees?|[/\\]\.[^/\\]+[/\\]worktrees|(?:\.|(-|__?))worktrees)[/\\][^/\\]+(.*)`)
	// homePath is no project: the worktrees kept in it come from any repository.
	homePath = lazyPattern(`(?i)^(?:[a-z]:|/root|(?:[a-z]:|/var|/mnt/[a-z])?[/\\](?:home|users)[/\\][^/\\]+)$`)
	// ownersName ends in a word that says whose worktrees a folder holds, and not of what.
	ownersName = lazyPattern(`(?i)[/\\]\.?(?:agents?|ai|all|claude|codex|cursor|git|my|omp|pi|shared|subagents?|tasks?|temp|tmp)$`)
	// temporaryPath is below a system's folder for temporary files.
	temporaryPath = lazyPattern(`(?i)^(?:(?:/private)?(?:/var)?/tmp|(?:/private)?/var/folders|/dev/shm|[a-z]:(?:.*[/\\](?:local|windows))?[/\\]te?mp)[/\\].`)
)

// placeProjects sets each Project, given parents before their children. Only the headers
// tell, so a session has the same project under every filter and on every machine.
//
// X-worktrees may hold the worktrees of many repositories. It is taken for those of X only if some
// session worked in X, or directly in X-worktrees/NAME where X is no word like agent or git.
func placeProjects(sessions []*record.Session) {
	worktrees := make(map[string][]string) // the match of worktreePath, by workspace
	repositories := make(map[string]bool)  // the folders known to be one, by PathKey
	for _, s := range sessions {
		if _, seen := worktrees[s.Cwd]; seen {
			continue
		}
		var m []string
		if strings.Contains(strings.ToLower(s.Cwd), "worktree") {
			m = worktreePath().FindStringSubmatch(s.Cwd)
		}
		worktrees[s.Cwd] = m
		if m == nil {
			repositories[record.PathKey(s.Cwd)] = true
		} else if m[2] == "" || len(m[3]) <= 1 && !ownersName().MatchString(m[1]) {
			repositories[record.PathKey(m[1])] = true
		}
	}
	for _, s := range sessions {
		m := worktrees[s.Cwd]
		placed := m != nil && repositories[record.PathKey(m[1])] && !homePath().MatchString(m[1])
		switch {
		case sentOff(s) && (m != nil && !placed || temporaryPath().MatchString(s.Cwd)):
			s.Project = s.Parent.Project
		case placed:
			s.Project = m[1]
		case m != nil && m[2] != "": // agent-worktrees/shop/fix
			s.Project = strings.TrimSuffix(s.Cwd, m[3])
		default:
			s.Project = s.Cwd
		}
	}
}

// sentOff reports whether s works for its parent, unlike a fork that the user took elsewhere.
func sentOff(s *record.Session) bool {
	return s.Parent != nil && s.Parent.Project != "" && (s.Subagent || s.FirstEntry != s.Parent.FirstEntry)
}
