package cli

import (
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type whyCmd struct {
	targetFlags
	filterFlags
	selectFlags
	outputFlags
	Limit *count `placeholder:"N" group:"Output:" help:"Show the N costliest items, or all with 0 (default: 4 in a table, otherwise 20)."`
	All   bool   `help:"Show every source with its files and commands, and all the advice."`
}

func (*whyCmd) Help() string {
	return `Every request sends the context again, so a large result is paid for many times. This traces each recorded dollar to the content that caused it. With --tool or --server it shows what those tools cost to declare and to call, and how they failed.

Examples:

	piscope why
	piscope why session.jsonl --all
	piscope why --workspace . --since 4w
	piscope why --server harbor-db`
}

func (c *whyCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	items := query.WhyItems
	if c.Limit != nil {
		items = int(*c.Limit)
	}
	result, err := query.Why(a.ctx, in.Input, c.selector(), items, report.Phrasing(in.commandLine))
	if err != nil {
		return err
	}
	o := report.WhyOptions{All: c.All, AllItems: c.Limit != nil, Command: func(name string) string { return in.commandLine(name, nil) }}
	return in.print(c, "why", result, func() render.View { return report.Why(result, o) })
}
