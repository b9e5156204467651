package cli

import (
	"piscope/analyze/calls"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type toolsCmd struct {
	targetFlags
	filterFlags
	selectFlags
	listFlags
	Errors bool  `help:"Group failures by their masked message, most frequent first, with the command or path."`
	Recent count `placeholder:"N" help:"Take durations from each tool's latest N timed calls (default: all)."`
}

func (*toolsCmd) Help() string {
	return `Each call counts once, however many forks and backups hold it, and calls made by scripts count too. Tokens is the estimated size of a tool's results. Only --errors shows text from a conversation.

Examples:

	piscope tools
	piscope tools --errors --since 7d
	piscope tools session.jsonl --recent 100 --json`
}

func (c *toolsCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	o := query.ToolsOptions{Only: c.selector(), Errors: c.Errors, Recent: int(c.Recent), Limit: c.limit()}
	if format := c.format(); c.Limit == nil && format != render.FormatJSON && format != render.FormatCSV {
		o.Failures = report.ScreenFailures
	}
	result, known, err := query.Tools(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	if !known {
		return in.print(c, "tools", calls.UnknownTools{}, func() render.View { return report.UnknownCalls(report.Tools(result, false, "")) })
	}
	why := ""
	if in.Only != nil {
		why = in.commandLine("why", nil, query.SelectorFlags(in.Only.Selector)...)
	}
	return in.print(c, "tools", result, func() render.View { return report.Tools(result, c.Limit != nil, why) })
}
