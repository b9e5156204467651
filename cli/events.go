package cli

import (
	"fmt"
	"slices"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/internal/record"
	"piscope/internal/store"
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
	events := &agents.Events{Query: agents.EventQuery{
		Source: c.Source, Level: c.Level, Category: c.Category, OperationID: c.OperationID,
		Search: analyze.NewNeedle(c.Search), Redactor: a.redactor,
		Covers: in.filter.Covers, Limit: c.limit(), Detail: c.Detail,
	}}
	if err := in.scan(events); err != nil {
		return err
	}
	if err := unreadEvents(a.warnings()); err != nil {
		return err
	}
	if c.Level != nil && !slices.Contains([]string{"debug", "info", "warning", "error"}, *c.Level) {
		a.say("--level %q matches nothing; the levels are debug, info, warning and error", *c.Level)
	}
	result := events.Result(a.redactor)
	return in.print(c, "events", result, func() render.View { return report.Events(result, c.Detail) })
}

// unreadEvents fails if any input went unread, since a short list would then
// pass for proof that an event never happened.
func unreadEvents(warnings []record.Problem) error {
	unread := slices.DeleteFunc(warnings, func(p record.Problem) bool { return p.Code != record.Unreadable })
	if len(unread) == 0 {
		return nil
	}
	var others string
	if len(unread) > 1 {
		others = fmt.Sprintf(" (and %d more unreadable)", len(unread)-1)
	}
	return fmt.Errorf("%s: %s%s; events may be missing, so none are listed", unread[0].File, unread[0].Message, others)
}
