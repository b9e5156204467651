package cli

import (
	"errors"
	"fmt"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

// compareFlags say what counts as a difference.
type compareFlags struct {
	Only      []string `enum:"spend,messages,context,prompt,tools,mcp,cache,wording" placeholder:"PART" help:"Compare only these: spend, messages, context, prompt, tools, mcp, cache, wording."`
	Tolerance fraction `placeholder:"SHARE" help:"Let each figure move by this much of its old value, as in 10%."`
}

type diffCmd struct {
	targetFlags
	Split string `placeholder:"WHEN" help:"Compare the time before WHEN with the time since, and say why spend changed."`
	filterFlags
	compareFlags
	selectFlags
	listFlags
	All bool `help:"Show the figures that did not move too."`
}

func (*diffCmd) Help() string {
	return `Give two targets, the earlier run and the later. Each is read alone. For a directory of runs, it gives the mean of each figure and its spread.

With --split, it compares two periods of the history, or of any targets. They are of equal length unless --since is given. --workspace, -A, --since, --until, --model and --limit need --split.

Examples:

	piscope diff before.jsonl after.jsonl
	piscope diff runs/main runs/branch --only prompt,tools --format markdown
	piscope diff --split 7d
	piscope diff --split 2026-07-01 --since 2026-06 --until 2026-07`
}

func (c *diffCmd) run(a *app) error {
	switch {
	case c.Split != "":
		return c.runSplit(a)
	case len(c.Targets) > 2:
		return fmt.Errorf("unexpected argument %s; see `piscope diff --help`", c.Targets[2])
	case len(c.Targets) < 2:
		return errors.New("diff needs two runs, as in `piscope diff A B`, or a time, as in `piscope diff --split 7d`")
	case c.filterFlags != filterFlags{} || c.Workspace != "" || c.AllWorkspaces || c.Limit != nil:
		return errors.New("--workspace, -A, --since, --until, --model and --limit need --split; two runs are compared whole")
	case c.Targets[0] == "-" && c.Targets[1] == "-":
		return errors.New("only one side can be standard input")
	}
	var sides [2][]check.Measure
	var inputs [2]*input
	var notes []string
	for i, target := range c.Targets {
		in, err := a.open(targetFlags{Targets: []string{target}}, filterFlags{}, store.WholeHistory)
		if err != nil {
			return err
		}
		if len(in.Sessions) == 0 {
			return &store.NotFoundError{Message: in.scope}
		}
		inputs[i] = in
		if err := in.selectForParts(c.selectFlags, c.Only); err != nil {
			return err
		}
		sides[i], err = c.measure(in)
		if err != nil {
			return err
		}
		notes = append(notes, in.notes()...)
	}
	if err := c.unmatched(inputs); err != nil {
		return err
	}
	rows := check.Compare(sides[0], sides[1], float64(c.Tolerance))
	result := check.DiffResult{A: c.Targets[0], B: c.Targets[1], Moved: len(check.Moved(rows)), Rows: rows}
	perRun, err := c.perRun(inputs)
	if err != nil {
		return err
	}
	result.PerRun = perRun
	return a.print(c, report.Document{
		Command: "diff", Scope: "A to B" + inputs[0].selectionScope(), Result: result, Notes: slices.Compact(notes),
		View: func() render.View { return report.Diff(result, c.All) },
	})
}

func (c *diffCmd) measure(in *input) ([]check.Measure, error) {
	facts, err := in.profile(true, nil)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(in.app.measures(facts, c.Only), func(m check.Measure) bool {
		return len(c.Only) > 0 && !slices.Contains(c.Only, m.Part)
	}), nil
}

// perRun reads each run alone. It gives nil when each side is one run.
func (c *diffCmd) perRun(sides [2]*input) (*check.PerRun, error) {
	a := sides[0].app
	runs := [2][][]*record.Session{check.Runs(sides[0].Sessions), check.Runs(sides[1].Sessions)}
	if len(runs[0]) == 1 && len(runs[1]) == 1 {
		return nil, nil
	}
	defer func(kept int) { a.problems = a.problems[:kept] }(len(a.problems)) // the whole side has warned already
	var profiles [2][][]check.Measure
	for i := range runs {
		for _, run := range runs[i] {
			one := *sides[i]
			one.Selection = &store.Selection{Sessions: scan.Order(run)}
			measures, err := c.measure(&one)
			if err != nil {
				return nil, err
			}
			profiles[i] = append(profiles[i], measures)
		}
	}
	return check.CompareRuns(profiles[0], profiles[1], float64(c.Tolerance)), nil
}
