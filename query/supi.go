package query

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"piscope/analyze/agents"
	"piscope/internal/decode"
	"piscope/internal/record"
)

// Retros lists what sub-agents said of their runs.
func Retros(ctx context.Context, in *Input, filter agents.RetroFilter) (agents.RetrosResult, error) {
	// Copies are told by ref within the scope, so relatives elsewhere play no part.
	in.Sessions = slices.DeleteFunc(in.Sessions, func(s *record.Session) bool { return s.OutOfScope })
	filter.Redactor = in.Redactor
	retros := &agents.Retros{Filter: filter}
	if err := in.scan(ctx, retros); err != nil {
		return agents.RetrosResult{}, err
	}
	in.Warn(retros.Problems()...)
	r, files := retros.Result(in.Warnings()), quoted{}
	for i := range r.Records {
		files[r.Records[i].SessionFile] = true
	}
	err := in.learnQuoted(ctx, files)
	filter.Redactor = in.Redactor // a match may lie in what was learned
	r = filter.Select(r.Records, r.Coverage)
	if err == nil && len(r.Records) == 0 && retros.Met() {
		all := new(agents.Retros)
		err = in.rescan(ctx, all)
		r.WhyEmpty = retrosLeftOut(all.Result(nil).Records, in.Zone)
	}
	return r, err
}

// SavedRetros is Retros for what ReadEvidence found in the file target.
func SavedRetros(r *Reader, target string, data []byte, filter agents.RetroFilter) (agents.RetrosResult, error) {
	records, coverage, err := agents.ParseEvidence(data)
	if err != nil {
		return agents.RetrosResult{}, fmt.Errorf("%s: the evidence file is damaged: %w", target, err)
	}
	if coverage.UniqueReports > len(records) { // the collector saves one page
		coverage.Complete = false
		r.Warn(record.Problem{Code: record.PartialEvidence, File: target, Message: fmt.Sprintf(
			"holds only %d of the %d reports that were found", len(records), coverage.UniqueReports)})
	}
	filter.Redactor = r.Redactor
	result := filter.Select(records, coverage)
	if len(result.Records) == 0 {
		result.WhyEmpty = retrosLeftOut(records, r.Zone)
	}
	return result, nil
}

// ReadEvidence gives nil for any other file. It leaves all but regular files to the store: a pipe can be read only once.
func ReadEvidence(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return decode.Evidence(file)
	}
	return nil, nil
}

// Events lists what SuPi's extensions logged.
func Events(ctx context.Context, in *Input, q agents.EventQuery) (agents.EventsResult, error) {
	q.Redactor, q.Covers = in.Redactor, in.Filter.Covers
	events := &agents.Events{Query: q}
	if !q.Search.Empty() { // the count of the matches that are left out must not confirm a guess either
		events.Query.Limit = 0
	}
	if err := in.scan(ctx, events); err != nil {
		return agents.EventsResult{}, err
	}
	r, files := events.Result(in.Redactor), quoted{}
	for i := range r.Events {
		files[r.Events[i].File] = true
	}
	err := in.learnQuoted(ctx, files)
	if err == nil && !q.Search.Empty() {
		q.Redactor = in.Redactor
		events = &agents.Events{Query: q}
		err = in.rescan(ctx, events)
	}
	if r = events.Result(in.Redactor); err == nil && r.Matched == 0 && r.Persisted > r.Invalid {
		err = in.noteEvents(ctx)
	}
	return r, cmp.Or(err, unreadEvents(in.Warnings()))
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
