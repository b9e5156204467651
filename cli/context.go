package cli

import (
	"cmp"
	"fmt"

	"piscope/analyze/window"
	"piscope/analyze/work"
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
	counter, err := tokenize.Named(c.Tokenizer)
	if err != nil {
		return fmt.Errorf("--tokenizer: %w", err)
	}
	in, branch, err := a.openBranch(c.targetFlags, c.branchFlags)
	if err != nil {
		return err
	}
	if in.totalsOnly() {
		return in.print(c, "context", window.UnsizedContext{File: in.Sessions[0].File}, func() render.View { return report.Unsized("Context") })
	}
	workspace := in.Sessions[0].Cwd
	config, err := a.store.ContextConfig(workspace, c.Config, c.TrustProject)
	if err != nil {
		return err
	}
	if command := cmp.Or(c.TokenizerCommand, config.TokenizerCommand); command != "" && c.Tokenizer == "" {
		counter = tokenize.Command(a.ctx, command, a.env.Cwd)
	}

	listed := c.Messages || c.Detail
	context := window.NewContext(branch, window.ContextOptions{Counter: counter, Redactor: a.redactor, Messages: listed, Previews: c.Detail})
	consumers, growth := []work.Consumer{context}, window.NewGrowth(branch, a.redactor)
	if c.Growth {
		consumers = append(consumers, growth)
	}
	if err := in.rescan(consumers...); err != nil {
		return err
	}
	limits := c.limits(a, in.Sessions[0], branch)
	limits.Categories = config.Categories
	result := context.Result(limits)
	if err := a.ctx.Err(); err != nil { // an interrupted tokenizer would look like a failed one
		return err
	}
	if c.Growth {
		result.Growth = growth.Result()
	}
	return in.print(c, "context", result, func() render.View {
		return report.Context(result, report.ContextOptions{Categories: config.Categories, All: c.All, Messages: listed})
	})
}
