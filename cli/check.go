package cli

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"piscope/analyze/check"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type checkCmd struct {
	targetFlags
	filterFlags
	selectFlags
	outputFlags
	Golden       string `placeholder:"FILE" help:"Compare the run with the snapshot in FILE."`
	Update       bool   `help:"Write the --golden file instead of comparing with it."`
	AllowOutside bool   `help:"Allow writing outside the current, home and temporary directories."`
	compareFlags

	MaxCost          *price       `placeholder:"DOLLARS" group:"Budgets:" help:"The most that the run may cost."`
	MaxTokens        *tokenCount  `placeholder:"N" group:"Budgets:" help:"The most tokens in all, as in 500k."`
	MaxContext       contextLimit `placeholder:"N|SHARE" group:"Budgets:" help:"The largest context: 120k, or 80% of a window."`
	MaxPromptTokens  *tokenCount  `placeholder:"N" group:"Budgets:" help:"The largest system prompt with tool schemas."`
	MaxToolErrorRate *fraction    `placeholder:"SHARE" group:"Budgets:" help:"The share of finished calls that may fail."`
	MaxCacheMisses   *count       `placeholder:"N" group:"Budgets:" help:"The most prompt cache misses."`
	RequireTool      []string     `placeholder:"NAME" group:"Budgets:" help:"A tool that must be called; * matches any text."`
	ForbidTool       []string     `placeholder:"NAME" group:"Budgets:" help:"A tool that must not be called."`
	RequireCompleted bool         `group:"Budgets:" help:"Each run must end with a finished reply."`
	Window           *windowSize  `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
}

func (*checkCmd) Help() string {
	return `A golden file is a stored snapshot of a run's figures. The status is 4 if the run differs from it, breaks a budget or cannot be judged.

Examples:

	piscope check run.jsonl --golden run.golden.json --update
	piscope check run.jsonl --golden run.golden.json --tolerance 10%
	pi --mode json "Fix the test" | piscope check - --max-cost 0.50`
}

func (c *checkCmd) budgets() check.Budgets {
	return check.Budgets{
		Cost: given(c.MaxCost), Tokens: given(c.MaxTokens), Context: given(c.MaxContext.tokens), ContextShare: given(c.MaxContext.share),
		PromptTokens: given(c.MaxPromptTokens), ToolErrorRate: given(c.MaxToolErrorRate), CacheMisses: given(c.MaxCacheMisses),
		Require: trimmed(c.RequireTool), Forbid: trimmed(c.ForbidTool), Completed: c.RequireCompleted,
	}
}

func (c *checkCmd) validate(current bool) error {
	switch {
	case !c.chosen() && !current:
		return errors.New("name the run to check: a file, a directory, or - for standard input")
	case c.Golden == "" && c.shapesGolden():
		return errors.New("--update, --only and --tolerance need --golden FILE")
	case slices.ContainsFunc(trimmed(slices.Concat(c.RequireTool, c.ForbidTool)), severalWords):
		return errors.New("--require-tool and --forbid-tool take names with commas between them, not spaces")
	case c.Golden == "" && reflect.ValueOf(c.budgets()).IsZero():
		return errors.New("nothing to check: give --golden FILE or a budget such as --max-cost")
	}
	return nil
}

// trimmed drops the spaces that a list such as 'write, bash' leaves around its items.
func trimmed(items []string) (names []string) {
	for _, item := range items {
		names = append(names, strings.TrimSpace(item))
	}
	return names
}

func severalWords(name string) bool { return len(strings.Fields(name)) > 1 }

func (c *checkCmd) run(a *app) error {
	if err := c.validate(a.Current); err != nil {
		return err
	}
	o := query.CheckOptions{
		Comparison: c.comparison(c.selectFlags), Budgets: c.budgets(), Window: c.Window.tokens(), Golden: c.Golden, Update: c.Update,
	}
	var err error
	if o.Stored, err = o.ReadGolden(a.Store); err != nil {
		return err
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	o.Files = a.fileOptions(true, c.AllowOutside)
	result, err := query.Check(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	err = in.print(c, "check", result, func() render.View { return report.Check(result) })
	if !result.Passed { // also when the output was closed: the status is the verdict
		return checkFailed{"the check failed"}
	}
	return err
}

func (c *checkCmd) shapesGolden() bool { return c.Update || len(c.Only) > 0 || c.Tolerance > 0 }
