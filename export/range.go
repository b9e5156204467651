package export

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/scan"
)

// A Range is the part of each session to export. The zero value is all of it.
type Range struct {
	// First and Last are turns, counted from 1 and inclusive; 0 leaves that end open.
	First, Last int
	Times       scan.Filter

	// Found by narrow:
	shares    shares
	summaries map[*record.Session][]int // the indexes of those in the range that follow text outside it
}

func (r *Range) whole() bool { return r.First == 0 && r.Last == 0 && r.Times.Covers(0) }

// ErrEmptyRange is returned when no session has a message or spend in the Range.
var ErrEmptyRange = errors.New("no message is in that range")

// narrow drops the sessions that have no message or spend in the range. It is the one
// pass that reads the input as usage does, so it also settles what the range spent.
func (x *Exporter) narrow(ctx context.Context) error {
	r := &x.o.Range
	if r.whole() {
		return nil
	}
	if r.First+r.Last > 0 && len(x.sessions) > 1 {
		return fmt.Errorf("--turns needs one session, and %d are selected", len(x.sessions))
	}
	if i := slices.IndexFunc(x.sessions, func(s *record.Session) bool { return s.Trace }); i >= 0 {
		return fmt.Errorf("%s: only a session can be cut to a range; timeline --format jsonl filters a trace", x.sessions[i].File)
	}
	r.shares, r.summaries = shares{}, map[*record.Session][]int{}
	spent := &rangeSpend{Range: *r, originals: map[entryKey]struct{}{}}
	c := &cutter{Range: *r, onSummary: func(e *record.Entry) { r.summaries[e.Session] = append(r.summaries[e.Session], e.Index) }}
	if _, err := x.scanWith(ctx, x.input, scan.Options{Filter: r.Times, Known: x.env.Known, Skip: x.env.Skip}, spent, c); err != nil {
		return err
	}
	x.rangeTotal = new(spent.totals.Result())
	if len(c.nonEmpty) == 0 {
		return ErrEmptyRange
	}
	x.sessions = New(c.nonEmpty, x.env).sessions
	return nil
}

// withholdSummaries keeps out the text of those that may quote what the range leaves out.
func (r *Range) withholdSummaries(w *withdrawn.Set) {
	for s, indexes := range r.summaries {
		for _, index := range indexes {
			w.Withhold(s, index, withdrawn.Earlier)
		}
	}
}

// cut gives the consumers only the entries in the range.
func (r *Range) cut(consumers ...scan.Consumer) []scan.Consumer {
	if r.whole() {
		return consumers
	}
	return []scan.Consumer{&cutter{Range: *r, consumers: consumers}}
}

// A cutter passes on the entries of a range, joined up to be a session that Pi can
// resume. It marks the others as repeats, which every consumer leaves out.
type cutter struct {
	Range
	consumers []scan.Consumer
	nonEmpty  []*record.Session
	onSummary func(*record.Entry) // if set, is told of each that follows text outside the range

	// Of the current session:
	turn     int
	links    []link // by Index
	anything bool
	cutText  bool // some of the conversation so far is outside the range
}

// A link is what an entry's children need to know of the path down to it.
type link struct {
	// last is the id of the nearest entry that is kept, and first that of the farthest in the range.
	last, first string
	kept        bool
	// called is set once a reply is kept, and so the calls that results answer.
	called bool
}

func (c *cutter) Add(e *record.Entry) {
	if e.StartsTurn() {
		c.turn++
	}
	out := *e
	share := c.shares[placeOf(e)]
	if share != nil {
		out.Copy, out.Charges = share.Copy, share.charges
	}
	var parent link
	if e.Parent != record.NoEntry {
		parent = c.links[e.Parent]
	}
	past := c.Last > 0 && c.turn > c.Last || c.Times.Until != 0 && e.Time > c.Times.Until
	within := !past && c.turn >= c.First && c.Times.Covers(e.Time)
	own := parent
	own.kept = !e.Repeat && (within && c.standsAlone(&out, parent) || !past && isSetting(e))

	if own.kept {
		own.last, own.called = e.ID, parent.called || e.Role == record.Assistant
		if within && own.first == "" {
			own.first = e.ID
		}
		c.anything = c.anything || within && (e.Kind == record.Message && e.Role != record.System || len(out.Charges) > 0)
		out.Raw, out.Rejoined = c.relinked(e, parent, own), false
		if share != nil {
			out.Raw = rewrite.WithShare(out.Raw, share.Share)
		}
	} else {
		out.Repeat, out.Copy, out.Charges = true, true, nil
	}
	if own.kept && c.cutText && c.onSummary != nil && isSummary(e) {
		c.onSummary(e)
	}
	c.cutText = c.cutText || !within && !own.kept && !e.Repeat && (e.Kind == record.Message || len(e.Blocks) > 0)
	c.links = append(c.links, own)
	for _, consumer := range c.consumers {
		consumer.Add(&out)
	}
}

func isSummary(e *record.Entry) bool {
	return e.Kind == record.Compaction || e.Kind == record.BranchSummary
}

// isSetting reports whether later requests depend on e, though it is no part of the conversation.
func isSetting(e *record.Entry) bool {
	return e.Kind == record.ModelChange || e.Kind == record.ThinkingChange || e.Role == record.System
}

// standsAlone is false for an entry that only makes sense with one that is left out.
// A provider refuses a result without its call, so one is kept only for its spend.
func (c *cutter) standsAlone(e *record.Entry, parent link) bool {
	switch {
	case len(e.Charges) > 0:
		return true
	case e.Role == record.ToolResult:
		return parent.called
	case rewrite.Amends(e.Kind) && e.Target != record.NoEntry:
		return c.links[e.Target].kept
	}
	return true
}

func (c *cutter) relinked(e *record.Entry, parent, own link) []byte {
	raw := rewrite.WithParent(e.Raw, parent.last)
	if (e.Kind == record.Compaction || e.Clears) && e.Target != record.NoEntry && !c.links[e.Target].kept {
		raw = rewrite.WithKept(raw, own.first)
	}
	return raw
}

func (c *cutter) End(s *record.Session) {
	if c.anything && !s.OutOfScope {
		c.nonEmpty = append(c.nonEmpty, s)
	}
	c.turn, c.links, c.anything, c.cutText = 0, c.links[:0], false, false
	for _, consumer := range c.consumers {
		consumer.End(s)
	}
}
