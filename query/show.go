package query

import (
	"context"
	"slices"

	"piscope/analyze/branch"
	"piscope/analyze/turns"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/render"
)

// ShowOptions choose turns, and how much of them to keep.
type ShowOptions struct {
	Choice turns.Choice
	Line   int // of an entry to show whole, or 0
	Folds  turns.Folds
	Steps  bool // without it, only the turns' figures
	Agents bool // find the files of the sub-agents that results report
}

// Show reads one session. It chooses turns by their figures in a first pass, and takes their text in a second.
func Show(ctx context.Context, in *Input, o ShowOptions) (turns.Result, error) {
	choice, line := o.Choice, o.Line
	tree, outline := new(branch.Tree), turns.NewReader(turns.Options{Line: line})
	if _, err := in.total(ctx, work.Entries(tree), outline); err != nil {
		return turns.Result{}, err
	}
	chosen := outline.Result(choice)
	if s := in.Sessions[0]; line > outline.LastLine()+s.BrokenLines {
		return chosen, notFound("%s:%d: the last entry starts at line %d", s.File, line, outline.LastLine())
	} else if line > 0 && line <= s.LinesBefore {
		return chosen, notFound("%s:%d: session %s starts at line %d", s.File, line, s.ShortID, s.LinesBefore+1)
	} else if choice.First > chosen.TurnCount {
		return chosen, notFound("%s: --turns: it has %s", s.File, render.Plural(int64(chosen.TurnCount), "turn"))
	}
	active, err := tree.Branch()
	if err != nil {
		return chosen, err
	}
	if err := in.learnSecrets(ctx, in.Sessions); err != nil {
		return chosen, err
	}
	options := turns.Options{Branch: active, Folds: &o.Folds, Line: chosen.Line, Redactor: in.Redactor}
	if o.Steps {
		wanted := make(map[int]bool)
		for _, t := range chosen.All() {
			wanted[t.Number] = true
		}
		options.Steps = func(turn int) bool { return wanted[turn] }
	}
	reader := turns.NewReader(options)
	runs := &reportedRuns{of: in.Sessions[0], children: make(map[int][]*record.Session)}
	err = in.rescan(ctx, reader, runs)
	r := reader.Result(choice)
	if err == nil && o.Agents && o.Steps && runs.any {
		err = in.findAgents(ctx, &r, runs)
	}
	return r, err
}

// reportedRuns notes the sub-agents' sessions by the line of the result that reports them.
type reportedRuns struct {
	of       *record.Session
	any      bool
	children map[int][]*record.Session
}

func (r *reportedRuns) Add(e *work.Step) {
	if e.Session != r.of {
		return
	}
	for i := range e.Runs {
		r.any = true
		if child := e.Runs[i].Child; child != nil && !slices.Contains(r.children[e.Line], child) {
			r.children[e.Line] = append(r.children[e.Line], child)
		}
	}
}

func (*reportedRuns) End(*record.Session) {}

// findAgents reads the session among its offspring, since only then is a run matched to its file.
func (in *Input) findAgents(ctx context.Context, r *turns.Result, runs *reportedRuns) error {
	family, err := in.Store.WithOffspring(ctx, runs.of)
	if err != nil || len(family) < 2 {
		return err
	}
	if err := in.over(family...).rescan(ctx, runs); err != nil {
		return err
	}
	for _, t := range r.All() {
		for _, step := range t.Steps {
			if step.Result != nil {
				step.Result.Agents = runs.children[step.Result.Line]
			}
		}
	}
	return nil
}
