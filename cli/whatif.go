package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	"piscope/internal/store"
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
	history := whatif.NewHistory(a.replayOptions())
	total, err := in.total(history)
	if err != nil {
		return err
	}
	for i, name := range change.Without {
		known := history.Names.Known()
		at := slices.IndexFunc(known, func(server string) bool { return calls.SameServer(server, name) })
		switch {
		case at >= 0:
			change.Without[i] = known[at]
		case !history.Names.Declares(name):
			a.printWarnings() // a damaged file may be why
			return &store.NotFoundError{Message: unknownServer("--without", name, known)}
		}
	}
	result := history.Result(total, change)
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
	switch info := a.store.Model(change.Model); {
	case info.ListPrices != nil:
		return change, nil
	case info.Window > 0:
		return change, fmt.Errorf("--use-model: %s has no price; give it a cost in models.json", change.Model)
	}
	return change, &store.NotFoundError{Message: fmt.Sprintf("--use-model: no model %q; near names: %s",
		change.Model, strings.Join(nearest(change.Model, a.store.ModelNames()), ", "))}
}

// nearest lists the few names that are most like a mistyped one: those that hold it,
// then those that take the fewest edits.
func nearest(typed string, names []string) []string {
	const most = 5
	typed = strings.ToLower(typed)
	distance := make(map[string]int, len(names))
	for _, name := range names {
		lower := strings.ToLower(name)
		distance[name] = editDistance(typed, lower)
		if !strings.Contains(lower, typed) {
			distance[name] += 1000
		}
	}
	names = slices.Clone(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return analyze.First(names, most)
}

func (a *app) replayOptions() whatif.Options {
	return whatif.Options{
		Models: a.models(nil), Zone: a.zone, Redactor: a.redactor,
		Policy: func(model, workspace string) record.Policy { return a.store.Policy(model, workspace, false) },
	}
}
