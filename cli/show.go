package cli

import (
	"errors"
	"fmt"
	"slices"

	"piscope/analyze/branch"
	"piscope/analyze/turns"
	"piscope/analyze/work"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

type showCmd struct {
	targetFlags
	Turns  turnRange `placeholder:"A-B" group:"Scope:" help:"Only these turns, counted by prompt from 1: 3, 3-5 or 3-."`
	Failed bool      `group:"Scope:" help:"Only turns in which a call or a request failed."`
	Sort   string    `enum:"time,cost" default:"time" placeholder:"KEY" help:"Order turns by time (the default) or by cost."`
	List   bool      `xor:"text" help:"One row for each turn."`
	Full   bool      `xor:"text" help:"Fold nothing."`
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
	targets.Targets, line = a.store.SplitPlace(c.Targets)
	if line > 0 && (c.Turns != turnRange{} || c.Failed) {
		return errors.New("a place chooses its own turn; leave out its line, or --turns and --failed")
	}
	if line > 0 && len(targets.Targets) == 0 && a.env.Getenv(sessionVariable) == "" { // only a named file has places without a name
		return fmt.Errorf("name the session that the line is in, as in `piscope show FILE:%d`", line)
	}
	in, err := a.openRequest(targets, filterFlags{}, store.Request{Extent: store.OnlyOne, Line: line})
	if err != nil {
		return err
	}
	if len(in.Sessions) == 0 {
		return &store.NotFoundError{Message: in.scope}
	}
	result, err := c.read(in, line)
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

// read chooses turns by their figures in a first pass, and takes their text in a second.
func (c *showCmd) read(in *input, line int) (turns.Result, error) {
	choice := turns.Choice{First: c.Turns.first, Last: c.Turns.last, Failed: c.Failed, ByCost: c.Sort == "cost", Limit: int(c.Limit), Around: stepsAround}
	tree, outline := new(branch.Tree), turns.NewReader(turns.Options{Line: line})
	if _, err := in.total(work.Entries(tree), outline); err != nil {
		return turns.Result{}, err
	}
	chosen := outline.Result(choice)
	if s := in.Sessions[0]; line > outline.LastLine()+s.BrokenLines {
		return chosen, &store.NotFoundError{Message: fmt.Sprintf("%s:%d: the last entry starts at line %d", s.File, line, outline.LastLine())}
	} else if line > 0 && line <= s.LinesBefore {
		return chosen, &store.NotFoundError{Message: fmt.Sprintf("%s:%d: session %s starts at line %d", s.File, line, s.ShortID, s.LinesBefore+1)}
	} else if choice.First > chosen.TurnCount {
		return chosen, &store.NotFoundError{Message: fmt.Sprintf("%s: --turns: it has %s", s.File, render.Plural(int64(chosen.TurnCount), "turn"))}
	}
	active, err := tree.Branch()
	if err != nil {
		return chosen, err
	}
	options := turns.Options{Branch: active, Folds: &terminalFolds, Line: chosen.Line, Redactor: in.app.redactor}
	if c.Full {
		options.Folds = new(turns.Folds)
	}
	if !c.List && c.format() != render.FormatCSV {
		var numbers []int
		for _, t := range chosen.All() {
			numbers = append(numbers, t.Number)
		}
		slices.Sort(numbers)
		options.Steps = func(turn int) bool { _, ok := slices.BinarySearch(numbers, turn); return ok }
	}
	reader := turns.NewReader(options)
	err = in.rescan(reader)
	return reader.Result(choice), err
}
