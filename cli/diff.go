package cli

import (
	"errors"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

// compareFlags say what counts as a difference.
type compareFlags struct {
	Only      []string `enum:"spend,messages,context,prompt,tools,mcp,cache,wording" placeholder:"PART" help:"Compare only these: spend, messages, context, prompt, tools, mcp, cache, wording."`
	Tolerance fraction `placeholder:"SHARE" help:"Let each figure move by this much of its old value, as in 10%."`
}

type diffCmd struct {
	A string `arg:"" help:"The earlier run: a file, a directory, - for standard input, or a session's id prefix or name."`
	B string `arg:"" help:"The later run."`
	compareFlags
	selectFlags
	outputFlags
	All bool `help:"Show the figures that did not move too."`
}

func (*diffCmd) Help() string {
	return `Each side is read alone. For a directory of runs, it gives the mean of each figure and its spread.

Examples:

	piscope diff before.jsonl after.jsonl
	piscope diff runs/main runs/branch --only prompt,tools --format markdown`
}

func (c *diffCmd) run(a *app) error {
	if c.A == "-" && c.B == "-" {
		return errors.New("only one side can be standard input")
	}
	var sides [2][]check.Measure
	var inputs [2]*input
	var notes []string
	for i, target := range []string{c.A, c.B} {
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
	result := check.DiffResult{A: c.A, B: c.B, Moved: len(check.Moved(rows)), Rows: rows}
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
