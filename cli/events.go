package cli

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type eventsCmd struct {
	targetFlags
	dateFlags
	listFlags
	Source      *string `placeholder:"NAME" group:"Scope:" help:"Only events of this source, such as lsp."`
	Level       *string `placeholder:"LEVEL" group:"Scope:" help:"Only this level: debug, info, warning or error."`
	Category    *string `placeholder:"NAME" group:"Scope:" help:"Only events of this category."`
	OperationID *string `name:"operation-id" placeholder:"ID" group:"Scope:" help:"Only events of this operation."`
	Search      string  `placeholder:"TEXT" group:"Scope:" help:"Only events with TEXT in their source, category, message or data."`
	Detail      bool    `help:"Add each event's cwd and data, masked."`
}

func (*eventsCmd) Help() string {
	return `SuPi is a set of extensions for Pi that can log to the session. Events are listed newest first. All filters must match, and all but --search are exact. Events can reveal local paths and server names.

Examples:

	piscope events
	piscope events --source lsp --level warning --detail
	piscope events --search timeout
	piscope events -A --since 7d --level error --limit 50`
}

func (c *eventsCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, filterFlags{dateFlags: c.dateFlags}, store.Newest)
	if err != nil {
		return err
	}
	result, err := query.Events(a.ctx, in.Input, agents.EventQuery{
		Source: c.Source, Level: c.Level, Category: c.Category, OperationID: c.OperationID,
		Search: analyze.NewNeedle(c.Search), Limit: c.limit(), Detail: c.Detail,
	})
	if err != nil {
		return err
	}
	if c.Level != nil && !slices.Contains([]string{"debug", "info", "warning", "error"}, *c.Level) {
		a.say("--level %q matches nothing; the levels are debug, info, warning and error", *c.Level)
	}
	return in.print(c, "events", result, func() render.View { return report.Events(result, c.Detail) })
}
