package browse

import (
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/query"
)

// A Scope is the arguments that choose part of a history.
type Scope struct {
	Targets                        []string
	Workspace, Since, Until, Model string
}

// command is a command line over the scope.
func (s Scope) command(words ...string) []string {
	args := slices.Concat(words, s.Targets)
	if len(s.Targets) == 0 && s.Workspace == "" {
		args = append(args, "-A")
	}
	for _, flag := range [][]string{{"--workspace", s.Workspace}, {"--since", s.Since}, {"--until", s.Until}, {"--model", s.Model}} {
		if flag[1] != "" {
			args = append(args, flag...)
		}
	}
	return args
}

// narrowed is the scope of one of the groups.
func (s Scope) narrowed(by spend.Dimension, g query.Group, groups []query.Group) Scope {
	switch {
	case by == spend.Day && strings.Count(g.Key, "-") == 2:
		// The scope's own dates may cut its first and last days short.
		if s.Since == "" || slices.ContainsFunc(groups, func(other query.Group) bool { return other.Key < g.Key }) {
			s.Since = g.Key
		}
		if s.Until == "" || slices.ContainsFunc(groups, func(other query.Group) bool { return other.Key > g.Key }) {
			s.Until = g.Key
		}
	case by == spend.Model && g.Key != record.NoModel: // which no filter chooses
		s.Model = g.Key
		if slices.ContainsFunc(groups, func(other query.Group) bool { return other.Key != g.Key && matches(g.Key, other.Key) }) {
			s.Model = "^" + g.Key + "$"
		}
	case by == spend.Project && isWorkspaceOf(g, groups):
		s.Workspace = g.Key
	default:
		s.Targets = nil
		for _, row := range g.Rows {
			s.Targets = append(s.Targets, row.Target)
		}
	}
	return s
}

// isWorkspaceOf reports whether --workspace would choose just a project's sessions. It
// would not if another project lies within its folder, or a worktree of it outside.
func isWorkspaceOf(g query.Group, groups []query.Group) bool {
	within := func(rows []query.Listed) (n int) {
		for _, row := range rows {
			if row.Workspace != nil && strings.HasPrefix(*row.Workspace+"/", g.Key+"/") {
				n++
			}
		}
		return n
	}
	return within(g.Rows) == len(g.Rows) &&
		!slices.ContainsFunc(groups, func(other query.Group) bool { return other.Key != g.Key && within(other.Rows) > 0 })
}

// shortNames maps targets to the ids that lead to them alone. An id is looked up only in the history.
func (s Scope) shortNames(rows []query.Listed) map[string]string {
	if len(s.Targets) > 0 {
		return nil
	}
	names, owners := map[string]string{}, map[string]int{}
	for i := range rows {
		owners[analyze.OrZero(rows[i].ShortID)]++
	}
	for i := range rows {
		if id := rows[i].ShortID; id != nil && owners[*id] == 1 {
			names[rows[i].Target] = *id
		}
	}
	return names
}

// A subject is what tabs are about: a session, or else a scope.
type subject struct {
	title  string // safe
	target string // of a session
	scope  Scope
}

// tabs are the commands that can be asked about the subject.
func (s subject) tabs() []string {
	switch {
	case s.target != "":
		return []string{"review", "why", "context", "tools", "whatif", "tree"}
	case s.scope.Model != "": // review takes no model
		return []string{"why", "tools", "whatif"}
	}
	return []string{"review", "why", "tools", "whatif"}
}

const turnsTab = "turns"

func (s subject) command(name string) []string {
	if name == turnsTab {
		return []string{"show", s.target, "--list"}
	}
	if s.target != "" {
		return []string{name, s.target}
	}
	return s.scope.command(name)
}
