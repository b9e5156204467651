package cli

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type whatifCmd struct {
	targetFlags
	filterFlags
	outputFlags
	UseModel   *string           `placeholder:"PROVIDER/ID" group:"Change:" help:"Send every request to this model."`
	Cache      *whatif.Retention `enum:"short,long" placeholder:"LIFE" group:"Change:" help:"Keep the prompt cache for a short or a long time."`
	Warming    *record.Warming   `enum:"off,streaming,idle" placeholder:"MODE" group:"Change:" help:"Refresh the cache: off, streaming or idle."`
	CompactAt  windowSize        `placeholder:"N" group:"Change:" help:"Compact once the context passes N tokens, as in 60k."`
	KeepRecent windowSize        `placeholder:"N" group:"Change:" help:"Keep the latest N tokens through a compaction."`
	CapResults windowSize        `placeholder:"N" group:"Change:" help:"Cut each tool result at N tokens."`
	Without    []string          `placeholder:"mcp:NAME" sep:"none" group:"Change:" help:"Leave out an MCP server. May be repeated."`
}

func (*whatifCmd) Help() string {
	return `Replays each request, with its real time and size, as Pi would have sent it under other settings. With no change given, it searches for the settings that pay. It assumes that the agent does the same work, and never writes to your settings.

Examples:

	piscope whatif
	piscope whatif --since 4w --compact-at 80k --cache long
	piscope whatif session.jsonl --use-model anthropic/claude-haiku-4-5`
}

func (c *whatifCmd) run(a *app) error {
	change, err := c.change(a)
	if err != nil {
		return err
	}
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	result, err := query.Whatif(a.ctx, in.Input, change)
	if err != nil {
		return err
	}
	return in.print(c, "whatif", result, func() render.View { return report.Whatif(result, in.commandLine) })
}

func (c *whatifCmd) change(a *app) (whatif.Change, error) {
	change := whatif.Change{
		Model: analyze.OrZero(c.UseModel), Cache: analyze.OrZero(c.Cache), Warming: analyze.OrZero(c.Warming),
		CompactAt: int64(c.CompactAt), KeepRecent: int64(c.KeepRecent), CapResults: int64(c.CapResults),
	}
	for _, value := range c.Without {
		server, ok := strings.CutPrefix(value, whatif.ServerPrefix)
		if !ok || server == "" {
			return change, fmt.Errorf("--without: expected mcp:NAME, not %q", value)
		}
		change.Without = append(change.Without, server)
	}
	if c.UseModel == nil {
		return change, nil
	}
	return change, a.CheckPriced(change.Model)
}
