package query

import (
	"context"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/analyze/status"
	"piscope/analyze/window"
	"piscope/analyze/work"
	"piscope/tokenize"
)

// Status sums up one session and its sub-agents.
func Status(ctx context.Context, in *Input) (result status.Result, err error) {
	active, err := in.branchAt(ctx, "")
	if err != nil {
		return result, err
	}
	s := in.Sessions[0]
	pieces := window.NewContext(active, window.ContextOptions{Counter: tokenize.Chars(), Redactor: in.Redactor})
	misses, prompt, sizes := in.newCache(), new(status.LastPrompt), status.Sizes{}
	if err := in.rescan(ctx, pieces, misses, prompt, carry.NewAttribution(in.Redactor, sizes.Add)); err != nil {
		return result, err
	}
	result = status.Result{File: s.File, Largest: sizes.Largest(pieces.Result(window.ContextLimits{}).Largest)}
	result.NoteMisses(misses.Result(analyze.Total{}, 0), prompt.Line)
	err = in.spendWithSubAgents(ctx, &result)
	return result, err
}

// spendWithSubAgents reads what descends from the input's session, since only
// its results tell a sub-agent from a fork or a handoff.
func (in *Input) spendWithSubAgents(ctx context.Context, r *status.Result) (err error) {
	root, selection := in.Sessions[0], *in.Selection
	family := *in
	family.Selection = &selection
	if family.Sessions, err = in.Store.WithOffspring(ctx, root); err != nil {
		return err
	}
	sessions := family.newSessions()
	if err := family.rescan(ctx, sessions); err != nil {
		return err
	}
	family.Sessions, r.SubAgents = status.SubAgents(sessions.Agents(), root)
	var totals work.Totals
	err = family.rescan(ctx, &totals)
	r.Total = totals.Result()
	return err
}
