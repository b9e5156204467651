package scan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"piscope/internal/record"
)

// children finds the file that holds a sub-agent's own record.
type children struct {
	sessions []*record.Session
	files    FileIndex

	// The rest is made on first use: most histories need none of it.
	byPath    map[string]*record.Session
	byAge     []*record.Session
	offshoots map[string][]*record.Session // by the FileKey of the parent that a header names
	surveys   map[*record.Session]*survey
	// claimed counts the requests of a child, by session id, that a parent's entries have repeated.
	claimed map[string]int
}

// lead is how long before its parent a child with no link to it may have begun, in ms.
const lead = 24 * 3600 * 1000

// mostSummed is how many children one usage entry may stand for.
const mostSummed = 64

func (c *children) index() {
	if c.byPath != nil {
		return
	}
	c.byPath, c.offshoots = indexPaths(c.sessions), make(map[string][]*record.Session)
	c.surveys, c.claimed = make(map[*record.Session]*survey), make(map[string]int)
	listed := make(map[string]bool) // of a session and its backups, the first owns the spend
	for _, s := range c.sessions {
		if s.Trace || s.TotalsOnly || s.ID == "" || listed[s.ID] {
			continue
		}
		listed[s.ID] = true
		c.byAge = append(c.byAge, s)
		if s.ParentFile != "" {
			c.offshoots[FileKey(s.ParentFile)] = append(c.offshoots[FileKey(s.ParentFile)], s)
		}
	}
	slices.SortStableFunc(c.byAge, func(x, y *record.Session) int { return cmp.Compare(x.Created, y.Created) })
}

// link sets the Child of e's runs. A run that only its usage identifies becomes
// one for each child that it sums.
func (c *children) link(ctx context.Context, e *record.Entry) {
	if e.Runs[0].Link != record.ByUsage {
		for i := range e.Runs {
			e.Runs[i].Child = c.find(ctx, e, &e.Runs[i])
		}
		return
	}
	if e.Copy {
		return
	}
	c.index()
	found := c.withUsage(ctx, e)
	if len(found) == 0 {
		return
	}
	whole := e.Runs[0]
	e.Runs = make([]record.AgentRun, len(found))
	for i, s := range found {
		run, requests := whole, c.unclaimed(ctx, s, e)
		if i < len(found)-1 { // the last takes what is left
			run.Usage = sumOf(requests)
			whole.Usage = whole.Usage.Minus(&run.Usage)
		}
		c.claimed[s.ID] += len(requests) // so that one file never stands for two sub-agents that spent the same
		run.Child = s
		e.Runs[i] = run
	}
}

// find returns the session of a run that e reports, or nil.
func (c *children) find(ctx context.Context, e *record.Entry, run *record.AgentRun) *record.Session {
	if run.Link == record.ByPath {
		return c.files.Find(run.File)
	}
	c.index()
	switch {
	case e.Copy:
		return nil
	case run.Link == record.ByFolder:
		return c.inFolder(e, run.ID+".jsonl")
	}
	for _, s := range c.named(ctx, e) {
		if _, tag := record.SplitAgentName(c.survey(ctx, s).name); strings.HasPrefix(run.ID, tag) {
			return s
		}
	}
	return nil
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
	for _, fork := range slices.Concat(c.offshoots[FileKey(s.Path)], c.offshoots[s.ID]) {
		if !fork.Subagent && fork.Created > e.Time {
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

// withUsage finds the latest session whose requests up to e, less those already
// claimed, add up to e's usage, or else the latest few that do so together.
func (c *children) withUsage(ctx context.Context, e *record.Entry) []*record.Session {
	if e.Usage.Tokens() == 0 {
		return nil
	}
	parent := e.Session
	earliest := min(cmp.Or(parent.FirstEntry, e.Time), e.Time) - lead
	c.forget(earliest)
	end, _ := slices.BinarySearchFunc(c.byAge, e.Time+1, func(s *record.Session, t int64) int { return cmp.Compare(s.Created, t) })
	var group []*record.Session
	var together []request
	complete := false
	for _, s := range slices.Backward(c.byAge[:end]) {
		if s.Created < earliest {
			break
		}
		anothers := s.Parent != nil && s.Parent.ID != parent.ID
		if s.ID == parent.ID || s == parent.Parent || anothers {
			continue
		}
		requests := c.unclaimed(ctx, s, e)
		if addUpTo(requests, &e.Usage) {
			return []*record.Session{s}
		}
		if !complete && len(requests) > 0 && s.Created >= parent.Created && len(group) < mostSummed {
			group, together = append(group, s), append(together, requests...)
			complete = addUpTo(together, &e.Usage)
		}
	}
	if !complete {
		return nil
	}
	return group
}

// named lists the children of e's session that are named TYPE#ID.
func (c *children) named(ctx context.Context, e *record.Entry) []*record.Session {
	c.forget(e.Session.FirstEntry - lead)
	candidates := slices.Clone(c.offshoots[FileKey(e.Session.Path)])
	if e.Session.Inherited(e) { // the session that ran them is gone
		candidates = append(candidates, c.offshoots[FileKey(e.Session.ParentFile)]...)
	}
	return slices.DeleteFunc(candidates, func(s *record.Session) bool {
		_, tag := record.SplitAgentName(c.survey(ctx, s).name)
		return tag == "" || s == e.Session
	})
}

// drain takes out of pool, e's usage, the requests that children's files hold.
// What is left was spent by sub-agents that have no file.
func (c *children) drain(ctx context.Context, e *record.Entry, pool record.Usage) record.Usage {
	c.index()
	named := c.named(ctx, e)
	if len(e.Runs) > 0 && e.Runs[0].Child != nil {
		named = slices.Insert(named, 0, e.Runs[0].Child)
	}
	for _, s := range named {
		for _, r := range c.unclaimed(ctx, s, e) {
			if r.reply {
				if r.usage.Input > pool.Input || r.usage.Output > pool.Output || pool.Empty() {
					break
				}
				pool = pool.Minus(&r.usage)
			}
			c.claimed[s.ID]++
		}
	}
	return pool
}

// unclaimed is the requests that s made up to e and that no earlier entry repeated.
func (c *children) unclaimed(ctx context.Context, s *record.Session, e *record.Entry) []request {
	requests := c.survey(ctx, s).requests
	requests = requests[min(c.claimed[s.ID], len(requests)):]
	if later := slices.IndexFunc(requests, func(r request) bool { return r.time > e.Time }); later >= 0 {
		return requests[:later]
	}
	return requests
}

func sumOf(requests []request) (sum record.Usage) {
	for i := range requests {
		sum.Add(&requests[i].usage)
	}
	return sum
}

// addUpTo reports whether requests, or the replies among them, have the tokens of total.
func addUpTo(requests []request, total *record.Usage) bool {
	counts := func(u *record.Usage) [4]int64 { return [4]int64{u.Input, u.Output, u.CacheRead, u.CacheWrite} }
	var all, replies [4]int64
	for i := range requests {
		for k, n := range counts(&requests[i].usage) {
			all[k] += n
			if requests[i].reply {
				replies[k] += n
			}
		}
	}
	return all == counts(total) || replies == counts(total)
}
