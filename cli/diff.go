package cli

import (
	"errors"
	"fmt"
	"slices"

	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// compareFlags say what counts as a difference.
type compareFlags struct {
	Only      []string `enum:"spend,messages,context,prompt,tools,mcp,cache,wording" placeholder:"PART" help:"Compare only these: spend, messages, context, prompt, tools, mcp, cache, wording."`
	Tolerance fraction `placeholder:"SHARE" help:"Let each figure move by this much of its old value, as in 10%."`
}

func (f compareFlags) comparison(tools selectFlags) query.Comparison {
	return query.Comparison{Tools: tools.selector(), Only: f.Only, Tolerance: float64(f.Tolerance)}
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
	var sides [2]*query.Input
	var notes []string
	for i, target := range c.Targets {
		in, err := a.open(targetFlags{Targets: []string{target}}, filterFlags{}, store.WholeHistory)
		if err != nil {
			return err
		}
		if len(in.Sessions) == 0 {
			return in.noSessions()
		}
		sides[i], notes, in.Scope = in.Input, append(notes, in.Notes()...), "A to B"
	}
	result, err := query.Diff(a.ctx, sides, c.comparison(c.selectFlags))
	if err != nil {
		return err
	}
	result.A, result.B = c.Targets[0], c.Targets[1]
	return a.print(c, report.Document{
		Command: "diff", Scope: sides[0].Scope, Result: result, Notes: slices.Compact(notes),
		View: func() render.View { return report.Diff(result, c.All) },
	})
}
