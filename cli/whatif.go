package cli

import (
	"bytes"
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
	Cache      *whatif.Retention `enum:"short,long" placeholder:"LIFE" group:"Change:" help:"How long the prompt cache lasts: short or long."`
	Warming    *record.Warming   `enum:"off,streaming,idle" placeholder:"MODE" group:"Change:" help:"Set Pi's cache warming, which keeps the cache alive: off, streaming or idle."`
	CompactAt  []threshold       `placeholder:"[MODEL=]N" sep:"none" group:"Change:" help:"Compact once the context passes N tokens, as in 150k. Repeat it with PROVIDER/ID=N for single models."`
	KeepRecent windowSize        `placeholder:"N" group:"Change:" help:"Keep the latest N tokens through a compaction."`
	CapResults windowSize        `placeholder:"N" group:"Change:" help:"Cut each tool result at N tokens."`
	Without    []string          `placeholder:"mcp:NAME" sep:"none" group:"Change:" help:"Leave out an MCP server. Repeatable."`
}

// A threshold is a context size for one model, or for all if that is "".
type threshold struct {
	model  string
	tokens windowSize
}

// UnmarshalText parses N or PROVIDER/ID=N.
func (t *threshold) UnmarshalText(text []byte) error {
	if at := bytes.LastIndexByte(text, '='); at >= 0 {
		if !bytes.ContainsRune(text[:at], '/') {
			return fmt.Errorf("expected N or PROVIDER/ID=N, not %q", text)
		}
		t.model, text = string(text[:at]), text[at+1:]
	}
	return t.tokens.UnmarshalText(text)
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
		KeepRecent: int64(c.KeepRecent), CapResults: int64(c.CapResults),
	}
	change.CompactModelAt = make(map[string]int64)
	for _, t := range c.CompactAt {
		if t.model == "" {
			change.CompactAt = int64(t.tokens)
		} else {
			change.CompactModelAt[t.model] = int64(t.tokens)
		}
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
