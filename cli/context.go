package cli

import (
	"fmt"

	"piscope/analyze/window"
	"piscope/query"
	"piscope/render"
	"piscope/report"
	"piscope/tokenize"
)

type contextCmd struct {
	targetFlags
	branchFlags
	outputFlags
	All      bool `help:"List every tool, memory file, skill and prompt section, and the largest items."`
	Messages bool `help:"List the role and size of each message."`
	Detail   bool `help:"List the messages with a masked preview of each."`
	Growth   bool `help:"Chart the context's size by request."`
	windowFlags
	Tokenizer        string `placeholder:"NAME" suggest:"chars/4,o200k_base,cl100k_base" xor:"tokenizer" help:"Count with chars/4 (the default), o200k_base or cl100k_base."`
	TokenizerCommand string `placeholder:"CMD" xor:"tokenizer" help:"Count with a shell command that reads text and prints a number."`
	Config           string `placeholder:"FILE" help:"Take categories from FILE, not from pi-context-usage's configuration."`
}

func (*contextCmd) Help() string {
	return `With no target, this is the newest session of the current workspace.

Examples:

	piscope context
	piscope context --all --tokenizer o200k_base
	piscope context --growth
	piscope context session.jsonl --at line:40 --messages --detail`
}

func (c *contextCmd) run(a *app) error {
	o := query.ContextOptions{
		WindowSettings: c.settings(), At: c.At, Config: c.Config, TokenizerCommand: c.TokenizerCommand,
		Messages: c.Messages || c.Detail, Previews: c.Detail, Growth: c.Growth,
	}
	if c.Tokenizer != "" {
		var err error
		if o.Counter, err = tokenize.Named(c.Tokenizer); err != nil {
			return fmt.Errorf("--tokenizer: %w", err)
		}
	}
	in, err := a.openOne(c.targetFlags, 0)
	if err != nil {
		return err
	}
	result, categories, err := query.Context(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	if in.TotalsOnly() {
		return in.print(c, "context", window.UnsizedContext{File: in.Sessions[0].File}, func() render.View { return report.Unsized("Context") })
	}
	return in.print(c, "context", result, func() render.View {
		return report.Context(result, report.ContextOptions{Categories: categories, All: c.All, Messages: o.Messages})
	})
}
