package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"

	"piscope/analyze/check"
	"piscope/internal/record"
	"piscope/internal/safefile"
	"piscope/internal/store"
	"piscope/report"
	"piscope/report/render"
)

type checkCmd struct {
	targetFlags
	filterFlags
	outputFlags
	Golden       string `placeholder:"FILE" help:"Compare with this stored snapshot."`
	Update       bool   `help:"Write the snapshot instead of comparing with it."`
	AllowOutside bool   `help:"Allow a path outside the current, home and temporary directories."`
	compareFlags

	MaxCost          *price       `placeholder:"DOLLARS" group:"Budgets:" help:"The most that the run may cost."`
	MaxTokens        *tokenCount  `placeholder:"N" group:"Budgets:" help:"The most tokens in all, as in 500k."`
	MaxContext       contextLimit `placeholder:"N|SHARE" group:"Budgets:" help:"The largest context, in tokens or as a share of the window: 120k, 80%."`
	MaxPromptTokens  *tokenCount  `placeholder:"N" group:"Budgets:" help:"The largest prompt with its tool schemas, by chars/4."`
	MaxToolErrorRate *fraction    `placeholder:"SHARE" group:"Budgets:" help:"The largest share of finished calls that may fail."`
	MaxCacheMisses   *count       `placeholder:"N" group:"Budgets:" help:"The most cache misses."`
	RequireTool      []string     `placeholder:"NAME" group:"Budgets:" help:"A tool that must be called; * matches any text."`
	ForbidTool       []string     `placeholder:"NAME" group:"Budgets:" help:"A tool that must not be called."`
	Window           *windowSize  `placeholder:"N" help:"The model's context window, in tokens, as in 200k."`
}

func (*checkCmd) Help() string {
	return `Exits with status 4 if the run differs from the golden file, breaks a budget, or a budget cannot be judged.

Examples:

	piscope check run.jsonl --golden run.golden.json --update
	piscope check run.jsonl --golden run.golden.json --tolerance 10%
	pi --mode json "Fix the test" | piscope check - --max-cost 0.50`
}

func (c *checkCmd) budgets() check.Budgets {
	return check.Budgets{
		Cost: given(c.MaxCost), Tokens: given(c.MaxTokens), Context: given(c.MaxContext.tokens), ContextShare: given(c.MaxContext.share),
		PromptTokens: given(c.MaxPromptTokens), ToolErrorRate: given(c.MaxToolErrorRate), CacheMisses: given(c.MaxCacheMisses),
		Require: c.RequireTool, Forbid: c.ForbidTool,
	}
}

func (c *checkCmd) validate() error {
	switch {
	case len(c.Targets) == 0 && c.Workspace == "" && !c.AllWorkspaces:
		return errors.New("name the run to check: a file, a directory, or - for standard input")
	case c.Golden == "" && c.shapesGolden():
		return errors.New("--update, --only and --tolerance need --golden FILE")
	case namesNothing(c.RequireTool) || namesNothing(c.ForbidTool):
		return errors.New("--require-tool and --forbid-tool need a tool's name")
	case c.Golden == "" && reflect.ValueOf(c.budgets()).IsZero():
		return errors.New("nothing to check: give --golden FILE or a budget such as --max-cost")
	}
	return nil
}

// namesNothing reports whether a flag was given an empty value, as an unset shell variable leaves.
func namesNothing(tools []string) bool {
	return tools != nil && len(tools) == 0 || slices.Contains(tools, "")
}

func (c *checkCmd) run(a *app) error {
	if err := c.validate(); err != nil {
		return err
	}
	stored, err := c.readGolden(a)
	if err != nil {
		return err
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	facts, err := in.profile(c.Golden != "", c.Window)
	if err != nil {
		return err
	}
	problems := slices.DeleteFunc(slices.Clone(a.warnings()), func(p record.Problem) bool {
		return p.Code == record.MissingTime && in.filter.Covers(0) // only dates leave such a call out
	})
	result := check.Result{Budgets: check.Judge(c.budgets(), facts, problems)}
	result.Passed = !slices.ContainsFunc(result.Budgets, func(v check.Verdict) bool { return !v.Passed })
	if c.Golden != "" {
		result.Golden, err = c.compare(in, stored, facts)
		if err != nil {
			return err
		}
		result.Passed = result.Passed && result.Golden.Passed
	}
	err = in.print(c, "check", result, func() render.View { return report.Check(result) })
	if !result.Passed { // also when the output was closed: the status is the verdict
		return checkFailed{"the check failed"}
	}
	return err
}

// readGolden gives no parts where --update is about to write the first or a new file.
func (c *checkCmd) readGolden(a *app) (record.Golden, error) {
	if c.Golden == "" {
		return record.Golden{}, nil
	}
	g, err := a.store.Golden(c.Golden)
	missing, damaged := errors.Is(err, fs.ErrNotExist), errors.Is(err, store.ErrDamagedGolden)
	switch {
	case c.Update && (missing || damaged):
		return record.Golden{}, nil
	case missing:
		return g, fmt.Errorf("%s: no such golden file; write it with --update", c.Golden)
	case damaged:
		return g, fmt.Errorf("%w; write it again with --update", err)
	case err != nil || c.Update:
		return g, err
	}
	for _, part := range c.Only {
		if g.Parts[part] == nil {
			return g, fmt.Errorf("%s has no part %q; add it with --update", c.Golden, part)
		}
	}
	for part := range g.Parts {
		if !slices.Contains(check.GoldenParts, part) {
			return g, fmt.Errorf("%s has a part that this piscope does not know", c.Golden)
		}
	}
	return g, nil
}

// parts is those that --only names, else those of the stored file, else all.
func (c *checkCmd) parts(stored record.Golden) []string {
	return slices.DeleteFunc(slices.Clone(check.GoldenParts), func(part string) bool {
		if len(c.Only) > 0 {
			return !slices.Contains(c.Only, part)
		}
		_, has := stored.Parts[part]
		return len(stored.Parts) > 0 && !has
	})
}

func (c *checkCmd) compare(in *input, stored record.Golden, facts check.ProfileFacts) (*check.GoldenResult, error) {
	r := &check.GoldenResult{File: c.Golden, Updated: c.Update, Parts: c.parts(stored), Tolerance: float64(c.Tolerance)}
	if facts.Stats.SessionCount == 0 {
		r.Updated = false
		return r, nil
	}
	measures := check.Profile(facts, in.app.redactor)
	rows := check.CompareGolden(stored, measures, r.Parts, r.Tolerance)
	r.Compared = len(rows)
	if len(stored.Parts) > 0 {
		r.Moved = check.Moved(rows)
	}
	r.Passed = c.Update || len(r.Moved) == 0
	if !c.Update {
		return r, nil
	}
	golden := check.NewGolden(measures, r.Parts)
	for part, figures := range stored.Parts { // updating some parts keeps the others
		if golden.Parts[part] == nil {
			golden.Parts[part] = figures
		}
	}
	return r, safefile.Write(in.app.store.Abs(c.Golden), in.app.fileOptions(true, c.AllowOutside), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(golden)
	})
}

func (c *checkCmd) shapesGolden() bool { return c.Update || len(c.Only) > 0 || c.Tolerance > 0 }
