package cli

import (
	"errors"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

// compareFlags say what counts as a difference.
type compareFlags struct {
	Only      []string `enum:"spend,messages,context,prompt,tools,mcp,cache" placeholder:"PART" help:"Compare only these: spend, messages, context, prompt, tools, mcp, cache."`
	Tolerance fraction `placeholder:"SHARE" help:"Let each figure move by this much of its old value, as in 10%."`
}

type diffCmd struct {
	A string `arg:"" help:"The earlier run: a file, a directory, - for standard input, or a session's id prefix or name."`
	B string `arg:"" help:"The later run."`
	compareFlags
	outputFlags
	All bool `help:"Show the figures that did not move too."`
}

func (*diffCmd) Help() string {
	return `Each side is read alone. For a directory, counts are sums and sizes are the largest of any session.

Examples:

	piscope diff before.jsonl after.jsonl
	piscope diff runs/main runs/branch --only prompt,tools --format markdown`
}

func (c *diffCmd) run(a *app) error {
	if c.A == "-" && c.B == "-" {
		return errors.New("only one side can be standard input")
	}
	var sides [2][]check.Measure
	var notes []string
	for i, target := range []string{c.A, c.B} {
		in, err := a.open(targetFlags{Targets: []string{target}}, filterFlags{}, store.WholeHistory)
		if err != nil {
			return err
		}
		if len(in.Sessions) == 0 {
			return &store.NotFoundError{Message: in.scope}
		}
		facts, err := in.profile(true, nil)
		if err != nil {
			return err
		}
		sides[i] = slices.DeleteFunc(check.Profile(facts, a.redactor), func(m check.Measure) bool {
			return len(c.Only) > 0 && !slices.Contains(c.Only, m.Part)
		})
		notes = append(notes, in.notes()...)
	}
	rows := check.Compare(sides[0], sides[1], float64(c.Tolerance))
	result := check.DiffResult{A: c.A, B: c.B, Moved: len(check.Moved(rows)), Rows: rows}
	return a.print(c, report.Document{
		Command: "diff", Scope: "A to B", Result: result, Notes: slices.Compact(notes),
		View: func() render.View { return report.Diff(result, c.All) },
	})
}
