package query

import (
	"context"

	"piscope/analyze/branch"
	"piscope/analyze/turns"
	"piscope/analyze/work"
	"piscope/render"
)

// ShowOptions choose turns, and how much of them to keep.
type ShowOptions struct {
	Choice turns.Choice
	Line   int // of an entry to show whole, or 0
	Folds  turns.Folds
	Steps  bool // without it, only the turns' figures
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
	family := &turns.Family{Of: in.Sessions[0]}
	if err = in.rescan(ctx, reader, family); err == nil && o.Steps {
		family, err = in.findAgents(ctx, family)
	}
	r := reader.Result(choice)
	for _, t := range r.All() {
		family.Link(t.Steps, nil)
	}
	return r, err
}
