package cli

import (
	"errors"

	"piscope/analyze/window"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type resourcesCmd struct {
	targetFlags
	branchFlags
	outputFlags
	Prompt  bool     `xor:"view" help:"Print the assembled system prompt."`
	Changes bool     `xor:"view" help:"List each change to the prompt and tools."`
	Tool    []string `xor:"view" placeholder:"PATTERN" help:"Print the schema of these tools; * matches any text. Repeatable."`
	Detail  bool     `help:"With --changes, add a diff of each."`
}

func (*resourcesCmd) Help() string {
	return `Sizes are chars/4 estimates, and uses count one branch. Pi records the prompt and tools from 0.86 on.

Examples:

	piscope resources
	piscope resources --prompt --at line:40 > prompt.txt
	piscope resources --changes --detail
	piscope resources --tool read`
}

func (c *resourcesCmd) run(a *app) error {
	if c.Detail && !c.Changes {
		return errors.New("--detail adds diffs to --changes; use the two together")
	}
	in, err := a.openOne(c.targetFlags, 0)
	if err != nil {
		return err
	}
	result, err := query.Resources(a.ctx, in.Input, query.ResourcesOptions{At: c.At, Prompt: c.Prompt, Tools: c.Tool, Changes: c.Changes, Diffs: c.Detail})
	if err != nil {
		return err
	}
	view := report.Resources
	switch {
	case in.TotalsOnly():
		view = func(window.ResourcesResult) render.View { return report.Unsized("Resources") }
	case c.Prompt:
		view = report.SystemPrompt
		if c.format() == render.FormatTable {
			if result.Prompt == nil {
				a.say("%s: %s", result.File, window.PromptNotRecorded)
				return a.finish(render.FormatTable, nil)
			}
			return a.printText(render.FormatTable, render.PlainText(a.Redactor, *result.Prompt))
		}
	case c.Tool != nil:
		view = report.ToolSchemas
		if c.format() == render.FormatTable {
			return a.printText(render.FormatTable, render.PlainText(a.Redactor, report.SchemaText(result)))
		}
	case c.Changes:
		view = report.ResourceChanges
	}
	return in.print(c, "resources", result, func() render.View { return view(result) })
}
