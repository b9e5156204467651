package query

import (
	"context"
	"errors"
	"fmt"

	"piscope/analyze/branch"
	"piscope/analyze/work"
)

// branchAt makes the first pass over one session. at names an entry, or is empty for the last.
func (in *Input) branchAt(ctx context.Context, at string) (*branch.Branch, error) {
	tree := &branch.Tree{At: at}
	if err := in.scan(ctx, work.Entries(tree)); err != nil {
		return nil, err
	}
	if at != "" {
		in.Scope += " · at " + at
	}
	chosen, err := tree.Branch()
	if err == nil {
		return chosen, nil
	}
	err = fmt.Errorf("%s: --at %s: %w", in.Sessions[0].File, at, err)
	if errors.Is(err, branch.ErrAmbiguousEntry) {
		return nil, AmbiguousError{err}
	}
	return nil, notFound("%v", err)
}

// activeBranch is the first pass over one session, for a caller that reports
// warnings from its second.
func (in *Input) activeBranch(ctx context.Context) (*branch.Branch, error) {
	tree := new(branch.Tree)
	if err := in.rescan(ctx, work.Entries(tree)); err != nil {
		return nil, err
	}
	return tree.Branch()
}
