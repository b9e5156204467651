package cli

import (
	"errors"
	"fmt"
	"io"

	"piscope/analyze/calls"
	"piscope/analyze/window"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
)

type resourcesCmd struct {
	targetFlags
	branchFlags
	outputFlags
	Prompt  bool     `xor:"view" help:"Print the assembled system prompt."`
	Changes bool     `xor:"view" help:"List each change to the prompt and tools."`
	Tool    []string `xor:"view" placeholder:"PATTERN" help:"Print the schema of these tools; * matches any text. It repeats."`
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
	in, branch, err := a.openBranch(c.targetFlags, c.branchFlags)
	if err != nil {
		return err
	}
	resources := window.NewResources(branch)
	if err := in.rescan(resources); err != nil {
		return err
	}
	result, view := resources.Result(), report.Resources
	switch {
	case in.totalsOnly():
		view = func(window.ResourcesResult) render.View { return report.Unsized("Resources") }
	case c.Prompt:
		result.Prompt, view = resources.Prompt(), report.SystemPrompt
		if c.format() == render.FormatTable {
			return a.printPrompt(result)
		}
	case c.Tool != nil:
		only, err := c.selectDeclared(in, result)
		if err != nil {
			return err
		}
		result.Schemas, view = resources.Schemas(a.redactor, only.Has), report.ToolSchemas
		if c.format() == render.FormatTable {
			return a.printPlain(report.SchemaText(result))
		}
	case c.Changes:
		result.Changes, view = resources.Changes(a.redactor, c.Detail), report.ResourceChanges
	}
	return in.print(c, "resources", result, func() render.View { return view(result) })
}

// selectDeclared needs each pattern to match a tool that is declared at the entry.
func (c *resourcesCmd) selectDeclared(in *input, r window.ResourcesResult) (*calls.Selection, error) {
	selector, err := selectFlags{Tool: c.Tool}.selector()
	if err != nil {
		return nil, err
	}
	if !r.PromptRecorded {
		return nil, &store.NotFoundError{Message: r.File + ": " + report.PromptNotRecorded}
	}
	var declared []string
	for _, tool := range r.Tools {
		declared = append(declared, tool.Name)
	}
	only := calls.NewSelection(selector)
	return only, in.refuseUnmatched(only, "declared tool", declared)
}

func (a *app) printPrompt(r window.ResourcesResult) error {
	if r.Prompt != nil {
		return a.printPlain(*r.Prompt)
	}
	a.say("%s: %s", r.File, report.PromptNotRecorded)
	a.printWarnings()
	return nil
}

// printPlain writes the text and nothing else to standard output.
func (a *app) printPlain(text string) error {
	if _, err := io.WriteString(a.env.Stdout, render.PlainText(a.redactor, text)); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	a.printWarnings()
	return nil
}
