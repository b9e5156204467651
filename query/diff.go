package query

import (
	"context"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
)

// A Comparison says what counts as a difference.
type Comparison struct {
	Tools     record.Selector
	Only      []string // parts, or nil for all but the wording
	Tolerance float64  // a share of the old value
}

// Diff compares the figures of an earlier and a later run.
func Diff(ctx context.Context, sides [2]*Input, c Comparison) (r check.DiffResult, err error) {
	var measures [2][]check.Measure
	for i, in := range sides {
		if err := in.selectForParts(ctx, c.Tools, c.Only); err != nil {
			return r, err
		}
		if measures[i], err = c.measure(ctx, in); err != nil {
			return r, err
		}
	}
	if old, now := sides[0].Only, sides[1].Only; old != nil { // a name on one side is enough, as a change may add or remove a tool
		both := func(x, y []string) []string { return slices.Compact(slices.Sorted(slices.Values(append(x, y...)))) }
		if err := sides[0].unmatched(old, "tool", both(old.KnownTools(), now.KnownTools()), both(old.Names.Known(), now.Names.Known())); err != nil {
			return r, err
		}
	}
	r.Rows = check.Compare(measures[0], measures[1], c.Tolerance)
	r.Moved = len(check.Moved(r.Rows))
	r.PerRun, err = c.perRun(ctx, sides)
	return r, err
}

func (c Comparison) measure(ctx context.Context, in *Input) ([]check.Measure, error) {
	facts, err := in.profile(ctx, true, 0)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(in.measures(facts, c.Only), func(m check.Measure) bool {
		return len(c.Only) > 0 && !slices.Contains(c.Only, m.Part)
	}), nil
}

// perRun reads each run alone. It gives nil when each side is one run.
func (c Comparison) perRun(ctx context.Context, sides [2]*Input) (*check.PerRun, error) {
	in := sides[0]
	runs := [2][][]*record.Session{check.Runs(sides[0].Sessions), check.Runs(sides[1].Sessions)}
	if len(runs[0]) == 1 && len(runs[1]) == 1 {
		return nil, nil
	}
	defer func(kept int) { in.problems = in.problems[:kept] }(len(in.problems)) // the whole side has warned already
	var profiles [2][][]check.Measure
	for i := range runs {
		for _, run := range runs[i] {
			one := *sides[i]
			one.Selection = &store.Selection{Sessions: scan.Order(run)}
			measures, err := c.measure(ctx, &one)
			if err != nil {
				return nil, err
			}
			profiles[i] = append(profiles[i], measures)
		}
	}
	return check.CompareRuns(profiles[0], profiles[1], c.Tolerance), nil
}
