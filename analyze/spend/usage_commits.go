package spend

import (
	"strconv"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// Uncommitted is the key of spend that no commit followed.
const Uncommitted = "uncommitted"

// A turnGroup is consecutive turns of one file, of which only the last can hold a commit.
type turnGroup struct {
	session *record.Session
	commit  string // the first of that turn
}

type commitSubject struct{ text, file string }

// commits gives each turn to the first commit made in it or after it. That is known
// only later, so spend is kept under the number of its group until resolve.
type commits struct {
	groups    []turnGroup
	key       string                   // of the last group
	startedIn map[*record.Session]int  // the group that first reported a sub-agent's file
	subjects  map[string]commitSubject // by hash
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
	if c.groups[at].commit != "" {
		return
	}
	for _, made := range e.Commits() {
		if made.Hash != "" {
			c.groups[at].commit, c.subjects[made.Hash] = made.Hash, commitSubject{made.Subject, e.Session.File}
			return
		}
	}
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
