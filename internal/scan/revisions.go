package scan

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// revisions works out what a later entry adds to a reply's usage.
type revisions struct {
	session *record.Session
	replies record.Pages[heldUsage] // of that file, by rising index
	// children holds when each file began that names a session as its parent and is no fork of it.
	children map[*record.Session][]int64
}

// heldUsage is the usage of a reply so far. Every reply has one, so it is kept small.
type heldUsage struct {
	index   int32
	tokens  [4]uint32
	dollars float64
	started int64
}

func (h *heldUsage) set(u *record.Usage) {
	for i, n := range [...]int64{u.Input, u.Output, u.CacheRead, u.CacheWrite} {
		h.tokens[i] = uint32(min(n, math.MaxUint32))
	}
	h.dollars = u.Dollars()
}

func (h *heldUsage) usage() *record.Usage {
	t := h.tokens
	return &record.Usage{
		Input: int64(t[0]), Output: int64(t[1]), CacheRead: int64(t[2]), CacheWrite: int64(t[3]), Cost: record.Cost{Total: h.dollars},
	}
}

func newRevisions(sessions []*record.Session) revisions {
	r := revisions{children: make(map[*record.Session][]int64)}
	for _, s := range sessions {
		if s.Parent != nil && !s.Empty && s.FirstEntry != s.Parent.FirstEntry {
			r.children[s.Parent] = append(r.children[s.Parent], s.Created)
		}
	}
	for _, began := range r.children {
		slices.Sort(began)
	}
	return r
}

// add returns the children's spend that e adds to a reply and no file of theirs
// holds, or nil. Any other addition that it cannot account for becomes e.Uncounted.
func (r *revisions) add(e *decode.Entry) *record.Usage {
	if e.Session != r.session {
		r.session, r.replies.Len = e.Session, 0
	}
	if e.Role == record.Assistant && !e.Repeat {
		r.replies.Add(heldUsage{index: int32(e.Index), started: cmp.Or(e.Started, e.Time)}).set(&e.Usage)
	}
	if e.Revision == nil || e.Repeat {
		return nil
	}
	reply := new(heldUsage)
	at, found := sort.Find(int(r.replies.Len), func(i int) int { return cmp.Compare(e.Target, r.replies.At(int32(i)).index) })
	if found {
		reply = r.replies.At(int32(at))
	}
	added := e.Revision.Total.Minus(reply.usage())
	if added.Empty() {
		return nil
	}
	reply.set(&e.Revision.Total)
	children, ofChildren := r.children[e.Session], found && e.Revision.Children
	next, _ := slices.BinarySearch(children, reply.started)
	switch {
	case ofChildren && len(children) == 0:
		return new(added)
	case ofChildren && next < len(children) && children[next] <= e.Time:
	default: // the entry names no child, so one that began at another time may or may not hold this
		e.Uncounted = new(added)
	}
	return nil
}
