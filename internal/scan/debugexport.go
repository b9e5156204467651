package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// exports relates debug exports to the files read before them. An export names
// no session, and its one total covers its whole session up to that moment.
type exports struct {
	totals map[tokens]bool // every running total of reply tokens
	calls  map[exportedCall][]callSpan
	events map[string]*earlier // the latest export to hold each event

	// Of the current file:
	file     *earlier
	asked    int64                // when the latest reply ended
	related  []*earlier           // files that it shares calls or events with
	held     []decode.Entry       // its totals, which wait until all its events are known
	statuses []record.StatusCount // among its events
	orphans  int                  // ends of calls with no start
}

// earlier is what a file has already counted.
type earlier struct {
	whole            bool // it is a session, so it has all that an export of it has
	replies, warming record.Usage
}

func (f *earlier) total(subtype string) *record.Usage {
	if subtype == record.CacheWarm {
		return &f.warming
	}
	return &f.replies
}

type exportedCall struct{ id, tool string }

// A callSpan is when a file had a call under way. Some providers number their
// calls, so an id alone does not tell one from another.
type callSpan struct {
	from, to int64
	file     *earlier
}

// callSlack is how far, in ms, an event may lie outside its call's span.
const callSlack = 5000

// newExports returns nil if no file is a debug export.
func newExports(sessions []*record.Session) *exports {
	if !slices.ContainsFunc(sessions, func(s *record.Session) bool { return s.TotalsOnly }) {
		return nil
	}
	return &exports{totals: map[tokens]bool{}, calls: map[exportedCall][]callSpan{}, events: map[string]*earlier{}}
}

func (x *exports) begin(s *record.Session) {
	*x = exports{
		totals: x.totals, calls: x.calls, events: x.events,
		file: &earlier{whole: !s.Trace},
	}
	if s.TotalsOnly {
		s.Summary = new(record.Summary)
	}
}

// learn remembers an entry of a file that is not an export.
func (x *exports) learn(e *record.Entry) {
	call := func(id, tool string) {
		key := exportedCall{id, tool}
		x.calls[key] = append(x.calls[key], callSpan{cmp.Or(x.asked, e.Time), e.Time, x.file})
	}
	switch {
	case e.Repeat:
	case e.Role == record.Assistant:
		x.asked = e.Time
		x.file.replies.Add(&e.Usage)
		x.totals[tokensOf(&x.file.replies)] = true
		for i := range e.Blocks {
			if b := &e.Blocks[i]; b.Kind == record.CallBlock {
				call(b.CallID, b.Tool)
			}
		}
	case e.Role == record.ToolResult:
		call(e.CallID, e.Tool)
		if e.Nested != nil {
			for _, n := range e.Nested.Calls {
				call(n.ID, n.Tool)
			}
		}
	case e.Kind == record.UsageEntry:
		x.file.warming.Add(&e.Usage)
	}
}

func (x *exports) relate(file *earlier) {
	if file != nil && file != x.file && !slices.Contains(x.related, file) {
		x.related = append(x.related, file)
	}
}

// follow notes an event, and reports whether it is of a call that another kind of file has.
func (x *exports) follow(v *record.Event) (copied bool) {
	if v.HTTPStatus != 0 {
		x.statuses = record.AddStatus(x.statuses, v.HTTPStatus, 1)
	}
	if v.ID != "" {
		x.relate(x.events[v.ID])
		x.events[v.ID] = x.file
	}
	for _, span := range x.calls[exportedCall{v.CallID, v.Tool}] {
		if v.CallID != "" && v.Time >= span.from-callSlack && v.Time <= span.to+callSlack {
			x.relate(span.file)
			copied = true
		}
	}
	return copied
}

// covered reports whether another file has all of the export's session so far.
func (x *exports) covered() bool {
	return slices.ContainsFunc(x.related, func(f *earlier) bool { return f.whole }) ||
		x.file.replies.Tokens() > 0 && x.totals[tokensOf(&x.file.replies)]
}

// addExported takes an entry of a debug export.
func (r *reducer) addExported(e *decode.Entry, key uint64) {
	x, summary := r.exports, r.session.Summary
	if e.Summary != nil {
		summary.Merge(e.Summary)
		if t := e.Summary.Trace; t != nil && t.Dropped != nil && *t.Dropped > 0 {
			r.problems.add(record.IncompleteTrace, e.Line, fmt.Sprintf("the trace dropped its oldest events (%d), so the calls and times among them are missing", *t.Dropped))
		}
	}
	switch {
	case e.Event != nil:
		summary.Traced = true
		r.copies.mark(&e.Entry, key)
		e.Copy = !e.Repeat && x.follow(e.Event) || e.Copy
		r.add(e, 0)
		if e.Event.Type == record.CallEnded && e.Began == nil && !e.Repeat {
			x.orphans++
		}
	case e.HasUsage:
		held := *e
		held.Raw = bytes.Clone(e.Raw)
		// Exports joined into one file restate their totals, and the last stands.
		total := x.file.total(e.Subtype)
		x.held = append(slices.DeleteFunc(x.held, func(old decode.Entry) bool { return x.file.total(old.Subtype) == total }), held)
		*total = e.Usage
	default:
		r.add(e, 0)
	}
}

// endExport hands on the export's totals, and says what it lacks.
func (r *reducer) endExport() {
	x, summary := r.exports, r.session.Summary
	if summary.Provider == nil && len(x.statuses) > 0 {
		summary.Provider = &record.ProviderCounts{Statuses: x.statuses, FromEvents: true}
	}
	covered := x.covered()
	summary.Counted = !covered && !r.session.OutOfScope && r.filter.keeps(0, "") // it has no date and no model
	for i := range x.held {
		e := &x.held[i]
		e.Copy = covered
		if !covered {
			r.splitTotal(e)
		}
		r.add(e, 0)
	}
	x.totals[tokensOf(&x.file.replies)] = true
	if len(x.held) == 0 {
		r.problems.add(record.MissingUsage, 0, "the export has no summary of its session, so its tokens and cost are unknown")
	}
	if !summary.Traced {
		r.problems.add(record.IncompleteTrace, 0, "tracing was off or had been cleared, so the export's single calls and their times are unknown; run /debug trace on before the work")
	}
	if x.orphans > 0 {
		r.problems.add(record.IncompleteTrace, 0, fmt.Sprintf("the trace has ends of tool calls with no start (%d); counted them, untimed", x.orphans))
	}
}

// splitTotal hands on as a copy the part of e that is already counted, and leaves e the rest.
func (r *reducer) splitTotal(e *decode.Entry) {
	var before record.Usage // the most that one related file has counted
	for _, file := range r.exports.related {
		if u := file.total(e.Subtype); u.Tokens() > before.Tokens() {
			before = *u
		}
	}
	rest := e.Usage.Minus(&before)
	switch {
	case before.Empty():
	case rest.Tokens() == 0:
		e.Copy = true
	default:
		part := *e
		part.Usage, part.Copy = e.Usage.Minus(&rest), true
		r.add(&part, 0)
		e.Usage = rest
	}
}
