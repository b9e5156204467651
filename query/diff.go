package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/check"
	"piscope/analyze/spend"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/tokenize"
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
	for _, in := range sides { // both first, so that they are masked alike
		if err := in.learnForParts(ctx, c.Only); err != nil {
			return r, err
		}
	}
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
		r.Undeclared = sides[0].previews(both(old.Undeclared(), now.Undeclared()))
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

// profile runs the analyses that check and diff compare. It reads none of the
// user's configuration, but for the prices of cache misses.
func (in *Input) profile(ctx context.Context, withContexts bool, window int64) (check.ProfileFacts, error) {
	f := check.ProfileFacts{Peaks: check.Peaks{Models: in.models(window)}, Evidence: new(check.Evidence)}
	stats, sessions, misses := new(spend.Stats), in.newSessions(), cache.NewTracker(in.models(0))
	tools, mcp := calls.NewTools(in.Redactor, false), calls.NewMCP(in.Redactor, false)
	total, err := in.total(ctx, stats, sessions, misses, tools, mcp, &f.Peaks, f.Evidence)
	if err != nil {
		return f, err
	}
	f.Stats, f.Cache = stats.Result(sessions.Result(total, spend.ByActivity, 1)), misses.Result(total, 1)
	f.Tools, f.MCP = tools.Result(0, 0), mcp.Result(0)
	f.Agents = sessions.Agents()
	f.Wording.Only = in.Only
	f.Selected, err = in.selectedFacts(ctx)
	if err != nil {
		return f, err
	}
	for _, s := range in.Sessions {
		if !withContexts || s.OutOfScope || s.TotalsOnly {
			continue
		}
		if err := in.addFinalContext(ctx, &f, s); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (in *Input) addFinalContext(ctx context.Context, f *check.ProfileFacts, s *record.Session) error {
	one := in.over(s)
	branch, err := one.activeBranch(ctx)
	if err != nil {
		return err
	}
	sizes, err := one.newContext(ctx, branch, window.ContextOptions{Counter: check.PathFree{Counter: tokenize.Chars(), Workspace: s.Cwd}})
	if err != nil {
		return err
	}
	if err := one.rescan(ctx, sizes); err != nil {
		return err
	}
	result := sizes.Result(window.ContextLimits{Categories: record.DefaultCategories()})
	for i, category := range result.Categories {
		if branch.Unplaced && category.ID == record.CategoryMessages {
			result.Categories[i].Tokens = nil
		}
	}
	f.Contexts = append(f.Contexts, result)
	f.Wording.Add(branch.Prompt.Prompt(), s.Cwd)
	return nil
}

// measures lists the figures of a run, and its wording if that is among the parts.
func (in *Input) measures(f check.ProfileFacts, parts []string) []check.Measure {
	measures := check.Profile(f, in.Redactor)
	if slices.Contains(parts, check.WordingPart) {
		measures = append(measures, f.Wording.Measures(in.Redactor)...)
	}
	return measures
}

// selectedFacts reads the selected tools' share of the input. It is nil without a selection.
func (in *Input) selectedFacts(ctx context.Context) (*check.Selected, error) {
	if in.Only == nil {
		return nil, nil
	}
	s := &check.Selected{Only: in.Only}
	tools, mcp := calls.NewTools(in.Redactor, false), calls.NewMCP(in.Redactor, false)
	tools.Only, mcp.Only = in.Only, in.Only
	err := in.rescan(ctx, tools, mcp, s)
	s.Tools, s.MCP = tools.Result(0, 0), mcp.Result(0)
	return s, err
}

// selectForParts is selection for a question that compares only some parts.
func (in *Input) selectForParts(ctx context.Context, selector record.Selector, parts []string) error {
	err := in.selection(ctx, selector)
	for _, part := range parts {
		if in.Only != nil && !slices.Contains(check.SelectedParts, part) {
			return fmt.Errorf("--only %s is of the whole run; with --tool or --server the parts are %s", part, strings.Join(check.SelectedParts, ", "))
		}
	}
	return err
}

// learnForParts learns the input's secrets if the wording is compared: no other part quotes a session.
func (in *Input) learnForParts(ctx context.Context, parts []string) error {
	if !slices.Contains(parts, check.WordingPart) {
		return nil
	}
	return in.learnSecrets(ctx, in.Sessions)
}
