package query

import (
	"context"
	"slices"
	"time"

	"piscope/analyze/limits"
	"piscope/internal/record"
	"piscope/internal/store"
)

// LimitsOptions say how far to look back from a hit, and how many to list.
type LimitsOptions struct {
	Span  time.Duration // 0 leaves it to each message
	Limit int           // 0 is all
	// Explained is how many of the latest hits to break down, which takes a second pass; 0 is all.
	Explained int
}

// Limits finds where providers refused, and what had been used before. The input's dates, model
// and workspace only choose the hits, since an allowance is spent by all the work.
func Limits(ctx context.Context, in *Input, o LimitsOptions) (limits.Result, error) {
	sessions, inScope := in.Sessions, map[*record.Session]bool{}
	for _, s := range sessions {
		inScope[s] = !s.OutOfScope
	}
	if in.Known != nil {
		sessions = in.Known
	}
	for _, s := range sessions {
		if s.OutOfScope {
			s.OutOfScope = false
			defer func() { s.OutOfScope = true }()
		}
	}
	whole, finder := in.over(sessions...), new(limits.Finder)
	if _, err := whole.total(ctx, finder); err != nil {
		return limits.Result{}, err
	}
	r := finder.Result(limits.Options{Span: o.Span, Now: in.Now(), Limit: o.Limit, Wanted: func(s *record.Session, time int64, key string) bool {
		return inScope[s] && in.Filter.Covers(time) && in.Filter.MatchesModel(key)
	}})
	if len(r.Hits) == 0 {
		in.probeFilter(ctx)
	}
	breakdown := finder.Breakdown(&r, o.Explained, in.Redactor, in.models(0))
	if reached := breakdown.Sessions(sessions); len(reached) > 0 {
		part := &Input{Reader: in.Reader, Selection: &store.Selection{Sessions: reached, Known: slices.Clone(sessions)}}
		if err := part.rescan(ctx, breakdown); err != nil {
			return r, err
		}
		breakdown.Finish()
	}
	files := quoted{}
	r.Quotes(files.add, files.addName)
	err := whole.learnQuoted(ctx, files)
	r.Mask(in.Redactor)
	return r, err
}
