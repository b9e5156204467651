package query

import (
	"context"
	"slices"

	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/internal/store"
)

// calledElsewhere reads the part of the history that the input leaves out. It is nil if that
// cannot be read. No warning is kept, as the question is not about those files.
func (in *Input) calledElsewhere(ctx context.Context) *whatif.Called {
	called := new(whatif.Called)
	if in.wholeHistory {
		return called
	}
	defer func(own, stores int) {
		in.problems, in.Store.Problems = in.problems[:own], in.Store.Problems[:stores]
	}(len(in.problems), len(in.Store.Problems))
	all, err := in.Store.Select(ctx, store.Request{AllWorkspaces: true, Extent: store.WholeHistory})
	if err != nil {
		return nil
	}
	type place struct {
		path   string
		offset int64
	}
	read := make(map[place]bool)
	for _, s := range in.Sessions {
		read[place{s.Path, s.Offset}] = !in.Skip[s] && !s.OutOfScope
	}
	rest := in.over(slices.DeleteFunc(slices.Clone(all.Sessions), func(s *record.Session) bool { return read[place{s.Path, s.Offset}] })...)
	rest.Known = all.Sessions
	unreadable := func(p record.Problem) bool { return p.Code == record.Unreadable }
	if kept := len(in.problems); rest.scan(ctx, &called.Names, &called.Uses) != nil || slices.ContainsFunc(in.problems[kept:], unreadable) {
		return nil
	}
	return called
}
