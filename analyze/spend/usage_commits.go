package spend

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// Uncommitted is the key of spend that no commit followed.
const Uncommitted = "uncommitted"

var (
	// commitLine is what git prints of a new commit: [main 3f78685] Fix the cart,
	// with "(root-commit)" or "detached HEAD" in any language before the hash.
	commitLine = regexp.MustCompile(`(?m)^\[[^\[\]\n]+ ([0-9a-f]{7,64})\](?: |\r?$)`)
	// mayCommit tells the commands that make commits from those that print an old log.
	mayCommit = regexp.MustCompile(`\bgit\b|commit`)
)

// A turnGroup is consecutive turns of one file, of which only the last can hold a commit.
type turnGroup struct {
	session *record.Session
	commit  string // the first of that turn
}

// commits gives each turn to the first commit made in it or after it. That is known
// only later, so spend is kept under the number of its group until resolve.
type commits struct {
	groups    []turnGroup
	key       string                  // of the last group
	startedIn map[*record.Session]int // the group that first reported a sub-agent's file
}

// follow must see filtered entries too, so that a filter moves no spend to another commit.
func (c *commits) follow(e *work.Step) {
	at := len(c.groups) - 1
	if at < 0 || c.groups[at].session != e.Session || e.StartsTurn() && c.groups[at].commit != "" {
		at++
		c.groups, c.key = append(c.groups, turnGroup{session: e.Session}), strconv.Itoa(at)
	}
	for i := range e.Runs {
		child := e.Runs[i].Child
		if _, known := c.startedIn[child]; child != nil && !known {
			c.startedIn[child] = at
		}
	}
	if e.Repeat || c.groups[at].commit != "" || !holdsCommand(e) {
		return
	}
	if m := commitLine.FindStringSubmatch(strings.Join(record.Texts(e.Blocks), "\n")); m != nil {
		c.groups[at].commit = strings.Clone(m[1])
	}
}

// holdsCommand reports whether e is the output of a command that may commit: a call's, a script's or the user's.
func holdsCommand(e *work.Step) bool {
	if e.Call != nil {
		commits := func(c work.Call) bool { return c.Action == record.Shell && mayCommit.MatchString(c.Subject()) }
		return commits(*e.Call) || slices.ContainsFunc(e.Call.Inner, commits)
	}
	return e.Role == record.UserBash && slices.ContainsFunc(e.Blocks, func(b record.Block) bool {
		return b.Kind == record.CommandBlock && mayCommit.Match(b.Text.Raw)
	})
}

// resolve turns the key of a group into a commit. What a sub-agent left uncommitted
// goes with the turn that ran it, as it does when only the parent's report is read.
func (c *commits) resolve(key string) string {
	at, _ := strconv.Atoi(key)       // follow wrote it
	for range len(c.startedIn) + 1 { // files can report each other
		s := c.groups[at]
		if s.commit != "" {
			return s.commit
		}
		var ok bool
		if at, ok = c.startedIn[s.session]; !ok {
			break
		}
	}
	return Uncommitted
}
