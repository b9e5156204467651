// Package scan is the pipeline that every command reads its input through:
//
//	files, oldest first → blocks of whole lines → workers decode → one reducer
//
// The reducer sees entries in file and line order. It marks copies, applies the
// filter and feeds the consumers, so they need no locks, and any number of
// workers gives the same result.
package scan

import (
	"context"
	"runtime"
	"slices"

	"piscope/internal/record"
)

// A Consumer accumulates an analysis. It sees every entry, also copies and
// filtered ones, which it tells by their record.Marks.
type Consumer interface {
	Add(e *record.Entry)
	// End follows the last entry of each session, even of one that has none.
	End(s *record.Session)
}

// Options adjust a run. The zero value reads everything with a worker per core.
type Options struct {
	Filter  Filter
	Workers int
	// Heavy says that the consumers take longer than decoding, and have more state than is
	// worth moving from core to core.
	Heavy bool
	// Known, if set, is the sessions and the files left out of scope beside them.
	// A sub-agent's spend belongs to its own file if that is any of these.
	Known []*record.Session
	// Skip is the sessions that end before the filter's dates. Consumers see nothing of them.
	Skip map[*record.Session]bool
	// Intact makes it an error that a file has vanished or shrunk since its header was
	// read. What replaces a file must not be made from part of the input.
	Intact bool
	// ListPrices, if set, gives the rates to estimate unpriced usage with, or nil.
	// It is asked for each such charge, by the reducer.
	ListPrices func(model string) *record.Prices
	// Progress, if set, is told of bytes read from disk, by the reducer.
	Progress func(bytes int64)
}

// Run feeds the entries of sessions, in that order, to the consumers. Damage
// and unreadable files are problems; the errors are those of ctx and Options.Intact.
func Run(ctx context.Context, sessions []*record.Session, o Options, consumers ...Consumer) ([]record.Problem, error) {
	workers := o.Workers
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	r := newReducer(sessions, o.Filter, consumers)
	r.heavy = o.Heavy
	if o.Known != nil {
		r.billing = newBilling(o.Known)
	}
	r.billing.children.ctx, r.billing.listPrices = ctx, o.ListPrices
	if len(o.Skip) > 0 {
		r.skipped = skipped{ctx: ctx, workers: workers, skip: o.Skip, rest: sessions}
		sessions = slices.DeleteFunc(slices.Clone(sessions), func(s *record.Session) bool { return o.Skip[s] })
	}
	problems, err := r.run(ctx, sessions, workers, o.Progress)
	if err == nil && o.Intact && r.lost != nil {
		return nil, r.lost
	}
	return problems, err
}

func (r *reducer) run(ctx context.Context, sessions []*record.Session, workers int, progress func(int64)) ([]record.Problem, error) {
	src := &source{sessions: sessions}
	for _, s := range sessions {
		src.size += s.Size
	}
	defer src.close()
	p := pipeline{ctx: ctx, source: src, heavy: r.heavy, drained: src.done(), reduce: func(b *batch) {
		r.reduce(b)
		if progress != nil {
			progress(b.diskBytes)
		}
	}}
	p.run(workers)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return r.problems.done, nil
}
