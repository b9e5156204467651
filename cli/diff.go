package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// compareFlags say what counts as a difference.
type compareFlags struct {
	Only      []string `enum:"spend,messages,context,prompt,tools,mcp,cache,wording" placeholder:"PART" help:"Compare only these: spend, messages, context, prompt, tools, mcp, cache, wording."`
	Tolerance fraction `placeholder:"SHARE" help:"Let each figure move by this much, as in 10%."`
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

func (c *diffCmd) runSplit(a *app) error {
	if c.Only != nil || c.Tolerance != 0 || c.Tool != nil || c.Server != nil || c.All {
		return errors.New("--only, --tolerance, --tool, --server and --all compare two runs; leave them out with --split")
	}
	before, after, err := c.periods(a.now())
	if err != nil {
		return err
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	in.Scope += " · split at " + c.Split
	aliases := in.aliases()
	result, err := query.Split(a.ctx, in.Input, before, after, c.limit(), func(s *record.Session) string { return cmp.Or(aliases[s.File], in.targetWords(s)[0]) })
	if err != nil {
		return err
	}
	if err := in.showPrompts(c, func() []query.Unnamed {
		return unnamedMovers(analyze.First(result.Sessions, c.onScreen(report.ScreenMovers)))
	}); err != nil {
		return err
	}
	in.flags.Since, in.flags.Until = spellPeriod(before, a.Zone)
	replay := func(args []string) string { return in.commandLine("whatif", nil, args...) }
	return in.print(c, "diff", result, func() render.View { return report.Split(result, replay, a.Zone) })
}

// spellPeriod is the --since and --until that select exactly p.
func spellPeriod(p analyze.Period, zone *time.Location) (since, until string) {
	spell := func(ms, edge int64) string {
		t := time.UnixMilli(ms).In(zone)
		if analyze.StartOfDay(analyze.DateOf(time.UnixMilli(edge).In(zone)), zone).UnixMilli() == edge {
			return t.Format(time.DateOnly)
		}
		return t.Format(time.RFC3339Nano)
	}
	return spell(p.Since, p.Since), spell(p.Until, p.Until+1)
}

// periods are the two sides of --split. The later runs to --until or now, and the
// earlier from --since, or else for as long as the later.
func (c *diffCmd) periods(now time.Time) (before, after analyze.Period, err error) {
	split, _, err := parseWhen(c.Split, now)
	if err != nil {
		return before, after, fmt.Errorf("--split: %w", err)
	}
	dates, err := c.filter(now)
	if err != nil {
		return before, after, err
	}
	passed := max(now.UnixMilli()-1, split.UnixMilli()) // so that 7d lasts seven days exactly
	after = analyze.Period{Since: split.UnixMilli(), Until: min(passed, cmp.Or(dates.Until, passed))}
	before = analyze.Period{Since: cmp.Or(dates.Since, max(after.Since-after.Length(), 1)), Until: after.Since - 1}
	switch {
	case split.After(now):
		err = fmt.Errorf("--split %s is in the future, so nothing comes after it; it is now %s", c.Split, now.Format("2006-01-02 15:04"))
	case after.Length() <= 0:
		err = fmt.Errorf("--until %s is before --split %s, so nothing comes after the split", c.Until, c.Split)
	case before.Length() <= 0:
		err = fmt.Errorf("--split %s must be later than %s, or nothing comes before it", c.Split, cmp.Or(c.Since, "1970"))
	}
	return before, after, err
}
