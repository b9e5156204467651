package cli

import (
	"piscope/analyze/calls"
	"piscope/internal/store"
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
	tools := calls.NewTools(a.redactor, c.Errors)
	tools.Only, err = in.selectTools(c.selectFlags)
	if err != nil {
		return err
	}
	var tallies calls.Tallies
	if err := in.scan(calls.NewCollector(tools.Call), &tallies); err != nil {
		return err
	}
	result := tools.Result(int(c.Recent), c.limit())
	view := func() render.View { return report.Tools(result, c.Limit != nil) }
	if tools.Only != nil {
		return in.print(c, "tools", result, func() render.View {
			return report.SelectedTools(view(), in.commandLine("why", nil, selectorFlags(tools.Only.Selector)...))
		})
	}
	known := tallies.CompleteTools(&result)
	if !known {
		return in.print(c, "tools", calls.UntoldTools{}, func() render.View { return report.UntoldCalls(report.Tools(result, false)) })
	}
	return in.print(c, "tools", result, view)
}
