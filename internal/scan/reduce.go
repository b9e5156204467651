package scan

import (
	"errors"
	"fmt"
	"io/fs"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// Removed is the message of the problem with a file that is gone when its turn comes.
const Removed = "the file was removed before it could be read"

// The reducer is the serial end of the pipeline.
type reducer struct {
	previous  record.Usage // of the session's latest request
	consumers []Consumer
	filter    Filter
	heavy     bool
	copies    *copies
	replays   replays
	exports   *exports // nil without debug exports
	billing   billing
	problems  problems
	skipped   skipped
	lost      error // about the first file that vanished or shrank
	// open holds the calls that events have started and not ended, by id. It outlives
	// a file, since the next export of a process may have the end.
	open map[string]*record.CallStart

	// Of the current file:
	session  *record.Session
	lines    int
	index    int
	settings settings
	tree     tree
	places   places
}

func newReducer(sessions []*record.Session, filter Filter, consumers []Consumer) *reducer {
	return &reducer{
		consumers: consumers, filter: filter, copies: newCopies(sessions), exports: newExports(sessions), billing: newBilling(sessions),
		open: make(map[string]*record.CallStart),
	}
}

func (r *reducer) reduce(b *batch) {
	if r.session == nil {
		r.begin(b.session)
	}
	r.lines = b.Number(r.lines)
	for _, p := range b.Problems {
		switch p.Code {
		case record.BrokenLine, record.CutLine, record.LineTooLong, record.TooDeep:
			r.session.BrokenLines++
			r.tree.damaged = append(r.tree.damaged, p.Line)
		}
		if p.Code != record.NotAnEntry || p.Line > r.session.HeaderLine {
			r.problems.add(p.Code, p.Line, p.Message)
		}
	}
	for i, id := range b.HeaderIDs {
		if id != "" && id != r.session.ID && b.Headers[i] >= r.session.HeaderLine {
			r.problems.add(record.JoinedFile, b.Headers[i], "another session starts here, and is read as part of the first; to part them, name this file alone, with an entry a line")
		}
	}
	if r.session.IDless && r.session.Native() {
		r.places.note(&b.Block, r.session.HeaderLine)
	}
	r.tree.prefetch(b.Entries)
	for i := range b.Entries {
		if key := r.copies.key(&b.Entries[i].Entry); r.session.TotalsOnly {
			r.addExported(&b.Entries[i], key)
		} else {
			r.add(&b.Entries[i], key)
		}
	}
	if b.err != nil {
		r.endsEarly(b)
	}
	if b.last {
		r.end()
	}
}

func (r *reducer) endsEarly(b *batch) {
	message := "could not be read to its end: " + Cause(b.err)
	if errors.Is(b.err, fs.ErrNotExist) {
		message = Removed
	}
	r.problems.add(record.Unreadable, 0, message)
	if b.lost && r.lost == nil {
		r.lost = fmt.Errorf("%s: %s", r.session.File, message)
	}
}

func (r *reducer) begin(s *record.Session) {
	r.session, r.lines, r.index = s, s.LinesBefore, 0
	s.Name, s.BrokenLines, s.Windows, s.Sent = s.Title, 0, nil, nil
	r.previous = record.Usage{}
	r.settings.reset(s)
	r.tree.reset()
	r.places = places{}
	r.copies.file, r.copies.session = r.copies.file+1, s
	r.replays.begin()
	if r.exports != nil {
		r.exports.begin(s)
	}
	if s.HeaderLine == 0 && s.Native() {
		r.problems.add(record.MissingHeader, s.LinesBefore+1, "no session header, so the session's id and workspace are unknown")
	}
}

func (r *reducer) add(d *decode.Entry, key uint64) {
	s, e := r.session, &d.Entry
	if e.Line < s.HeaderLine && !e.Kind.Known() {
		return // a preamble, as programs derived from Pi write
	}
	e.Session, e.Index, e.Parent, e.Target = s, r.index, record.NoEntry, record.NoEntry
	if s.Snapshot != nil && (r.index == 0 || e.ID == s.Leaf && e.ID != "") { // the leaf may have another root
		e.Snapshot = s.Snapshot
	}
	r.index++
	r.copies.mark(e, key)
	if e.Repeat {
		r.problems.add(record.RepeatedEntry, e.Line, "the entry repeats an earlier line; counted once")
	} else {
		r.tree.add(d, &r.problems)
		if r.mayRepeatSkipped(e) {
			r.catchUp()
		}
		e.Copy = r.replays.seen(d) || e.Copy || d.Stated != nil && d.Stated.Copy
		r.follow(d)
	}
	if s.IDless && s.Native() {
		r.places.add(d, key)
	}
	if r.exports != nil && !s.TotalsOnly {
		r.exports.learn(e)
	}
	r.settings.add(e)
	r.followSize(e)
	e.Filtered = s.OutOfScope || !r.filter.keeps(e.Time, r.settings.filterKey(e))
	r.billing.charge(d)
	for _, c := range r.consumers {
		c.Add(e)
	}
}

// follow keeps up with the session's name, its windows and its open calls.
func (r *reducer) follow(e *decode.Entry) {
	s := r.session
	if e.Kind == record.SessionInfo {
		s.Name = e.Name.String()
	}
	if e.AgentType != "" {
		s.AgentType = e.AgentType
	}
	if e.Window != nil {
		if s.Windows == nil {
			s.Windows = make(map[string]int64)
		}
		s.Windows[e.Window.ModelID] = e.Window.Tokens
	}
	switch v := e.Event; {
	case v == nil:
	case v.Type == record.CallStarted:
		e.Began = &record.CallStart{Line: e.Line, Time: v.Time}
		r.open[v.CallID] = e.Began
	case v.Type == record.CallEnded:
		e.Began = r.open[v.CallID]
		delete(r.open, v.CallID)
	}
}

// followSize notes a request that is the one before it and a little more, and read that one
// from the cache, or nothing. Usage that is the sum of several calls does not run so.
func (r *reducer) followSize(e *record.Entry) {
	u, s := &e.Usage, r.session
	if e.Repeat || e.ContextSize() == 0 {
		return
	}
	before, now := r.previous.Prompt(), u.Prompt()
	readIt := u.CacheRead >= before-before/20 && u.CacheRead <= r.previous.Tokens() && now <= before+before/4
	readNothing := u.CacheRead == 0 && now <= before+before/10
	if now > before && (readIt || readNothing) && u.Tokens() > s.Sent[e.Setting.Model] {
		if s.Sent == nil {
			s.Sent = make(map[string]int64)
		}
		s.Sent[e.Setting.Model] = u.Tokens()
	}
	r.previous = *u
}

func (r *reducer) end() {
	if most := r.session.EventCap; most > 0 && r.index == most {
		r.problems.add(record.IncompleteTrace, 0, fmt.Sprintf("the debugger's buffer of %d events is full, so the start of the run is probably missing", most))
	}
	if r.session.TotalsOnly {
		r.endExport()
	}
	r.tree.check(&r.problems)
	r.problems.endFile(r.session)
	for _, c := range r.consumers {
		c.End(r.session)
	}
	r.session = nil
}
