package cli

import (
	"errors"
	"fmt"

	"piscope/analyze/turns"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type showCmd struct {
	targetFlags
	Turns  turnRange `placeholder:"A-B" group:"Scope:" help:"Only these turns, counted by prompt from 1: 3, 3-5 or 3-."`
	Failed bool      `group:"Scope:" help:"Only turns in which a call or a request failed."`
	Sort   string    `enum:"time,cost" default:"time" placeholder:"KEY" help:"Order turns by time (the default) or by cost."`
	List   bool      `xor:"text" help:"One row for each turn."`
	Full   bool      `xor:"text" help:"Print long texts and results whole."`
	outputFlags
	Limit count `placeholder:"N" group:"Output:" help:"Show N turns (default: all)."`
	budgetFlags
}

func (*showCmd) Help() string {
	return `A target may be a place that another command printed, such as 7c1e4b52:14. That entry is then shown whole, among its neighbours. With no target, this is the newest session of the current workspace.

Examples:

	piscope show
	piscope show 7c1e4b52:14
	piscope show session.jsonl --list --sort cost --limit 5
	piscope show session.jsonl --turns 2 --full`
}

// terminalFolds keeps what people said, and enough of the rest to follow the work.
var terminalFolds = turns.Folds{
	Prose:     turns.Fold{Start: 30, End: 10, Width: 200},
	Aside:     turns.Fold{Start: 2, Width: 120},
	Arguments: turns.Fold{Start: 16, Width: 120},
	Output:    turns.Fold{Start: 2, End: 2, Width: 120},
	Failure:   turns.Fold{Start: 4, End: 6, Width: 120},
}

// stepsAround is how many steps are shown on each side of a place.
const stepsAround = 4

func (c *showCmd) run(a *app) error {
	targets, line := c.targetFlags, 0
	targets.Targets, line = a.Store.SplitPlace(c.Targets)
	if line > 0 && (c.Turns != turnRange{} || c.Failed) {
		return errors.New("a place chooses its own turn; leave out its line, or --turns and --failed")
	}
	if line > 0 && len(targets.Targets) == 0 && a.env.Getenv(sessionVariable) == "" { // only a named file has places without a name
		return fmt.Errorf("name the session that the line is in, as in `piscope show FILE:%d`", line)
	}
	in, err := a.openOne(targets, line)
	if err != nil {
		return err
	}
	o := query.ShowOptions{
		Choice: turns.Choice{First: c.Turns.first, Last: c.Turns.last, Failed: c.Failed, ByCost: c.Sort == "cost", Limit: int(c.Limit), Around: stepsAround},
		Line:   line, Folds: terminalFolds, Steps: !c.List && c.format() != render.FormatCSV,
	}
	if c.Full {
		o.Folds = turns.Folds{}
	}
	result, err := query.Show(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	command := func(line int, flags ...string) string { return in.showCommand(in.Sessions[0], line, flags...) }
	parts := result.Shorten()
	return a.printWithin(c, c.Budget, parts.Most(), func(n int) report.Document {
		part := parts.At(n)
		return in.document("show", part, func() render.View {
			return report.Show(part, report.ShowOptions{List: c.List, Failed: c.Failed, Asked: line, Command: command})
		})
	})
}
