package scan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sort"

	"piscope/internal/record"
)

// children finds the file that holds a sub-agent's own record.
type children struct {
	ctx      context.Context // ends the readings that finding a child may take
	sessions []*record.Session
	files    FileIndex

	// The rest is made on first use: most histories need none of it.
	byPath map[string]*record.Session
	byAge  []*record.Session // less those found to have nothing left to claim
	// offshoots holds the sessions whose headers name a parent, by its FileKey.
	offshoots map[string]*offshoots
	surveys   map[*record.Session]*survey
	forgotten int64 // the time last given to forget
	sums      *sums
	// claimed counts the requests of a child, by session id, that a parent's entries have repeated.
	claimed map[string]int
	// inPlace holds the children that were where their parents said, and moved the others, by that place.
	inPlace map[*record.Session]bool
	moved   map[string]*record.Session
	// turnBegan is the time of the latest prompt.
	turnBegan int64
}

// offshoots are the sessions that name one parent, oldest first.
type offshoots struct {
	all   []*record.Session
	forks []*record.Session // those outside a folder of sub-agents

	// Of those named TYPE#TAG, once asked for:
	byTag map[string]*record.Session
	// begun is those that a pool may still hold, and waiting those that no pool has reached yet.
	begun, waiting []*record.Session
}

// lead is how long before its parent a child with no link to it may have begun, in ms.
const lead = 24 * 3600 * 1000

func (c *children) index() {
	if c.byPath != nil {
		return
	}
	c.byPath, c.offshoots = indexPaths(c.sessions), make(map[string]*offshoots)
	c.surveys, c.claimed = make(map[*record.Session]*survey), make(map[string]int)
	listed := make(map[string]bool) // of a session and its backups, the first owns the spend
	for _, s := range c.sessions {
		if !s.Trace && s.ID != "" && !listed[s.ID] {
			listed[s.ID], c.byAge = true, append(c.byAge, s)
		}
	}
	slices.SortStableFunc(c.byAge, func(x, y *record.Session) int { return cmp.Compare(x.Created, y.Created) })
	for _, s := range c.byAge {
		if s.ParentFile != "" {
			o := c.offshootsOf(FileKey(s.ParentFile))
			if o.all = append(o.all, s); !s.Subagent {
				o.forks = append(o.forks, s)
			}
		}
	}
}

// begunBy counts the sessions, which are oldest first, that began at or before a time.
func begunBy(sessions []*record.Session, t int64) int {
	return sort.Search(len(sessions), func(i int) bool { return sessions[i].Created > t })
}

func (c *children) offshootsOf(key string) *offshoots {
	if c.offshoots[key] == nil {
		c.offshoots[key] = new(offshoots)
	}
	return c.offshoots[key]
}

// link sets the Child of e's runs.
func (c *children) link(e *record.Entry) {
	for i := range e.Runs {
		run := &e.Runs[i]
		if run.Link == record.ByPath {
			run.Child = c.files.Find(run.File)
			continue
		}
		c.index()
		switch {
		case e.Copy:
		case run.Link == record.ByFolder:
			run.Child = c.inFolder(e, run.ID+".jsonl")
		case run.Link == record.ByName:
			for _, o := range c.named(e) {
				run.Child = cmp.Or(run.Child, o.byTag[run.ID[:min(len(run.ID), record.AgentTagLength)]])
			}
		default: // an entry has only one such run
			c.linkByUsage(e)
		}
	}
	c.linkMoved(e)
}

// inFolder looks in the folder named after e's file, then in those of the
// sessions that share e: a fork may copy the folder, and outlive its source.
func (c *children) inFolder(e *record.Entry, name string) *record.Session {
	s := e.Session
	folders := []string{folderOf(s.Path)}
	if s.Subagent { // its own sub-agents may be beside it
		folders = append(folders, path.Dir(folders[0]))
	}
	if s.Inherited(e) {
		folders = append(folders, path.Join(path.Dir(folders[0]), path.Base(folderOf(s.ParentFile))))
	}
	for _, fork := range slices.Concat(c.offshootsOf(FileKey(s.Path)).forks, c.offshootsOf(s.ID).forks) {
		if fork.Created > e.Time {
			if child := c.byPath[path.Join(folderOf(fork.Path), name)]; child != nil && child.Created <= e.Time {
				folders = append(folders, folderOf(fork.Path))
			}
		}
	}
	for _, folder := range folders {
		if child := c.byPath[path.Join(folder, name)]; child != nil {
			return child
		}
	}
	return nil
}

// named returns the offshoots among which e's sub-agents are, with their names read.
func (c *children) named(e *record.Entry) []*offshoots {
	c.forget(e.Session.FirstEntry - lead)
	found := []*offshoots{c.offshootsOf(FileKey(e.Session.Path))}
	for _, alias := range [...]string{e.Session.PiName(), e.Session.ID} { // it was renamed, or is named by its id
		if o := c.offshoots[alias]; o != nil && o != found[0] {
			found = append(found, o)
		}
	}
	if e.Session.Inherited(e) { // the session that ran them is gone
		found = append(found, c.offshootsOf(FileKey(e.Session.ParentFile)))
	}
	for _, o := range found {
		if o.byTag != nil {
			continue
		}
		o.byTag = make(map[string]*record.Session)
		for _, s := range o.all {
			if _, tag := record.SplitAgentName(c.survey(s).name); tag != "" && s != e.Session {
				o.byTag[tag], o.waiting = cmp.Or(o.byTag[tag], s), append(o.waiting, s)
			}
		}
	}
	return found
}

// drain returns e's usage less the requests that children's files hold.
// That was spent by sub-agents that have no file.
func (c *children) drain(e *record.Entry) record.Usage {
	c.index()
	pool := e.Usage
	take := func(s *record.Session) (spent bool) {
		for _, r := range c.survey(s).unclaimed(c.claimed[s.ID], e.Time) {
			if r.reply {
				if r.usage.Input > pool.Input || r.usage.Output > pool.Output || pool.Empty() {
					break
				}
				pool = pool.Minus(&r.usage)
			}
			c.claimed[s.ID]++
		}
		return c.allClaimed(s)
	}
	if len(e.Runs) > 0 && e.Runs[0].Child != nil {
		take(e.Runs[0].Child)
	}
	for _, o := range c.named(e) {
		n := begunBy(o.waiting, e.Time)
		o.begun, o.waiting = append(o.begun, o.waiting[:n]...), o.waiting[n:]
		// Only the part that was visited is closed up, so the work ends with the pool.
		kept, i := 0, 0
		for ; i < len(o.begun) && !pool.Empty(); i++ {
			if s := o.begun[i]; s == e.Session || !take(s) {
				o.begun[kept], kept = s, kept+1
			}
		}
		copy(o.begun[i-kept:], o.begun[:kept])
		o.begun = o.begun[i-kept:]
	}
	return pool
}

func (c *children) allClaimed(s *record.Session) bool {
	return c.claimed[s.ID] >= len(c.survey(s).requests)
}
