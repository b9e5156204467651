package cli

import (
	"errors"
	"fmt"
	"slices"

	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/store"
)

// branchFlags choose a point in one session.
type branchFlags struct {
	At string `placeholder:"ENTRY" group:"Scope:" help:"As of this entry: its id, the start of its id, or line:N (default: the last)."`
}

// openBranch selects one session, and makes the first pass over it.
func (a *app) openBranch(targets targetFlags, at branchFlags) (*input, *branch.Branch, error) {
	in, err := a.open(targets, filterFlags{}, store.OnlyOne)
	if err != nil {
		return nil, nil, err
	}
	if len(in.Sessions) == 0 {
		return nil, nil, in.noSessions()
	}
	tree := &branch.Tree{At: at.At}
	if err := in.scan(work.Entries(tree)); err != nil {
		return nil, nil, err
	}
	chosen, err := tree.Branch()
	if err == nil {
		if at.At != "" {
			in.scope += " · at " + at.At
		}
		return in, chosen, nil
	}
	message := fmt.Sprintf("%s: --at %s: %v", in.Sessions[0].File, at.At, err)
	if errors.Is(err, branch.ErrAmbiguousEntry) {
		return nil, nil, ambiguous{message}
	}
	return nil, nil, &store.NotFoundError{Message: message}
}

// activeBranch is the first pass over one session, for a caller that reports
// warnings from its second.
func (in *input) activeBranch() (*branch.Branch, error) {
	tree := new(branch.Tree)
	if err := in.rescan(work.Entries(tree)); err != nil {
		return nil, err
	}
	return tree.Branch()
}

// rescan makes a further pass. Its warnings would only repeat another pass's,
// but for those of a file that has become unreadable.
func (in *input) rescan(consumers ...work.Consumer) error {
	kept := len(in.app.problems)
	err := in.scan(consumers...)
	unreadable := slices.DeleteFunc(in.app.problems[kept:], func(p record.Problem) bool { return p.Code != record.Unreadable })
	in.app.problems = in.app.problems[:kept+len(unreadable)]
	return err
}
