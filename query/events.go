package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"piscope/analyze/agents"
	"piscope/internal/record"
)

// Events lists what SuPi's extensions logged.
func Events(ctx context.Context, in *Input, q agents.EventQuery) (agents.EventsResult, error) {
	q.Redactor, q.Covers = in.Redactor, in.Filter.Covers
	events := &agents.Events{Query: q}
	err := in.scan(ctx, events)
	return events.Result(in.Redactor), cmp.Or(err, unreadEvents(in.Warnings()))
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
