package export

import (
	"bytes"
	"cmp"
	"context"
	"sync"

	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
)

// batchSize is the input, in bytes, that a worker takes at a time.
const batchSize = 256 << 10

// A batch is a run of one session's entries, and what became of them.
type batch struct {
	session     *record.Session
	first, last bool
	raw         []byte
	entries     []batchEntry

	out      []byte
	removals []exported.RemovalAt
	done     chan struct{}
}

type batchEntry struct {
	line, end int // end is an offset into raw
	withdrawn withdrawn.Reason
}

// A batcher cuts the stream of entries into batches. Workers rewrite them in
// any order, and one writer takes them in the order they were cut.
type batcher struct {
	withdrawn     *withdrawn.Set
	work, ordered chan *batch
	spare         sync.Pool
	current       *batch // nil between sessions
	line          int    // of the previous entry, where entries share lines
	raw           []byte // of that entry too
	lastID        string // of the latest entry that has one
	repeats       []int  // the indexes of the session's entries that were left out
}

// rewrite writes each session as JSONL.
func (x *Exporter) rewrite(ctx context.Context, p *pass, rules rewrite.Options) (err error) {
	ahead := 2 * x.env.Workers
	b := &batcher{withdrawn: p.withdrawn, work: make(chan *batch, ahead), ordered: make(chan *batch, ahead)}
	var running sync.WaitGroup
	for range x.env.Workers {
		running.Go(func() {
			for next := range b.work {
				next.rewrite(rules, p.withdrawn.Quotes(next.session))
				close(next.done)
			}
		})
	}
	running.Go(func() {
		for next := range b.ordered {
			<-next.done
			p.take(next)
			b.spare.Put(next)
		}
	})
	p.problems, err = x.scan(ctx, x.sessions, p.part.cut(&p.figures, b)...)
	close(b.work)
	close(b.ordered)
	running.Wait()
	return err
}

func (b *batcher) open(s *record.Session, first bool) {
	// The scan goes on changing the session while workers read it.
	b.current = &batch{session: new(*s), first: first, done: make(chan struct{})}
	if old, ok := b.spare.Get().(*batch); ok {
		b.current.raw, b.current.entries, b.current.out = old.raw[:0], old.entries[:0], old.out[:0]
	}
}

func (b *batcher) send() {
	b.work <- b.current
	b.ordered <- b.current
	b.current = nil
}

func (b *batcher) Add(e *record.Entry) {
	if b.current == nil {
		b.open(e.Session, true)
	}
	if e.Repeat {
		b.repeats = append(b.repeats, e.Index)
	}
	if e.Repeat || len(e.Raw) == 0 {
		return
	}
	if e.Session.SharedLines {
		if e.Line == b.line && bytes.Equal(e.Raw, b.raw) {
			return
		}
		b.line, b.raw = e.Line, append(b.raw[:0], e.Raw...)
	}
	if len(b.current.raw) >= batchSize {
		b.send()
		b.open(e.Session, false)
	}
	c, why := b.current, b.withdrawn.Reason(e)
	e = withdrawn.Hide(e, why)
	c.raw = append(c.raw, b.relinked(e)...)
	b.lastID = cmp.Or(e.ID, b.lastID)
	c.entries = append(c.entries, batchEntry{e.Line, len(c.raw), why})
}

// relinked is the entry as written, except that it allows for the lines left out: a damaged one that
// held its parent, or repeats, since a version 1 compaction names its first kept entry by position.
func (b *batcher) relinked(e *record.Entry) []byte {
	if e.Rejoined {
		return rewrite.WithParent(e.Raw, b.lastID)
	}
	if e.Kind == record.Compaction && len(b.repeats) > 0 {
		return rewrite.WithoutRepeats(e.Raw, b.repeats)
	}
	return e.Raw
}

func (b *batcher) End(s *record.Session) {
	if b.current == nil {
		b.open(s, true)
	}
	b.current.last, b.raw, b.repeats, b.lastID = true, nil, nil, ""
	b.send()
}

func (b *batch) rewrite(rules rewrite.Options, quotes *withdrawn.Quotes) {
	rules.Unquote = quotes.Remove
	line := b.session.HeaderLine
	rules.OnRemove = func(kind string) { b.removals = append(b.removals, removalAt(b.session, line, kind)) }
	rewriter := rewrite.New(b.session, rules)
	if b.first {
		b.out = rewriter.Header(b.out)
	}
	start := 0
	for _, e := range b.entries {
		line = e.line
		if e.withdrawn != "" {
			rules.OnRemove(string(e.withdrawn))
		}
		b.out = rewriter.Entry(b.out, b.raw[start:e.end])
		start = e.end
	}
}

// take writes a finished batch and keeps what it found.
func (p *pass) take(b *batch) {
	if b.first {
		p.begin()
	}
	_, _ = p.Write(b.out) // kept in p.err
	if b.last {
		p.end()
	}
	for _, r := range b.removals {
		p.remove(r)
	}
}
