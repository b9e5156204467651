package scan

import (
	"piscope/internal/record"
)

// The reducer is the serial end of the pipeline.
type reducer struct {
	consumers []Consumer
	filter    Filter
	copies    *copies
	exports   *exports // nil without debug exports
	billing   billing
	problems  problems

	// Of the current file:
	session *record.Session
	lines   int
	index   int
	model   string
	tree    tree
	places  places
}

func newReducer(sessions []*record.Session, filter Filter, consumers []Consumer) *reducer {
	return &reducer{consumers: consumers, filter: filter, copies: newCopies(sessions), exports: newExports(sessions), billing: newBilling(sessions)}
}

func (r *reducer) reduce(b *batch) {
	if r.session == nil {
		r.begin(b.session)
	}
	r.lines = b.Number(r.lines)
	for _, p := range b.Problems {
		if notJSON(p.Code) {
			r.session.BrokenLines++
		}
		if p.Code != record.NotAnEntry || p.Line > r.session.HeaderLine {
			r.problems.add(p.Code, p.Line, p.Message)
		}
	}
	if r.session.IDless && r.session.Format == record.SessionFile {
		r.places.note(&b.Block, r.session.HeaderLine)
	}
	r.tree.prefetch(b.Entries)
	for i, key := range r.copies.keys(b.Entries) {
		if r.session.Format == record.DebugExport {
			r.addExported(&b.Entries[i], key)
		} else {
			r.add(&b.Entries[i], key)
		}
	}
	if b.err != nil {
		r.problems.add(record.Unreadable, 0, "could not be read to its end: "+Cause(b.err))
	}
	if b.last {
		r.end()
	}
}

func (r *reducer) begin(s *record.Session) {
	r.session, r.lines, r.index, r.model = s, 0, 0, s.Model
	s.Name, s.BrokenLines = "", 0
	r.tree.reset()
	r.places = places{}
	r.copies.begin(s)
	if r.exports != nil {
		r.exports.begin(s)
	}
	if s.HeaderLine == 0 && s.Format == record.SessionFile {
		r.problems.add(record.MissingHeader, 1, "no session header, so the session's id and workspace are unknown")
	}
}

func (r *reducer) add(e *record.Entry, key uint64) {
	s := r.session
	if e.Line < s.HeaderLine && !e.Kind.Known() {
		return // a preamble, as programs derived from Pi write
	}
	e.Session, e.Index = s, r.index
	r.index++
	if r.copies.mark(e, key); e.Repeat {
		r.problems.add(record.RepeatedEntry, e.Line, "the entry repeats an earlier line; counted once")
	} else {
		r.tree.add(e, &r.problems)
		r.follow(e)
	}
	if s.IDless && s.Format == record.SessionFile {
		r.places.add(e, key)
	}
	if r.exports != nil && s.Format != record.DebugExport {
		r.exports.learn(e)
	}
	e.ActiveModel = r.model
	if e.BilledModel != "" {
		e.ActiveModel = e.BilledModel
	}
	e.Filtered = s.OutOfScope || !r.filter.keeps(e)
	r.billing.charge(e)
	for _, c := range r.consumers {
		c.Add(e)
	}
}

// follow keeps up with the session's name and model.
func (r *reducer) follow(e *record.Entry) {
	switch {
	case e.Kind == record.SessionInfo:
		r.session.Name = e.Name.String()
	case e.Kind == record.ModelChange:
		r.model = e.Model
	case e.Role == record.Assistant:
		r.model = e.BilledModel
	}
}

func (r *reducer) end() {
	const loopBuffer = 1000 // events; the debugger drops older ones without a mark
	if r.session.Format == record.LoopTrace && r.index == loopBuffer {
		r.problems.add(record.IncompleteTrace, 0, "the debugger's buffer of 1,000 events is full, so the start of the run is probably missing")
	}
	if r.session.Format == record.DebugExport {
		r.endExport()
	}
	r.tree.check(&r.problems)
	r.problems.endFile(r.session)
	for _, c := range r.consumers {
		c.End(r.session)
	}
	r.session = nil
}
